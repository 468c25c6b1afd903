"""What the page hands its board: a table with its roles, and the analysis still to be run."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

from pages.boards.kit import cache

if TYPE_CHECKING:
    from lrcore.tables import Table
    from lrcore.tables.analysis.features import Classified, NewRows
    from lrcore.tables.analysis.result import Analysis

# The label on the page of each option that the core's messages name as a flag.
OPTIONS = {
    "sheet": "Sheet",
    "header": "Header row",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "target": "True class",
    "label": "True class",
    "group": "Group",
    "scores": "Score columns",
    "number": "Read as numbers",
    "category": "Read as categories",
    "ignore": "Leave out",
    "any-order": "The order of the rows means nothing",
}
MOST_CELLS = 2_000_000  # in a download from the board, which travels as one message


@dataclass(eq=False)
class Second:
    """A file to label. It has a table or a problem."""

    name: str
    table: Table | None = None
    problem: str = ""
    scored: NewRows | None = None


@dataclass(eq=False)
class Job(cache.Upload):
    """Results are kept here and not in the cache, which would drop a large one to make room.

    `cache.later` only decides when they are worked out.
    """

    source: Table | None = None
    work: Callable[..., Analysis] | None = None  # takes `progress`
    problem: str = ""  # why there can be no result
    result: Analysis | None = None
    second: Second | None = None
    predictions: Callable[[str], bytes] | None = None  # by suffix, as the board last decided them

    def analysed(self) -> bool:
        """Whether the result is here. If it can be had, the board is asked for again."""
        if self.work and not (self.result or self.problem):
            try:
                if found := cache.later(partial(self.work, progress=cache.progress())):
                    self.result = found
                    self.table = getattr(found, "data", None)  # the same table, now held once
            except ValueError as error:
                self.problem = str(error)
        return self.result is not None

    def new_rows(self) -> NewRows | None:
        """The second file, once it is scored."""
        if (second := self.second) and second.table and not second.scored:
            try:
                second.scored = cache.later(self.classified.score, second.table) or second.scored
            except ValueError as error:
                second.table, second.problem = None, str(error)
        return second.scored if second else None

    @property
    def classified(self) -> Classified:
        """The result for a table of features."""
        return cast("Classified", self.result)

    @property
    def to_label(self) -> Table | None:
        """The table whose rows a download holds."""
        return (self.second and self.second.table) or self.source

    @property
    def is_large(self) -> bool:
        table = self.to_label
        return table is not None and len(table) * len(table.columns) > MOST_CELLS


def current() -> Job:
    """This tab's job; an empty one if it has none."""
    upload = cache.upload()
    return upload if isinstance(upload, Job) else Job()


def on_page(message: object) -> str:
    """A message of the core's, with the page's names for its options."""
    flag = rf"(?<= )--({'|'.join(OPTIONS)})\b"
    return re.sub(flag, lambda found: f"“{OPTIONS[found[1]]}”", str(message))
