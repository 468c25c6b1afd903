"""The cross-validation behind `classify_table`.

A fold's model learns from the other folds, with the setting that did best on those in one shared
search. With few groups or blocks, a chance likeness between two folds flatters each in the other's
test. Each fold then has a search of its own, and the error's variance is counted twice.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.helpers.batches import Progress, part_of, split_rows, stages
from lrcore.helpers.lazy import lazy
from lrcore.rescoring import rescore
from lrcore.significance import Comparison, compare
from lrcore.tables import Dataset, Question, Schema, listed
from lrcore.tables.learning.explanation import Term, by_size
from lrcore.tables.learning.folds import assign_folds, time_columns
from lrcore.tables.learning.learner import Learner
from lrcore.tables.learning.selection import MOST_PAIRED_CLASSES, Setting, best

# The settings that each model may choose from. The last that fits the table predicts.
MODELS: dict[str, Callable[[Setting], bool]] = {
    "naive Bayes": lambda setting: setting.rounds == 1 and setting.k == 0,
    "Chow-Liu trees": lambda setting: setting.rounds == 1 and setting.method == "chow-liu",
    "discriminative forests": lambda s: s.rounds == 1 and (s.method != "chow-liu" or s.k == 0),
    "boosted forests": lambda setting: True,
}
MOST_ROWS = 100_000
_FEW_UNITS = 200  # groups or blocks
_FEWEST_GROUPS = 50  # in a sample of a large table
_SMALL = 300_000  # cells; a larger table gets three folds and not five
_SEARCH_SHARE = 0.6  # of the work
_MOST_SCORES = 20_000_000  # rows × classes in one score matrix


class Rival(NamedTuple):
    """One model's held-out error, before and after the paper's correction."""

    model: str
    errors: Comparison


class Fitted(NamedTuple):
    """A model that speaks of all the table's classes, though it has `seen` only some."""

    learned: Learner | None  # None if it saw one class
    seen: list[int]
    classes: int

    def scores(self, features: pd.DataFrame) -> np.ndarray:
        """Log probabilities."""
        scores = np.full((len(features), self.classes), -np.inf)
        scores[:, self.seen] = self.learned.predict_log_proba(features) if self.learned else 0
        return scores

    def knowing(self, *sides: int) -> tuple[Learner, list[int]]:
        """The model itself, and its own numbers for these classes."""
        if self.learned is None or not set(sides) <= set(self.seen):
            raise ValueError("this row's model saw no row of one of these classes")
        return self.learned, [self.learned.classes_[self.seen.index(side)] for side in sides]


