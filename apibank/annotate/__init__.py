"""Writing gold by executing it, and verifying it. The edits themselves are in `gold.editing`."""
