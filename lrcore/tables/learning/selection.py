"""Choose the family, the method, k and the rounds by cross-validation, then fit.

Both k and the rounds are nested, so one fit a fold gives a whole curve. Work is bounded: a large
table is judged on a sample and on fewer folds, and a wide one gets edges among its best columns.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests import trees
from lrcore.forests.learned.boosting import Stage, boost
from lrcore.forests.learned.families import Family
from lrcore.forests.learned.folds import assign_folds, leaving_every_class
from lrcore.forests.learned.models import GROWERS, Nested, Scorer
from lrcore.forests.learned.profile import Profile, balanced_sample
from lrcore.helpers.batches import Progress, stages
from lrcore.helpers.checks import check_count
from lrcore.helpers.lazy import lazy
from lrcore.tables.learning.calibration import calibrate

MOST_PAIRED_CLASSES = 100  # above this, only one forest a class is practical
MOST_ROUNDS = 150


class Setting(NamedTuple):
    """A setting with its held-out log loss and error. `scale` calibrates its log-ratios.

    A row counts as an error unless its class beats every other. `losses` splits `loss` by fold.
    """

    numeric: str
    method: str
    k: int
    rounds: int
    loss: float = np.nan
    error: float = np.nan
    scale: float = 1.0
    losses: tuple[float, ...] = ()


def candidates(
    profile: Profile, method: str, k: int | str, rounds: int | str, numeric: str
) -> list[Setting]:
    """The settings to try, simplest first. Each holds the most edges and rounds that it may use."""
    trees.check_method(method, "auto", *GROWERS)
    limit = MOST_ROUNDS if rounds == "auto" else check_count(cast(int, rounds), "rounds")
    if method in GROWERS and rounds not in ("auto", 1):
        raise ValueError(f"{method} forests are not boosted: use rounds=1")
    paired, full = profile.n_classes <= MOST_PAIRED_CLASSES, profile.x.shape[1] - 1
    most, found = full if k == "auto" else min(check_count(cast(int, k), "k", 0), full), []
    if rounds in ("auto", 1):
        methods = ["chow-liu", "discriminative"] if method == "auto" else [method]
        methods = methods if most else ["chow-liu"]  # with no edges all methods are one
        ways = product(profile.suitable(numeric), methods)
        found += [Setting(name, way, most, 1) for name, way in ways if paired or way == "chow-liu"]
    if rounds != 1 and paired and method not in GROWERS:
        way = "joint" if method == "auto" else method
        names = profile.suitable(numeric, boosted=True)
        if k == "auto" and most:
            sparse = [0, 8] if most > 64 else [0]  # whole trees would gather mostly noise
            found += [Setting(names[0], way, few, limit) for few in sparse]
        found += [Setting(name, way, most, limit) for name in names]
    if not found:
        raise ValueError(
            f"{profile.n_classes} classes are too many for forests for every pair (at most "
            f'{MOST_PAIRED_CLASSES}): use method="chow-liu" or "auto", and no boosting'
        )
    return found


class Search:
    """Trying and fitting settings on one table, whose rows count by their `weights`.

    `bounded` keeps the pair tables as small as a search needs them.
    """

    def __init__(self, profile: Profile, weights: np.ndarray | None, seed: int, bounded: bool):
        self.profile, self.x, self.y = profile, profile.x, profile.y
        self.weights, self.seed, self.bounded = weights, seed, bounded

    def choose(
        self,
        settings: list[Setting],
        every_k: bool,
        every_round: bool,
        groups: np.ndarray | None,
        folds: np.ndarray | None,
        progress: Progress,
    ) -> tuple[Setting, list[Setting]]:
        """The best setting, calibrated on its held-out rows, and all that were tried."""
        held = self._held(groups, folds)
        if not held.any():
            return settings[0], []
        fold, rows = np.nonzero(held)
        y, weights = self.y[self._pool[rows]], self._pool_weights[rows]
        used, shares = held[held.any(axis=1)], (fold == np.arange(len(held))[:, None]) * weights
        tried: list[Setting] = []
        kept: dict[Setting, np.ndarray] = {}  # the margins of those that may yet be the best
        for most, share in stages(settings, progress):
            start = len(tried)
            if most.rounds == 1:
                curve = self._by_k(most, used, every_k)
            else:
                curve = self._by_round(most, used, every_round, share)
            for setting, margins in curve:
                tried.append(judged(setting, margins, shares))
                kept[tried[-1]] = margins
                kept = {each: kept[each] for each in _as_good(list(kept))}
                if most.rounds > 1 and setting.rounds > 1.3 * best(tried[start:]).rounds + 8:
                    break
        chosen = best(tried)
        # Boosting has fitted its own constant, which is scaled with the rest.
        priors = self._priors(self._pool) if chosen.rounds == 1 else None
        return chosen._replace(scale=calibrate(-kept[chosen], y, weights, priors).scale), tried

    def fit(self, setting: Setting, progress: Progress = None) -> Scorer:
        """Forests whose values, times `setting.scale`, hold the table's own priors."""
        family = self._family(setting)
        if setting.rounds == 1:
            nested = Nested(family, family.encode(self.x), self.y, setting.method, self.weights)
            return nested.scorer(setting.k).shifted(np.log(self.priors) * (1 / setting.scale - 1))
        *_, stage = self._boost(setting, family, np.ones((1, len(self._pool))), progress)
        return stage.scorer.shifted(np.log(self.priors / self._priors(self._pool)) / setting.scale)

    @lazy
    def priors(self) -> np.ndarray:
        return self._priors(slice(None))

    def _priors(self, rows: np.ndarray | slice) -> np.ndarray:
        sizes = np.bincount(self.y[rows], None if self.weights is None else self.weights[rows])
        return sizes / sizes.sum()

    @lazy
    def _pool(self) -> np.ndarray:
        """The rows that boosting and cross-validation see: all of them, in all but large tables.

        Their order is drawn from their values, so that sorting a table does not move its folds.
        """
        size = self.profile.n_classes
        most = max(min(100_000, 3e7 / self.profile.width, 1e6 / size), 1000, 20 * size)
        rows = balanced_sample(self.y, int(most))
        rows = rows[np.lexsort((self.y[rows], *self.x[rows, :8].T))]
        return np.random.default_rng(self.seed).permutation(rows)

    @lazy
    def _pool_weights(self) -> np.ndarray:
        return np.ones(len(self._pool)) if self.weights is None else self.weights[self._pool]

    def _held(self, groups: np.ndarray | None, folds: np.ndarray | None) -> np.ndarray:
        """folds × pool. The dearer they are, the more are left empty, down to 100 rows in all."""
        x, y = self.x[self._pool], self.y[self._pool]
        if folds is None:
            held = assign_folds(
                y, x, None if groups is None else groups[self._pool], 5, self.seed
            ).held
        else:
            held = folds[self._pool] == np.arange(folds.max() + 1)[:, None]
        held = leaving_every_class(held, y)
        if not held.any() and (groups is not None or folds is not None):  # a group to each class
            return self._held(None, None)
        n, width = len(y), self.profile.n_classes * x.shape[1]
        affordable = min(25_000 / n, 1e6 / (width * (width + n / 4)))
        needed = np.searchsorted(held.sum(axis=1).cumsum(), 100) + 1
        held[max(int(affordable), needed) :] = False
        return held & (held.cumsum(axis=1) <= max(2e7 / width, 300))

    def _family(self, setting: Setting, hidden: ArrayLike = ()) -> Family:
        profile = self.profile
        forms = max(profile.n_classes, 0 if setting.method == "chow-liu" else profile.n_pairs)
        searched = np.clip(4 * len(self.y), 256, 1000) ** 2  # few rows cannot judge many pairs
        cells = min(1e7 / forms, searched) if self.bounded else 2e7 / forms
        cells = profile.boosted_cells if setting.rounds > 1 else cells
        return profile.family(setting.numeric, cells if setting.k else 0, hidden)

    def _by_k(
        self, most: Setting, held: np.ndarray, every_k: bool
    ) -> Iterator[tuple[Setting, np.ndarray]]:
        families = [self._family(most, self._pool[rows]) for rows in held]
        rows, y = families[0].encode(self.x[self._pool]), self.y[self._pool]
        top = min(most.k, *(len(family.linked) - 1 for family in families))
        ks = np.unique(np.geomspace(1, top + 1, 16).round().astype(int) - 1)
        ks = ks if every_k else np.array([top])
        weights = None if self.weights is None else self._pool_weights
        margins = nested_margins(families, rows, y, held, most.method, ks, weights)
        return ((most._replace(k=int(k)), each) for k, each in zip(ks, margins, strict=True))

    def _by_round(
        self, most: Setting, held: np.ndarray, every_round: bool, progress: Progress
    ) -> Iterator[tuple[Setting, np.ndarray]]:
        families = [self._family(most, self._pool[rows]) for rows in held]
        if all(np.array_equal(family.linked, families[0].linked) for family in families):
            families = families[:1]  # such folds can share each array operation
        shares = zip(families, np.split(~held, len(families)), strict=True)
        for folds in zip(*(self._boost(most, *share, progress) for share in shares), strict=True):
            rounds = folds[0].rounds
            if rounds == most.rounds or (every_round and rounds > 1):
                margins = np.concatenate([stage.margins for stage in folds])[held]
                yield most._replace(rounds=rounds), margins

    def _boost(
        self, setting: Setting, family: Family, train: np.ndarray, progress: Progress
    ) -> Iterator[Stage]:
        x, y, weights = self.x[self._pool], self.y[self._pool], train * self._pool_weights
        for stage in boost(family, x, y, weights, *setting[1:4], self.seed):
            if progress:
                progress(stage.rounds / setting.rounds)
            yield stage


