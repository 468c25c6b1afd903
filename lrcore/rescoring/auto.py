"""Cut the errors of any model's scores, but only where labelled rows show that it works."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import count
from textwrap import fill
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.correction import log_priors
from lrcore.helpers.batches import Progress
from lrcore.helpers.checks import check_groups, check_labels, check_scores
from lrcore.helpers.probabilities import LEVEL, are_probabilities
from lrcore.rescoring.evidence import biased, margins, selection_p_value, unspoken_for
from lrcore.rescoring.methods import RESCORERS, SUMMARIES, Problem
from lrcore.rescoring.mixture import cluster
from lrcore.significance import Comparison, compare

METHODS = ("auto", *RESCORERS)
MANY_GROUPS = 12  # that change: a test over fewer can hardly pass, so it counts their rows


class Status(IntEnum):
    """Whether a row was adapted, or else why it was left plain."""

    ADAPTED = auto()
    PLAIN_AS_ASKED = auto()
    NO_LABELS = auto()
    ONE_CLASS = auto()
    UNFAIR = auto()
    NO_BIAS = auto()


_WHY = {
    Status.NO_LABELS: "without labels nothing shows that a correction helps, and it does harm "
    "where groups share no bias; label a few groups, or opt in by naming a method: clusters, bias "
    "or kl",
    Status.ONE_CLASS: "the labels hold one class only, so always naming it would look perfect",
    Status.UNFAIR: "the labelled rows differ from the unlabelled ones and cannot speak for them "
    "(name the groups, or label rows at random)",
    Status.NO_BIAS: "the scores show no clear bias to remove (a group may be too small, or of one "
    "class)",
}

_Source = tuple[Problem, ArrayLike | None, str]  # the rows, their groups' names, and the method


class Trial(NamedTuple):
    """A method's error on the labelled rows, and its paired test against plain."""

    method: str
    error: float
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class Rescored:
    """What `rescore` decided. The errors and `p_value` are None without labels.

    Attributes
    ----------
    predictions
        A column for each row.
    scores
        n × N, on a log scale, highest at the prediction, and never fitted to a row's own label.
        Rows left plain hold the input, whose scale differs from the others'.
    confidence
        From 0 to 1. It ranks the rows, and is not a probability.
    cycle
        No class beats all the others, which only the KL methods can cause.
    adapted
        False where the row was left plain.
    method, reason
        What was used, and the verdict in one sentence.
    comparison
        Plain against `predictions` on the labelled rows.
    candidates
        Plain, and what "auto" tried against it.
    """

    predictions: np.ndarray
    scores: np.ndarray
    confidence: np.ndarray
    cycle: np.ndarray
    adapted: np.ndarray
    method: str
    reason: str
    _source: _Source
    comparison: Comparison | None = None
    candidates: tuple[Trial, ...] = ()

    @property
    def plain_error(self) -> float | None:
        return self.comparison.before.value if self.comparison else None

    @property
    def error(self) -> float | None:
        return self.comparison.after.value if self.comparison else None

    @property
    def p_value(self) -> float | None:
        return self.comparison.p_paired if self.comparison else None

    def __repr__(self) -> str:
        rows, classes = self.scores.shape
        size = f"{rows:,} rows of {classes:,} classes, {self.adapted.sum():,} adapted"
        return f"Rescored by {self.method}: {size}\n{fill(self.reason, 88)}"

    def apply(self, scores: ArrayLike, groups: ArrayLike | None = None) -> Rescored:
        """Rescore new rows under this verdict. A group named as before is the same group.

        The result holds the new rows alone, and its `reason` says if any were left plain.
        The earlier rows are fitted again with them, so pass many rows at a time.
        """
        old, names, method = self._source
        start, classes = old.scores.shape
        table = check_scores(scores)
        if not len(table) or table.shape[1] != classes:
            raise ValueError(f"the new scores must be rows × {classes}, not shape {table.shape}")
        check_groups(groups, len(table))
        both = _listed(names, start) + _listed(groups, len(table))
        labels = np.r_[old.labels, np.full(len(table), -1)]
        problem = _check(np.r_[old.scores, table], labels, both, old.priors)
        new = _Decided(*(each[start:] for each in _run(problem, method)))
        if Status.ADAPTED in new.status:
            used = "clusters" if method == "auto" else method
            return _record(new, used, f"Used {SUMMARIES[used]}", self._source)
        why = _why(new.status) or "so were the earlier ones"
        return _record(new, "plain", f"Kept the new rows plain: {why}", self._source)


