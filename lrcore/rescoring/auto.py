"""Cut the errors of any model's scores, but only where labelled rows show that it works."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.batches import Progress, split_rows
from lrcore.correction import check_labels
from lrcore.rescoring.confidence import confidence
from lrcore.rescoring.guards import familiar, one_population, trusted
from lrcore.rescoring.methods import FOLDS, RESCORERS, Problem, offsets
from lrcore.significance import Comparison, compare
from lrcore.tournament.matches import check_scores

METHODS = ("auto", *RESCORERS)
LEVEL = 0.05  # the chance of leaving plain when nothing helps is under this
TRIAL_ROWS, TRIAL_GROUPS = 20_000, 1_000  # candidates are tried on about this much at most
MANY_GROUPS = 20  # a group's rows may err together; this many groups can be tested as wholes
ONE_CLASS = "Kept plain: the labels hold one class only, so always naming it would look perfect."
NO_LABELS = (
    "Kept plain: without labels nothing shows that a correction helps, and it does harm where "
    "groups share no bias. Label a few groups, or opt in by naming a method: clusters, bias or kl."
)


class Candidate(NamedTuple):
    """A method's error on the rows that made the choice, and its paired test against plain."""

    method: str
    error: float
    p_value: float


@dataclass(frozen=True)
class Rescored:
    """The first four hold one entry a row. The errors and `p_value` are None without labels."""

    predictions: np.ndarray
    confidence: np.ndarray  # from 0 to 1: it ranks the rows, and is not a probability
    cycle: np.ndarray  # no class beats all others; only the KL methods can cycle
    adapted: np.ndarray  # False where the row was left plain
    method: str
    reason: str
    scores: np.ndarray
    _given: tuple
    candidates: tuple[Candidate, ...] = ()
    plain_error: float | None = None
    error: float | None = None  # on each labelled row, of a choice and a fit that never saw it
    p_value: float | None = None  # McNemar's test of `error` against `plain_error`
    comparison: Comparison | None = None

    def apply(self, scores: ArrayLike, groups: ArrayLike | None = None) -> Rescored:
        """Rescore new rows by what the labelled rows showed."""
        problem, names, method = self._given
        new, old = check_scores(scores), len(problem.labels)
        both = [
            *([None] * old if names is None else names),
            *([None] * len(new) if groups is None else np.asarray(groups, dtype=object)),
        ]
        labels = np.r_[problem.labels, np.full(len(new), -1)]
        out = rescore(np.r_[problem.scores, new], labels, both, method)
        rows = (each[old:] for each in (out.predictions, out.confidence, out.cycle, out.adapted))
        a, b, c, d = rows
        return Rescored(a, b, c, d, out.method, out.reason, out.scores[old:], self._given)


def rescore(
    scores: ArrayLike,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    method: str = "auto",
    progress: Progress = None,
    priors: ArrayLike | None = None,
) -> Rescored:
    """Predict a column for each row of the n × N log `scores`.

    `labels` are column indices, −1 where unknown. `groups` name the rows that share a bias, such
    as a speaker; rows with None or NaN form one more group. "auto" tries every other method on
    the labelled rows, keeps "plain" unless the gain is beyond chance, and adapts only the groups
    that resemble the labelled ones. Any other method is applied to every row, unchecked.
    """
    problem = _check(scores, labels, groups, method)
    problem.priors = priors
    report = progress or (lambda _: None)
    labelled_classes = len(np.unique(problem.labels[problem.known]))
    trial = _Trial(problem, report) if method == "auto" and labelled_classes > 1 else None
    chosen = trial.choose() if trial else "plain" if method == "auto" else method
    decision = RESCORERS[chosen].run(problem, lambda done: report(0.5 + 0.5 * done))
    adapted = np.full(len(problem.plain), chosen != "plain")
    if trial and chosen != "plain":
        adapted = trusted(problem, chosen, decision)
    predictions = np.where(adapted, decision.predictions, problem.plain)

    if trial:
        reason = trial.explain(chosen, adapted)
    elif method == "auto":
        reason = ONE_CLASS if labelled_classes else NO_LABELS
    else:
        reason = f"Used {RESCORERS[method].summary}, as asked."
    sure = confidence(problem, decision, adapted)
    after = decision.scores
    if after is None:
        after = problem.scores.copy()
        after[np.arange(len(after)), predictions] = after.max(axis=1) + decision.margins.clip(
            1e-9, 50
        )
    after = np.where(adapted[:, None], after, problem.scores)
    cycle, given = adapted & decision.cycle, (problem, groups, method)
    result = Rescored(predictions, sure, cycle, adapted, chosen, reason, after, given)
    if problem.known.any():
        held_out = trial.held_out(chosen, predictions) if trial else predictions
        known, truth = problem.known, problem.labels[problem.known]
        test = compare(problem.plain[known] != truth, held_out[known] != truth)
        result = replace(
            result,
            comparison=test,
            candidates=trial.candidates() if trial else (),
            plain_error=test.before.value,
            error=test.after.value,
            p_value=test.p_paired,
        )
    report(1.0)
    return result


