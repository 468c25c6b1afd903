from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from lrcore.tables import Schema
from lrcore.tables.learning.folds import assign_folds, time_columns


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


@pytest.mark.parametrize(("columns", "times"), [(4, 5), (6, 2), (20, 25)])
def test_near_copies_share_a_fold_in_any_units_beside_exact_ones(columns, times):
    rng = np.random.default_rng(0)
    items = rng.permutation(np.arange(60 * times) % 60)
    x = rng.normal(size=(60, columns))[items] + 0.02 * rng.normal(size=(len(items), columns))
    x = np.exp(x) * 10.0 ** np.arange(columns)
    for rows in (np.arange(len(x)), np.r_[: len(x), :30]):
        folds = assign_folds(items[rows] % 2, x[rows], in_order=True)
        assert (folds.kind, folds.are_grouped) == ("copies", True)
        assert together(folds, items[rows])
        assert folds.units.max() > 50


@pytest.mark.parametrize("columns", [1, 2, 3, 6, 50])
@pytest.mark.parametrize(("classes", "apart"), [(2, 0), (2, 30), (40, 30)])
def test_independent_rows_are_no_near_copies_however_tight_their_classes(columns, classes, apart):
    rng = np.random.default_rng(0)
    y = np.arange(240) % classes
    x = rng.normal(size=(240, columns)) + apart * rng.normal(size=(classes, columns))[y]
    assert assign_folds(y, x).kind == "rows"


def test_an_order_that_the_tables_own_columns_explain_is_no_log():
    rng = np.random.default_rng(0)
    grid = np.array(list(product(range(4), repeat=5)))
    for x in (grid, grid[::-1, ::-1], grid[rng.random(len(grid)) < 0.5]):
        assert assign_folds(x.sum(axis=1) > 7, x, in_order=True).kind == "rows"
    region = np.arange(600) // 100
    x = np.column_stack([region, rng.normal(size=(600, 3)) + 3 * rng.normal(size=(6, 3))[region]])
    assert assign_folds(np.arange(600) % 2, x, in_order=True).kind == "rows"


@pytest.mark.parametrize("seed", range(10))
def test_a_log_stays_one_beside_its_clock_or_a_column_that_seldom_changes(seed):
    rng = np.random.default_rng(seed)
    drifting = lfilter([1], [1, -0.95], rng.normal(size=(600, 3)), axis=0)
    y, step = np.repeat(rng.integers(2, size=60), 10), np.arange(600)
    uneven_countdown = -rng.exponential(size=600).cumsum()
    for beside, times in (
        ([step], []),
        ([uneven_countdown], []),
        ([step // 2], [0]),
        ([step // 200], []),
        ([step // 200, step % 200], [1]),
    ):
        x = np.column_stack([*beside, drifting])
        assert assign_folds(y, x, in_order=True, times=times).kind == "blocks"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("effect", [lambda size: 2 * size, lambda size: 3 * abs(size) - 2])
def test_a_sort_by_a_measurement_that_tells_of_the_class_is_no_clock(effect, seed):
    rng = np.random.default_rng(seed)
    size = np.sort(rng.normal(size=600))
    x = size[:, None] + [0, 0.3, 0.3] * rng.normal(size=(600, 3))
    y = effect(size) + rng.logistic(size=600) > 0
    assert assign_folds(y, x, in_order=True).kind == "rows"


def test_times_are_known_by_their_type_or_their_name():
    times = ["t", "Timestamp", "elapsed_ms", "day of year", "readTime"]
    frame = pd.DataFrame(1.5, range(2), [*times, "area", "minimum", "weight", "times seen"])
    frame["when"] = pd.to_datetime(["2020-01-01", "2020-01-02"])
    assert time_columns(Schema.learn(frame)[0].fields) == [0, 1, 2, 3, 4, 9]


def test_a_class_of_two_far_clumps_is_not_two_items():
    rng = np.random.default_rng(0)
    clump = np.arange(80) % 4
    x = rng.normal(size=(80, 5)) + 20 * rng.normal(size=(4, 5))[clump]
    assert assign_folds(clump % 2, x).kind == "rows"


def test_one_measurement_in_three_units_has_no_near_copies():
    x = np.random.default_rng(0).normal(size=(300, 1)) * [1, 2.54, 100]
    assert assign_folds(np.arange(300) % 2, x).kind == "rows"
