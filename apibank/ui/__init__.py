"""What the pages share. Parts that belong to one job are in a subpackage of their own."""
