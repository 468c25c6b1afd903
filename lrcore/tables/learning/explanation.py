"""Terms of the log-odds under their columns' names: one row's, or their usual sizes."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import pandas as pd

_SHOWN = 5  # terms, in print


class Term(NamedTuple):
    """A share of the log-odds. `features` holds one name or two, or none for the other kinds."""

    kind: str  # "prior", "feature", "pair", "calibration" or "rescoring"
    features: tuple[str, ...]
    value: float

    @property
    def name(self) -> str:
        return " × ".join(self.features) or self.kind

    def __str__(self) -> str:
        return f"{self.value:+8.2f}  {self.name}"


class Importances(NamedTuple):
    """How far each column's and each pair's term moves the log-odds, on average, largest first."""

    nodes: pd.Series
    edges: pd.Series

    @property
    def terms(self) -> list[Term]:
        """Both kinds in one list, by size."""
        features = [Term("feature", (name,), value) for name, value in self.nodes.items()]
        pairs = [Term("pair", names, value) for names, value in self.edges.items()]
        return by_size(features + pairs)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.terms[: 2 * _SHOWN]))


class Explanation(NamedTuple):
    """ln P(winner) / P(rival) for one row: `prior`, plus `nodes`, plus `edges`.

    `nodes` is indexed by column name and `edges` by pairs of names, the largest terms first.
    What gaps add, by joining known columns or by leaving doubt, is shared among their nodes.
    Where pairs of classes have their own forests and those disagree, as in a cycle, `prior` also
    holds the part of the odds that is due to no column.
    """

    winner: Hashable
    rival: Hashable
    log_odds: float
    prior: float
    nodes: pd.Series
    edges: pd.Series

    @property
    def terms(self) -> list[Term]:
        """The prior, and then the others by size."""
        return [Term("prior", (), self.prior), *Importances(self.nodes, self.edges).terms]

    def __repr__(self) -> str:
        shown = self.terms[: 1 + _SHOWN]
        rest = Term("rest", (), self.log_odds - sum(term.value for term in shown))
        heading = f"{self.winner} over {self.rival}: log-odds {self.log_odds:.2f}"
        return "\n".join(map(str, [heading, *shown, rest]))


def by_size(terms: Iterable[Term]) -> list[Term]:
    """The largest first, and none that is zero."""
    return sorted((term for term in terms if term.value), key=lambda term: -abs(term.value))
