"""What the page hands its board: a table with its roles, and the analysis still to be run."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from pages.boards.kit import cache

if TYPE_CHECKING:
    from lrcore.tables import Table
    from lrcore.tables.analysis.features import Classified, NewRows
    from lrcore.tables.analysis.result import Analysis

# The label on the page of each option that the library's errors and notes can carry.
OPTIONS = {
    "sheet": "Sheet",
    "header": "Header row",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "holds": "The columns hold",
    "target": "True class",
    "label": "True class",
    "group": "Group",
    "scores": "Score columns",
    "method": "Method",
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

    file: str = ""  # the same for all the jobs of one file, whatever its columns' roles
    source: Table | None = None
    work: Callable[[], Analysis] | None = None
    problem: str = ""  # why there can be no result
    result: Analysis | None = None
    second: Second | None = None
    shown: tuple[Analysis, bool] | None = None  # `predictions` takes these, as last on screen
    _working: threading.Lock = field(default_factory=threading.Lock)

    def analysed(self) -> bool:
        """Whether the result is here. If it can be had, the board is asked for again."""
        if self.work and not (self.result or self.problem):
            cache.later(self._analyse, self.work)
        return self.result is not None

    def _analyse(self, work: Callable[[], Analysis]) -> None:
        with self._working:  # A download may ask for it while the board does.
            try:
                self.result = self.result or work()
                self.table = getattr(self.result, "data", None)  # the same table, now held once
            except ValueError as error:
                self.problem = explained(error)

    def new_rows(self) -> NewRows | None:
        """The second file, once it is scored."""
        if (second := self.second) and second.table and not second.scored:
            try:
                second.scored = cache.later(self.classified.score, second.table) or second.scored
            except ValueError as error:
                second.table = None
                second.problem = explained(error)
        return second.scored if second else None

    def predictions(self, decided: Any, each_class: bool, suffix: str) -> bytes:
        """The second file with its predictions, or else the table's own rows."""
        from lrcore.tables import to_bytes

        if self.second:
            frame, _ = decided.predict(self.second.scored or self.second.table, each_class)
        elif self.table is None:
            frame = decided.predictions(each_class)
        else:
            frame = decided.held_out(each_class)
        return to_bytes(frame, suffix)

    @property
    def analysis(self) -> Analysis:
        if self.result is None:
            raise ValueError("there is no result yet")
        return self.result

    @property
    def classified(self) -> Classified:
        """The result for a table of features."""
        return cast("Classified", self.analysis)

    @property
    def to_label(self) -> Table | None:
        """The table whose rows a download holds, unless it was refused."""
        if self.problem:
            return None
        return self.second.table if self.second else self.source

    @property
    def is_large(self) -> bool:
        table = self.to_label
        return table is not None and len(table) * len(table.columns) > MOST_CELLS


def explained(message: object) -> str:
    """One of the library's errors or notes, with the page's name for the option that it carries."""
    label = OPTIONS.get(getattr(message, "option", ""))
    return f"{message} (See “{label}”.)" if label else str(message)
