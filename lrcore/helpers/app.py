"""Where the dashboard's files are, and the one way from lrcore to its pages."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

_PACKAGE = Path(__file__).resolve().parents[1]
# Holds app.py, pages/ and sample_data/: inside the package in a wheel, beside it in a checkout.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


def page_module(name: str) -> ModuleType:
    """The module `pages.<name>`. The caller's own path is left as it was."""
    sys.path.insert(0, str(APP_FOLDER))
    try:
        return import_module(f"pages.{name}")
    finally:
        sys.path.remove(str(APP_FOLDER))
