"""Replies that call nothing: what one does, what a question asks for, and the verdict on it."""
