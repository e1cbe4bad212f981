"""What pages share: actions, forms, addresses, charts and text."""