class _Trial:
    """Every candidate's predictions for the labelled groups, or for a sample of them."""

    def __init__(self, whole: Problem, report: Callable[[float], object]) -> None:
        self.rows = _trial_rows(whole)
        groups = np.unique(whole.groups[self.rows], return_inverse=True)[1]
        self.problem = Problem(whole.scores[self.rows], whole.labels[self.rows], groups)
        names = _worth_trying(whole)
        self.guesses: dict[str, np.ndarray] = {}
        for name in names:
            decision = RESCORERS[name].run(self.problem, None)
            self.guesses[name] = self._guarded(name, decision.predictions)
            report(0.5 * len(self.guesses) / len(names))

    def _guarded(self, name: str, predictions: np.ndarray) -> np.ndarray:
        return np.where(familiar(self.problem, name, predictions), predictions, self.problem.plain)

    def choose(self) -> str:
        return _choose(self.guesses, self.problem, self.problem.known)

    def held_out(self, chosen: str, predictions: np.ndarray) -> np.ndarray:
        """`predictions`, but each fold of the trial gets the method that the other folds choose."""
        result, problem = predictions.copy(), self.problem
        for fold in np.unique(problem.folds[problem.known]):
            guesses, inside = dict(self.guesses), problem.folds == fold
            if "offsets" in guesses:
                guesses["offsets"] = self._guarded("offsets", offsets(problem, fold).predictions)
            choice = _choose(guesses, problem, problem.known & ~inside)
            if choice != chosen:
                result[self.rows[inside]] = guesses[choice][inside]
        return result

    def candidates(self) -> tuple[Candidate, ...]:
        wrong = _mistakes(self.guesses, self.problem.labels, self.problem.known)
        tests = {name: compare(wrong["plain"], rows) for name, rows in wrong.items()}
        return tuple(Candidate(name, t.after.value, t.p_paired) for name, t in tests.items())

    def explain(self, chosen: str, adapted: np.ndarray) -> str:
        wrong = _mistakes(self.guesses, self.problem.labels, self.problem.known)
        tried = f"{len(wrong['plain']):,} labelled rows tried"
        if chosen == "plain":
            return f"Kept plain: no method cut the errors beyond chance on the {tried}."
        test = compare(wrong["plain"], wrong[chosen])
        reason = (
            f"Chose {RESCORERS[chosen].summary}: it fixed {test.fixed:,} and broke "
            f"{test.broken:,} of the {tried}, a gain beyond chance."
        )
        if not adapted.all():
            reason += (
                f" Rows left plain, because their group shows no such bias, or because they "
                f"may differ from the labelled rows in group size or in their mix of classes: "
                f"{(~adapted).sum():,}."
            )
        return reason


