"""Forests by enumeration and by the slides' equation 1, with none of the library's shortcuts."""

from itertools import combinations

import networkx as nx
import numpy as np
from scipy import stats

METHODS = ("chow-liu", "discriminative", "joint", "least-error")


def all_forests(d, most):
    pairs = list(combinations(range(d), 2))
    for size in range(most + 1):
        for edges in combinations(pairs, size):
            if not edges or nx.is_forest(nx.Graph(edges)):
                yield list(edges)


def forest_cov(cov, edges):
    """From the precision matrix: a block for each edge, less the nodes that are counted twice."""
    precision = np.diag(1 / np.diag(cov))
    for edge in edges:
        block = cov[np.ix_(edge, edge)]
        precision[np.ix_(edge, edge)] += np.linalg.inv(block) - np.diag(1 / np.diag(block))
    return np.linalg.inv(precision)


def mean_log_density(model, edges, under):
    cov, shift = forest_cov(model.cov, edges), under.mean - model.mean
    moments = under.cov + np.outer(shift, shift)
    return -(np.trace(np.linalg.solve(cov, moments)) + np.linalg.slogdet(2 * np.pi * cov)[1]) / 2


def separation(p, q, edges):
    """∫ (p − q) ln p̂: one forest's share of Ĵ."""
    return mean_log_density(p, edges, p) - mean_log_density(p, edges, q)


def marginal(table, *variables):
    return table.sum(tuple(set(range(table.ndim)) - set(variables)), keepdims=True)


def forest_table(table, edges):
    model = np.ones(table.shape)
    for s in range(table.ndim):
        model *= marginal(table, s)
    for s, t in edges:
        model *= marginal(table, s, t) / marginal(table, s) / marginal(table, t)
    return model


def gaussian_log_density(x, mean, cov, edges):
    return stats.multivariate_normal(mean, forest_cov(cov, edges)).logpdf(x)


def discrete_log_density(x, own, table, edges):
    """Counted from the rows `own`, with two more rows like `table` and pairs shrunk by 10 rows."""
    n, levels = len(own), table.max(axis=0) + 1
    base = [
        (np.bincount(c) + 1) / (len(table) + size) for c, size in zip(table.T, levels, strict=True)
    ]
    node = [
        (np.bincount(c, minlength=len(b)) + 2 * b) / (n + 2)
        for c, b in zip(own.T, base, strict=True)
    ]
    total = sum(np.log(marginal[column]) for marginal, column in zip(node, x.T, strict=True))
    for s, t in edges:
        counts = 2 * np.outer(base[s], base[t])
        np.add.at(counts, (own[:, s], own[:, t]), 1)
        apart = np.outer(node[s], node[t])
        joint = (n * counts / (n + 2) + 10 * apart) / (n + 10)
        total += np.log(joint / apart)[x[:, s], x[:, t]]
    return total


def mixed_table(n, seed, classes=2):
    """A frame with skew, text and gaps, whose class shows in a pair of columns and in one alone."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    y, first = rng.integers(classes, size=(2, n))
    frame = pd.DataFrame(
        {
            "size": np.exp(2 * rng.normal(size=n) + y),
            "shape": [f"s{v}" for v in first],
            "noise": rng.normal(size=n),
            "colour": [f"c{v}" for v in (first + y) % classes],
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.02), y
