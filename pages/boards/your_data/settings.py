"""The settings of /your_data, and the result under them. Names are held as places in the table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from msgspec import Meta

from pages.boards.kit import cache
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import Index, one_of
from pages.boards.your_data.job import current

if TYPE_CHECKING:
    from lrcore.tables.analysis.result import Analysis

FILTERS = {"doubtful": "Doubtful first", "wrong": "Wrong, surest first", "all": "All, in order"}
Place = Annotated[int, Meta(ge=0)]
Edits = tuple[tuple[Index, float | None], ...]  # by feature: a number, a level or a gap
Cost = Annotated[float, Meta(ge=1e-6, le=1e9)]


class Settings(Scenario, frozen=True):
    view = "your_data"

    source: Literal["own"] = "own"
    section: Literal["errors", "threshold", "rows", "features"] = "errors"
    focus: Index | None = None  # class i; by default the one most often missed
    rival: Index | None = None  # class j of the forests
    costs: tuple[tuple[Index, Cost], ...] = ()  # by class, where not 1
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None  # by hand, on class i's probability
    filter: Annotated[str, one_of(*FILTERS)] = "doubtful"
    start: Place = 0  # of the rows listed
    row: Place | None = None  # among the scored rows; by default the first listed
    feature: Index | None = None
    edits: Edits = ()
    each: bool = False  # downloads have one probability a class

    @property
    def stakes(self) -> Settings:
        """All that the decisions depend on."""
        kept = {"source", "upload", "focus", "costs", "threshold"}
        return self.without(*self.fields().keys() - kept)


def analysis() -> Analysis:
    if (result := current().result) is None:
        raise ValueError("there is no result yet")
    return result


@cache.remembered
def _most_missed() -> int:
    return analysis().focus


def focus(now: Settings) -> int:
    return _most_missed() if now.focus is None else now.focus


@cache.remembered
def decided(stakes: Settings) -> Analysis:
    names = analysis().classes
    result = analysis().with_costs({names[index]: cost for index, cost in stakes.costs})
    if stakes.threshold is None:
        return result
    return result.with_threshold(names[focus(stakes)], stakes.threshold)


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
