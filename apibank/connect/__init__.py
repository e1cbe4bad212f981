"""Connecting a team's real tools, and finding out how they have changed since."""
