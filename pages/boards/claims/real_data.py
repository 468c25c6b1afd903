"""What the first paper claims of speech, tried on real vowels and real handwriting."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lrcore import digits
from lrcore.experiment import Experiment
from lrcore.experiment_scenario import ExperimentScenario
from lrcore.sources import Task, digit_task
from pages.boards.claims.verdicts import (
    SPLITS,
    Case,
    Claim,
    Quantity,
    Setting,
    Trial,
    gain,
    mostly,
)
from pages.boards.experiment.settings import ROUNDS
from pages.boards.kit import cache

TITLE = "The correction, on speech and handwriting"
CYCLES, LATER = {"section": "cycles"}, {"section": "rounds"}
THICK = "the pen is thicker"
LITTLE = 0.05  # as a share of the errors
ONE_WINNER = 1.5  # a mean 2^H under this is nearer to one winner than to two
PENS: dict[str, Setting] = {
    THICK: {"thicker": ExperimentScenario().thicker, "slant": 0.0},
    "the pen is thinner": {"thicker": -1, "slant": 0.0},
    "the writing slants": {"thicker": 0, "slant": 0.3},
    "nothing has changed": {"thicker": 0, "slant": 0.0},
}
ERRORS = Quantity("Error, plain → corrected")
BASIS = (
    f"Vowels, judged over their speakers; and {len(SPLITS)} splits of the digits in a thick pen, "
    "each judged over its rows"
)


class Played:
    """An experiment and the link that shows it. Each public method tries one claim there."""

    def __init__(self, task: Task, source: str, **options: Any) -> None:
        self.experiment = Experiment(task, task.sizes[-1], **options)
        self.link = {"view": "experiment", "source": source} | options
        self._run = functools.cache(self.experiment.run)

    def helps(self) -> Trial:
        return gain(self._run("Sequential").comparison, self.link)

    def gain_grows(self, relative: bool) -> Trial:
        gains = []
        for size in (2, 10):
            before, after, *_ = replace(self.experiment, size=size).run("Sequential").comparison
            gains.append((before.value - after.value) / (before.value if relative else 1))
        return Trial(gains[1] > gains[0], gains, self.link, "Table 1 of its page")

    def beats_sequential(self, method: str = "RAND1000") -> Trial:
        winners = self._run("Sequential").winners, self._run(method).winners
        return gain(self.experiment.compare(*winners), self.link)

    def has_one_winner(self) -> Trial:
        spread = self._run("RAND500").spread
        assert spread
        mean = spread.mean
        return Trial(mean < ONE_WINNER, [mean], self.link | CYCLES, "Table 3 of its page")

    def cycles_warn(self) -> Trial:
        cyclic, rest = self.experiment.facts().cyclic_errors()
        return Trial(cyclic.low > rest.value, [cyclic.value, rest.value], self.link | CYCLES)

    def acting_gains_nothing(self) -> Trial:
        skip, cut = map(self.beats_sequential, ("Skip", "Break"))
        errors, remark = [*skip.numbers, cut.numbers[1]], f"{skip.remark} and {cut.remark}"
        return Trial(not (skip.holds or cut.holds), errors, self.link, remark)

    def true_labels_help(self) -> Trial:
        (true,) = self.experiment.winners("RAND1000", cheat=True)
        return gain(self.experiment.compare(self._run("RAND1000").winners, true), self.link | LATER)

    def iterating_changes_little(self) -> Trial:
        first, *_, last = (x.after.value for x in self.experiment.iterations("RAND1000", ROUNDS))
        return Trial(abs(last - first) < LITTLE * first, [first, last], self.link | LATER)


@cache.remembered
def claims() -> list[Claim]:
    vowels = ExperimentScenario("vowels").task()
    splits = list(map(_in_every_pen, SPLITS))
    thick = [Played(tasks[THICK], "digits", seed=seed) for seed, tasks in enumerate(splits)]
    conditions = {  # the paper does not state its gate
        "vowels have a gate of 1": [Played(vowels, "vowels", gate=1.0)],
        "vowels have a gate of 2": [Played(vowels, "vowels", gate=2.0)],
        "each speaker has a D (ours)": [Played(vowels, "vowels", per_group=True)],
        "digits have a thick pen": thick,
    }

    def tried(test: Callable[[Played], Trial], name: str, **more: Any) -> list[Case]:
        quantity = Quantity(name, **more)
        return [mostly(when, quantity, list(map(test, each))) for when, each in conditions.items()]

    return [
        Claim(
            "speech",
            "The correction lowers the error.",
            f"Table 1. {BASIS}",
            tried(Played.helps, ERRORS.name),
        ),
        Claim(
            "pen",
            "It undoes a change in the test data.",
            f"Section 2. Digits read by Chow-Liu trees, on {len(SPLITS)} splits. "
            "Only held-out ones change",
            [
                mostly(pen, ERRORS, [_undoes(pen, seed, x[pen]) for seed, x in enumerate(splits)])
                for pen in PENS
            ],
        ),
        Claim(
            "vocabulary",
            "Its gain grows with the vocabulary.",
            f"Section 3. {len(SPLITS)} splits of the digits in a thick pen, in "
            "vocabularies of 2 and of 10",
            [
                mostly(
                    when,
                    Quantity(f"{name} saved, with 2 digits → with 10"),
                    [each.gain_grows(relative) for each in thick],
                )
                for when, name, relative in [
                    ("it is counted in points", "Error", False),
                    ("it is a share", "Share of the errors", True),
                ]
            ],
        ),
        Claim(
            "tournaments",
            "A good tournament gains a little more.",
            f"Table 2. {BASIS}",
            tried(Played.beats_sequential, "Error, one sequential pass → 1,000 orders"),
        ),
        Claim(
            "one-winner",
            "The order of play seldom matters.",
            f"Table 3. {BASIS}. It holds if the mean of 2^H is under {ONE_WINNER}",
            tried(Played.has_one_winner, "Winners a row, over 500 orders", in_percent=False),
        ),
        Claim(
            "cycles",
            "Cycles mark errors.",
            f"Figure 1. {BASIS}. "
            "It holds if the cyclic rows' 95% interval is above the others' error",
            tried(Played.cycles_warn, "Error of cyclic rows, and of the rest", between=" against "),
        ),
        Claim(
            "skip-break",
            "Acting on cycles gains nothing more.",
            f"Table 4. {BASIS}",
            tried(Played.acting_gains_nothing, "Error of sequential, skip and break", between=", "),
        ),
        Claim(
            "true-labels",
            "True labels would gain much more.",
            f"Figure 2. {BASIS}",
            tried(Played.true_labels_help, "Error, first pass → true labels"),
        ),
        Claim(
            "iterating",
            "Iterating changes little.",
            f"Figure 2. {BASIS}. It holds if the errors change by under {LITTLE:.0%}",
            tried(Played.iterating_changes_little, f"Error, one round → {ROUNDS} rounds"),
        ),
    ]


def _in_every_pen(seed: int) -> dict[str, Task]:
    training, (ink, labels) = digits.split(seed)
    trees = digits.Reader(training, "chow-liu")
    return {
        name: digit_task(trees.scores(digits.rewritten(ink, **pen)), labels)
        for name, pen in PENS.items()
    }


def _undoes(pen: str, seed: int, task: Task) -> Trial:
    setting = {"view": "digits", "section": "pen", "seed": seed} | PENS[pen]
    return gain(Experiment(task, 10).run("RAND1000").comparison, setting)
