import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lrcore import ForestClassifier
from lrcore.tables.learning.encoding import Columns, as_rows


def test_every_kind_of_column_becomes_numbers():
    frame = pd.DataFrame(
        {
            "text": ["b", None, "a"],
            "coded": pd.Categorical([7, 9, 7], categories=[1, 7, 9]),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "flag": [True, False, None],
            "day": pd.to_datetime(["1970-01-02", None, "1970-01-01"], utc=True),
            "wait": pd.to_timedelta([1, 2, 3], unit="min"),
            "lists": [[1], [2], [1]],
        }
    )
    columns, gap = Columns(), np.nan
    x = columns.learn(frame, np.array([0, 1, 0]))
    expected = [
        [0, 0, 1, 1, 86400, 60, 0],
        [gap, 1, gap, 0, gap, 120, 1],
        [1, 0, 3, gap, 0, 180, 0],
    ]
    assert_array_equal(x, expected)
    assert_array_equal(columns.read(frame[::-1]), x[::-1])
    assert_array_equal(columns.read(frame.astype(object)), x)
    assert list(columns.categories) == [0, 1, 6]


def test_categories_match_by_value_whatever_the_type_of_the_column():
    columns = Columns()
    columns.learn(as_rows([["1", None], ["2", None], ["many", None]]), np.array([0, 1, 0]))
    assert_array_equal(columns.read(np.array([[2.0, 5], [3, 5]])), [[1, np.nan], [np.nan, np.nan]])


@pytest.mark.parametrize("classes", [2, 5])
def test_hundreds_of_categories_keep_their_signal_and_an_identifier_has_none(classes):
    rng = np.random.default_rng(0)
    town, name = rng.integers(300, size=3000), rng.permutation(3000)
    y = rng.integers(classes, size=300)[town]
    frame = pd.DataFrame({"town": town, "name": name}).astype("category")
    model = ForestClassifier(k=0, rounds=1).fit(frame[:2400], y[:2400])
    assert model.score(frame[2400:], y[2400:]) > 0.98
    for copies in (1, 2):
        x = Columns().learn(pd.concat([frame] * copies), np.tile(y, copies))
        assert np.isnan(x[:, 1]).all()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pd.DataFrame({"a": [1, np.inf]}), "'a' holds infinity"),
        (pd.DataFrame({"a": ["x", "y"]}), "'a' held numbers"),
        (np.ones((2, 2)), "need 1 columns"),
        ([1, 2], "rows × columns"),
    ],
)
def test_bad_rows_are_named(rows, message):
    columns = Columns()
    columns.learn(pd.DataFrame({"a": [1, 2]}), np.array([0, 1]))
    with pytest.raises(ValueError, match=message):
        columns.read(rows)


def test_columns_named_by_numbers_cannot_be_reordered_unnoticed():
    frame, columns = pd.DataFrame(np.eye(2)), Columns()
    columns.learn(frame, np.array([0, 1]))
    with pytest.raises(ValueError, match="same order"):
        columns.read(frame[[1, 0]])


@pytest.mark.parametrize("later", [3.0, "text"])
def test_a_column_that_was_empty_in_training_is_ignored(later):
    frame = pd.DataFrame({"a": np.arange(40) % 3, "b": np.nan})
    model = ForestClassifier(k=0, rounds=1).fit(frame, np.arange(40) < 4)
    assert_array_equal(model.predict_proba(frame.assign(b=later)), model.predict_proba(frame))
