"""A team's real tools: an MCP server, an HTTP service, or a file that only describes them."""
