"""Restore: bring back what was deleted or replaced."""

from apibank.ui.kit import frame
from apibank.ui.restore import old_versions

user = frame.page("Restore", "Bring back what was deleted or replaced.")
old_versions(frame.database(), user)