def nested_margins(
    families: list[Family],
    rows: np.ndarray,
    y: np.ndarray,
    held: np.ndarray,
    method: str,
    ks: np.ndarray,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """`Nested.margins` of the held-out rows of all folds, each in its own family."""
    folds = []
    for family, h in zip(families, held, strict=True):
        nested = Nested(family, rows[~h], y[~h], method, None if weights is None else weights[~h])
        folds.append(nested.margins(rows[h], y[h], ks))
    return np.concatenate(folds, axis=1)


def judged(setting: Setting, margins: np.ndarray, shares: np.ndarray | None = None) -> Setting:
    """Score held-out margins (rows × classes, 0 at the row's own class) at their best scale.

    `shares` (folds × rows) is each row's weight in each fold.
    """
    against = np.negative(margins.T, dtype=np.float32, order="C")
    shares = np.ones((1, len(margins))) if shares is None else shares
    scale, shares = 1.0, shares / shares.sum()
    for steps in (np.arange(-8, 2), np.linspace(-0.5, 0.5, 7)):
        scales = scale * 2.0**steps
        logs = np.multiply.outer(scales.astype(np.float32), against).clip(-30, 30)
        odds = np.exp(logs, out=logs).sum(axis=1, dtype=float)
        losses = -np.log(0.998 / odds + 0.002) @ shares.T  # one mislabelled row cannot dominate
        least = np.argmin(losses.sum(axis=1) + 1e-5 * np.abs(np.log(scales)))
        scale, by_fold = float(scales[least]), tuple(losses[least].tolist())
    error = float(shares.sum(axis=0) @ ((against >= 0).sum(axis=0) > 1))
    return setting._replace(loss=sum(by_fold), error=error, scale=scale, losses=by_fold)


def best(tried: Sequence[Setting], without: int | None = None) -> Setting:
    """The first, and so the simplest, setting whose loss is as good as the least.

    `without` names a fold that has no say, unless the table is so large that no other was used.
    """
    return _as_good(tried, without)[0]


def _as_good(tried: Sequence[Setting], without: int | None = None) -> list[Setting]:
    losses = [each.loss for each in tried]
    if without is not None and any(np.delete(tried[0].losses, without)):
        losses = [each.loss - each.losses[without] for each in tried]
    limit = min(losses) * 1.005 + 1e-5
    return [each for each, loss in zip(tried, losses, strict=True) if loss <= limit]
