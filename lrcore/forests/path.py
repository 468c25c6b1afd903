"""Nested pairs of forests for two known classes (Tan, Fisher and Willsky).

With pmi_p(s, t) = ln p(x_s, x_t) / (p(x_s) p(x_t)), an edge of p̂ adds ψ_p = E_p[pmi_p] − E_q[pmi_p]
to Ĵ = ∫ (p − q) ln p̂/q̂, and an edge of q̂ adds ψ_q likewise. Chow-Liu ranks by E_p[pmi_p] alone.
"""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from lrcore import discrete
from lrcore.discrete import Discrete
from lrcore.error import error_probabilities
from lrcore.forests import trees
from lrcore.gaussian import Gaussian, check_same_size, kl_divergence
from lrcore.lazy import lazy

Pairs = list[tuple[int, int]]


class Edge(NamedTuple):
    """An edge of one forest, with the weight that won it its place at step `k`."""

    s: int
    t: int
    weight: float
    k: int


class Growth:
    """How p̂ and q̂ grow with k = 0 … d − 1. Whatever comes in twos is p̂'s, then q̂'s.

    `weights` (2 × d × d) are ψ, or mutual information for Chow-Liu; `forests` are two lists of
    `Edge`; `stop` is the last k that adds an edge; `j_divergence[k]` is Ĵ.
    """

    def __init__(
        self, method: str, weights: np.ndarray, slots: trees.Slots, j_divergence: np.ndarray
    ) -> None:
        self.method, self.weights, self.j_divergence = method, weights, j_divergence
        self.forests = tuple(
            [
                Edge(int(s[i]), int(t[i]), float(w[s[i], t[i]]), int(i) + 1)
                for i in used.nonzero()[0]
            ]
            for w, s, t, used in zip(weights, *slots, strict=True)
        )
        self.stop = int(slots.used.any(axis=0).sum())

    def edges(self, k: int) -> tuple[Pairs, Pairs]:
        """The edges of p̂ and of q̂ after k steps."""
        check_k(k)
        p_edges, q_edges = ([(e.s, e.t) for e in forest if e.k <= k] for forest in self.forests)
        return p_edges, q_edges

    @lazy
    def traces(self) -> tuple[list[trees.Step], ...]:
        """Kruskal's pass for p̂ and for q̂. The joint procedure makes one pass, given twice."""
        if self.method == "joint":
            return (trees.kruskal_trace(trees.joint_weights(self.weights)),) * 2
        return tuple(trees.kruskal_trace(weights) for weights in self.weights)


class ForestPath(Growth):
    """The growth for known classes `p` and `q`, with its models and exact errors at equal priors.

    `true_j` is J(p, q), which Ĵ can exceed.
    """

    def __init__(self, p: Any, q: Any, method: str) -> None:
        self.p, self.q = p, q
        expected = discrete.expected_pmi if isinstance(p, Discrete) else _expected_pmi
        own = np.stack([expected(p, p), expected(q, q)])
        other = np.stack([expected(p, q), expected(q, p)])
        weights = trees.edge_weights(own, 0.0 if method == "chow-liu" else other)
        slots = trees.grow(weights, method)
        gains = (trees.at_edges(own - other, slots.s, slots.t) * slots.used).sum(axis=0)
        self.true_j = _j_divergence(p, q)
        node_j = _j_divergence(_forest_model(p, []), _forest_model(q, []))
        super().__init__(method, weights, slots, np.append(node_j, gains).cumsum())

    def models(self, k: int) -> tuple[Any, Any]:
        """p̂ and q̂ after k steps, of the same type as the classes."""
        p_edges, q_edges = self.edges(k)
        return _forest_model(self.p, p_edges), _forest_model(self.q, q_edges)

    @lazy
    def error(self) -> np.ndarray:
        """Pr(err) for each k."""
        errors = self._errors(self.models(k) for k in range(self.stop + 1))
        return np.pad(errors, (0, self.p.dim - 1 - self.stop), mode="edge")

    @lazy
    def bayes_error(self) -> float:
        return float(self._errors([(self.p, self.q)])[0])

    def _errors(self, tests: Iterable[tuple[Any, Any]]) -> np.ndarray:
        if isinstance(self.p, Discrete):
            return np.array([discrete.error_probability(self.p, self.q, each) for each in tests])
        return error_probabilities(self.p, self.q, tests)


def forest_path(
    p: Gaussian | Discrete, q: Gaussian | Discrete, method: str = "discriminative"
) -> ForestPath:
    """The nested forests p̂, q̂ for every k, by "discriminative", "chow-liu" or "joint"."""
    trees.check_method(method)
    if isinstance(p, Gaussian) and isinstance(q, Gaussian):
        check_same_size(p, q)
    elif not (isinstance(p, Discrete) and isinstance(q, Discrete)):
        raise ValueError("p and q must both be Gaussian or both be Discrete")
    elif p.table.shape != q.table.shape:
        raise ValueError(f"sizes do not match: tables of {p.table.shape} and {q.table.shape}")
    return ForestPath(p, q, method)


def check_k(k: object) -> None:
    if not isinstance(k, Integral) or int(k) < 0:
        raise ValueError(f"k must be a whole number, 0 or more, not {k!r}")


def _expected_pmi(model: Gaussian, under: Gaussian) -> np.ndarray:
    spread, r = _standardised(model)
    shift = (under.mean - model.mean) / spread
    moments = under.cov / spread / spread[:, None] + np.outer(shift, shift)
    squares = np.add.outer(np.diag(moments), np.diag(moments))
    np.fill_diagonal(r, 0.0)
    rest = (1 - r) * (1 + r)
    return -(np.log(rest) + r * (r * squares - (moments + moments.T)) / rest) / 2


def _standardised(p: Gaussian) -> tuple[np.ndarray, np.ndarray]:
    spread = np.sqrt(np.diag(p.cov))
    return spread, p.cov / np.outer(spread, spread)


def _forest_model(p: Gaussian | Discrete, edges: Pairs) -> Gaussian | Discrete:
    """The slides' equation 1. In a Gaussian forest, correlations multiply along each path."""
    if isinstance(p, Discrete):
        return p.forest(edges)
    spread, correlation = _standardised(p)
    model = np.eye(p.dim)
    for s, t in edges:
        across = np.outer(model[s] * correlation[s, t], model[t])
        model += across + across.T
    return Gaussian(p.mean, model * np.outer(spread, spread))


def _j_divergence(p: Any, q: Any) -> float:
    if isinstance(p, Discrete):
        return float(np.vdot(p.table - q.table, np.log(p.table / q.table)))
    return kl_divergence(p, q) + kl_divergence(q, p)
