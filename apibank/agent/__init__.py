"""Asking a model, and the loop of model, tools and user. Nothing here knows the database."""
