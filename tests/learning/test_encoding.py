import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from lrcore import ForestClassifier
from lrcore.learning.encoding import Columns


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
    columns.learn([["1", None], ["2", None], ["many", None]], np.array([0, 1, 0]))
    assert_array_equal(columns.read(np.array([[2.0, 5], [3, 5]])), [[1, -1], [-1, -1]])


@pytest.mark.parametrize("classes", [2, 5])
def test_thousands_of_categories_keep_their_signal_and_an_identifier_has_none(classes):
    rng = np.random.default_rng(0)
    town, name = rng.integers(1000, size=10_000), rng.permutation(10_000)
    y = rng.integers(classes, size=1000)[town]
    frame = pd.DataFrame({"town": town, "name": name}).astype(str)
    model = ForestClassifier(k=0, rounds=1).fit(frame[:8000], y[:8000])
    assert model.score(frame[8000:], y[8000:]) > 0.98
    assert np.isnan(Columns().learn(frame, y)[:, 1]).all()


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


def learned(column):
    columns = Columns()
    x = columns.learn(pd.DataFrame({"a": column}), np.arange(len(column)) % 2)
    return columns, x[:, 0]


@pytest.mark.parametrize(
    "form",
    [
        lambda days: days.dt.date,
        lambda days: days.astype(object),
        lambda days: days.dt.to_period("D"),
        lambda days: days.dt.date.astype("date32[pyarrow]"),
        lambda days: (days - pd.Timestamp(0)).astype(object),
    ],
)
def test_dates_are_numbers_in_every_form(form):
    days = pd.Series(pd.to_datetime(["1970-01-03", None, "1969-12-31"]))
    columns, x = learned(form(days))
    assert_array_equal(x, [2 * 86400, np.nan, -86400])
    assert np.isnan(columns.read(pd.DataFrame({"a": [None]}))).all()
    with pytest.raises(ValueError, match="in training, but now holds numbers"):
        columns.read(pd.DataFrame({"a": [1]}))


def test_measurements_that_a_mark_for_gaps_turned_into_text_are_numbers():
    columns, x = learned([*map(str, range(30)), "?"])
    assert_array_equal(x, [*range(30), np.nan])
    for rows in (["2.5", "n/a"], [2.5, np.nan]):
        assert_array_equal(columns.read(pd.DataFrame({"a": rows})), [[2.5], [np.nan]])
    codes = [str(code) for code in range(30)]
    for column in (codes, [*codes, "?"] * 20, [*codes, *"abcd"], pd.Categorical([*codes, "?"])):
        assert learned(column)[0].categories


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
