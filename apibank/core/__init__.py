"""What everything else is made of: records, call syntax, text, statistics and errors."""