def rescore(
    scores: ArrayLike,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    method: str = "auto",
    progress: Progress = None,
    priors: ArrayLike | None = None,
) -> Rescored:
    """Predict a column for each row of scores, removing the bias that a group's rows share.

    Parameters
    ----------
    scores
        n × N log-likelihoods or logits; −inf rules a class out. See `log_scores`.
    labels
        A column index for each row, −1 where unknown.
    groups
        Each row's speaker, site or device. Rows with None or NaN form one more group.
    method
        One of `METHODS`. "auto" applies "clusters" to the groups that show a bias, if that cuts the
        labelled rows' errors beyond chance and does not raise their mean error per class. Any other
        is applied to every row, unchecked.
    progress
        Called with the fraction done.
    priors
        The class priors that the scores include, which the KL methods keep out of D. For log
        probabilities, the default is the mean probability of each class.

    >>> rng = np.random.default_rng(0)
    >>> truth, speakers = rng.integers(5, size=1200), np.arange(1200) // 200
    >>> scores = 4 * np.eye(5)[truth] + rng.normal(size=(1200, 5))
    >>> scores += 1.5 * rng.normal(size=(6, 5))[speakers]
    >>> out = rescore(scores, np.where(speakers < 2, truth, -1), speakers)
    >>> print(out.method, np.sum(scores.argmax(axis=1) != truth), np.sum(out.predictions != truth))
    clusters 168 22
    """
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    problem = _check(scores, labels, groups, priors)
    decided = _run(problem, method, progress)
    test = _compare(problem, decided)
    candidates: tuple[Trial, ...] = ()
    if method != "auto":
        effect = f": it {_effect(test)}" if test and method != "plain" else ""
        used, reason = method, f"Used {SUMMARIES[method]}, as asked{effect}"
    elif not test or Status.ADAPTED not in decided.status[problem.labels >= 0]:
        used, reason = "plain", f"Kept plain: {_why(decided.status)}"
    else:
        tried = Trial("clusters", test.after.value, test.p_paired)
        candidates = Trial("plain", test.before.value, 1.0), tried
        used, reason = _verdict(problem, decided, test)
    if used == "plain" and Status.ADAPTED in decided.status:
        decided = _run(problem, used)
        test = _compare(problem, decided)
    result = _record(decided, used, reason, (problem, groups, used if used == "plain" else method))
    if progress:
        progress(1.0)
    return replace(result, comparison=test, candidates=candidates)


class _Decided(NamedTuple):
    """Each row's new scores, whether it has a cycle, and its `Status`."""

    scores: np.ndarray
    cycle: np.ndarray
    status: np.ndarray


def _run(problem: Problem, method: str, progress: Progress = None) -> _Decided:
    scores, labels, groups, _ = problem
    known = labels >= 0
    rows = len(labels)
    if method != "auto":
        _, run = RESCORERS[method]
        after, cycle = run(problem, progress)
        status = np.full(rows, Status.PLAIN_AS_ASKED if method == "plain" else Status.ADAPTED)
        return _Decided(after, np.full(rows, cycle), status)
    if len(np.unique(labels[known])) < 2:
        status = np.full(rows, Status.ONE_CLASS if known.any() else Status.NO_LABELS)
        return _run(problem, "plain")._replace(status=status)
    logs = cluster(scores, groups, progress)
    status = np.where(biased(scores, logs, groups, known)[groups], Status.ADAPTED, Status.NO_BIAS)
    status[unspoken_for(scores, logs, groups, known)] = Status.UNFAIR
    return _Decided(
        np.where(status[:, None] == Status.ADAPTED, logs, scores), np.zeros(rows, bool), status
    )


def _compare(problem: Problem, decided: _Decided) -> Comparison | None:
    known = problem.labels >= 0
    if not known.any():
        return None
    groups = problem.groups[known]
    truth = problem.labels[known]
    before, after = (each.scores.argmax(axis=1)[known] != truth for each in (problem, decided))
    many = len(np.unique(groups[before != after])) >= MANY_GROUPS
    return compare(before, after, groups if many else None)


