"""Audits: a frozen random sample of a dataset, its blind ratings, and the verdict on a claim."""
