"""Stored worlds, datasets and dialogues."""
