"""Where the app's own files and its database are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATA = APP_ROOT / "data"


def default_database() -> Path:
    return Path(os.environ.get("APIBANK_DB") or "annotations.db")