class Validation:
    """The held-out `scores` of the rows `used`. What only a comparison needs waits for its use."""

    def __init__(self, data: Dataset, in_order: bool, progress: Progress) -> None:
        self.data = data
        self.used = _sample(data)
        self.notes = []
        self.features = data.features  # not copied, unless it is sampled
        self.labels = data.labels[self.used]
        if len(self.used) < len(data.labels):
            self.features = data.features.iloc[self.used]
            self.notes.append(
                f"Used a random {len(self.used):,} of the {len(data.labels):,} labelled rows."
            )
        self.names = list(MODELS)
        if len(data.classes) > MOST_PAIRED_CLASSES:
            self.names = self.names[:2]
            self.notes.append(
                f"Forests for pairs of classes stop at {MOST_PAIRED_CLASSES} classes."
            )
        self.groups = None if data.groups is None else data.groups[self.used]
        self.priors = np.bincount(self.labels, minlength=len(data.classes)).clip(min=1)

        small = len(self.used) * max(data.features.shape[1], len(data.classes)) < _SMALL
        x = Schema.learn(self.features)[1]
        # Classes are learnt in the order in which they appear, so their spelling cannot matter.
        self._y, self._order = pd.factorize(self.labels)
        self.folds = assign_folds(
            self._y,
            x,
            self.groups,
            5 if small else 3,
            in_order=in_order,
            times=time_columns(data.fields),
        )
        self.units = None if self.folds.kind == "rows" else self.folds.units
        self.few_units = self.folds.are_grouped and self.folds.units.max() < _FEW_UNITS
        if self.groups is not None:
            self._check_spread(self.groups)
        self._searches: dict[int | None, Learner] = {}  # by the fold that each leaves out
        if not self.few_units:
            self._search(None, part_of(progress, 0, _SEARCH_SHARE))
            progress = part_of(progress, _SEARCH_SHARE, 1)
        self.models = self._fitted(self.names[-1], progress)
        self.scores = self._held_out(self.models, self.features)

    @lazy
    def final(self) -> Fitted:
        """The model for new rows, which learns from all of these."""
        whole = self._search(None)
        return Fitted(whole, self._order[whole.classes_].tolist(), len(self.data.classes))

    def scores_without(self, names: list[str]) -> np.ndarray:
        """The held-out scores, had these features been empty."""
        gaps = {name: self.features[name].where(np.zeros(len(self.used), bool)) for name in names}
        return self._held_out(self.models, pd.DataFrame({**self.features, **gaps}))

    @lazy
    def _all_scores(self) -> dict[str, np.ndarray]:
        *others, own = self.names
        scores = {name: self._held_out(self._fitted(name), self.features) for name in others}
        return scores | {own: self.scores}

    def wrong(self, name: str) -> np.ndarray:
        return self._all_scores[name].argmax(axis=1) != self.labels

    @lazy
    def trials(self) -> list[Rival]:
        groups = self.folds.numbers if self.groups is None else self.groups
        trials = []
        for name, scores in self._all_scores.items():
            said = rescore(scores, None, groups, "kl", priors=self.priors).predictions
            trials.append(Rival(name, compare(self.wrong(name), said != self.labels, self.units)))
        return trials

    @lazy
    def importance(self) -> list[Term]:
        sizes: defaultdict[tuple[str, tuple[str, ...]], float] = defaultdict(float)
        for model, held in zip(self.models, self.folds.held, strict=True):
            if model.learned:
                for term in model.learned.importances(self.features[held]).terms:
                    sizes[term[:2]] += term.value / len(self.models)
        return by_size(Term(*key, size) for key, size in sizes.items())

    def _check_spread(self, groups: np.ndarray) -> None:
        """A class that only one group holds is never learnt when that group is held out."""
        alone = [
            self.data.classes[c] for c, rows in split_rows(self.labels) if not np.ptp(groups[rows])
        ]
        if len(alone) == len(self._order):
            cause = f"each class lies in one group of {self.data.group!r}, so none can be held out"
            raise Question(f"{cause}; leave that column out", "ignore")
        if alone:
            self.notes.append(f"In one group only, so always missed if held out: {listed(alone)}.")

    def _search(self, without: int | None, progress: Progress = None) -> Learner:
        if without not in self._searches:
            rows = self.folds.numbers != without
            groups = self.folds.numbers if without is None else self.folds.units[rows]
            found = Learner().learn(
                self.features[rows], self._y[rows], groups=groups, progress=progress
            )
            self._searches[without] = found
        return self._searches[without]

    def _fitted(self, name: str, progress: Progress = None) -> list[Fitted]:
        """One model a fold, learnt from the other folds."""
        models = []
        for (fold, held), share in stages(list(enumerate(self.folds.held)), progress):
            seen = self._order[np.unique(self._y[~held])].tolist()
            learned = self._learn(name, fold, ~held, share) if len(seen) > 1 else None
            models.append(Fitted(learned, seen, len(self.data.classes)))
        return models

    def _held_out(self, models: list[Fitted], features: pd.DataFrame) -> np.ndarray:
        scores = np.empty((len(self.used), len(self.data.classes)))
        for model, held in zip(models, self.folds.held, strict=True):
            scores[held] = model.scores(features[held])
        return scores

    def _learn(self, name: str, fold: int, train: np.ndarray, progress: Progress) -> Learner:
        search = self._search(fold if self.few_units else None, progress)
        if self.few_units and name == self.names[-1]:
            return search
        setting = search.setting_
        if tried := list(filter(MODELS[name], search.trials_)):
            own = best(tried, without=None if self.few_units else fold)
            refined = setting.scale / best(search.trials_).scale  # as the search did for its own
            setting = own._replace(scale=own.scale * refined)
        return Learner().learn(
            self.features[train], self._y[train], setting=setting, progress=progress
        )


def _sample(data: Dataset) -> np.ndarray:
    """All rows, or a random part of a large table that keeps groups as whole as it can."""
    rows = np.arange(len(data.labels))
    rng = np.random.default_rng(0)
    most = min(MOST_ROWS, _MOST_SCORES // len(data.classes))
    if len(rows) > most and data.groups is not None:
        place = rng.permutation(data.groups.max() + 1)[data.groups]
        rows = rows[place <= max(np.partition(place, most)[most], _FEWEST_GROUPS)]
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))
