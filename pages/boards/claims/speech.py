"""What the first paper claims of speech: tried on real vowels, illustrated on simulated words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lrcore.experiment import Experiment
from lrcore.experiment_scenario import ExperimentScenario
from lrcore.helpers.batches import split_rows, stages
from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import Comparison, compare, mcnemar
from pages.boards.claims.verdicts import Case, Claim, Setting, change
from pages.boards.experiment.words import p_value
from pages.boards.kit import cache

ORDERS, CORPORA = range(5), range(10)  # seeds
WORDS, ROUNDS = 300, 6
GATE, WIDE_GATE = 1.0, 2.0  # the paper does not state its own
LITTLE = 0.05  # as a share of the errors
ONE_WINNER = 1.5  # a mean 2^H under this is nearer to one winner than to two

Answers = Callable[[Experiment], np.ndarray]


class Trial(NamedTuple):
    """One experiment for each seed. Real speech is judged over its speakers, with the seeds
    pooled; a simulation draws new speakers for each seed, so it is judged over the seeds."""

    when: str
    experiments: list[Experiment]
    setting: Setting

    @property
    def simulated(self) -> bool:
        return self.experiments[0].task.simulated

    def compare(self, before: Answers, after: Answers) -> Comparison:
        """`before` and `after` mark the errors of an experiment."""
        if report := cache.progress():  # a chance to stop, or to give way
            report(1)
        groups = [
            np.full(len(each.plain), each.seed) if self.simulated else _speakers(each)
            for each in self.experiments
        ]
        wrong = [np.concatenate(list(map(errors, self.experiments))) for errors in (before, after)]
        return compare(wrong[0], wrong[1], np.concatenate(groups))

    def case(self, holds: object, figure: str, detail: str, section: str) -> Case:
        setting = self.setting | {"section": section}
        return Case(self.when, bool(holds), figure, detail, setting, aside=self.simulated)

    def gain(self, before: Answers, after: Answers, section: str) -> Case:
        result = self.compare(before, after)
        holds = result.fixed > result.broken and result.p_paired < LEVEL
        errors = change(result.before.value, result.after.value)
        return self.case(holds, errors, f"errors, {p_value(result.p_paired)}", section)


@cache.remembered
def claims() -> list[Claim]:
    vowels = ExperimentScenario("vowels").task()
    seeds = stages(CORPORA, cache.progress())
    corpora = [ExperimentScenario("words", WORDS, seed=seed).task(step) for seed, step in seeds]
    link = {"view": "experiment", "source": "vowels", "per_group": False, "gate": GATE}
    words = Trial(
        "simulated, as an illustration",
        [Experiment(task, WORDS, False, GATE, seed) for seed, task in enumerate(corpora)],
        link | {"source": "words", "vocabulary": WORDS},
    )
    real = [
        Trial(
            when,
            [Experiment(vowels, len(vowels.classes), apart, gate, seed) for seed in ORDERS],
            link | {"per_group": apart, "gate": gate},
        )
        for when, apart, gate in (
            (f"the gate is {GATE:g}", False, GATE),
            (f"the gate is {WIDE_GATE:g}", False, WIDE_GATE),
            ("each speaker has a D (ours)", True, GATE),
        )
    ]
    trials, speakers = [*real, words], len(set(_speakers(real[0].experiments[0])))
    basis = f"Real vowels, judged over {speakers} speakers and {len(ORDERS)} seeds"
    sequential = _errors("Sequential")
    return [
        Claim(
            "speech",
            "The correction lowers the error.",
            "Table 1",
            f"{basis}, against no correction",
            [trial.gain(_plain_errors, sequential, "errors") for trial in trials],
        ),
        Claim(
            "vocabulary",
            "Its gain grows with the vocabulary.",
            "Section 3",
            f"An illustration, not evidence: {len(CORPORA)} seeds of simulated words, from "
            f"{corpora[0].sizes[0]} words to {WORDS}",
            [*_by_vocabulary(words, GATE), *_by_vocabulary(words, WIDE_GATE)],
            simulated=True,
        ),
        Claim(
            "tournaments",
            "A good tournament gains a little more.",
            "Table 2",
            f"{basis}: 1,000 random orders against one sequential pass",
            [trial.gain(sequential, _errors("RAND1000"), "errors") for trial in trials],
        ),
        Claim(
            "one-winner",
            "The order of play seldom matters.",
            "Table 3",
            f"{basis}. It holds if the mean of 2^H is under {ONE_WINNER}",
            [_one_winner(trial) for trial in real],
        ),
        Claim(
            "cycles",
            "Cycles mark errors.",
            "Figure 1",
            f"{basis}: cyclic rows against the others",
            [_cycles_mark_errors(trial) for trial in trials],
        ),
        Claim(
            "skip-break",
            "Acting on cycles gains nothing more.",
            "Table 4",
            f"{basis}, against one sequential pass",
            [_no_gain_from_cycles(trial) for trial in real],
        ),
        Claim(
            "true-labels",
            "True labels would gain much more.",
            "Figure 2",
            f"{basis}, against the first pass's labels",
            [t.gain(sequential, _errors("Sequential", cheat=True), "errors") for t in trials],
        ),
        Claim(
            "iterating",
            "Iterating changes little.",
            "Figure 2",
            f"{basis}. It holds if {ROUNDS} rounds change the errors of one by under {LITTLE:.0%}",
            [_iterating(trial) for trial in real],
        ),
    ]


def _speakers(experiment: Experiment) -> np.ndarray:
    return np.asarray(experiment.task.groups)


def _plain_errors(experiment: Experiment) -> np.ndarray:
    return experiment.plain != experiment.task.labels


def _errors(method: str, rounds: int = 1, cheat: bool = False) -> Answers:
    return lambda each: each.winners(method, rounds, cheat)[-1] != each.task.labels


def _by_vocabulary(words: Trial, gate: float) -> list[Case]:
    errors = np.array(
        [
            [
                [wrong(each).mean() for wrong in (_plain_errors, _errors("Sequential"))]
                for each in (Experiment(task, size, gate=gate) for size in (task.sizes[0], WORDS))
            ]
            for task in (experiment.task for experiment in words.experiments)
        ]
    )
    points = errors[..., 0] - errors[..., 1]
    cases = []
    for when, gains in (
        ("it is counted in points", points),
        ("it is a share of the errors", points / errors[..., 0]),
    ):
        grew = int((gains[:, 1] > gains[:, 0]).sum())
        holds = 2 * grew > len(gains) and mcnemar(grew, len(gains) - grew) < LEVEL
        evidence = change(*gains.mean(axis=0)), f"mean gain, larger in {grew} of {len(gains)}"
        cases.append(
            Case(f"{when}, at gate {gate:g}", holds, *evidence, words.setting | {"gate": gate})
        )
    return cases


def _one_winner(trial: Trial) -> Case:
    spreads = [each.run("RAND500").spread for each in trial.experiments]
    mean = np.mean([spread.mean for spread in spreads if spread])
    return trial.case(mean < ONE_WINNER, f"{mean:.2f} winners a row", "over 500 orders", "cycles")


def _cycles_mark_errors(trial: Trial) -> Case:
    """The errors that rejection lets through: of rows drawn at random, then of cyclic rows."""
    facts = {each: each.facts() for each in trial.experiments}
    wrong = {each: found.winners != found.labels for each, found in facts.items()}
    cyclic = {each: found.top_cycle > 1 for each, found in facts.items()}
    result = trial.compare(
        lambda each: wrong[each] & ~_shuffled(cyclic[each], each),
        lambda each: wrong[each] & ~cyclic[each],
    )
    errors, marked = (np.concatenate(list(rows.values())) for rows in (wrong, cyclic))
    shares = f"{errors[marked].mean():.0%} against {errors[~marked].mean():.0%}"
    detail = f"wrong, {p_value(result.p_paired)}"
    holds = result.fixed > result.broken and result.p_paired < LEVEL
    return trial.case(holds, shares, detail, "cycles")


def _shuffled(marks: np.ndarray, experiment: Experiment) -> np.ndarray:
    """The same marks, moved at random within each speaker's rows."""
    rng, moved = np.random.default_rng(experiment.seed), marks.copy()
    for _, rows in split_rows(_speakers(experiment)):
        moved[rows] = rng.permutation(marks[rows])
    return moved


def _no_gain_from_cycles(trial: Trial) -> Case:
    skip, cut = (trial.gain(_errors("Sequential"), _errors(x), "cycles") for x in ("Skip", "Break"))
    detail = f"{skip.detail}, for skip; {cut.figure} {cut.detail}, for break"
    return trial.case(not (skip.holds or cut.holds), skip.figure, detail, "cycles")


def _iterating(trial: Trial) -> Case:
    result = trial.compare(_errors("Sequential"), _errors("Sequential", ROUNDS))
    first, last = result.before.value, result.after.value
    return trial.case(abs(last - first) < LITTLE * first, change(first, last), "errors", "rounds")
