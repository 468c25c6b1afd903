"""Why a row was classed as it was, and what would change that."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lrcore.helpers.lazy import lazy
from lrcore.helpers.probabilities import log_softmax
from lrcore.tables import Dataset, Field, listed
from lrcore.tables.analysis.probabilities import Calibrator
from lrcore.tables.analysis.result import Analysis
from lrcore.tables.analysis.validation import Fitted
from lrcore.tables.learning.explanation import Term

_STEPS = 32  # values tried across a column, and again between the two that straddle a flip
_MOST_TRIED = 100  # features
_MOST_ROWS = 5000  # enough to know a column's values
_MOST_PRINTED = 9  # terms
_ROUNDING = 1e-9  # a smaller step in the log-odds is no step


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

    result: Analysis
    data: Dataset
    calibrator: Calibrator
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
        return np.exp(self._logs)

    @property
    def prediction(self) -> str:
        """The decision, under the result's costs and threshold."""
        return self.result.classes[self.result.decide(self.probabilities[None])[0]]

    @property
    def log_odds(self) -> float:
        """Of the first of `sides` over the second."""
        return self._lead(self._logs)

    @property
    def cutoff(self) -> float:
        """The `log_odds` past which the costs or the threshold prefer the first of `sides`."""
        result = self.result
        if not (result.threshold and result.focus in self.sides):
            return -self._lead(np.log(result.class_costs))
        least = np.clip(result.threshold[1], _ROUNDING, 1 - _ROUNDING)
        rest = np.logaddexp.reduce(np.delete(self._logs, result.focus))
        to_go = np.log(least / (1 - least)) - (self._logs[result.focus] - rest)
        return self.log_odds + (to_go if result.focus == self.sides[0] else -to_go)

    @lazy
    def terms(self) -> list[Term]:
        """The waterfall, which adds up to `log_odds`: the prior, then by size, then any steps."""
        shift = self._lead(self.rescoring)
        uncalibrated = self._lead(self.model.scores(self.features)[0])
        steps = {"calibration": self.log_odds - shift - uncalibrated, "rescoring": shift}
        taken = [Term(kind, (), value) for kind, value in steps.items() if abs(value) > _ROUNDING]
        learned, (winner, rival) = self.model.knowing(*self.sides)
        return learned.explain(self.features, rival, winner).terms + taken

    def changed(self, values: Mapping[str, object]) -> Why:
        """The same row and model with some values changed. None makes a gap.

        A date may be given as one, as text such as `2024-01-31`, or in seconds since 1970.
        """
        features = self.features.copy(deep=False)
        fields = {field.name: field for field in self.data.fields}
        for name, value in values.items():
            if name not in fields:
                raise ValueError(f"there is no feature {name!r}; there are {listed([*fields])}")
            checked = None if pd.isna(value) else check_value(fields[name], value)
            features[name] = pd.Series([checked], features.index, features[name].dtype)
        return replace(self, features=features)

    def flips(self) -> list[Flip]:
        """Each feature's smallest change that alters the decision, the smallest of all first.

        Numbers stay within the table's range. In a wide table the 100 weightiest are tried.
        """
        values = self.values
        table = self.data.features
        known = table.iloc[:: len(table) // _MOST_ROWS + 1]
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

    def __repr__(self) -> str:
        sides = listed([self.result.classes[i] for i in self.sides])
        shown = self.terms[:_MOST_PRINTED]
        rest = Term("rest", (), self.log_odds - sum(term.value for term in shown))
        heading = f"row {self.result.table.rows[self.row]}: {self.prediction!r}"
        total = f"{self.log_odds:+8.2f}  log-odds of {sides}"
        return "\n".join(map(str, [heading, *shown, rest, total]))

    @lazy
    def _logs(self) -> np.ndarray:
        return self._log_probabilities(self.features)[0]

    def _log_probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        calibrated = self.calibrator.plain.log_probabilities(self.model.scores(rows))
        return log_softmax(calibrated + self.rescoring)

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
        said = self.result.decide(np.exp(self._log_probabilities(rows)))
        classes = self.result.classes
        flipped = said != classes.index(self.prediction)
        found = {}
        for start, (name, values) in zip(starts, tries.items(), strict=False):
            if (own := flipped[start : start + len(values)]).any():
                first = own.argmax()
                found[name] = values.tolist()[first], classes[said[start + first]]
        return found


def check_value(field: Field, value: Any) -> float | str:
    """A feature's value as the model takes it."""
    if field.kind == "category":
        if value not in field.levels:
            raise ValueError(f"{field.name!r} must be one of {listed(field.levels)}")
        return value
    with suppress(ValueError, TypeError):
        if field.kind == "date" and not isinstance(value, Real):
            value = pd.to_datetime(value, format="ISO8601").timestamp()
        if np.isfinite(number := float(value)):
            return number
    example = "2024-01-31" if field.kind == "date" else "1250 or 2.5"
    raise ValueError(f"{field.name!r} must be a {field.kind} such as {example}, not {value!r}")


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
    """Steps towards `end`, to as many decimals as they need, or whole if the column's are."""
    values, step = np.linspace(start, end, _STEPS + 1, retstep=True)
    decimals = -np.log10(abs(step)) // 1 + 1 if (column % 1).any() else 0
    return values[1:].round(int(decimals))


def _size(column: pd.Series, now: float | str, new: float | str) -> float:
    if isinstance(new, str) or np.isnan(now):
        return 0.5
    return float(column.between(*sorted([now, new])).sum() / column.count())
