"""Long work in the background, so that it outlives a reload or a change of page."""
