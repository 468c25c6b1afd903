"""Near copies and sorted rows do not move the promised error from the one that new rows get."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from lrcore import classify_table


def frame(x, is_ill):
    return pd.DataFrame(x).add_prefix("x").assign(y=np.where(is_ill, "ill", "well"))


def near_copies(rng):
    def measured(items, times):
        is_ill = np.repeat(rng.random(items) < 0.5, times)
        x = np.repeat(rng.normal(size=(items, 5)), times, axis=0) + 0.3 * is_ill[:, None]
        return frame(x + 0.05 * rng.normal(size=x.shape), is_ill).sample(frac=1, random_state=rng)

    return measured(50, 4), measured(2000, 1), "copies"


def sorted_grid(rng):
    def labelled(x):
        return frame(x, (x[:, 0] + x[:, 1] >= 4) ^ (rng.random(len(x)) < 0.1))

    grid = np.array(list(product(range(4), repeat=4)))
    return labelled(grid), labelled(np.tile(grid, (10, 1))), "rows"


def sorted_by_size(rng):
    is_ill = rng.random(2200) < 0.5
    size = rng.normal(size=(2200, 1)) + 2 * is_ill[:, None]
    table = frame(size + [0, 0.3, 0.3] * rng.normal(size=(2200, 3)), is_ill)
    return table[:200].sort_values(["y", "x0"]), table[200:], "rows"


@pytest.mark.usefixtures("few_rounds")
@pytest.mark.parametrize("situation", [near_copies, sorted_grid, sorted_by_size])
def test_the_interval_holds_the_error_on_new_rows(situation):
    inside = 0
    for seed in range(10):
        table, new, unit = situation(np.random.default_rng(seed))
        result = classify_table(table, "y")
        said = result.validation.final.scores(new.drop(columns="y").astype(float)).argmax(axis=1)
        error = np.mean(np.take(result.classes, said) != new["y"])
        promised = result.expected_error()
        inside += promised.low <= error <= promised.high
        assert result.validation.folds.kind == unit
    assert inside >= 8


@pytest.mark.usefixtures("few_rounds")
def test_a_log_promises_nothing_from_its_drift_whatever_its_clock_is_called():
    rng = np.random.default_rng(0)
    drifting = lfilter([1], [1, -0.98], rng.normal(size=(600, 6)), axis=0)
    table = frame(drifting, np.repeat(rng.random(30) < 0.5, 20))
    result = classify_table(table.assign(odometer=rng.exponential(size=600).cumsum()), "y")
    assert result.validation.folds.kind == "blocks"
    assert result.expected_error().high > 0.45
