"""Nested forests learned from two classes' rows, with their errors for every k and every round."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests import trees
from lrcore.forests.learned.boosting import boost
from lrcore.forests.learned.folds import assign_folds
from lrcore.forests.learned.models import GROWERS, Nested, Terms
from lrcore.forests.learned.profile import Profile
from lrcore.forests.path import Edges, Growth, Score
from lrcore.helpers.checks import check_count
from lrcore.helpers.lazy import lazy
from lrcore.significance import wilson
from lrcore.tables.learning.encoding import Columns, as_table
from lrcore.tables.learning.selection import Setting, best, judged, nested_margins

if TYPE_CHECKING:
    from pandas import DataFrame

Rows: TypeAlias = "ArrayLike | DataFrame"


class Outcomes(NamedTuple):
    """Some rows under a series of tests. `log_odds` (tests × rows) is ln p̂/q̂ plus the log prior
    odds, and a test says p where it is positive."""

    log_odds: np.ndarray
    is_p: np.ndarray

    @property
    def wrong(self) -> np.ndarray:
        return (self.log_odds > 0) != self.is_p

    @property
    def error(self) -> np.ndarray:
        return self.wrong.mean(axis=1)

    @property
    def j_divergence(self) -> np.ndarray:
        """Ĵ: how far the mean log-odds of p's rows lie above those of q's."""
        return self.log_odds[:, self.is_p].mean(axis=1) - self.log_odds[:, ~self.is_p].mean(axis=1)

    @property
    def interval(self) -> np.ndarray:
        """2 × tests: the ends of each error's 95% Wilson interval."""
        return np.array([wilson(n, len(self.is_p))[1:] for n in self.wrong.sum(axis=1)]).T

    def confusion(self, test: int) -> np.ndarray:
        """Counts by true class (p, q) down and by decision (p, q) across."""
        return np.bincount(2 * ~self.is_p + (self.log_odds[test] <= 0), minlength=4).reshape(2, 2)

    def roc(self, test: int) -> tuple[np.ndarray, np.ndarray]:
        """The shares of q and of p that are called p, as the threshold falls."""
        levels, place = np.unique(-self.log_odds[test], return_inverse=True)
        q, p = (
            np.bincount(place + 1, own, len(levels) + 1).cumsum() for own in (~self.is_p, self.is_p)
        )
        return q / max(q[-1], 1), p / max(p[-1], 1)

    def auc(self, test: int) -> float:
        return float(np.trapezoid(*self.roc(test)[::-1]))

    def __repr__(self) -> str:
        errors = np.array2string(self.error, precision=3, threshold=12)
        return f"{len(self.log_odds)} tests of {len(self.is_p):,} rows, with errors {errors}"


class BoostingCurve(NamedTuple):
    """Test i of each `Outcomes` is the sum of `rounds[i]` rounds."""

    rounds: np.ndarray
    training: Outcomes
    held_out: Outcomes