def _verdict(problem: Problem, decided: _Decided, test: Comparison) -> tuple[str, str]:
    """The method that "auto" ends with, and why."""
    before, after = problem.scores.argmax(axis=1), decided.scores.argmax(axis=1)
    name = SUMMARIES["clusters"]
    known = problem.labels >= 0
    truth = problem.labels[known]
    gains = 1.0 * (after[known] == truth) - (before[known] == truth)
    gain_per_class = gains @ (1 / np.bincount(truth)[truth])
    if test.fixed <= test.broken or test.p_paired >= LEVEL:
        doubt = "which is no gain beyond chance"
    elif gain_per_class < 0:
        doubt = "but at the cost of rarer classes"
    elif selection_p_value(before, after, problem.groups, problem.labels) >= LEVEL:
        doubt = "too little to rule out that mistakes were just likelier to get a label"
    else:
        return "clusters", f"Used {name}: it {_effect(test)}"
    counts = f"fix {test.fixed:,} and break {test.broken:,} of the {len(truth):,} labelled rows"
    return "plain", f"Kept plain: {name} would {counts}, {doubt}"


def _effect(test: Comparison) -> str:
    before, after = test.before.value, test.after.value
    if before == after:
        return f"leaves the labelled rows' error at {before:.1%}"
    digits = next(d for d in count(1) if f"{before:.{d}%}" != f"{after:.{d}%}")
    verb = "cuts" if after < before else "raises"
    chance = "beyond" if test.p_paired < LEVEL else "within"
    p = "p < 0.001" if test.p_paired < 0.001 else f"p = {test.p_paired:.3f}"
    unit = f"{test.groups:,} groups" if test.groups else "rows"
    return (
        f"{verb} the labelled rows' error from {before:.{digits}%} to {after:.{digits}%}, "
        f"{chance} chance ({p} over {unit})"
    )


def _why(status: np.ndarray) -> str:
    return ", or ".join(_WHY[key] for key in np.unique(status) if key in _WHY)


def _record(decided: _Decided, method: str, reason: str, source: _Source) -> Rescored:
    scores, cycle, status = decided
    adapted = status == Status.ADAPTED
    if adapted.any() and not adapted.all():
        rows = f"{np.sum(~adapted):,} of {len(adapted):,} rows"
        reason += f"; left plain: {rows}, as {_why(status)}"
    lead = margins(scores)
    confidence = np.empty(len(scores))
    for part in (adapted, ~adapted):  # Each has a scale of its own.
        usable = lead[part & (lead > 0) & (lead < np.inf)]
        usual = np.quantile(usable, 0.5, method="lower") if usable.size else 1
        confidence[part] = np.arctan2(lead[part], usual) / (np.pi / 2)  # ½ at the usual lead
    predictions = scores.argmax(axis=1)
    return Rescored(predictions, scores, confidence, cycle, adapted, method, f"{reason}.", source)


def _check(
    scores: ArrayLike, labels: ArrayLike | None, groups: ArrayLike | None, priors: ArrayLike | None
) -> Problem:
    table = check_scores(scores)
    rows, classes = table.shape
    if rows == 0 or classes < 2:
        raise ValueError(f"rescoring needs a row and two classes at least, not shape {table.shape}")
    log_priors(priors, classes)  # refuses bad ones
    return Problem(table, check_labels(labels, rows, classes), check_groups(groups, rows), priors)


def _listed(groups: ArrayLike | None, rows: int) -> list:
    if groups is None:
        return [None] * rows
    return list(groups) if isinstance(groups, list | tuple) else np.asarray(groups).tolist()


def log_scores(table: ArrayLike) -> np.ndarray:
    """The logs of an n × N table of probabilities; any other scores as they are.

    >>> log_scores([[1, 0], [0.5, 0.5]]).round(2).tolist()
    [[0.0, -inf], [-0.69, -0.69]]
    """
    scores = check_scores(table)
    with np.errstate(divide="ignore"):
        return np.log(scores) if are_probabilities(scores) else scores
