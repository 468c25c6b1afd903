"""Score matrices to run the paper's experiment on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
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
from lrcore.forests.learned.folds import assign_folds
from lrcore.helpers.batches import Progress, split_rows, stages
from lrcore.helpers.checks import check_labels, check_scores
from lrcore.significance import several_groups

if TYPE_CHECKING:
    from lrcore.tables import Dataset

CLOSED_FORM, TRAINING, MONTE_CARLO = "Closed form", "Training labels", "Monte Carlo"


class Fold(NamedTuple):
    """Rows scored by one set of models. `estimates()` works out, by name, the divergences that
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

    def __repr__(self) -> str:
        rows = f"{len(self.labels):,} {'simulated ' * self.simulated}rows"
        groups = "no" if self.groups is None else f"{len(np.unique(self.groups)):,}"
        return f"Task({rows}, {len(self.classes):,} classes, {groups} groups)"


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
    scores, size = hmm.score(corpus.models, corpus.sequences, progress), len(corpus.words)
    sizes = (*(each for each in words.VOCABULARIES if each < size and size % each == 0), size)
    fold = Fold(np.arange(len(scores)), partial(_word_estimates, corpus.models, seed))
    return Task(scores, corpus.labels, corpus.speakers, corpus.words, sizes, (fold,), True)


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
    labels, group = np.repeat(classes, groups * test_rows), np.arange(len(x)) % groups
    spread = np.sqrt(np.mean([np.diag(each.cov) for each in truth], axis=0))
    x += (shift * spread * rng.normal(size=(groups, len(spread))))[group]
    names, folds = [str(each + 1) for each in classes], (Fold(np.arange(len(x)), estimates),)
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
    known, group = check_labels(labels, len(x), len(classes)), several_groups(groups, len(x))
    fold = assign_folds(known, x, group, 10 if group is None else 20).numbers
    scores, folds = np.empty((len(x), len(classes))), []
    for (number, rows), _ in stages(list(split_rows(fold)), progress):
        models, estimates = _fit(x, np.where(fold == number, -1, known), len(classes), seed=0)
        scores[rows] = score_matrix(models, x[rows])
        folds.append(Fold(rows, estimates))
    return Task(scores, known, group, list(classes), (len(classes),), tuple(folds))


def held_out_scores(features: ArrayLike, labels: ArrayLike, groups: ArrayLike) -> np.ndarray:
    """The n × N scores of `held_out_task`."""
    classes = [str(label) for label in range(np.max(labels) + 1)]
    return held_out_task(features, labels, groups, classes).scores


def table_task(table: Dataset, progress: Progress = None) -> Task:
    """`held_out_task` for a table of measurements."""
    numbers = table.features.select_dtypes("number")
    if numbers.shape != table.features.shape or numbers.isna().any(axis=None):
        raise ValueError("Gaussian models need columns of numbers, with no gaps")
    if max(numbers.shape[1], len(table.classes)) > 100:
        raise ValueError("Gaussian models are fitted to at most 100 columns and 100 classes")
    return held_out_task(numbers, table.labels, table.groups, table.classes, progress)


def _fit(
    x: np.ndarray, labels: np.ndarray, classes: int, seed: int
) -> tuple[list[Gaussian], Callable[[], dict[str, np.ndarray]]]:
    """Models of the rows that have a label, and their `Fold.estimates`."""
    if np.bincount(labels[labels >= 0], minlength=classes).min() <= x.shape[1]:
        raise ValueError("each class needs more training rows than there are columns")
    models = [Gaussian.fit(x[labels == label]) for label in range(classes)]
    return models, partial(_gaussian_estimates, models, x, labels, seed)


def _gaussian_estimates(
    models: list[Gaussian], x: np.ndarray, labels: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    return {
        CLOSED_FORM: gaussian_divergences(models),
        TRAINING: divergences(score_matrix(models, x), labels),
        MONTE_CARLO: sampled_divergences(models, 500, seed),
    }


def _word_estimates(models: list[hmm.HMM], seed: int) -> dict[str, np.ndarray]:
    return {MONTE_CARLO: sampled_divergences(models, 12, seed, hmm.score)}
