"""Least-error forests for two classes' rows: each edge is chosen by the training rows' loss.

A row's terms come from marginals fitted without its fold, or the search would prefer whichever
edges memorise the rows best.
"""

import numpy as np

from lrcore.forests import least_error, trees
from lrcore.forests.learned.families import Family, Form, Moments

_FOLDS = 5
_MOST_ROWS = 1000  # of each class, in the loss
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
    places = [
        np.linspace(0, len(own) - 1, min(len(own), _MOST_ROWS)).astype(int) for own in classes
    ]
    kept = np.concatenate([own[at] for own, at in zip(classes, places, strict=True)])
    folds = np.concatenate([np.arange(len(at)) for at in places]) % _FOLDS
    mass = np.stack([is_p[kept], ~is_p[kept]]) * (1.0 if weights is None else weights[kept])
    mass *= [[len(own) / len(at)] for own, at in zip(classes, places, strict=True)]
    mass += mass.sum(axis=0) / len(kept)  # a row's worth of doubt: separable rows have no loss

    totals = [family.summed_moments(rows, own, weights) for own in classes]
    start, terms = np.zeros(len(kept)), np.empty((2, len(ends), len(kept)), np.float32)
    for fold in np.unique(folds):
        held = kept[folds == fold]
        for side, sign in enumerate((1, -1)):
            left_out = family.summed_moments(rows, held[is_p[held] != side], weights)
            form, _ = family.fit(Moments(*map(np.subtract, totals[side], left_out)))
            nodes = family.node_terms(form, family.features(rows[held])).sum(axis=1)
            start[folds == fold] += sign * (full.bias[side] + nodes)
            terms[side][:, folds == fold] = sign * family.edge_terms(form, rows[held], *ends.T).T
    judged = least_error.Rows(ends, start, terms, mass)
    return least_error.grow(d, ends, judged.guesses, judged.losses)[0]
