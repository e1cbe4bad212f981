"""The one reader of chat messages, however a provider, a tracer or a trainer spells them."""
