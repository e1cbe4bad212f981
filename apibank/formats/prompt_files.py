"""A system prompt in a file of its own."""

from pathlib import Path

from apibank.core.briefing import checked_prompt
from apibank.core.errors import InputError
from apibank.formats.files import read_paths


def read_prompt(path: Path) -> str:
    """To the last space and line end."""
    files = [] if path.is_dir() else read_paths([path])
    if len(files) != 1:
        raise InputError(f"{path} is not one text file. Name the file that holds the system prompt.")
    return checked_prompt(files[0].text() if files[0].data else "", str(path))
