"""Nested forests learned from two classes' rows, with their errors for every k and every round."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from lrcore.forests import trees
from lrcore.forests.learned.boosting import boost
from lrcore.forests.learned.cross_validation import as_good, held_out_margins, judge
from lrcore.forests.learned.nested import Nested, Terms
from lrcore.forests.learned.outcomes import Outcomes
from lrcore.forests.learned.profile import MOST_BOOSTED_CELLS, MOST_CELLS, Profile
from lrcore.forests.path import LEAST_ERROR, Growth, Score
from lrcore.forests.trees import Edges
from lrcore.helpers.checks import check_count
from lrcore.helpers.fitting import deal, held_by_fold
from lrcore.helpers.lazy import lazy


class BoostingCurve(NamedTuple):
    """Test i of each `Outcomes` is the sum of `rounds[i]` rounds."""

    rounds: np.ndarray
    training: Outcomes
    held_out: Outcomes


class TablePath(Growth):
    """The growth learned from arrays of numbers; `lrcore.table_path` makes one from any table.

    Test k of `training` and `held_out` has k edges a forest, and Ĵ is the training rows' own.
    Class p is 0 in `y`. The `categorical` columns hold level numbers, and `numeric` says how the
    others are modelled.
    """

    def __init__(
        self,
        x: np.ndarray,
        y: np.ndarray,
        held_x: np.ndarray,
        held_y: np.ndarray,
        method: str,
        numeric: str,
        categorical: Collection[int],
    ) -> None:
        trees.check_method(method, LEAST_ERROR)
        if np.bincount(y, minlength=2).min() < 2:
            raise ValueError("learning forests needs at least two training rows of each class")

        d = x.shape[1]
        self._profile = Profile(x, y, categorical)
        self.numeric = self._profile.suitable(numeric)[0]
        family = self._profile.family(self.numeric, MOST_CELLS)
        if len(family.linked) < d:
            raise ValueError(f"{d} columns are too many to follow edge by edge")

        self._held_x = held_x
        self._rows = family.encode(x)
        self._held_rows = family.encode(held_x)
        self._ks = np.arange(d)
        self.nested = nested = Nested(family, self._rows, y, method)
        self.training = Outcomes(nested.log_ratios(self._rows, self._ks)[..., 0], y == 0)
        self.held_out = Outcomes(nested.log_ratios(self._held_rows, self._ks)[..., 0], held_y == 0)
        steps = trees.Steps(*(part.reshape(2, d - 1) for part in nested.steps))
        super().__init__(method, nested.weights.reshape(2, d, d), steps, self.training.j_divergence)

    @lazy
    def chosen_k(self) -> int:
        """The k that five-fold cross-validation picks. It never sees the held-out rows."""
        y = self._profile.y
        held = held_by_fold(deal(y))
        families = [self.nested.family] * len(held)
        weights = np.ones(len(y))
        margins = held_out_margins(families, self._rows, y, held, self.method, self._ks, weights)
        return int(as_good([judge(each).loss for each in margins]).argmax())

    def score(self, p_edges: Edges, q_edges: Edges) -> Score:
        """The training Ĵ and held-out error of any two forests. A loop is a ValueError."""
        forests = [trees.checked(edges, len(self._ks)) for edges in (p_edges, q_edges)]

        def tested(rows: np.ndarray, outcomes: Outcomes) -> Outcomes:
            p, q = (self.nested.edge_terms(rows, c, forests[c]).sum(axis=1) for c in (0, 1))
            return Outcomes(outcomes.log_odds[:1] + p - q, outcomes.is_p)

        return Score(
            tested(self._rows, self.training).j_divergence.item(),
            tested(self._held_rows, self.held_out).error.item(),
        )

    def terms(self, row: int, k: int) -> Terms:
        """The log-odds of held-out row number `row` at k, split into node and edge terms."""
        return self.nested.terms(self._held_rows[row], 0, 1, check_count(k, "k", 0))

    def boosting(self, rounds: int = 40, k: int | None = None) -> BoostingCurve:
        """Boost forests of k edges, by default whole trees. Later rounds come in small groups.

        Reweighting does the work of "least-error", so its boosted forests are "discriminative".
        """
        method = "discriminative" if self.method == LEAST_ERROR else self.method
        profile = self._profile
        family = profile.family(profile.suitable(self.numeric, boosted=True)[0], MOST_BOOSTED_CELLS)
        x = np.vstack([profile.x, self._held_x])
        y = np.append(profile.y, ~self.held_out.is_p)
        trained = np.arange(len(y)) < len(profile.y)

        done, log_odds = [], []
        for stage in boost(
            family, x, y, trained[None], method, len(self._ks) if k is None else k, rounds
        ):
            over_p, over_q = stage.margins[0].T
            done.append(stage.rounds)
            log_odds.append(over_q - over_p)
        parts = (
            Outcomes(np.array(log_odds)[:, part], y[part] == 0) for part in (trained, ~trained)
        )
        return BoostingCurve(np.array(done), *parts)

    def __repr__(self) -> str:
        title = f"errors on {len(self._rows):,} training and {len(self._held_x):,} held-out rows"
        return self._summary(title, training=self.training.error, held_out=self.held_out.error)
