"""Choose the family, the method, k and the rounds by cross-validation, then fit.

Both k and the rounds are nested, so one fit a fold gives a whole curve. Work is bounded: a large
table is judged on a sample and on fewer folds, and a wide one gets edges among its best columns.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests import trees
from lrcore.forests.learned.boosting import Stage, boost
from lrcore.forests.learned.cross_validation import as_good, held_out_margins, judge
from lrcore.forests.learned.families import Family
from lrcore.forests.learned.gaps import Regression
from lrcore.forests.learned.nested import Nested
from lrcore.forests.learned.profile import MOST_CELLS, Profile, balanced_sample
from lrcore.forests.learned.scorer import Scorer
from lrcore.forests.path import LEAST_ERROR
from lrcore.helpers.batches import Progress, stages
from lrcore.helpers.checks import check_count
from lrcore.helpers.fitting import FOLDS
from lrcore.helpers.lazy import lazy
from lrcore.rescoring.calibration import calibrate
from lrcore.tables.learning.folds import assign_folds, leaving_every_class

MOST_PAIRED_CLASSES = 100  # above this, only one forest a class is practical
MOST_ROUNDS = 150
_KS = 16  # values of k that are tried, in equal ratios
_WIDE = 64  # with more edges than this, whole trees gather mostly noise,
_SPARSE_K = 8  # so boosting tries this k as well
_PATIENCE = 1.3  # boosting stops at this many times its best round so far,
_GRACE = 8  # plus these
_REGRESSION_ROWS = 2000

# These keep a fit to seconds. The pool is the rows that boosting and cross-validation see.
_POOL_ROWS = 100_000
_POOL_FEATURES = 3e7  # rows × features
_POOL_MARGINS = 1e6  # rows × classes
_LEAST_POOL = 1000
_LEAST_POOL_A_CLASS = 20
_FITTED_ROWS = 25_000  # in all folds together
_FITTED_TERMS = 1e6  # likewise: a fold's pair tables and rows, for each column of each class
_HELD_TERMS = 2e7  # held-out rows × columns × classes, in one fold,
_LEAST_HELD_A_FOLD = 300  # unless that leaves fewer rows than this
_LEAST_HELD = 100  # rows, in all folds together
_SEARCHED_FEATURES = 256, 1000  # with edges: four a row, as few rows cannot judge many pairs


class Setting(NamedTuple):
    """A setting and, once it is tried, the fields of its `Judged`."""

    numeric: str
    method: str
    k: int
    rounds: int
    loss: float = np.nan
    error: float = np.nan
    scale: float = 1.0
    losses: tuple[float, ...] = ()


class Wanted(NamedTuple):
    """The settings as they were asked for. Each may be "auto"."""

    method: str
    k: int | str
    rounds: int | str
    numeric: str

    @property
    def needs_search(self) -> bool:
        naive_bayes = (self.k, self.rounds) == (0, 1)  # which every method gives
        return "auto" in (self.k, self.rounds) or (self.method == "auto" and not naive_bayes)

    def settings(self, profile: Profile) -> list[Setting]:
        """Those to try, simplest first. Each holds the most edges and rounds that it may use."""
        method, k, rounds, numeric = self
        trees.check_method(method, "auto", LEAST_ERROR)
        most_rounds = MOST_ROUNDS if rounds == "auto" else check_count(cast(int, rounds), "rounds")
        if method == LEAST_ERROR and rounds not in ("auto", 1):
            raise ValueError(f"{method} forests are not boosted: use rounds=1")
        most_k = profile.x.shape[1] - 1
        if k != "auto":
            most_k = min(check_count(cast(int, k), "k", 0), most_k)

        found = []
        if rounds in ("auto", 1):
            methods = ["chow-liu", "discriminative"] if method == "auto" else [method]
            methods = methods if most_k else ["chow-liu"]  # with no edges all methods are one
            names = profile.suitable(numeric)
            found += [Setting(name, way, most_k, 1) for name in names for way in methods]
        if rounds != 1 and method != LEAST_ERROR:
            way = "joint" if method == "auto" else method
            names = profile.suitable(numeric, boosted=True)
            if k == "auto" and most_k:
                fewer = [0, _SPARSE_K] if most_k > _WIDE else [0]
                found += [Setting(names[0], way, few, most_rounds) for few in fewer]
            found += [Setting(name, way, most_k, most_rounds) for name in names]
        if profile.n_classes > MOST_PAIRED_CLASSES:
            found = [each for each in found if (each.method, each.rounds) == ("chow-liu", 1)]
        if not found:
            raise ValueError(
                f"{profile.n_classes} classes are too many for forests for every pair (at most "
                f'{MOST_PAIRED_CLASSES}): use method="chow-liu" or "auto", and no boosting'
            )
        return found


class Search:
    """Trying and fitting settings on one table, whose rows count by their `weights`."""

    def __init__(self, profile: Profile, wanted: Wanted, weights: np.ndarray, seed: int):
        self.profile = profile
        self.wanted = wanted
        self.weights = weights
        self.seed = seed
        self.priors = _shares(profile.y, weights)

    def choose(
        self, groups: np.ndarray | None, progress: Progress
    ) -> tuple[Setting, list[Setting]]:
        """The best setting, calibrated on its held-out rows, and all that were tried."""
        settings = self.wanted.settings(self.profile)
        if not self.wanted.needs_search:
            settings = settings[:1]
            if groups is None:
                return settings[0], []
        held = self._held(groups)
        if not held.any():
            return settings[0], []
        pool = self._pool
        fold, rows = np.nonzero(held)
        shares = (fold == np.arange(len(held))[:, None]) * pool.weights[rows]
        held = held[held.any(axis=1)]

        tried: list[Setting] = []
        kept: dict[Setting, np.ndarray] = {}  # the margins of those that may yet be the best
        for most, share in stages(settings, progress):
            start = len(tried)
            curve = (
                self._by_k(most, held) if most.rounds == 1 else self._by_round(most, held, share)
            )
            for setting, margins in curve:
                tried.append(setting._replace(**judge(margins, shares)._asdict()))
                kept[tried[-1]] = margins
                kept = dict(compress(kept.items(), as_good([each.loss for each in kept])))
                if setting.rounds > _PATIENCE * best(tried[start:]).rounds + _GRACE:
                    break

        chosen = best(tried)
        # Boosting has fitted its own constant, which is scaled with the rest.
        priors = pool.priors if chosen.rounds == 1 else None
        scale = calibrate(-kept[chosen], pool.y[rows], pool.weights[rows], priors).scale
        return chosen._replace(scale=scale), tried

    def fit(self, setting: Setting, progress: Progress = None) -> Scorer:
        """Forests whose values, times `setting.scale`, hold the table's own priors."""
        family = self._family(setting)
        x = self.profile.x
        if setting.rounds == 1:
            nested = Nested(family, family.encode(x), self.profile.y, setting.method, self.weights)
            return nested.scorer(setting.k).shifted(np.log(self.priors) * (1 / setting.scale - 1))
        *_, stage = self._boost(setting, family, np.ones((1, len(self._pool.y))), progress)
        scorer = stage.scorer.shifted(np.log(self.priors / self._pool.priors) / setting.scale)
        sample = family.features(family.encode(x[:: len(x) // _REGRESSION_ROWS + 1]))
        return scorer._replace(regression=Regression(family, sample))

    @lazy
    def _pool(self) -> "_Pool":
        """The order is drawn from the rows' values, so that sorting a table does not move folds."""
        profile = self.profile
        x, y = profile.x, profile.y
        most = min(_POOL_ROWS, _POOL_FEATURES / profile.width, _POOL_MARGINS / profile.n_classes)
        least = max(_LEAST_POOL, _LEAST_POOL_A_CLASS * profile.n_classes)
        rows = balanced_sample(y, int(max(most, least)))
        rows = rows[np.lexsort((y[rows], *x[rows, :8].T))]  # a few columns break nearly every tie
        rows = np.random.default_rng(self.seed).permutation(rows)
        weights = self.weights[rows]
        return _Pool(rows, x[rows], y[rows], weights, _shares(y[rows], weights))

    def _held(self, groups: np.ndarray | None) -> np.ndarray:
        """folds × pool. The dearer they are, the more are left empty.

        If there are few enough groups, each is the fold of its own number.
        """
        rows, x, y, *_ = self._pool
        if groups is None:
            held = assign_folds(y, x, seed=self.seed).held
        elif groups.max() < FOLDS:
            held = groups[rows] == np.arange(groups.max() + 1)[:, None]
        else:
            held = assign_folds(y, groups=groups[rows], seed=self.seed).held
        held = leaving_every_class(held, y)
        if not held.any() and groups is not None:  # each class is in one group
            return self._held(None)

        nodes = self.profile.n_classes * x.shape[1]
        terms_a_fold = nodes * (nodes + len(y) / 4)
        affordable = min(_FITTED_ROWS / len(y), _FITTED_TERMS / terms_a_fold)
        needed = np.searchsorted(held.sum(axis=1).cumsum(), _LEAST_HELD) + 1
        held[max(int(affordable), needed) :] = False
        return held & (held.cumsum(axis=1) <= max(_HELD_TERMS / nodes, _LEAST_HELD_A_FOLD))

    def _family(self, setting: Setting, hidden: ArrayLike = ()) -> Family:
        profile = self.profile
        forms = max(profile.n_classes, 0 if setting.method == "chow-liu" else profile.n_pairs)
        cells = MOST_CELLS / forms
        if setting.rounds > 1:
            cells = profile.boosted_cells
        elif self.wanted.needs_search:
            cells = min(cells / 2, np.clip(4 * len(profile.y), *_SEARCHED_FEATURES) ** 2)
        return profile.family(setting.numeric, cells if setting.k else 0, hidden)

    def _by_k(self, most: Setting, held: np.ndarray) -> Iterator[tuple[Setting, np.ndarray]]:
        pool = self._pool
        families = [self._family(most, pool.rows[out]) for out in held]
        top = min(most.k, *(len(family.linked) - 1 for family in families))
        ks = np.array([top])
        if self.wanted.k == "auto":
            ks = np.unique(np.geomspace(1, top + 1, _KS).round().astype(int) - 1)
        rows = families[0].encode(pool.x)
        margins = held_out_margins(families, rows, pool.y, held, most.method, ks, pool.weights)
        return ((most._replace(k=int(k)), each) for k, each in zip(ks, margins, strict=True))

    def _by_round(
        self, most: Setting, held: np.ndarray, progress: Progress
    ) -> Iterator[tuple[Setting, np.ndarray]]:
        families = [self._family(most, self._pool.rows[out]) for out in held]
        if all(np.array_equal(family.linked, families[0].linked) for family in families):
            families = families[:1]  # such folds can share each array operation
        parts = zip(families, np.split(~held, len(families)), strict=True)
        for folds in zip(*(self._boost(most, *part, progress) for part in parts), strict=True):
            rounds = folds[0].rounds
            if rounds == most.rounds or (self.wanted.rounds == "auto" and rounds > 1):
                margins = np.concatenate([stage.margins for stage in folds])[held]
                yield most._replace(rounds=rounds), margins

    def _boost(
        self, setting: Setting, family: Family, train: np.ndarray, progress: Progress
    ) -> Iterator[Stage]:
        _, x, y, weights, _ = self._pool
        _, method, k, rounds, *_ = setting
        return boost(family, x, y, train * weights, method, k, rounds, self.seed, progress)


class _Pool(NamedTuple):
    """The rows that boosting and cross-validation see: all of them, in all but large tables."""

    rows: np.ndarray
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    priors: np.ndarray


def best(tried: Sequence[Setting], without: int | None = None) -> Setting:
    """The first, and so the simplest, setting whose loss is as good as the least.

    `without` names a fold that has no say, unless the table is so large that no other was used.
    """
    losses = [each.loss for each in tried]
    if without is not None and any(np.delete(tried[0].losses, without)):
        losses = [each.loss - each.losses[without] for each in tried]
    return tried[int(as_good(losses).argmax())]


def _shares(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sizes = np.bincount(y, weights)
    return sizes / sizes.sum()