def _worth_trying(problem: Problem) -> list[str]:
    lone = len(problem.labelled_groups) == 1  # It cannot show what differs between groups.
    unfit = {"bias", "kl-pooled"} if lone else set()
    if (lone and problem.groups.any()) or not one_population(problem):
        unfit |= {name for name, rescorer in RESCORERS.items() if rescorer.pooled}
    return [name for name in RESCORERS if name not in unfit]


def _mistakes(
    guesses: dict[str, np.ndarray], labels: np.ndarray, rows: np.ndarray
) -> dict[str, np.ndarray]:
    return {name: guess[rows] != labels[rows] for name, guess in guesses.items()}


def _choose(guesses: dict[str, np.ndarray], problem: Problem, rows: np.ndarray) -> str:
    """In turn, a method takes over if it beats both plain and the holder beyond chance."""
    wrong, holder = _mistakes(guesses, problem.labels, rows), "plain"
    groups = np.unique(problem.groups[rows], return_inverse=True)[1]

    def helps_most_groups(name: str) -> bool:
        gains = np.bincount(groups, 1.0 * wrong["plain"] - wrong[name])
        return len(gains) < MANY_GROUPS or _wins(gains > 0, gains < 0, LEVEL)

    for name in wrong:
        beats_plain = _wins(wrong["plain"], wrong[name], LEVEL / len(wrong))
        if beats_plain and helps_most_groups(name) and _wins(wrong[holder], wrong[name], LEVEL):
            holder = name
    return holder


def _wins(before: np.ndarray, after: np.ndarray, level: float) -> bool:
    """Whether `after` has fewer mistakes than `before`, beyond chance."""
    test = compare(before, after)
    return test.fixed > test.broken and test.p_paired < level


def _trial_rows(problem: Problem) -> np.ndarray:
    """Labelled groups at random, up to the limits. A huge group gives its labelled rows first."""
    order = problem.labelled_groups[:TRIAL_GROUPS]
    labelled = np.bincount(problem.groups[problem.known])[order]
    taken = order[: max(int(np.searchsorted(labelled.cumsum(), TRIAL_ROWS)) + 1, FOLDS)]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(problem.groups, taken)))
    rows = rows[np.argsort(~problem.known[rows], kind="stable")]
    members = [rows[group[:TRIAL_ROWS]] for _, group in split_rows(problem.groups[rows])]
    return np.sort(np.concatenate(members))


def _check(
    scores: ArrayLike, labels: ArrayLike | None, groups: ArrayLike | None, method: str
) -> Problem:
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    table = check_scores(scores)
    rows, classes = table.shape
    if rows == 0 or classes < 2:
        raise ValueError(f"rescoring needs a row and two classes at least, not shape {table.shape}")
    known = np.full(rows, -1) if labels is None else check_labels(labels, rows, classes)
    if method == "offsets" and (known < 0).all():
        raise ValueError("the method offsets needs labelled rows")
    codes = np.zeros(rows, dtype=np.intp) if groups is None else _number(groups)
    if len(codes) != rows:
        raise ValueError(f"{rows} rows need {rows} groups, not {len(codes)}")
    return Problem(table, known, codes)


def _number(groups: ArrayLike) -> np.ndarray:
    """Number the groups as they first appear, so that their names change nothing."""
    import pandas as pd

    if (
        getattr(groups, "ndim", 1) != 1
        or not isinstance(groups, Iterable)
        or isinstance(groups, str)
    ):
        raise ValueError("the groups must be a sequence with one name for each row")
    try:
        return pd.factorize(pd.Series(groups), use_na_sentinel=False)[0]
    except TypeError:
        raise ValueError("the groups must be hashable values, such as names or numbers") from None


def are_probabilities(table: np.ndarray) -> bool:
    """Whether no score is negative or above 1, as no table of log scores has it."""
    return bool(table.size and table.min() >= 0 and table.max() <= 1 + 1e-6)


def log_scores(table: ArrayLike) -> np.ndarray:
    """The logs of a table of probabilities; any other scores as they are."""
    scores = check_scores(table)
    with np.errstate(divide="ignore"):
        return np.log(scores) if are_probabilities(scores) else scores
