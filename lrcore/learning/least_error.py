"""Least-error forests for two classes' rows: each edge is chosen by the training rows' loss."""

import numpy as np

from lrcore.forests import least_error, trees
from lrcore.learning.families import Family, Form

_MOST_ROWS = 1000  # of each class
_EDGES_A_COLUMN, _MOST_EDGES = 10, 600  # on offer: those of largest |ψ|


def grow(
    family: Family,
    full: Form,
    psi: np.ndarray,
    rows: np.ndarray,
    is_p: np.ndarray,
    weights: np.ndarray | None = None,
) -> trees.Slots:
    """The slots of p̂ and q̂. `full` and `psi` are p's, then q's; `rows` are encoded."""
    d = psi.shape[-1]
    s, t = np.triu_indices(d, 1)
    order = np.argsort(-np.abs(psi[:, s, t]).sum(axis=0), kind="stable")
    ends = np.column_stack([s, t])[order[: min(_EDGES_A_COLUMN * d, _MOST_EDGES)]]

    classes = np.flatnonzero(is_p), np.flatnonzero(~is_p)
    strides = [-(-len(members) // _MOST_ROWS) for members in classes]
    kept = np.concatenate([own[::stride] for own, stride in zip(classes, strides, strict=True)])
    rows, mass = rows[kept], np.stack([is_p[kept], ~is_p[kept]]) * np.array(strides)[:, None]
    mass = mass * (1.0 if weights is None else weights[kept])
    mass += mass.sum(axis=0) / len(kept)  # a row's worth of doubt: separable rows have no loss

    p, q, z = full.at(0), full.at(1), family.features(rows)
    start = p.bias - q.bias + (family.node_terms(p, z) - family.node_terms(q, z)).sum(axis=1)
    terms = [family.edge_terms(p, rows, *ends.T).T, -family.edge_terms(q, rows, *ends.T).T]
    judged = least_error.Rows(ends, start, np.array(terms, np.float32, order="C"), mass)
    return least_error.grow(d, ends, judged.guesses, judged.losses)[0]
