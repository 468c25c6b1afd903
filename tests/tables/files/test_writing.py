"""Downloads hold no formulas, keep labels as typed, and never damage a file."""

import datetime
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from lrcore.tables import check_fits, read_table, to_bytes, write_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "{=1}", "-1e3+cmd|' /C calc'!A0"]
PLAIN = ["007", "-1.5", "+3", "-2,5", "-1.234,50 €", "-", "+", "NA", "a=b", "niño"]
FRAME = pd.DataFrame({"=name": FORMULAS + PLAIN, "x": -1.25})


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_text_files_defuse_formulas_only(suffix, separator):
    file = io.BytesIO(to_bytes(FRAME, suffix))
    back = pd.read_csv(file, sep=separator, dtype=str, keep_default_na=False)
    defused = [cell if cell == "{=1}" else f"'{cell}" for cell in FORMULAS]
    assert back["'=name"].tolist() == defused + PLAIN
    assert set(back["x"]) == {"-1.25"}


def test_workbooks_hold_text_as_text():
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(FRAME, ".xlsx"))).active
    assert [cell.value for cell in sheet["A"]] == ["=name", *FORMULAS, *PLAIN]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert sheet["B2"].value == -1.25


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".XLSX", ".parquet"])
def test_what_is_written_reads_back(tmp_path, suffix):
    write_table(pd.DataFrame({"y": PLAIN, "x": -1.25}), tmp_path / f"out{suffix}")
    table = read_table(tmp_path / f"out{suffix}")
    assert table.column("y").labels.names == sorted(PLAIN)
    assert set(table.column("x").numbers.values) == {-1.25}


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_safe_under_any_name(tmp_path, link):
    source, other = tmp_path / "in.csv", tmp_path / "other.csv"
    source.write_text("kept")
    link(other, source)
    with pytest.raises(ValueError, match="is an input"):
        write_table(FRAME, other, [source])
    assert source.read_text() == "kept"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError("No space left on device")

    out = tmp_path / "out.csv"
    out.write_text("kept")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_table(FRAME, out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


CELLS = b'n,x,day,zip,account,weight\n1,0.10,2020-01-31,02134,669189459294206408," 58 kg"\n'


def test_a_files_cells_come_back_as_typed():
    frame = read_table(CELLS + b"2,,,1,1,?\n").frame()
    assert to_bytes(frame).replace(b'"', b"") == CELLS.replace(b'"', b"") + b"2,,,1,1,?\n"


def test_typed_formats_get_numbers_and_dates_where_nothing_is_lost():
    frame, texts = read_table(CELLS, header=1).frame(), ["02134", "669189459294206408", " 58 kg"]
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(frame, ".xlsx"))).active
    assert [cell.value for cell in sheet[2]] == [1, 0.1, datetime.datetime(2020, 1, 31), *texts]
    back = pd.read_parquet(io.BytesIO(to_bytes(frame, ".parquet")))
    assert back.iloc[0].tolist() == [1, 0.1, datetime.date(2020, 1, 31), *texts]


def test_a_thousands_point_is_never_written_as_a_decimal_point():
    frame = read_table(b"x;z\n1.234;0,5\n950;1,25\n").frame()
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(frame, ".xlsx"))).active
    assert [cell.value for cell in sheet[2]] == ["1.234", 0.5]


def test_a_workbook_gets_a_code_as_typed_and_a_grouped_number_as_a_number():
    frame = read_table(b"well;sum\n2E3;1.803,24\n1E5;950,5\n").frame()
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(frame, ".xlsx"))).active
    assert [cell.value for cell in sheet[2]] == ["2E3", 1803.24]


def test_parquet_keeps_its_types():
    frame = pd.DataFrame({"code": ["1", "2"], "big": [2**62 + 1, 5], "at": pd.Timestamp("2020")})
    back = pd.read_parquet(io.BytesIO(to_bytes(read_table(frame.to_parquet()).frame(), ".parquet")))
    assert back.to_numpy().tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(range(2**20), "too many for xlsx"), (["x" * 2**15], "'a' has text too long")],
)
def test_what_a_sheet_cannot_hold_is_refused_before_the_work(cells, cause):
    table = read_table(pd.DataFrame({"a": cells}))
    check_fits(table.frame(), ".csv")
    with pytest.raises(ValueError, match=cause):
        check_fits(table.frame(), ".xlsx")
    with pytest.raises(ValueError, match=cause):
        to_bytes(table.frame(), ".xlsx")
