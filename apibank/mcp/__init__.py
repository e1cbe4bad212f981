"""A toolkit as a Model Context Protocol server."""
