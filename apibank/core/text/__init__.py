"""Words, numbers, dates and times in text, and when two texts are alike."""
