"""Nested pairs of forests for two known classes (Tan, Fisher and Willsky).

With pmi_p(s, t) = ln p(x_s, x_t) / (p(x_s) p(x_t)), an edge of p̂ adds ψ_p = E_p[pmi_p] − E_q[pmi_p]
to Ĵ = ∫ (p − q) ln p̂/q̂, and an edge of q̂ adds ψ_q likewise. Chow-Liu ranks by E_p[pmi_p] alone.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lrcore.classes.families import Distribution, error_probability, kl_divergence
from lrcore.forests import least_error, trees
from lrcore.forests.error_curve import ErrorCurve
from lrcore.forests.known import KnownPair, known_pair
from lrcore.forests.trees import Forests
from lrcore.helpers.checks import check_count
from lrcore.helpers.lazy import lazy

LEAST_ERROR = "least-error"
METHODS = (*trees.METHODS, LEAST_ERROR)

Edges = Iterable[tuple[int, int]]


class Edge(NamedTuple):
    """An edge of one forest, with its weight and the step `k` at which it joins."""

    s: int
    t: int
    weight: float
    k: int


class Candidate(NamedTuple):
    """The slides' three values of w_st. A value is None where the edge cannot join a forest."""

    s: int
    t: int
    p_only: float | None
    q_only: float | None
    both: float | None


class Score(NamedTuple):
    """How well one pair of forests tells the classes apart."""

    j_divergence: float
    error: float


class Growth:
    """How p̂ and q̂ grow with k = 0 … d − 1. Whatever comes in twos is p̂'s, then q̂'s.

    `weights` (2 × d × d) are ψ, or mutual information for Chow-Liu; `forests` are two lists of
    `Edge`; `stop` is the last k that adds an edge; `j_divergence[k]` is Ĵ.
    """

    def __init__(
        self,
        method: str,
        weights: np.ndarray,
        slots: trees.Slots,
        j_divergence: np.ndarray,
        taken: np.ndarray | None = None,
    ) -> None:
        """`taken[k]` slots are in use at k: by default, k of them."""
        self.method, self.weights, self.j_divergence = method, weights, j_divergence
        ks = np.arange(len(j_divergence))
        joins = np.searchsorted(ks if taken is None else taken, ks[1:])
        self.forests = tuple(
            [
                Edge(int(s[i]), int(t[i]), float(w[s[i], t[i]]), int(joins[i]))
                for i in np.flatnonzero(used)
            ]
            for w, s, t, used in zip(weights, *slots, strict=True)
        )
        self.stop = max((edge.k for forest in self.forests for edge in forest), default=0)

    def edges(self, k: int) -> Forests:
        """The edges of p̂ and of q̂ after k steps."""
        return _edges(self.forests, check_count(k, "k", 0))

    @lazy
    def traces(self) -> tuple[list[trees.Examined], ...]:
        """Kruskal's pass for p̂ and for q̂. A method that makes none lists what it accepted."""
        if self.method == "joint":
            return trees.joint_traces(self.weights)
        if self.method in trees.METHODS:
            return tuple(map(trees.kruskal_trace, self.weights))
        return tuple([trees.Examined(*e[:3], trees.ACCEPTED, e.k) for e in f] for f in self.forests)

    def candidates(
        self, p_edges: Edges = (), q_edges: Edges = (), most: int | None = None
    ) -> list[Candidate]:
        """The `most` best pairs that could join these forests, by the largest of three weights."""
        d = len(self.j_divergence)
        s, t = np.triu_indices(d, 1)
        labels = np.stack([trees.tree_labels(edges, d) for edges in (p_edges, q_edges)])
        alone = np.where(labels[:, s] != labels[:, t], self.weights[:, s, t], np.nan)
        values = np.vstack([alone, alone.sum(axis=0)])
        best = np.fmax.reduce(values)
        order = np.argsort(-best, kind="stable")[: np.isfinite(best).sum()][:most]
        shown = np.where(np.isnan(values), np.array(None), values)[:, order].tolist()
        return list(map(Candidate, s[order].tolist(), t[order].tolist(), *shown))

    def _summary(self, title: str, **errors: Any) -> str:
        """A heading, and a table of at most five values of k."""
        ks = np.unique(np.linspace(0, self.stop, 5).round().astype(int))
        sizes = " and ".join(str(len(forest)) for forest in self.forests)
        rows = {"k": [str(k) for k in ks], "J": [f"{j:z.3f}" for j in self.j_divergence[ks]]}
        rows |= {name: [f"{e:.4f}" for e in values[ks]] for name, values in errors.items()}
        lines = (f"{name:>10}" + "".join(f"{c:>10}" for c in row) for name, row in rows.items())
        heading = f"{self.method} forests of {sizes} edges on {len(self.j_divergence)} variables"
        return "\n".join([f"{heading}; {title}", *lines])


