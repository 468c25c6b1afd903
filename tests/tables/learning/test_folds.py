import numpy as np
import pytest
from scipy.signal import lfilter

from lrcore.tables.learning.folds import assign_folds


def together(folds, units):
    return len(set(zip(folds.numbers, units, strict=True))) == len(set(units))


def test_rows_are_dealt_class_by_class_and_the_seed_moves_them():
    y = np.repeat([0, 1, 2], [50, 5, 10])
    folds = assign_folds(y)
    assert [np.bincount(y[held]).tolist() for held in folds.held] == [[10, 1, 2]] * 5
    assert (folds.numbers != assign_folds(y, seed=1).numbers).any()


def test_groups_are_held_out_whole():
    groups = np.arange(120) % 7
    folds = assign_folds(np.arange(120) % 2, groups=groups)
    assert (folds.kind, len(folds.held), together(folds, groups)) == ("groups", 5, True)
    with pytest.raises(ValueError, match="only one group"):
        assign_folds([0, 1], groups=[3, 3])


@pytest.mark.parametrize("levels", [3, 10**6])
@pytest.mark.parametrize("copy", [np.tile, np.repeat])
def test_copies_share_a_fold(copy, levels):
    x = np.random.default_rng(0).integers(levels, size=(200, 14)).astype(float)
    x[::3, 0] = np.nan
    rows = copy(np.arange(200), 2)
    folds = assign_folds(rows % 2, x[rows], in_order=True)
    assert (folds.kind, together(folds, rows)) == ("copies", True)


def test_a_few_measurements_copied_many_times_are_still_copies():
    rows = np.arange(20_000) % 100
    x = np.random.default_rng(0).normal(size=(100, 2))
    assert together(assign_folds(rows % 2, x[rows]), rows)


def test_rows_that_recur_by_chance_are_not_copies():
    rng = np.random.default_rng(0)
    assert assign_folds(rng.integers(2, size=500), rng.integers(3, size=(500, 3))).kind == "rows"


@pytest.mark.parametrize("seed", range(5))
def test_a_log_is_held_out_in_blocks_and_a_sorted_table_is_not(seed):
    rng = np.random.default_rng(seed)
    noise, runs = rng.normal(size=(800, 8)), np.repeat(rng.integers(2, size=40), 20)
    drifting, by_class = lfilter([1], [1, -0.95], noise, axis=0), np.sort(runs)
    for x in (drifting, np.column_stack([drifting[:, :2], noise[:, 2:]])):
        folds = assign_folds(runs, x, in_order=True)
        assert (folds.kind, folds.numbers.tolist()) == ("blocks", sorted([*range(5)] * 160))
    stratified = assign_folds(by_class, drifting, in_order=True)
    assert stratified.kind == "blocks"
    assert all(len(set(by_class[held])) == 2 for held in stratified.held)
    assert assign_folds(runs, drifting).kind == "rows"
    assert assign_folds(by_class, noise + 3 * by_class[:, None], in_order=True).kind == "rows"
    assert assign_folds(runs, noise[noise[:, 0].argsort(), :2], in_order=True).kind == "rows"
