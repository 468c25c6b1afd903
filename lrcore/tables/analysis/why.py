"""Why a row was classed as it was, and what would change that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from lrcore.helpers.lazy import lazy
from lrcore.tables import listed
from lrcore.tables.analysis.validation import Fitted, Term
from lrcore.tables.learning.calibration import log_softmax

if TYPE_CHECKING:
    import networkx as nx

    from lrcore.tables.analysis.features import Classified

_STEPS = 32  # values tried across a column, and again between the two that straddle a flip
_MOST_TRIED = 100  # features


class Flip(NamedTuple):
    """Setting one `feature` to `value` turns the decision into `prediction`.

    `size` is the share of the table's rows that a number moves past; ½ for a category or a gap.
    """

    feature: str
    value: float | str
    prediction: str
    size: float


@dataclass(frozen=True, eq=False, repr=False)
class Why:
    """One row under the very model that predicted it, from `Classified.why`.

    Attributes
    ----------
    row
        Its place in the table, from 0.
    features
        Its values, as a frame of one row. Dates are seconds since 1970.
    sides
        The two classes that `log_odds` and `terms` compare, as indices.
    rescoring
        What rescoring added to its log probabilities. It stays as values change.
    """

    result: Classified
    model: Fitted
    row: int
    features: pd.DataFrame
    sides: tuple[int, int]
    rescoring: np.ndarray

    @property
    def values(self) -> dict[str, float | str]:
        """Each feature's value; NaN for a gap."""
        return dict(zip(self.features, self.features.iloc[0].tolist(), strict=True))

    @property
    def probabilities(self) -> np.ndarray:
        """Of each class, in the order of the result's `classes`."""
        return np.exp(self._logs[0])

    @property
    def prediction(self) -> str:
        """The decision, under the result's costs and threshold."""
        return self.result.classes[self.result.decide(np.exp(self._logs))[0]]

    @property
    def log_odds(self) -> float:
        """Of the first of `sides` over the second."""
        return self._lead(self._logs[0])

    @lazy
    def terms(self) -> list[Term]:
        """The waterfall, which adds up to `log_odds`: the prior, then by size, then any steps."""
        terms, shift = self.model.terms(self.features, *self.sides), self._lead(self.rescoring)
        calibration = self.log_odds - shift - self._lead(self._scores[0])
        steps = {"calibration": calibration, "rescoring": shift}
        return terms + [Term(kind, (), value) for kind, value in steps.items() if abs(value) > 1e-9]

    def changed(self, values: Mapping[str, float | str | None]) -> Why:
        """The same row and model with some values changed. None makes a gap."""
        features = self.features.copy(deep=False)
        for name, value in values.items():
            if name not in features:
                raise ValueError(
                    f"there is no feature {name!r}; there are {listed(list(features))}"
                )
            kind, gap = features[name].dtype, pd.isna(value)
            if isinstance(kind, pd.CategoricalDtype):
                if not gap and value not in kind.categories:
                    raise ValueError(f"{name!r} must be one of {listed(list(kind.categories))}")
            elif not gap and not (isinstance(value, Real) and np.isfinite(float(value))):
                raise ValueError(f"{name!r} must be a number, not {value!r}")
            features[name] = pd.Series([value], features.index, kind)
        return replace(self, features=features)

    def flips(self) -> list[Flip]:
        """Each feature's smallest change that alters the decision, the smallest of all first.

        Numbers stay within the table's range. In a wide table the 100 weightiest are tried.
        """
        known, values = self.result.data.features, self.values
        known = known.iloc[:: len(known) // 5000 + 1]
        names = dict.fromkeys([*(name for term in self.terms for name in term.features), *values])
        tries = {name: _choices(known[name], values[name]) for name in list(names)[:_MOST_TRIED]}
        found = self._first_flips(tries)
        finer = {}
        for name, (value, _) in found.items():
            if not isinstance(value, str) and not np.isnan(now := float(values[name])):
                line = np.unique(np.append(tries[name], now))
                before = line[line.searchsorted(value) + (1 if value < now else -1)]
                finer[name] = _between(before, value, known[name])
        flips = (
            Flip(name, value, said, _size(known[name], values[name], value))
            for name, (value, said) in (found | self._first_flips(finer)).items()
        )
        return sorted(flips, key=lambda flip: flip.size)

    def forests(self) -> tuple[nx.Graph, nx.Graph]:
        """The forests of the two `sides`. Nodes are features, and edges have a `weight`."""
        return self.model.graphs(*self.sides)

    def __repr__(self) -> str:
        first, second = (self.result.classes[i] for i in self.sides)
        lines = [f"{term.value:+8.2f}  {term.name}" for term in self.terms[:9]]
        if rest := self.terms[9:]:
            lines.append(f"{sum(term.value for term in rest):+8.2f}  {len(rest):,} more")
        head = f"row {self.result.table.rows[self.row]}: {self.prediction!r}"
        return "\n".join(
            [head, *lines, f"{self.log_odds:+8.2f}  log-odds, {first!r} over {second!r}"]
        )

    @lazy
    def _scores(self) -> np.ndarray:
        return self.model.scores(self.features)

    @lazy
    def _logs(self) -> np.ndarray:
        return self._calibrated(self._scores)

    def _calibrated(self, scores: np.ndarray) -> np.ndarray:
        return log_softmax(self.result.calibrator.plain.log_probabilities(scores) + self.rescoring)

    def _lead(self, logs: np.ndarray) -> float:
        return float(logs[self.sides[0]] - logs[self.sides[1]])

    def _first_flips(self, tries: dict[str, np.ndarray]) -> dict[str, tuple[float | str, str]]:
        """For each feature, the first of its values that alters the decision, and into what."""
        if not tries:
            return {}
        starts = np.cumsum([0, *map(len, tries.values())])
        rows = self.features.iloc[np.zeros(starts[-1], int)].reset_index(drop=True)
        for start, (name, values) in zip(starts, tries.items(), strict=False):
            column = rows[name].array.copy()
            column[start : start + len(values)] = values
            rows[name] = pd.Series(column)
        said = self.result.decide(np.exp(self._calibrated(self.model.scores(rows))))
        classes, now, found = self.result.classes, self.prediction, {}
        for (name, values), part in zip(tries.items(), np.split(said, starts[1:-1]), strict=True):
            for at in np.flatnonzero(part != classes.index(now))[:1]:
                found[name] = values.tolist()[at], classes[part[at]]
        return found


def _choices(column: pd.Series, now: float | str) -> np.ndarray:
    """Values that the column holds, the nearest to `now` first, or else the commonest."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.value_counts().index[: 2 * _STEPS].to_numpy(object)
    known = np.sort(column.dropna())
    if not len(known):
        return known
    values = np.unique(known[np.linspace(0, len(known) - 1, _STEPS).astype(int)])
    place = len(known) / 2 if np.isnan(now) else known.searchsorted(now)
    return values[np.lexsort((abs(values - now), abs(known.searchsorted(values) - place)))]


def _between(start: float, end: float, column: pd.Series) -> np.ndarray:
    """Steps towards `end`, in whole numbers if the column holds only those."""
    values = np.linspace(start, end, _STEPS + 1)[1:]
    return values if (column % 1).any() else values.round()


def _size(column: pd.Series, now: float | str, new: float | str) -> float:
    if isinstance(new, str) or np.isnan(now):
        return 0.5
    return float(column.between(*sorted([now, new])).sum() / column.count())
