"""Declaring APIs, and running them on a private copy of a world."""
