"""Least-error forests for two classes' rows: each edge is chosen by the training rows' loss.

A row's terms come from marginals fitted without its fold, or the search would prefer whichever
edges memorise the rows best.
"""

import numpy as np

from lrcore.forests import least_error, trees
from lrcore.forests.learned.families import Family, Moments, evenly_spaced

_FOLDS = 5
_MOST_ROWS = 1000  # of each class, in the loss
_EDGES_A_COLUMN = 10  # on offer: those of largest |ψ|
_MOST_EDGES = 600


def grow(
    family: Family,
    rows: np.ndarray,
    classes: list[np.ndarray],
    weights: np.ndarray,
    psi: np.ndarray,
) -> trees.Steps:
    """The steps of p̂ and q̂. The row numbers in `classes`, and `psi`, are p's and then q's."""
    d = psi.shape[-1]
    s, t = np.triu_indices(d, 1)
    order = np.argsort(-np.abs(psi[:, s, t]).sum(axis=0), kind="stable")
    ends = np.column_stack([s, t])[order[: min(_EDGES_A_COLUMN * d, _MOST_EDGES)]]

    samples = [own[evenly_spaced(len(own), _MOST_ROWS)] for own in classes]
    kept = np.concatenate(samples)
    folds = np.concatenate([np.arange(len(sample)) for sample in samples]) % _FOLDS
    belongs = np.array([np.isin(kept, sample) for sample in samples])
    mass = belongs * weights[kept]
    mass *= [[len(own) / len(sample)] for own, sample in zip(classes, samples, strict=True)]
    mass += mass.sum(axis=0) / len(kept)  # a row's worth of doubt: separable rows have no loss

    totals = [family.summed_moments(rows, own, weights) for own in classes]
    start = np.zeros(len(kept))
    terms = np.empty((2, len(ends), len(kept)), np.float32)
    for fold in np.unique(folds):
        at = folds == fold
        held = rows[kept[at]]
        for side, sign in enumerate((1, -1)):
            left_out = family.summed_moments(rows, kept[at & belongs[side]], weights)
            form, _ = family.fit(Moments(*map(np.subtract, totals[side], left_out)))
            nodes = family.node_terms(form, family.features(held)).sum(axis=1)
            start[at] += sign * (np.log(totals[side].total) + nodes)
            terms[side][:, at] = sign * family.edge_terms(form, held, *ends.T).T
    judged = least_error.Rows(ends, start, terms, mass)
    return least_error.grow(d, ends, judged.guesses, judged.losses)[0]
