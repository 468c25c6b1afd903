import tracemalloc
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score

from lrcore.tables.learning.frames import chow_liu_tree


def assert_best_tree(tree, x):
    """Each weight is the mutual information, and no tree is heavier."""
    information = np.zeros((x.shape[1], x.shape[1]))
    for s, t in combinations(range(x.shape[1]), 2):
        information[s, t] = information[t, s] = mutual_info_score(x[:, s], x[:, t])
    assert_allclose([e.weight for e in tree], [information[e[:2]] for e in tree], atol=1e-12)
    best = nx.maximum_spanning_tree(nx.from_numpy_array(information))
    assert sum(e.weight for e in tree) == pytest.approx(best.size("weight"), 1e-10, 1e-12)


@pytest.mark.parametrize("rows", [1, 63, 777])
@pytest.mark.parametrize("levels", [[2, 2, 2], [2, 5, 1, 3], [300, 2, 20]])
@pytest.mark.parametrize("dtype", [int, np.float32])
def test_mutual_information_is_exact(rows, levels, dtype):
    x = np.random.default_rng(rows).integers(levels, size=(rows, len(levels)))
    assert_best_tree(chow_liu_tree(x.astype(dtype)), x)


def test_long_and_wide_tables_neither_overflow_nor_lose_a_diagonal():
    x = np.random.default_rng(0).random((70_000, 130)) < np.linspace(1, 0.5, 130)
    tree = chow_liu_tree(x)
    assert len(tree) == 128
    for s, t, weight, _ in tree[::50]:
        assert weight == pytest.approx(mutual_info_score(x[:, s], x[:, t]), abs=1e-12)


def test_columns_taken_in_groups_give_the_best_tree_in_less_memory(monkeypatch):
    x = np.random.default_rng(0).integers(60, size=(300, 9))
    peaks = []
    for levels in (np.inf, 100):
        monkeypatch.setattr("lrcore.forests.learned.chow_liu._GROUP_LEVELS", levels)
        tracemalloc.start()
        tree = chow_liu_tree(x)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert_best_tree(tree, x)
    assert peaks[1] < peaks[0] / 2


def test_text_gaps_fractions_and_negative_numbers_are_levels():
    x = np.random.default_rng(0).integers(3, size=(200, 3))
    for table in (
        pd.DataFrame(np.array(["a", None, "c"])[x]),
        np.array([0.5, np.nan, -1])[x],
        x * 256,
    ):
        assert_best_tree(chow_liu_tree(table), x)


def test_a_chain_is_found_and_a_constant_column_is_left_alone():
    flips = np.random.default_rng(0).random((4000, 4)) < [0.5, 0.3, 0.1, 0.2]
    tree = chow_liu_tree(np.column_stack([flips.cumsum(axis=1) % 2, np.zeros(4000, dtype=int)]))
    assert [(edge.s, edge.t, edge.k) for edge in tree] == [(1, 2, 1), (2, 3, 2), (0, 1, 3)]


def test_continuous_columns_are_refused():
    with pytest.raises(ValueError, match="bin them first"):
        chow_liu_tree(np.random.default_rng(0).random((6000, 2)))


@pytest.mark.parametrize("odd", [1, 2, 0.5, np.nan, -1])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_one_late_value_among_zeros_and_ones_keeps_its_own_level(odd, layout):
    x = np.random.default_rng(0).integers(2, size=(40_000, 2))
    floats = x.astype(float)
    floats[-1, 1], x[-1, 1] = odd, 1 if odd == 1 else 2
    assert_best_tree(chow_liu_tree(layout(floats)), x)
