"""Nested pairs of forests for two known classes (Tan, Fisher and Willsky).

With pmi_p(s, t) = ln p(x_s, x_t) / (p(x_s) p(x_t)), an edge of p̂ adds ψ_p = E_p[pmi_p] − E_q[pmi_p]
to Ĵ = ∫ (p − q) ln p̂/q̂, and an edge of q̂ adds ψ_q likewise. Chow-Liu ranks by E_p[pmi_p] alone.
"""

from typing import Any, NamedTuple

import numpy as np

from lrcore.classes.error import error_bounds
from lrcore.classes.families import Distribution, error_probability, kl_divergence
from lrcore.classes.gaussian import Gaussian
from lrcore.forests import least_error, trees
from lrcore.forests.error_curve import ErrorCurve
from lrcore.forests.known import KnownPair, known_pair
from lrcore.forests.trees import Edges, Forests
from lrcore.helpers.checks import check_count
from lrcore.helpers.lazy import lazy

LEAST_ERROR = "least-error"


class Edge(NamedTuple):
    """An edge of one forest, with its weight and the step `k` at which it joins."""

    s: int
    t: int
    weight: float
    k: int


class NextEdge(NamedTuple):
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
        steps: trees.Steps,
        j_divergence: np.ndarray,
        taken: np.ndarray | None = None,
    ) -> None:
        """The first `taken[k]` steps are in use at k: by default, k of them."""
        self.method = method
        self.weights = weights
        self.j_divergence = j_divergence
        ks = np.arange(1, len(j_divergence))
        joins_at = ks if taken is None else np.searchsorted(taken, ks)
        self.forests = tuple(
            list(map(Edge, *(column[used].tolist() for column in (s, t, own[s, t], joins_at))))
            for own, s, t, used in zip(weights, *steps, strict=True)
        )
        self.stop = max((edge.k for forest in self.forests for edge in forest), default=0)

    def edges(self, k: int) -> Forests:
        """The edges of p̂ and of q̂ after k steps."""
        check_count(k, "k", 0)
        p_edges, q_edges = ([(e.s, e.t) for e in forest if e.k <= k] for forest in self.forests)
        return p_edges, q_edges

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
    ) -> list[NextEdge]:
        """The `most` best pairs that could join these forests, by the largest of three weights."""
        d = len(self.j_divergence)
        s, t = np.triu_indices(d, 1)
        labels = np.stack([trees.tree_labels(edges, d) for edges in (p_edges, q_edges)])
        closes_loop = labels[:, s] == labels[:, t]
        values = least_error.three_ways(np.where(closes_loop, np.nan, self.weights[:, s, t]))
        best = np.fmax.reduce(values)
        order = np.argsort(-best, kind="stable")  # NaN comes last
        order = order[np.isfinite(best[order])][:most]
        columns = s, t, *np.where(np.isnan(values), np.array(None), values)
        return list(map(NextEdge, *(column[order].tolist() for column in columns)))

    def _summary(self, title: str, **errors: np.ndarray | ErrorCurve) -> str:
        """A heading, and a table of at most five values of k."""
        ks = np.unique(np.linspace(0, self.stop, 5).round().astype(int))
        p_size, q_size = map(len, self.forests)
        variables = len(self.j_divergence)
        heading = f"{self.method} forests of {p_size} and {q_size} edges on {variables} variables"
        rows = [("k", ks, "10"), ("J", self.j_divergence[ks], "z10.3f")]
        rows += [(name, values[ks], "10.4f") for name, values in errors.items()]
        lines = [f"{name:>10}" + "".join(format(x, how) for x in row) for name, row, how in rows]
        return "\n".join([f"{heading}; {title}", *lines])


class ForestPath(Growth):
    """The growth for known classes `p` and `q`, with its models and exact errors at equal priors.

    `error[k]` is Pr(err): it reads as an array, and works out only the entries that are read.
    """

    def __init__(self, pair: KnownPair, method: str) -> None:
        self._pair = pair
        self.p, self.q = pair.classes
        means = pair.expected_pmi()
        own = means[[0, 1], [0, 1]]  # each class's terms, over its own data
        rival = means[[0, 1], [1, 0]]  # and over the other's
        weights = trees.edge_weights(own, 0.0 if method == "chow-liu" else rival)
        if method == LEAST_ERROR:
            information = trees.edge_weights(own)
            greedy = least_error.grow(
                pair.dim, pair.ends, pair.guesser(), pair.errors, [weights, information]
            )
            # Its rival fits the classes, by mutual information, on the edges in which they differ.
            rival_weights = information * weights.any(axis=0)
            steps, taken, errors = least_error.or_else(greedy, rival_weights, pair.errors)
        else:
            steps = trees.grow(weights, method)
            taken = np.arange(pair.dim)
            errors = np.full(pair.dim, np.nan)  # none is known yet
        self._psi = own - rival
        gains = (trees.at_edges(self._psi, steps.s, steps.t) * steps.used).sum(axis=0)
        with_no_edges = _j_divergence(pair.model(0, []), pair.model(1, []))
        super().__init__(
            method, weights, steps, np.append(with_no_edges, gains).cumsum()[taken], taken
        )
        self.error = ErrorCurve(self._errors, taken.clip(max=self.stop), errors)

    def _errors(self, ks: np.ndarray) -> np.ndarray:
        return self._pair.errors([self.edges(k) for k in ks])

    def models(self, k: int) -> tuple[Any, Any]:
        """p̂ and q̂ after k steps, of the same type as the classes."""
        p_edges, q_edges = self.edges(k)
        return self._pair.model(0, p_edges), self._pair.model(1, q_edges)

    def score(self, p_edges: Edges, q_edges: Edges) -> Score:
        """Ĵ and the exact error of any two forests, on the path or not. A loop is a ValueError."""
        forests = trees.checked(p_edges, self.p.dim), trees.checked(q_edges, self.p.dim)
        gain = sum(psi[e] for psi, edges in zip(self._psi, forests, strict=True) for e in edges)
        return Score(float(self.j_divergence[0] + gain), float(self._pair.errors([forests])[0]))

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
        lower, upper = error_bounds(self.true_j)
        return lower, upper if isinstance(self.p, Gaussian) else None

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


def _j_divergence(p: Distribution, q: Distribution) -> float:
    return kl_divergence(p, q) + kl_divergence(q, p)
