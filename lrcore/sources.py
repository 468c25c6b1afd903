"""Score matrices to run the paper's experiment on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore import hmm, words
from lrcore.batches import Progress, split_rows, stages
from lrcore.correction import (
    check_labels,
    divergences,
    gaussian_divergences,
    sampled_divergences,
    score_matrix,
)
from lrcore.gaussian import Gaussian
from lrcore.tournament.matches import check_scores

if TYPE_CHECKING:
    from lrcore.tables import Dataset

CLOSED_FORM, TRAINING, MONTE_CARLO = "Closed form", "Training labels", "Monte Carlo"


class Fold(NamedTuple):
    """Rows scored by one set of models, and the divergences known before seeing those rows."""

    rows: np.ndarray
    estimates: dict[str, np.ndarray]


class Task(NamedTuple):
    """Test rows. `labels` are −1 where unknown; `sizes` are the vocabulary sizes to report."""

    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    classes: list[str]
    sizes: tuple[int, ...]
    folds: list[Fold]
    simulated: bool


def scores_task(
    scores: ArrayLike, labels: ArrayLike, groups: ArrayLike | None, classes: Sequence[str]
) -> Task:
    """Anyone's own scores. With no models at hand, only the first pass can estimate D."""
    table = check_scores(scores)
    known = check_labels(labels, *table.shape)
    if (known < 0).all():
        raise ValueError("the experiment measures errors, so some rows need a label")
    members = None if groups is None else np.asarray(groups)
    folds = [Fold(np.arange(len(table)), {})]
    return Task(table, known, members, list(classes), (table.shape[1],), folds, simulated=False)


def word_task(corpus: words.Corpus, seed: int = 0, progress: Progress = None) -> Task:
    """A simulated corpus, scored. As in the paper, smaller vocabularies are cut from it."""
    steps = stages(range(2), progress)
    scores = hmm.score(corpus.models, corpus.sequences, next(steps)[1])
    score = partial(hmm.score, progress=next(steps)[1])
    sampled = sampled_divergences(corpus.models, 12, seed, score)
    size = len(corpus.words)
    sizes = (*(each for each in words.VOCABULARIES if each < size and size % each == 0), size)
    folds = [Fold(np.arange(len(scores)), {MONTE_CARLO: sampled})]
    return Task(scores, corpus.labels, corpus.speakers, corpus.words, sizes, folds, simulated=True)


def gaussian_task(
    truth: Sequence[Gaussian],
    training_rows: int = 20,
    shift: float = 0.5,
    groups: int = 6,
    test_rows: int = 20,
    seed: int = 0,
) -> Task:
    """Models fitted to `training_rows` a class, tested on `test_rows` a class in each group.

    Each group is moved by its own offset, of `shift` typical standard deviations.
    """
    rng = np.random.default_rng(seed)
    classes = np.arange(len(truth))
    training = np.concatenate([each.sample(training_rows, rng) for each in truth])
    models, estimates = _fit(training, np.repeat(classes, training_rows), len(truth), seed)
    x = np.concatenate([each.sample(groups * test_rows, rng) for each in truth])
    labels, group = np.repeat(classes, groups * test_rows), np.arange(len(x)) % groups
    spread = np.sqrt(np.mean([np.diag(each.cov) for each in truth], axis=0))
    x += (shift * spread * rng.normal(size=(groups, len(spread))))[group]
    names, folds = [str(each + 1) for each in classes], [Fold(np.arange(len(x)), estimates)]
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
    tenth of each class is.
    """
    x = np.asarray(features, dtype=float)
    known = check_labels(labels, len(x), len(classes))
    group = None if groups is None else np.asarray(groups)
    if group is None:
        fold = np.argsort(np.argsort(known, kind="stable")) % 10
    else:
        fold = np.unique(group, return_inverse=True)[1] % 20
    scores, folds = np.empty((len(x), len(classes))), []
    for (number, rows), _ in stages(list(split_rows(fold)), progress):
        models, estimates = _fit(x[fold != number], known[fold != number], len(classes), seed=0)
        scores[rows] = score_matrix(models, x[rows])
        folds.append(Fold(rows, estimates))
    return Task(scores, known, group, list(classes), (len(classes),), folds, simulated=False)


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
) -> tuple[list[Gaussian], dict[str, np.ndarray]]:
    if np.bincount(labels[labels >= 0], minlength=classes).min() <= x.shape[1]:
        raise ValueError("each class needs more training rows than there are columns")
    models = [Gaussian.fit(x[labels == label]) for label in range(classes)]
    return models, {
        CLOSED_FORM: gaussian_divergences(models),
        TRAINING: divergences(score_matrix(models, x), labels),
        MONTE_CARLO: sampled_divergences(models, 500, seed),
    }
