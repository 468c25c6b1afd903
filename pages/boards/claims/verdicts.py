"""A claim, the cases in which it was tried, and the verdict that follows from them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import Comparison, mcnemar
from pages.boards.experiment.words import p_value
from pages.boards.kit.text import counted, number, percents

HOLDS, ONLY_WHEN, NOT_HERE = "Holds", "Holds only when", "Not here"
SEEDS = range(20)  # of random classes
SPLITS = range(3)  # of the digits, into training and held-out ones
ROUNDING = 1e-9  # exact results that differ by less are equal

Setting = dict[str, Any]  # the fields of a link, `view` among them


class Trial(NamedTuple):
    """One pair of classes, or one split of some data. Its `setting` shows its `numbers`."""

    holds: bool
    numbers: Sequence[float]
    setting: Setting
    remark: str = ""


class Quantity(NamedTuple):
    """What a trial's numbers are, and how they are written."""

    name: str
    between: str = " → "
    in_percent: bool = True

    def written(self, numbers: Sequence[float]) -> str:
        return self.between.join(percents(*numbers) if self.in_percent else map(number, numbers))


class Case(NamedTuple):
    """The trials under one condition. `when` completes "holds when…"; `shown` is the one linked."""

    when: str
    holds: bool
    quantity: Quantity
    shown: Trial
    mean: Sequence[float]
    failed: int
    tried: int
    unit: str
    aside: bool = False  # it has no say in the verdict

    @property
    def tally(self) -> str:
        tried = counted(self.tried, self.unit)
        return f"fails in {self.failed} of {tried}" if self.failed else f"holds in all {tried}"


class Claim(NamedTuple):
    """`name` is for links, `basis` is where the paper says it, and what it was tried on."""

    name: str
    statement: str
    basis: str
    cases: Sequence[Case]

    @property
    def verdict(self) -> str:
        results = [case.holds for case in self.cases if not case.aside]
        return HOLDS if all(results) else ONLY_WHEN if any(results) else NOT_HERE

    @property
    def conditions(self) -> str:
        """What completes "Holds only when"; nothing for the other verdicts."""
        held = [case.when for case in self.cases if case.holds and not case.aside]
        return ", or ".join(held) if self.verdict == ONLY_WHEN else ""

    @property
    def telling(self) -> list[Case]:
        """The first case that holds and the first that does not, where there is one."""
        first = {case.holds: case for case in reversed(self.cases) if not case.aside}
        return sorted(first.values(), key=lambda case: not case.holds)


def always(when: str, quantity: Quantity, trials: Sequence[Trial], unit: str = "pair") -> Case:
    """A case that allows no exception. It shows the first exception, if there is one."""
    case = mostly(when, quantity, trials, unit)
    return case._replace(holds=not case.failed, shown=min(trials, key=lambda trial: trial.holds))


def mostly(when: str, quantity: Quantity, trials: Sequence[Trial], unit: str = "split") -> Case:
    """A case of trials that each have their own test. It shows a middling one that agrees."""
    failed = sum(not trial.holds for trial in trials)
    holds = 2 * failed < len(trials)
    agreeing = sorted((trial for trial in trials if trial.holds == holds), key=_fall)
    mean = np.mean([trial.numbers for trial in trials], axis=0).tolist()
    shown = agreeing[len(agreeing) // 2]
    return Case(when, holds, quantity, shown, mean, failed, len(trials), unit)


def usually_lower(when: str, quantity: Quantity, trials: Sequence[Trial]) -> Case:
    """A case of exact errors, before and after: they must fall in the mean, and beyond chance."""
    case = mostly(when, quantity, trials, "pair")
    before, after = case.mean
    beyond_chance = mcnemar(case.tried - case.failed, case.failed) < LEVEL
    return case._replace(holds=case.holds and beyond_chance and after < before)


def lower(errors: Sequence[float], setting: Setting) -> Trial:
    before, after = errors
    return Trial(bool(after < before - ROUNDING), (before, after), setting)


def gain(result: Comparison, setting: Setting) -> Trial:
    """A trial on rows of data, where a gain counts only if it is beyond chance."""
    holds = result.fixed > result.broken and result.p_paired < LEVEL
    errors = result.before.value, result.after.value
    return Trial(holds, errors, setting, p_value(result.p_paired))


def _fall(trial: Trial) -> float:
    first, *later = trial.numbers
    return first - sum(later)
