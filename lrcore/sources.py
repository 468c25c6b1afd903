"""Score matrices to run the paper's experiment on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore import hmm, words
from lrcore.classes.gaussian import Gaussian
from lrcore.correction import (
    divergences,
    gaussian_divergences,
    sampled_divergences,
    score_matrix,
)
from lrcore.helpers.batches import Progress, stages
from lrcore.helpers.checks import check_labels, check_scores
from lrcore.significance import several_groups
from lrcore.tables.learning.folds import assign_folds

if TYPE_CHECKING:
    from lrcore.tables import Dataset

MONTE_CARLO = "Monte Carlo"
_GAUSSIAN_DRAWS, _WORD_DRAWS = 500, 12  # of each model, for Monte Carlo; words are dear to score
_ROW_FOLDS, _GROUP_FOLDS = 10, 20
_MOST_FOR_GAUSSIANS = 100  # columns, or classes: past it, full covariances take too long


class Fold(NamedTuple):
    """Rows scored by one set of models. `estimates()` works out once, by name, the divergences that
    can be known before those rows are seen."""

    rows: np.ndarray
    estimates: Callable[[], dict[str, np.ndarray]]


class Task(NamedTuple):
    """Test rows. `labels` are −1 where unknown, `groups` are numbered from 0, and `sizes` are
    the vocabulary sizes to report."""

    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    classes: list[str]
    sizes: tuple[int, ...]
    folds: tuple[Fold, ...] = ()
    simulated: bool = False

    @property
    def group_count(self) -> int:
        return 0 if self.groups is None else int(self.groups.max()) + 1

    def __repr__(self) -> str:
        rows = f"{len(self.labels):,} {'simulated rows' if self.simulated else 'rows'}"
        return f"Task({rows}, {len(self.classes):,} classes, {self.group_count or 'no'} groups)"


def scores_task(
    scores: ArrayLike, labels: ArrayLike, groups: ArrayLike | None, classes: Sequence[str]
) -> Task:
    """Anyone's own scores. With no models at hand, only the first pass can estimate D.

    Parameters
    ----------
    scores
        n × N log-likelihoods.
    labels
        Each row's true column, or −1 where it is unknown.
    groups
        Each row's speaker, site or device, or None.
    classes
        The N names.

    >>> scores_task([[0, -2], [-1, 0]], [0, 1], None, ["yes", "no"])
    Task(2 rows, 2 classes, no groups)
    """
    table = check_scores(scores)
    rows, size = table.shape
    known = check_labels(labels, rows, size)
    if (known < 0).all():
        raise ValueError("the experiment measures errors, so some rows need a label")
    if len(classes) != size:
        raise ValueError(f"{size} columns of scores need {size} class names, not {len(classes)}")
    return Task(table, known, several_groups(groups, rows), list(classes), (size,))


def word_task(corpus: words.Corpus, seed: int = 0, progress: Progress = None) -> Task:
    """A simulated corpus, scored. As in the paper, smaller vocabularies are cut from it.

    `seed` is for the Monte Carlo estimate of D.

    >>> word_task(words.simulate(150)).sizes
    (75, 150)
    """
    scores = hmm.score(corpus.models, corpus.sequences, progress)
    size = len(corpus.words)
    sizes = (*(each for each in words.VOCABULARIES if each < size and size % each == 0), size)
    fold = Fold(
        np.arange(len(scores)),
        cache(
            lambda: {MONTE_CARLO: sampled_divergences(corpus.models, _WORD_DRAWS, seed, hmm.score)}
        ),
    )
    return Task(scores, corpus.labels, corpus.speakers, corpus.words, sizes, (fold,), True)


def digit_task(scores: np.ndarray, labels: np.ndarray) -> Task:
    """Scores of the ten digits, from which vocabularies of two and of five are cut too."""
    return Task(scores, labels, None, list("0123456789"), sizes=(2, 5, 10))


def gaussian_task(
    truth: Sequence[Gaussian],
    training_rows: int = 20,
    shift: float = 0.5,
    groups: int = 6,
    test_rows: int = 20,
    seed: int = 0,
) -> Task:
    """Models fitted to `training_rows` a class, tested on `test_rows` a class in each group.

    Each of the `groups` is moved by its own offset, of `shift` typical standard deviations.

    >>> gaussian_task([Gaussian(0, 1), Gaussian(2, 1)], groups=3, test_rows=10)
    Task(60 simulated rows, 2 classes, 3 groups)
    """
    rng = np.random.default_rng(seed)
    classes = np.arange(len(truth))
    training = np.concatenate([each.sample(training_rows, rng) for each in truth])
    models, estimates = _fit(training, np.repeat(classes, training_rows), len(truth), seed)
    x = np.concatenate([each.sample(groups * test_rows, rng) for each in truth])
    labels = classes.repeat(groups * test_rows)
    group = np.arange(len(x)) % groups
    spread = np.sqrt(np.mean([np.diag(each.cov) for each in truth], axis=0))
    x += (shift * spread * rng.normal(size=(groups, len(spread))))[group]
    names = [str(each + 1) for each in classes]
    folds = (Fold(np.arange(len(x)), estimates),)
    return Task(score_matrix(models, x), labels, group, names, (len(truth),), folds, simulated=True)


def held_out_task(
    features: ArrayLike,
    labels: ArrayLike,
    groups: ArrayLike | None,
    classes: Sequence[str],
    progress: Progress = None,
) -> Task:
    """Scores from one full Gaussian a class, fitted to other rows.

    Each group is left out in turn, or several at once if there are over 20. With no groups, a
    tenth of each class is. `features` is n × d; the rest are as in `scores_task`.

    >>> held_out_task(np.arange(40.0)[:, None], np.arange(40) // 20, None, ["low", "high"])
    Task(40 rows, 2 classes, no groups)
    """
    x = np.asarray(features, dtype=float)
    if x.ndim != 2:
        raise ValueError(f"the features must be rows × columns, not shape {x.shape}")
    known = check_labels(labels, len(x), len(classes))
    group = several_groups(groups, len(x))
    scores = np.empty((len(x), len(classes)))
    folds = []
    for held, _ in stages(_held_out(known, x, group), progress):
        models, estimates = _fit(x, np.where(held, -1, known), len(classes), seed=0)
        scores[held] = score_matrix(models, x[held])
        folds.append(Fold(np.flatnonzero(held), estimates))
    return Task(scores, known, group, list(classes), (len(classes),), tuple(folds))


def table_task(table: Dataset, progress: Progress = None) -> Task:
    """`held_out_task` where Gaussians can be fitted. Otherwise each class is a Chow-Liu tree,
    which takes categories, gaps and rare classes; the task then has no `folds`."""
    from lrcore.tables.learning.learner import Learner

    features, labels, classes = table.features, table.labels, table.classes
    measured = features.select_dtypes("number").dropna().shape == features.shape
    if measured and max(features.shape[1], len(classes)) <= _MOST_FOR_GAUSSIANS:
        with suppress(ValueError):  # too few rows, or a column that follows from the others
            return held_out_task(features, labels, table.groups, classes, progress)

    ranks = features.apply(lambda column: column.factorize(sort=True)[0]).to_numpy(float)
    groups = several_groups(table.groups, len(labels))
    scores = np.full((len(labels), len(classes)), -np.inf)  # for a class that a fold never saw
    for held, _ in stages(_held_out(labels, ranks, groups), progress):
        trees = Learner("chow-liu", k=features.shape[1], rounds=1).learn(
            features[~held], labels[~held]
        )
        log_likelihoods = trees.predict_log_proba(features[held]) - np.log(trees.class_prior_)
        scores[np.ix_(held, trees.classes_)] = log_likelihoods
    return scores_task(scores, labels, groups, classes)


def _held_out(labels: np.ndarray, x: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """folds × rows: the rows that each fold holds out."""
    return assign_folds(labels, x, groups, _ROW_FOLDS if groups is None else _GROUP_FOLDS).held


def _fit(
    x: np.ndarray, labels: np.ndarray, classes: int, seed: int
) -> tuple[list[Gaussian], Callable[[], dict[str, np.ndarray]]]:
    """Models of the rows that have a label, and their `Fold.estimates`."""
    if np.bincount(labels[labels >= 0], minlength=classes).min() <= x.shape[1]:
        raise ValueError("each class needs more training rows than there are columns")
    models = [Gaussian.fit(x[labels == label]) for label in range(classes)]
    return models, cache(
        lambda: {
            "Closed form": gaussian_divergences(models),
            "Training labels": divergences(score_matrix(models, x), labels),
            MONTE_CARLO: sampled_divergences(models, _GAUSSIAN_DRAWS, seed),
        }
    )
