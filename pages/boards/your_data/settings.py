"""The settings of /your_data, and the result under them.

Classes are held by name, so what was said of one outlasts a change of the table's columns.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from pages.boards.kit import cache
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import Index, Name, one_of
from pages.boards.your_data.job import Job

if TYPE_CHECKING:
    from lrcore.tables.analysis.result import Analysis

FILTERS = {"doubtful": "Doubtful first", "wrong": "Wrong, surest first", "all": "All, in order"}
Place = Annotated[int, Meta(ge=0)]
Edits = tuple[tuple[Index, float | str | None], ...]  # by feature: a number, a category or a gap
Cost = Annotated[float, Meta(gt=0, le=1e300)]
Probability = Annotated[float, Meta(ge=0, le=1)]


class Settings(Scenario, frozen=True):
    view = "your_data"

    source: Literal["own"] = "own"
    file: Name = ""  # the one that these settings were made for
    section: Literal["errors", "threshold", "rows", "features"] = "errors"
    focus: str | None = None  # class i; by default the one most often missed
    rival: Index | None = None  # class j of the forests
    costs: tuple[tuple[str, Cost], ...] = ()  # by class, where not 1
    threshold: tuple[str, Probability] | None = None  # set by hand, for one class
    decisions: Literal["own", "recalibrated"] | None = None  # as in `rescore_table`
    filter: Annotated[str, one_of(*FILTERS)] = "doubtful"
    start: Place = 0  # of the rows listed
    row: Place | None = None  # among the scored rows; by default the first listed
    feature: Index | None = None
    edits: Edits = ()
    each: bool = False  # downloads have one probability a class

    @property
    def job(self) -> Job:
        """This tab's job; an empty one if it has none."""
        return self.upload if isinstance(self.upload, Job) else Job()

    @property
    def class_i(self) -> int:
        classes = self.job.analysis.classes
        return classes.index(self.focus) if self.focus in classes else self.job.analysis.focus

    @property
    def stakes(self) -> Settings:
        """All that the decisions depend on."""
        return Settings(
            upload=self.upload, costs=self.costs, threshold=self.threshold, decisions=self.decisions
        )


@cache.remembered
def decided(stakes: Settings) -> Analysis:
    result: Any = stakes.job.analysis
    if stakes.job.table is None:
        result = result.with_decisions(stakes.decisions)
    result = result.with_costs({name: x for name, x in stakes.costs if name in result.classes})
    if stakes.threshold and stakes.threshold[0] in result.classes:
        return result.with_threshold(*stakes.threshold)
    return result


@cache.remembered
def predictions(stakes: Settings) -> np.ndarray:
    """For every scored row, labelled or not."""
    return decided(stakes).decisions()


def among(index: object, count: int, what: str) -> int:
    if not isinstance(index, int) or not 0 <= index < count:
        raise ValueError(f"this table has no such {what}")
    return index


def typed_number(text: object) -> float:
    """A slider's value, or what was typed in its place."""
    try:
        return float(str(text).replace("−", "-"))
    except ValueError:
        raise ValueError(f"“{str(text)[:30]}” is not a number such as 1250 or 2.5") from None
