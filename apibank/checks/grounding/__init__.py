"""Tracing arguments, and the numbers in replies, to the user's words or to an earlier result."""
