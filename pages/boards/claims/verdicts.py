"""A claim, the cases on which it was tried, and the verdict that follows from them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import mcnemar
from pages.boards.kit.text import percents

HOLDS, ONLY_WHEN, NOT_HERE = "Holds", "Holds only when", "Not here"
SEEDS = range(20)
ROUNDING = 1e-9  # exact results that differ by less are equal

Setting = dict[str, Any]  # the fields of a link, `view` among them


class Case(NamedTuple):
    """One trial of a claim. `when` completes "holds when…", and `detail` explains `figure`."""

    when: str
    holds: bool
    figure: str
    detail: str
    setting: Setting
    aside: bool = False  # it has no say in the verdict


class Claim(NamedTuple):
    """`name` is for links, `place` is where the paper says it, and `basis` what it was tried on."""

    name: str
    statement: str
    place: str
    basis: str
    cases: Sequence[Case]
    simulated: bool = False  # its cases illustrate, and are no evidence

    @property
    def verdict(self) -> str:
        results = [case.holds for case in self.cases if not case.aside]
        return HOLDS if all(results) else ONLY_WHEN if any(results) else NOT_HERE

    @property
    def telling(self) -> Case:
        """The first case that holds, or else the first."""
        return max(self.cases, key=lambda case: case.holds and not case.aside)

    @property
    def conditions(self) -> str:
        """What completes "Holds only when"; nothing for the other verdicts."""
        held = [case.when for case in self.cases if case.holds and not case.aside]
        return ", or ".join(held) if self.verdict == ONLY_WHEN else ""


def always(when: str, results: Sequence[Any], what: str, setting: Callable[[int], Setting]) -> Case:
    """A claim that allows no exception. Its link is to the first exception, if there is one."""
    count = f"{sum(map(bool, results))} of {len(results)} pairs"
    return Case(when, all(results), count, what, setting(int(np.argmin(results))))


def usually_lower(when: str, errors: Sequence[Any], setting: Callable[[int], Setting]) -> Case:
    """From each seed's exact errors, before and after. Its link is to the median seed."""
    before, after = np.transpose(errors)
    gains = before - after
    lower, higher = int((gains > ROUNDING).sum()), int((gains < -ROUNDING).sum())
    holds = lower > higher and mcnemar(lower, higher) < LEVEL and gains.mean() > 0
    means, detail = (
        change(before.mean(), after.mean()),
        f"mean error, lower in {lower} of {len(gains)}",
    )
    return Case(when, bool(holds), means, detail, setting(int(np.argsort(gains)[len(gains) // 2])))


def change(before: float, after: float) -> str:
    return " → ".join(percents(before, after))
