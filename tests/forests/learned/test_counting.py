import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lrcore.forests.learned.counting import all_pair_counts


@pytest.mark.parametrize("rows", [1, 193, 70_000])
@pytest.mark.parametrize("levels", [[2, 2, 2], [1, 2, 1], [3, 1, 65, 2]])
def test_the_counts_are_the_product_of_one_hot_rows(rows, levels):
    codes = np.random.default_rng(rows).integers(levels, size=(rows, len(levels)), dtype=np.uint8)
    one_hot = np.hstack([np.eye(size)[codes[:, j]] for j, size in enumerate(levels)])
    assert_array_equal(all_pair_counts(codes, np.array(levels) - 1), one_hot.T @ one_hot)
