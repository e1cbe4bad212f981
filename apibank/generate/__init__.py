"""Generating dialogues: the paper's five agents, its single-prompt baseline, and a mode grounded in a world."""
