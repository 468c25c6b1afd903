"""Downloads hold no formulas, keep labels as typed, and never damage a file."""

import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from lrcore.tables import read_table, to_bytes, write_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "{=1}", "-1e3+cmd|' /C calc'!A0"]
PLAIN = ["007", "-1.5", "+3", "-2,5", "-", "+", "NA", "a=b", "niño"]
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
