"""Records as HTML, for the pages and for exported files alike, so that a dialogue looks the same everywhere.

Everything returns `Markup` and escapes whatever is not `Markup` already: people's and models' text stays text.
"""
