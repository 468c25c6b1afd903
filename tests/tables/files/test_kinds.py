"""One typer: a file and a data frame of the same cells give the same numbers."""

import datetime
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from lrcore import ForestClassifier
from lrcore.tables import Schema, dataset, guess_kind, read_table

DAYS = pd.Series(pd.to_datetime(["2020-01-02", None, "2021-12-31", "1999-05-13"]))
SECONDS = [1577923200, np.nan, 1640908800, 926553600]


def learnt(cells):
    schema, x = Schema.learn(pd.DataFrame({"a": cells}))
    return schema, x[:, 0]


def read(schema, cells):
    return schema.read(pd.DataFrame({"a": cells}))[:, 0]


def test_files_and_frames_agree():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2020") + pd.to_timedelta(rng.permutation(60), "D"),
            "size": [*rng.normal(size=59).astype(str), "about 3"],
            "soil": ["Sand", *rng.choice(["sand", "clay", "?"], 59)],
            "stems": rng.integers(1, 5, 60),
        }
    )
    schema, x = Schema.learn(frame)
    assert [field.kind for field in schema.fields] == ["date", "number", "category", "number"]
    assert schema.categories == {2: ["Sand", "sand", "clay"]}
    frame["y"] = rng.choice(["a", "b"], 60)
    for source in frame, frame.to_csv(index=False).encode(), frame.to_parquet():
        features = dataset(read_table(source), "y").features
        assert_array_equal(Schema.learn(features)[1], x)
        assert_array_equal(schema.read(features.assign(day=frame["day"])), x)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d/%m/%Y %H:%M", "%d-%b-%Y", "%B %d, %Y", "%FT%TZ"],
)
def test_dates_as_people_write_them(form):
    assert_array_equal(learnt(DAYS.dt.strftime(form))[1], SECONDS)


@pytest.mark.parametrize(
    "days",
    [
        DAYS,
        DAYS.dt.date,
        DAYS.astype(object),
        DAYS.dt.to_period("D"),
        DAYS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        DAYS - pd.Timestamp(0),
    ],
)
def test_dates_and_spans_in_a_frame(days):
    assert_array_equal(learnt(days)[1], SECONDS)


def test_day_or_month_is_taught_by_the_first_table_or_asked():
    with pytest.raises(
        ValueError, match=r"'a' has '01/02/2020', which may start with the day or the month"
    ):
        learnt(["01/02/2020", "03/04/2020"])
    assert read(learnt(["12/31/2021"])[0], ["01/02/2020"]) == SECONDS[0]
    assert read(learnt(["31/12/2021"])[0], ["02/01/2020"]) == SECONDS[0]


@pytest.mark.parametrize(
    ("cells", "kind", "numbers"),
    [
        (pd.array([1, None, 3], dtype="Int64"), "number", [1, np.nan, 3]),
        ([True, False, None], "number", [1, 0, np.nan]),
        ([Decimal("1.5"), 2], "number", [1.5, 2]),
        (pd.Categorical([7, 9, 7], categories=[1, 7, 9]), "category", [0, 1, 0]),
        (pd.array(["50667", "02134", "50667"], "string"), "category", [0, 1, 0]),
        (pd.cut([1, 5, 1], [0, 2, 9]), "category", [0, 1, 0]),
        (["1.2.10", "1.3.11"], "category", [0, 1]),
        ([[1], [2], [1]], "category", [0, 1, 0]),
        (["a", 1.0, "1", None], "category", [0, 1, 1, np.nan]),
        ([None, None], "ignore", [np.nan, np.nan]),
    ],
)
def test_whatever_a_frame_holds(cells, kind, numbers):
    schema, x = learnt(cells)
    assert schema.fields[0].kind == kind
    assert_array_equal(x, numbers)
    assert_array_equal(read(schema, cells), numbers)


def test_a_row_reads_the_same_whatever_rows_come_with_it():
    schema, _ = learnt(["red", "blue", "1"])
    cells = ["RED", "red", "pink", 1.0, None]
    assert_array_equal(read(schema, cells), [0, 0, np.nan, 2, np.nan])
    assert_array_equal([read(schema, [cell])[0] for cell in cells], read(schema, cells))


@pytest.mark.parametrize(("first", "second"), [([1.5, 2], ["x"]), (DAYS, [1]), ([1, 2], DAYS)])
def test_a_column_cannot_change_its_kind(first, second):
    with pytest.raises(ValueError, match=r"'a' held \w+ in training"):
        read(learnt(first)[0], second)


def test_a_parquet_column_of_uuids_is_an_identifier():
    import pyarrow.parquet as pq

    file, ids = pa.BufferOutputStream(), [uuid.UUID(int=7**40 + i) for i in range(30)]
    pq.write_table(pa.table({"key": pa.array([i.bytes for i in ids], pa.uuid())}), file)
    column = read_table(file.getvalue().to_pybytes()).column("key")
    assert guess_kind(column) == "identifier"
    assert column.cell(0) == str(ids[0])


@pytest.mark.parametrize(
    "cells",
    [
        ["00:01:30", "13:05:00", None],
        ["12:01:30 AM", "1:05 pm", ""],
        ["1m 30s", "13h 5m", "-"],
        ["90 sec", "13 hours, 5 minutes", ""],
        ["0 days 00:01:30", "0 days 13:05:00", "NA"],
        [datetime.time(0, 1, 30), datetime.time(13, 5), None],
        pd.to_timedelta([90, 47100, None], "s"),
    ],
)
def test_times_of_day_and_durations_are_seconds(cells):
    assert_array_equal(learnt(cells)[1], [90, 47100, np.nan])


def test_spellings_stay_apart_and_only_a_new_one_is_matched_loosely():
    schema, x = learnt(["AA"] * 50 + ["Aa", "aa", "red"])
    assert schema.categories == {0: ["AA", "Aa", "aa", "red"]}
    assert_array_equal(read(schema, ["aa", "Aa", "aA", "RED"]), [2, 1, np.nan, 3])
    assert_array_equal(x[-4:], range(4))


def test_minutes_are_told_from_metres_by_the_first_table():
    schema, x = learnt(["1d 2h 3m", "45m", "1.5h"])
    assert_array_equal(x, [93780, 2700, 5400])
    assert_array_equal(read(schema, ["5m", "1:30"]), [300, 5400])
    assert_array_equal(learnt(["5m", "45m"])[1], [5, 45])


def test_the_unit_of_training_is_the_only_one_read():
    schema, _ = learnt(["1.5 m", "1.8 m"])
    assert_array_equal(read(schema, ["2 m", "850mm", "1.7"]), [2, np.nan, 1.7])


@pytest.mark.parametrize("convert", [pa.table, pl.from_pandas, lambda x: pl.from_pandas(x).lazy()])
def test_any_data_frame_keeps_its_names(convert):
    table = read_table(convert(pd.DataFrame({"pay": [1.5, 2.5], "soil": ["sand", "clay"]})))
    assert table.frame().to_dict("list") == {"pay": [1.5, 2.5], "soil": ["sand", "clay"]}


def test_a_polars_frame_with_two_columns_swapped_is_never_read_by_position():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"pay": rng.normal(size=60), "debt": rng.normal(size=60)})
    swapped = frame.select("debt", "pay")
    data = dataset(read_table(frame.with_columns(y=frame["pay"] > 0)), "y")
    assert data.features_of(read_table(swapped))[0].equals(data.features)
    with pytest.raises(ValueError, match="same order"):
        ForestClassifier().fit(frame, data.labels).predict(swapped)
