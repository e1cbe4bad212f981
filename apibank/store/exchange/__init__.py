"""Importing files into stored datasets, and exporting those. The formats themselves are in `formats`."""
