import numpy as np
import pandas as pd
import pytest

from lrcore.helpers.checks import check_groups


@pytest.mark.parametrize(
    "groups",
    [
        ["b", None, "a", "b", np.nan],
        np.array([7, np.nan, 2, 7, np.nan]),
        pd.Series(["b", pd.NA, "a", "b", pd.NA], dtype="string"),
        pd.Series([7, None, 2, 7, None], dtype="Int64"),
        pd.Categorical(["b", None, "a", "b", None]),
        pd.to_datetime(["2020-01-02", None, "2020-01-01", "2020-01-02", None]),
        [(1, 2), None, (1, 3), (1, 2), None],
        [1, None, "1", 1, None],
    ],
)
def test_missing_names_form_one_more_group(groups):
    assert check_groups(groups, 5).tolist() == [0, 1, 2, 0, 1]


@pytest.mark.parametrize("groups", [["a", "b"], "abc", 3, np.zeros((3, 1)), [[1], [2], [3]]])
def test_groups_need_one_name_a_row(groups):
    with pytest.raises(ValueError, match="groups"):
        check_groups(groups, 3)
