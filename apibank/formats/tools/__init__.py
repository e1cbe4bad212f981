"""Files that describe tools: lists of them, and OpenAPI."""