class TablePath(Growth):
    """The growth learned from rows. Test k of `training` and `held_out` has k edges a forest.

    `names` are the columns, `numeric` is "gaussian" or "bins", and Ĵ is the training rows' own.
    """

    def __init__(
        self,
        rows: Rows,
        is_p: ArrayLike,
        held_rows: Rows,
        held_is_p: ArrayLike,
        method: str,
        numeric: str,
    ) -> None:
        is_p, held_is_p = _sides(is_p, rows), _sides(held_is_p, held_rows)
        if min(is_p.sum(), (~is_p).sum()) < 2:
            raise ValueError("learning forests needs at least two training rows of each class")
        columns, self._y = Columns(), (~is_p).astype(int)
        self._x, self._held_x = columns.learn(rows, self._y), columns.read(held_rows)
        self._profile = Profile(self._x, self._y, columns.categories)
        self.names, self.numeric = columns.names, self._profile.suitable(numeric)[0]
        self._family = self._profile.family(self.numeric, 2e7)
        if len(self._family.linked) < len(self.names):
            raise ValueError(f"{len(self.names)} columns are too many to follow edge by edge")
        self._nested = nested = Nested(self._family, self._family.encode(self._x), self._y, method)
        self.training, self.held_out = (
            self._test(self._x, is_p),
            self._test(self._held_x, held_is_p),
        )
        d = len(self.names)
        slots = trees.Slots(*(part.reshape(2, d - 1) for part in nested.slots))
        super().__init__(method, nested.weights.reshape(2, d, d), slots, self.training.j_divergence)

    @lazy
    def validation(self) -> list[Setting]:
        """For each k, the loss and error of five-fold cross-validation within the training rows."""
        ks, rows = np.arange(len(self.names)), self._family.encode(self._x)
        held = assign_folds(self._y).held
        margins = nested_margins([self._family] * len(held), rows, self._y, held, self.method, ks)
        return [judged(Setting(self.numeric, self.method, k, 1), m) for k, m in enumerate(margins)]

    @property
    def chosen_k(self) -> int:
        """The k that cross-validation picks. It never sees the held-out rows."""
        return best(self.validation).k

    def score(self, p_edges: Edges, q_edges: Edges) -> Score:
        """The training Ĵ and held-out error of any two forests. A loop is a ValueError."""
        forests = [trees.checked(edges, len(self.names)) for edges in (p_edges, q_edges)]

        def tested(x: np.ndarray, outcomes: Outcomes) -> Outcomes:
            rows = self._family.encode(x)
            p, q = (
                self._family.edge_terms(self._nested.full.at(side), rows, *ends.reshape(-1, 2).T)
                for side, ends in enumerate(np.array(edges, np.intp) for edges in forests)
            )
            return outcomes._replace(log_odds=outcomes.log_odds[:1] + p.sum(axis=1) - q.sum(axis=1))

        training, held_out = tested(self._x, self.training), tested(self._held_x, self.held_out)
        return Score(float(training.j_divergence[0]), float(held_out.error[0]))

    def terms(self, row: int, k: int) -> Terms:
        """The log-odds of held-out row number `row` at k, split into node and edge terms."""
        check_count(k, "k", 0)
        scorer = self._nested.scorer(k)
        return scorer.explain(self._held_x[row], scorer.match(0, 1))

    def boosting(self, rounds: int = 40, k: int | None = None) -> BoostingCurve:
        """Boost forests of k edges, by default whole trees. Later rounds come in small groups.

        Reweighting does the work of "least-error", so its boosted forests are "discriminative".
        """
        method = "discriminative" if self.method in GROWERS else self.method
        family = self._profile.family(self._profile.suitable(self.numeric, boosted=True)[0], 400**2)
        x, y = np.vstack([self._x, self._held_x]), np.append(self._y, ~self.held_out.is_p)
        trained = np.arange(len(y)) < len(self._y)
        stages = boost(family, x, y, trained[None], method, x.shape[1] if k is None else k, rounds)
        done, odds = zip(*((s.rounds, _log_odds(s.margins[0])) for s in stages), strict=True)
        parts = (Outcomes(np.array(odds)[:, part], y[part] == 0) for part in (trained, ~trained))
        return BoostingCurve(np.array(done), *parts)

    def __repr__(self) -> str:
        title = f"errors on {len(self._x):,} training and {len(self._held_x):,} held-out rows"
        return self._summary(title, training=self.training.error, held_out=self.held_out.error)

    def _test(self, x: np.ndarray, is_p: np.ndarray) -> Outcomes:
        rows, ks = self._family.encode(x), np.arange(x.shape[1])
        return Outcomes(_log_odds(self._nested.margins(rows, (~is_p).astype(int), ks)), is_p)


def table_path(
    rows: Rows,
    is_p: ArrayLike,
    held_rows: Rows,
    held_is_p: ArrayLike,
    method: str = "discriminative",
    numeric: str = "auto",
) -> TablePath:
    """`forest_path` for samples: learn from `rows`, and test every k on them and on `held_rows`.

    Parameters
    ----------
    rows, held_rows : array or data frame
    is_p, held_is_p : array of bool
        True for a row of class p, and false for one of class q.
    method : str
        "discriminative", "chow-liu", "joint" or "least-error", as in `forest_path`.
    numeric : str
        How numeric columns are modelled: "gaussian", "bins", "soft_bins" or "auto".

    Examples
    --------
    >>> rows, is_p = [[0, 0], [1, 1], [0, 1], [1, 0]] * 20, [True, True, False, False] * 20
    >>> path = table_path(rows, is_p, rows, is_p)
    >>> path.edges(1), path.held_out.error
    (([(0, 1)], [(0, 1)]), array([0.5, 0. ]))
    """
    trees.check_method(method, *GROWERS)
    return TablePath(rows, is_p, held_rows, held_is_p, method, numeric)


def _sides(is_p: ArrayLike, rows: Rows) -> np.ndarray:
    sides = np.asarray(is_p)
    if sides.shape != (len(as_table(rows)),) or not np.isin(sides, (0, 1)).all():
        raise ValueError("each row needs one label: true for class p, false for class q")
    return sides.astype(bool)


def _log_odds(margins: np.ndarray) -> np.ndarray:
    """Class 0 over class 1, from each row's own class over each of the two."""
    return margins[..., 1] - margins[..., 0]
