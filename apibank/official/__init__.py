"""Getting the authors' release, and making a world and datasets of it."""
