"""Spreadsheets, as CSV or xlsx."""
