"""annotations.db: the only code that writes datasets, dialogues, worlds, runs and people."""
