"""Getting a model's answers, from a server or from files, and comparing runs."""
