"""Max-weight forests, with their edges in Kruskal's order so that every k is a prefix."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

METHODS = ("chow-liu", "discriminative", "joint")  # each is Kruskal's algorithm, on its own weights

# What can become of an edge that Kruskal looks at.
ACCEPTED = "accepted"
LOOP = "closes a loop"
NOT_POSITIVE = "weight ≤ 0"
OTHER_FOREST = "joins the other forest only"

Edges = Iterable[tuple[int, int]]  # as a caller gives them
Pairs = list[tuple[int, int]]
Forests = tuple[Pairs, Pairs]  # the edges of p̂ and of q̂


class Steps(NamedTuple):
    """Edges (s < t) along the last axis. Entry i is step k = i + 1, which may go unused."""

    s: np.ndarray
    t: np.ndarray
    used: np.ndarray


class Examined(NamedTuple):
    """A candidate edge that Kruskal looks at. `k` counts the edges accepted up to and with it."""

    s: int
    t: int
    weight: float
    verdict: str
    k: int


def edge_weights(own: np.ndarray, rival: np.ndarray | float = 0.0) -> np.ndarray:
    """ψ: each edge's mean term over its own class, less that over the rival class.

    Without a rival it is the mutual information. Only the first two thirds of the digits are kept,
    as rounding noise would add edges and let the units break ties.
    """
    weights = own - rival
    floats = np.finfo(weights.dtype)
    noise = 32 * floats.eps + floats.eps**0.7 * (abs(own) + np.abs(rival))
    weights *= abs(weights) > noise
    # Veltkamp's split: a sum with a far larger number has no room for the last digits.
    large = weights * (2 ** (floats.nmant // 3) + 1)
    return large - (large - weights)


def kruskal(weights: np.ndarray) -> Steps:
    """The edges that Kruskal accepts, heaviest first, for a stack of symmetric d × d weights.

    The tree is found by Prim's rule, which needs d array steps for the whole stack and no sort of
    the d² candidates. Sorted by weight, its edges are Kruskal's. Only positive weights are used.
    """
    d = weights.shape[-1]
    stack = weights.reshape(-1, d, d)
    each = np.arange(len(stack))
    # For each node: the heaviest edge from the tree so far, and that edge's other end.
    best = np.full(stack.shape[:2], -np.inf, stack.dtype)
    source = np.zeros(best.shape, np.intp)
    outside = np.ones(best.shape, bool)
    newest = np.zeros_like(each)
    for _ in range(d - 1):
        outside[each, newest] = False
        offers = stack[each, newest]
        better = outside & (offers > best)
        np.copyto(best, offers, where=better)
        np.copyto(source, newest[:, None], where=better)
        newest = np.where(outside, best, -np.inf).argmax(axis=1)
    s = np.minimum(source, np.arange(d))
    t = np.maximum(source, np.arange(d))
    # Heaviest first, and ties by their ends. Node 0 is the root: it has no edge, and comes last.
    order = np.lexsort((t, s, -best))[:, :-1]
    shape = (*weights.shape[:-2], d - 1)
    return Steps(*(part[each[:, None], order].reshape(shape) for part in (s, t, best > 0)))


def kruskal_trace(weights: np.ndarray) -> list[Examined]:
    """Every candidate edge of one d × d matrix in Kruskal's order, with what became of it."""
    s, t, used = kruskal(weights)
    accepted = np.zeros(weights.shape, bool)
    accepted[s, t] = used
    pairs = np.triu_indices(len(weights), 1)
    # Among equal weights the accepted come first, so that a loop's other edges are in by then.
    order = np.lexsort((~accepted[pairs], -weights[pairs]))
    s, t = np.array(pairs)[:, order]
    verdict = np.select([accepted[s, t], weights[s, t] > 0], [ACCEPTED, LOOP], NOT_POSITIVE)
    columns = s, t, weights[s, t], verdict, accepted[s, t].cumsum()
    return list(map(Examined, *(column.tolist() for column in columns)))


def joint_traces(weights: np.ndarray) -> tuple[list[Examined], ...]:
    """The joint procedure's one pass, as p̂ sees it and as q̂ does. `k` counts its steps.

    It refuses a loop among the two forests' edges together, even if neither forest has it alone.
    """
    trace = kruskal_trace(joint_weights(weights))
    return tuple(
        [
            step._replace(verdict=OTHER_FOREST)
            if step.verdict == ACCEPTED and own[step.s, step.t] <= 0
            else step
            for step in trace
        ]
        for own in weights
    )


def joint_weights(weights: np.ndarray) -> np.ndarray:
    """The largest of ψ_p, ψ_q and ψ_p + ψ_q, for weights of shape (..., 2, d, d)."""
    return np.maximum(weights.max(axis=-3), weights.sum(axis=-3))


def grow(weights: np.ndarray, method: str) -> Steps:
    """The edges of p̂ and q̂, of shape (..., 2, d − 1), from weights of shape (..., 2, d, d)."""
    if method != "joint":
        return kruskal(weights)
    s, t, _ = (np.stack([part, part], axis=-2) for part in kruskal(joint_weights(weights)))
    # The largest of the three puts a pair in just those forests where its ψ is positive.
    return Steps(s, t, at_edges(weights, s, t) > 0)


def at_edges(matrices: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Entries (s, t) of each matrix of a stack."""
    flat = matrices.reshape(*matrices.shape[:-2], -1)
    return np.take_along_axis(flat, s * matrices.shape[-1] + t, axis=-1)


def tree_labels(edges: Edges, d: int) -> np.ndarray:
    """For each of d variables, a number that it shares with just those in its tree."""
    labels = np.arange(d)
    for edge in edges:
        if np.shape(edge) != (2,) or not all(node in range(d) for node in edge):
            raise ValueError(f"an edge must be two variables from 0 to {d - 1}, not {edge!r}")
        first, second = (labels[int(node)] for node in edge)
        if first == second:
            raise ValueError(f"the edge {tuple(map(int, edge))} closes a loop: a forest has none")
        labels[labels == second] = first
    return labels


def checked(edges: Edges, d: int) -> Pairs:
    """The edges, each with s < t, if they make a forest on d variables."""
    edges = list(edges)
    tree_labels(edges, d)
    return [(int(s), int(t)) for s, t in map(sorted, edges)]


def check_method(method: str, *others: str) -> None:
    allowed = *others, *METHODS
    if method not in allowed:
        raise ValueError(f"the method must be one of {allowed}, not {method!r}")
