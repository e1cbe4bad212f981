"""Call syntax: writing a call as text, and finding calls in whatever a model wrote."""
