"""The people who use a database, their roles, and how they sign in."""
