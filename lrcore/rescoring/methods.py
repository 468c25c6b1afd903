"""The methods that `rescore` chooses from. To add one, give it a line in RESCORERS."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from lrcore.batches import Progress, blocks
from lrcore.correction import correct_groups
from lrcore.lazy import lazy
from lrcore.rescoring import adaptation

FOLDS = 5
FIT_CELLS = 500_000  # offsets are fitted to a sample of this many scores


@dataclass
class Problem:
    """Checked input: groups are numbered from 0, and −1 is an unknown label."""

    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    priors: ArrayLike | None = None

    @lazy
    def standard(self) -> np.ndarray:
        return adaptation.standardise(self.scores)

    @lazy
    def unbiased(self) -> np.ndarray:
        return adaptation.remove_bias(self.standard, self.groups)

    @lazy
    def plain(self) -> np.ndarray:
        return self.scores.argmax(axis=1)

    @lazy
    def known(self) -> np.ndarray:
        return self.labels >= 0

    @lazy
    def labelled_groups(self) -> np.ndarray:
        """In a random order."""
        return np.random.default_rng(0).permutation(np.unique(self.groups[self.known]))

    @lazy
    def folds(self) -> np.ndarray:
        """Labelled groups are dealt into folds, or the rows of a lone group. Others get −1."""
        folds = np.full(len(self.labels), -1)
        if len(self.labelled_groups) > 1:
            of_group = np.zeros(self.groups.max() + 1, dtype=int)
            of_group[self.labelled_groups] = np.arange(len(self.labelled_groups)) % FOLDS
            folds[self.known] = of_group[self.groups[self.known]]
        else:
            folds[self.known] = np.random.default_rng(0).permutation(self.known.sum()) % FOLDS
        return folds


class Decision(NamedTuple):
    """One entry a row. `margins` are the method's own."""

    predictions: np.ndarray
    margins: np.ndarray
    cycle: np.ndarray | bool = False
    support: np.ndarray | None = None  # the margins of the same classes in a second opinion
    scores: np.ndarray | None = None


def margins(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """How far each row's chosen class is ahead of its best rival, or behind it."""
    lead = np.empty(len(scores))
    for part in blocks(*scores.shape):
        is_chosen = chosen[part, None] == np.arange(scores.shape[1])
        rivals = np.where(is_chosen, -np.inf, scores[part])
        with np.errstate(invalid="ignore", over="ignore"):
            lead[part] = scores[part][is_chosen] - rivals.max(axis=1)
    return np.where(np.isnan(lead), 0, lead)


def offsets(problem: Problem, hidden: int | None = None) -> Decision:
    """Each fold gets offsets fitted to the other folds. Fold `hidden` counts as unlabelled."""
    x, folds = problem.standard, np.where(problem.folds == hidden, -1, problem.folds)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(folds >= 0))
    fitted = np.zeros((FOLDS + 1, x.shape[1]), dtype=x.dtype)
    for fold in np.unique(folds):
        rows = shuffled[folds[shuffled] != fold][: FIT_CELLS // x.shape[1]]
        fitted[fold] = adaptation.fit_offsets(x[rows], problem.labels[rows])
    return _best(problem, x + fitted[folds])


def _best(problem: Problem, adapted: np.ndarray) -> Decision:
    """The top adapted score, among the classes that the input does not rule out."""
    adapted[np.isneginf(problem.scores)] = -np.inf
    predictions = adapted.argmax(axis=1)
    return Decision(predictions, margins(adapted, predictions), scores=adapted)


def _plain(problem: Problem, _: Progress) -> Decision:
    return Decision(problem.plain, margins(problem.scores, problem.plain))


def _clusters(problem: Problem, progress: Progress) -> Decision:
    decision = _best(problem, adaptation.cluster(problem.standard, problem.groups, progress))
    opinion = adaptation.second_opinion(problem.standard, decision.predictions, problem.groups)
    return decision._replace(support=margins(opinion, decision.predictions))


def _bias(problem: Problem, _: Progress) -> Decision:
    return _best(problem, problem.unbiased.copy())


def _kl(
    problem: Problem, progress: Progress, gate: float = 1, rounds: int = 1, pooled: bool = False
) -> Decision:
    groups = None if pooled else problem.groups
    game = correct_groups(problem.scores, groups, gate, rounds, progress=progress)
    return Decision(game.winners, logit(game.confidence.clip(1e-15, 1 - 1e-15)), game.cyclic)


class Rescorer(NamedTuple):
    summary: str
    run: Callable[[Problem, Progress], Decision]
    hides_skew: bool = False  # it evens out class counts, so its predictions cannot tell them
    pooled: bool = False  # one correction serves every group


# From the most robust to the least: a later one must clearly beat an earlier one.
RESCORERS = {
    "plain": Rescorer("the highest score", _plain),
    "clusters": Rescorer("clustering each group's rows of scores", _clusters),
    "bias": Rescorer("removing the shift that a group's scores share", _bias),
    "offsets": Rescorer(
        "class offsets fitted to labelled rows", lambda data, _: offsets(data), pooled=True
    ),
    "kl-pooled": Rescorer(
        "the KL correction over all rows", partial(_kl, pooled=True), hides_skew=True, pooled=True
    ),
    "kl": Rescorer("the KL correction in each group", _kl, hides_skew=True),
    "kl-rounds": Rescorer(
        "two rounds of the KL correction in each group, with twice the gate",
        partial(_kl, gate=2, rounds=2),
        hides_skew=True,
    ),
}
SUMMARIES = {name: rescorer.summary for name, rescorer in RESCORERS.items()}
