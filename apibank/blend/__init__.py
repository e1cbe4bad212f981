"""API-BLEND's conversions: other corpora as rows of a request and its sequence of calls. One module a source."""