class ForestPath(Growth):
    """The growth for known classes `p` and `q`, with its models and exact errors at equal priors.

    `error[k]` is Pr(err): it reads as an array, and works out only the entries that are read.
    """

    def __init__(self, pair: KnownPair, method: str) -> None:
        self._pair, (self.p, self.q) = pair, pair.classes
        means = pair.expected_pmi()
        own, rival = means[[0, 1], [0, 1]], means[[0, 1], [1, 0]]
        weights = trees.edge_weights(own, 0.0 if method == "chow-liu" else rival)
        if method == LEAST_ERROR:
            strengths = trees.edge_weights(own)
            greedy = least_error.grow(
                pair.dim, pair.ends, pair.guesser(), pair.errors, [weights, strengths]
            )
            uncancelled = trees.kruskal(strengths * weights.any(axis=0))
            slots, taken, errors = least_error.or_else(greedy, uncancelled, pair.errors)
        else:
            slots = trees.grow(weights, method)
            taken, errors = np.arange(pair.dim), np.full(pair.dim, np.nan)
        self._psi, self._node_j = own - rival, _j_divergence(pair.model(0, []), pair.model(1, []))
        gains = (trees.at_edges(self._psi, slots.s, slots.t) * slots.used).sum(axis=0)
        j_divergence = np.append(self._node_j, gains).cumsum()[taken]
        super().__init__(method, weights, slots, j_divergence, taken)
        self.error = ErrorCurve(
            partial(_errors, pair, self.forests), taken.clip(max=self.stop), errors
        )

    def models(self, k: int) -> tuple[Any, Any]:
        """p̂ and q̂ after k steps, of the same type as the classes."""
        p_edges, q_edges = self.edges(k)
        return self._pair.model(0, p_edges), self._pair.model(1, q_edges)

    def score(self, p_edges: Edges, q_edges: Edges) -> Score:
        """Ĵ and the exact error of any two forests, on the path or not. A loop is a ValueError."""
        forests = trees.checked(p_edges, self.p.dim), trees.checked(q_edges, self.p.dim)
        gain = sum(psi[e] for psi, edges in zip(self._psi, forests, strict=True) for e in edges)
        return Score(float(self._node_j + gain), float(self._pair.errors([forests])[0]))

    @lazy
    def true_j(self) -> float:
        """J(p, q), which Ĵ can exceed."""
        return _j_divergence(self.p, self.q)

    @lazy
    def bayes_error(self) -> float:
        return error_probability(self.p, self.q)

    @property
    def bounds(self) -> tuple[float, float | None]:
        """The slides' J bounds on the Bayes error. Only Gaussian classes have the upper one."""
        return self._pair.bounds(self.true_j)

    def __repr__(self) -> str:
        title = f"Bayes error {self.bayes_error:.4f}, true J {self.true_j:.3f}"
        return self._summary(title, error=self.error)


def forest_path(p: Distribution, q: Distribution, method: str = "discriminative") -> ForestPath:
    """The nested forests p̂ and q̂, of at most k edges each, for every k.

    Parameters
    ----------
    p, q : Gaussian, Discrete, or one of SciPy's frozen normals
        The classes, of one family and size.
    method : str
        "chow-liu" fits each class alone. "discriminative" maximises Ĵ, and "joint" is the slides'
        single pass over pairs. "least-error", which is not in the slides, adds the edges that
        lower Pr(err) itself, so that its error never rises with k.

    Examples
    --------
    >>> from lrcore import Gaussian
    >>> p = Gaussian([0, 0, 0], [[1, 0.8, 0], [0.8, 1, 0.3], [0, 0.3, 1]])
    >>> q = Gaussian([0, 0, 0], [[1, 0.8, 0], [0.8, 1, -0.3], [0, -0.3, 1]])
    >>> path = forest_path(p, q)
    >>> path.edges(1), path.error.round(3)
    (([(1, 2)], [(1, 2)]), array([0.5  , 0.403, 0.403]))
    """
    trees.check_method(method, LEAST_ERROR)
    return ForestPath(known_pair(p, q), method)


def _edges(forests: tuple[list[Edge], ...], k: int) -> Forests:
    p_edges, q_edges = ([(e.s, e.t) for e in forest if e.k <= k] for forest in forests)
    return p_edges, q_edges


def _errors(pair: KnownPair, forests: tuple[list[Edge], ...], ks: np.ndarray) -> np.ndarray:
    return pair.errors([_edges(forests, k) for k in ks.tolist()])


def _j_divergence(p: Distribution, q: Distribution) -> float:
    return kl_divergence(p, q) + kl_divergence(q, p)
