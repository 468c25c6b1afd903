"""What the first paper claims of speech, tried on real vowels and real handwriting."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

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
from pages.boards.experiment.results import ROUNDS
from pages.boards.kit import cache

SPEECH: dict[str, Setting] = {  # the paper does not state its gate
    "vowels have a gate of 1": {"gate": 1.0},
    "vowels have a gate of 2": {"gate": 2.0},
    "each speaker has a D (ours)": {"per_group": True},
}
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
GAINS = {
    False: Quantity("Error saved, with 2 digits → with 10"),
    True: Quantity("Share of the errors saved, with 2 digits → with 10"),
}
BASIS = (
    f"Vowels, judged over their speakers; and {len(SPLITS)} splits of the digits in a thick pen, "
    "each judged over its rows"
)

Test = Callable[[Experiment, Setting], Trial]
Linked = list[tuple[Experiment, Setting]]


@cache.remembered
def claims() -> list[Claim]:
    vowels = ExperimentScenario("vowels").task()
    link = {"view": "experiment", "source": "vowels"}
    conditions: dict[str, Linked] = {
        when: [(Experiment(vowels, vowels.sizes[-1], **options), link | options)]
        for when, options in SPEECH.items()
    }
    splits = [_in_every_pen(seed) for seed in SPLITS]
    conditions["digits have a thick pen"] = thick = [
        (Experiment(tasks[THICK], 10, seed=seed), link | {"source": "digits", "seed": seed})
        for seed, tasks in enumerate(splits)
    ]
    tried = partial(_cases, conditions)
    return [
        Claim(
            "speech", "The correction lowers the error.", "Table 1", BASIS, tried(ERRORS, _helps)
        ),
        Claim(
            "pen",
            "It undoes a change in the test data.",
            "Section 2",
            f"Digits read by Chow-Liu trees, on {len(SPLITS)} splits. Only held-out ones change",
            [
                mostly(pen, ERRORS, [_undoes(pen, seed, x[pen]) for seed, x in enumerate(splits)])
                for pen in PENS
            ],
        ),
        Claim(
            "vocabulary",
            "Its gain grows with the vocabulary.",
            "Section 3",
            f"{len(SPLITS)} splits of the digits in a thick pen, in vocabularies of 2 and of 10",
            [
                mostly(when, GAINS[relative], [_grows(*each, relative) for each in thick])
                for when, relative in (("it is counted in points", False), ("it is a share", True))
            ],
        ),
        Claim(
            "tournaments",
            "A good tournament gains a little more.",
            "Table 2",
            BASIS,
            tried(Quantity("Error, one sequential pass → 1,000 orders"), _more_orders_help),
        ),
        Claim(
            "one-winner",
            "The order of play seldom matters.",
            "Table 3",
            f"{BASIS}. It holds if the mean of 2^H is under {ONE_WINNER}",
            tried(Quantity("Winners a row, over 500 orders", in_percent=False), _one_winner),
        ),
        Claim(
            "cycles",
            "Cycles mark errors.",
            "Figure 1",
            f"{BASIS}. It holds if the cyclic rows' 95% interval is above the others' error",
            tried(Quantity("Error of cyclic rows, and of the rest", " against "), _cycles_warn),
        ),
        Claim(
            "skip-break",
            "Acting on cycles gains nothing more.",
            "Table 4",
            BASIS,
            tried(Quantity("Error of sequential, skip and break", ", "), _acting_gains_nothing),
        ),
        Claim(
            "true-labels",
            "True labels would gain much more.",
            "Figure 2",
            BASIS,
            tried(Quantity("Error, first pass → true labels"), _true_labels_help),
        ),
        Claim(
            "iterating",
            "Iterating changes little.",
            "Figure 2",
            f"{BASIS}. It holds if the errors change by under {LITTLE:.0%}",
            tried(Quantity(f"Error, one round → {ROUNDS} rounds"), _iterating_changes_little),
        ),
    ]


def _cases(conditions: dict[str, Linked], quantity: Quantity, test: Test) -> list[Case]:
    return [mostly(when, quantity, [test(*x) for x in each]) for when, each in conditions.items()]


def _helps(played: Experiment, setting: Setting) -> Trial:
    return gain(played.run("Sequential").comparison, setting)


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


def _grows(played: Experiment, setting: Setting, relative: bool) -> Trial:
    gains = []
    for size in (2, 10):
        before, after, *_ = replace(played, size=size).run("Sequential").comparison
        gains.append((before.value - after.value) / (before.value if relative else 1))
    return Trial(gains[1] > gains[0], tuple(gains), setting, "Table 1 of its page")


def _against_sequential(played: Experiment, method: str, setting: Setting) -> Trial:
    return gain(played.compare(*(played.run(x).winners for x in ("Sequential", method))), setting)


def _more_orders_help(played: Experiment, setting: Setting) -> Trial:
    return _against_sequential(played, "RAND1000", setting)


def _one_winner(played: Experiment, setting: Setting) -> Trial:
    spread = played.run("RAND500").spread
    assert spread
    setting = setting | {"section": "cycles"}
    return Trial(spread.mean < ONE_WINNER, (spread.mean,), setting, "Table 3 of its page")


def _cycles_warn(played: Experiment, setting: Setting) -> Trial:
    cyclic, rest = played.facts().cyclic_errors()
    setting = setting | {"section": "cycles"}
    return Trial(cyclic.low > rest.value, (cyclic.value, rest.value), setting)


def _acting_gains_nothing(played: Experiment, setting: Setting) -> Trial:
    skip, cut = (_against_sequential(played, method, setting) for method in ("Skip", "Break"))
    errors = *skip.numbers, cut.numbers[1]
    return Trial(not (skip.holds or cut.holds), errors, setting, f"{skip.remark} and {cut.remark}")


def _true_labels_help(played: Experiment, setting: Setting) -> Trial:
    first_pass, true = (played.winners("RAND1000", cheat=cheat)[0] for cheat in (False, True))
    return gain(played.compare(first_pass, true), setting | {"section": "rounds"})


def _iterating_changes_little(played: Experiment, setting: Setting) -> Trial:
    first, *_, last = (each.after.value for each in played.iterations("RAND1000", ROUNDS))
    holds = abs(last - first) < LITTLE * first
    return Trial(holds, (first, last), setting | {"section": "rounds"})
