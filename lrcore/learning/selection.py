"""Choose the family, the method, k and the rounds by cross-validation, then fit.

Both k and the rounds are nested, so one fit a fold gives a whole curve. Work is bounded: a large
table is judged on a sample and on fewer folds, and a wide one gets edges among its best columns.
"""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import product
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.batches import Progress, stages
from lrcore.forests import trees
from lrcore.forests.path import check_k
from lrcore.lazy import lazy
from lrcore.learning.boosting import Stage, boost
from lrcore.learning.families import Family
from lrcore.learning.models import Model, Nested, class_pairs, class_rows
from lrcore.learning.views import Views, balanced_sample

MOST_PAIRED_CLASSES = 100  # above this, only one forest a class is practical
MOST_ROUNDS = 150


class Trial(NamedTuple):
    """A setting and its held-out log loss and error. `scale` calibrates its log-ratios.

    A row counts as an error unless its class beats every other.
    """

    numeric: str
    method: str
    k: int
    rounds: int
    loss: float = np.nan
    error: float = np.nan
    scale: float = 1.0


class Search:
    """The settings to try on rows `x` of classes `y` = 0 … N − 1; "auto" leaves one open."""

    def __init__(
        self,
        x: np.ndarray,
        y: np.ndarray,
        categorical: Collection[int],
        method: str = "auto",
        k: int | str = "auto",
        rounds: int | str = "auto",
        numeric: str = "auto",
    ) -> None:
        trees.check_method(method, "auto")
        if k != "auto":
            check_k(k)
        if rounds != "auto" and (not isinstance(rounds, Integral) or int(rounds) < 1):
            raise ValueError(f'rounds must be "auto" or a whole number from 1, not {rounds!r}')
        self.x, self.y, self.views = x, y, Views(x, y, categorical)
        self.n_classes = self.views.n_classes
        self.open_k, self.open_rounds = k == "auto", rounds == "auto"
        self.open = self.open_k or self.open_rounds or (method == "auto" and (k, rounds) != (0, 1))
        self.candidates = list(self._candidates(method, k, rounds, numeric))
        if not self.candidates:
            raise ValueError(
                f"{self.n_classes} classes are too many for forests for every pair (at most "
                f'{MOST_PAIRED_CLASSES}): use method="chow-liu" or "auto", and no boosting'
            )

    def fit(self, progress: Progress = None) -> tuple[Model, Trial, list[Trial]]:
        """The model fitted with the best setting, that setting, and all that were tried."""
        trials: list[Trial] = []
        tried = self.candidates if self.open and np.bincount(self.y).max() > 1 else []
        for candidate, share in stages([*tried, None], progress):
            if candidate is None:
                chosen = best(trials) if trials else self.candidates[0]
                model = self._model(chosen, share)
            elif candidate.rounds > 1:
                trials += self._try_boosted(candidate, share)
            else:
                trials += self._try_nested(candidate)
        return model, chosen._replace(k=min(chosen.k, len(model.family.linked) - 1)), trials

    def _candidates(
        self, method: str, k: int | str, rounds: int | str, numeric: str
    ) -> Iterator[Trial]:
        """The simplest first. Each holds the most edges and rounds that it may use."""
        paired, full = self.n_classes <= MOST_PAIRED_CLASSES, self.x.shape[1] - 1
        most = full if self.open_k else min(int(k), full)
        if rounds in ("auto", 1):
            methods = ["chow-liu", "discriminative"] if method == "auto" else [method]
            methods = methods if most else ["chow-liu"]  # with no edges all methods are one
            for name, way in product(self.views.suitable(numeric), methods):
                if paired or way == "chow-liu":
                    yield Trial(name, way, most, 1)
        if rounds != 1 and paired:
            way = "joint" if method == "auto" else method
            limit = MOST_ROUNDS if self.open_rounds else int(rounds)
            names = self.views.suitable(numeric, boosted=True)
            if self.open_k and most:
                sparse = [0, 8] if most > 64 else [0]  # whole trees would gather mostly noise
                yield from (Trial(names[0], way, few, limit) for few in sparse)
            yield from (Trial(name, way, most, limit) for name in names)

    def _family(self, trial: Trial, hidden: ArrayLike = ()) -> Family:
        forms = max(self.n_classes, 0 if trial.method == "chow-liu" else self.views.n_pairs)
        searched = np.clip(4 * len(self.y), 256, 1000) ** 2  # few rows cannot judge many pairs
        cells = min(1e7 / forms, searched) if self.open else 2e7 / forms
        cells = self.views.boosted_cells if trial.rounds > 1 else cells
        return self.views.family(trial.numeric, cells if trial.k else 0, hidden)

    @lazy
    def _pool(self) -> np.ndarray:
        """The rows that boosting and cross-validation see: all of them, in all but large tables."""
        most = min(100_000, 3e7 / self.views.width, 1e6 / self.n_classes)
        return balanced_sample(self.y, int(max(most, 1000, 20 * self.n_classes)))

    @lazy
    def _held(self) -> np.ndarray:
        """folds × pool: fewer folds as they cost more, but enough to hold out 100 rows."""
        n, width = len(self._pool), self.n_classes * self.x.shape[1]
        affordable = min(25_000 / n, 1e6 / (width * (width + n / 4)))
        held = held_out(self.y[self._pool])[: max(int(affordable), -(-500 // n))]
        return held & (held.cumsum(axis=1) <= max(2e7 / width, 300))

    def _fold_families(self, trial: Trial) -> list[Family]:
        return [self._family(trial, self._pool[held]) for held in self._held]

    def _try_nested(self, candidate: Trial) -> list[Trial]:
        families = self._fold_families(candidate)
        rows, y = families[0].encode(self.x[self._pool]), self.y[self._pool]
        most = min(candidate.k, *(len(family.linked) - 1 for family in families))
        ks = np.unique(np.geomspace(1, most + 1, 16).round().astype(int) - 1)
        ks = ks if self.open_k else np.array([most])
        margins = nested_margins(families, rows, y, self._held, candidate.method, ks)
        return [judged(candidate._replace(k=int(k)), m) for k, m in zip(ks, margins, strict=True)]

    def _try_boosted(self, candidate: Trial, progress: Progress) -> list[Trial]:
        families, train = self._fold_families(candidate), ~self._held
        if all(np.array_equal(family.linked, families[0].linked) for family in families):
            families = families[:1]  # such folds can share each array operation
        shares = zip(families, np.split(train, len(families)), strict=True)
        trials = []
        for folds in zip(*(self._boost(candidate, *s, progress) for s in shares), strict=True):
            rounds = folds[0].rounds
            if rounds == candidate.rounds or (self.open_rounds and rounds > 1):
                margins = np.concatenate([stage.margins for stage in folds])[self._held]
                trials.append(judged(candidate._replace(rounds=rounds), margins))
                if rounds > 1.3 * best(trials).rounds + 8:
                    break
        return trials

    def _boost(
        self, trial: Trial, family: Family, train: np.ndarray, progress: Progress
    ) -> Iterator[Stage]:
        x, y = self.x[self._pool], self.y[self._pool]
        for stage in boost(family, x, y, train, trial.method, trial.k, trial.rounds):
            if progress:
                progress(stage.rounds / trial.rounds)
            yield stage

    def _model(self, trial: Trial, progress: Progress) -> Model:
        family = self._family(trial)
        if trial.rounds == 1:
            model = Nested(family, family.encode(self.x), self.y, trial.method).model(trial.k)
            if not self.open:
                return model
        else:
            every_row = np.ones((1, len(self._pool)), dtype=bool)
            for stage in self._boost(trial, family, every_row, progress):
                model = stage.model
        # The scale was fitted at the pool's class shares: restore the table's own after scaling.
        shift = np.log(np.bincount(self.y) / np.bincount(self.y[self._pool]))
        shift *= 1 / trial.scale - (trial.rounds == 1)
        i, j = class_pairs(self.n_classes).T
        model.form.bias[:] += shift - shift.mean() if model.per_class else shift[i] - shift[j]
        return model


def held_out(y: np.ndarray) -> np.ndarray:
    """Up to 5 × rows: the rows that each stratified fold holds out. A class's only row never is."""
    rng = np.random.default_rng(0)
    groups = [rng.permutation(rows) for rows in class_rows(y) if len(rows) > 1]
    order = np.concatenate(groups)
    held = np.zeros((min(5, len(order)), len(y)), dtype=bool)
    held[np.arange(len(order)) % 5, order] = True
    return held


def nested_margins(
    families: list[Family],
    rows: np.ndarray,
    y: np.ndarray,
    held: np.ndarray,
    method: str,
    ks: np.ndarray,
) -> np.ndarray:
    """`Nested.margins` of the held-out rows of all folds, each in its own family."""
    folds = (
        Nested(family, rows[~h], y[~h], method).margins(rows[h], y[h], ks)
        for family, h in zip(families, held, strict=True)
    )
    return np.concatenate(list(folds), axis=1)


def judged(trial: Trial, margins: np.ndarray) -> Trial:
    """Score held-out margins (rows × classes, 0 at the row's own class) at their best scale."""
    against = -margins.astype(np.float32)

    @cache
    def loss(scale: float) -> float:
        odds = np.exp(np.clip(against * scale, -30, 30)).sum(axis=1, dtype=float)
        return float(-np.log(0.998 / odds + 0.002).mean())  # one mislabelled row cannot dominate

    def least(scales: np.ndarray) -> float:
        return min(scales.tolist(), key=lambda scale: loss(scale) + 1e-5 * abs(np.log(scale)))

    scale = least(least(2.0 ** np.arange(-8, 2)) * 2 ** np.linspace(-0.5, 0.5, 7))
    error = float(np.mean((against >= 0).sum(axis=1) > 1))
    return trial._replace(loss=loss(scale), error=error, scale=scale)


def best(trials: list[Trial]) -> Trial:
    """The first, and so the simplest, setting whose loss is as good as the least."""
    least = min(trial.loss for trial in trials)
    return next(trial for trial in trials if trial.loss <= least * 1.005 + 1e-5)
