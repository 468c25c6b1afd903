"""People's own tables: `files` reads them, `learning` fits them, and `analysis` reports.

The names of `files` load on first use, since they need pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lrcore.tables.files import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return getattr(import_module("lrcore.tables.files"), name)
