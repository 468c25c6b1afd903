"""Max-weight forests, with their edges in Kruskal's order so that every k is a prefix."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

METHODS = ("chow-liu", "discriminative", "joint")
ACCEPTED, LOOP, NOT_POSITIVE = "accepted", "closes a loop", "weight ≤ 0"
OTHER_FOREST = "joins the other forest only"

Pairs = list[tuple[int, int]]
Forests = tuple[Pairs, Pairs]  # the edges of p̂ and of q̂


class Slots(NamedTuple):
    """Edges (s < t) along the last axis. Slot i is step k = i + 1, and may go unused."""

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

    Without a rival it is the mutual information. Only the first 70% of the digits are kept, as
    rounding noise would add edges and let the units break ties.
    """
    weights = own - rival
    eps = np.finfo(weights.dtype).eps
    weights *= np.abs(weights) > 32 * eps + eps**0.7 * (np.abs(own) + np.abs(rival))
    large = weights * (2 ** (np.finfo(weights.dtype).nmant // 3) + 1)  # Veltkamp's split
    return large - (large - weights)


def kruskal(weights: np.ndarray) -> Slots:
    """The edges that Kruskal accepts, heaviest first, for a stack of symmetric d × d weights.

    The tree is found by Prim's rule, which needs d array steps for the whole stack and no sort of
    the d² candidates. Sorted by weight, its edges are Kruskal's. Only positive weights are used.
    """
    d = weights.shape[-1]
    stack = weights.reshape(-1, d, d)
    each = np.arange(len(stack))
    best = np.full((len(stack), d), -np.inf, dtype=stack.dtype)
    source, outside = np.zeros(best.shape, dtype=np.intp), np.ones(best.shape, dtype=bool)
    newest = np.zeros(len(stack), dtype=np.intp)
    for _ in range(d - 1):
        outside[each, newest] = False
        offers = stack[each, newest]
        better = outside & (offers > best)
        np.copyto(best, offers, where=better)
        np.copyto(source, newest[:, None], where=better)
        newest = np.where(outside, best, -np.inf).argmax(axis=1)
    node, source, best = np.arange(1, d), source[:, 1:], best[:, 1:]
    s, t = np.minimum(source, node), np.maximum(source, node)
    order = np.lexsort((s * d + t, -best))
    shape = (*weights.shape[:-2], d - 1)
    return Slots(*(part[each[:, None], order].reshape(shape) for part in (s, t, best > 0)))


def kruskal_trace(weights: np.ndarray) -> list[Examined]:
    """Every candidate edge of one d × d matrix in Kruskal's order, with what became of it."""
    forest = kruskal(weights)
    accepted = np.zeros(weights.shape, dtype=bool)
    accepted[forest.s, forest.t] = forest.used
    s, t = np.triu_indices(len(weights), 1)
    order = np.lexsort((~accepted[s, t], -weights[s, t]))
    s, t = s[order], t[order]
    verdict = np.select([accepted[s, t], weights[s, t] > 0], [ACCEPTED, LOOP], NOT_POSITIVE)
    columns = (s, t, weights[s, t], verdict, accepted[s, t].cumsum())
    return [Examined(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def joint_traces(weights: np.ndarray) -> tuple[list[Examined], ...]:
    """The joint procedure's one pass, as p̂ sees it and as q̂ does. `k` counts its steps."""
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


def grow(weights: np.ndarray, method: str) -> Slots:
    """The edges of p̂ and q̂, of shape (..., 2, d − 1), from weights of shape (..., 2, d, d)."""
    if method != "joint":
        return kruskal(weights)
    s, t, _ = (np.stack([part, part], axis=-2) for part in kruskal(joint_weights(weights)))
    return Slots(s, t, at_edges(weights, s, t) > 0)


def at_edges(matrices: np.ndarray, s: np.ndarray, t: np.ndarray) -> np.ndarray:
    """Entries (s, t) of each matrix of a stack."""
    flat = matrices.reshape(*matrices.shape[:-2], -1)
    return np.take_along_axis(flat, s * matrices.shape[-1] + t, axis=-1)


def tree_labels(edges: Iterable[tuple[int, int]], d: int) -> np.ndarray:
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


def checked(edges: Iterable[tuple[int, int]], d: int) -> Pairs:
    """The edges, each with s < t, if they make a forest on d variables."""
    edges = list(edges)
    tree_labels(edges, d)
    return [(int(min(edge)), int(max(edge))) for edge in edges]


def check_method(method: str, *others: str) -> None:
    if method not in (*METHODS, *others):
        raise ValueError(f"the method must be one of {(*others, *METHODS)}, not {method!r}")
