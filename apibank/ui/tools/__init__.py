"""Bringing a team's real tools, and a lead's settings for them."""
