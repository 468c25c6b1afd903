"""Write tables that a spreadsheet cannot take for formulas, whole or not at all."""

import datetime
import io
import math
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrcore.helpers.checks import FORMULA
from lrcore.tables.files.cells import matches
from lrcore.tables.files.columns import UNTYPED, Column, as_texts
from lrcore.tables.files.limits import LIMITS

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
# Numbers, and the classes + and -.
_HARMLESS = r"(?i)^[-+]+$|^[-+]([$€£¥]?[\d., \x{a0}]+(e[-+]?\d+)?[%$€£¥]?|inf)$"
# A number that loses nothing when it is stored as one, unlike 007, 2E3 or an account number.
_PLAIN = (
    r"^-?((0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]\d\d?)?|"
    r"[1-9]\d{0,2}((,\d{3}){1,4}(\.\d+)?|(\.\d{3}){1,4}(,\d+)?))$"
)
_LOOKS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def to_bytes(frame: pd.DataFrame, suffix: str = ".csv") -> bytes:
    """The content of a file of `frame`, in the format of `suffix`: one of `SUFFIXES`.

    In CSV and TSV, text that would run as a formula gains a leading `'`.

    >>> to_bytes(pd.DataFrame({"code": ["007", "=1+1"]}))
    b'"code"\\n"007"\\n"\\'=1+1"\\n'
    """
    check_fits(frame, suffix)
    file = io.BytesIO()
    names = list(map(str, frame.columns))
    columns = [column for _, column in frame.items()]
    if suffix == ".xlsx":
        _write_workbook(names, columns, file)
    elif suffix == ".parquet":
        import pyarrow.parquet as pq

        pq.write_table(pa.table(list(map(_typed, columns)), names), file)
    else:
        names = _defused(pd.Series(names, dtype=object)).to_pylist()
        options = pyarrow.csv.WriteOptions(delimiter="\t" if suffix == ".tsv" else ",")
        pyarrow.csv.write_csv(pa.table(list(map(_defused, columns)), names), file, options)
        if not file.getvalue().isascii():  # Excel reads UTF-8 only after a byte-order mark.
            return b"\xef\xbb\xbf" + file.getvalue()
    return file.getvalue()


def _typed(column: pd.Series) -> pa.Array:
    """A column in its own type. `UNTYPED` text takes any type that loses nothing."""
    try:
        cells = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return as_texts(column)
    if column.dtype == UNTYPED and (read := Column.of("", column)).distinct:
        with suppress(pa.ArrowInvalid):
            return cells.cast("date32")
        if matches(read.distinct, _PLAIN).all():
            numbers = pa.array(read.numbers.values, from_pandas=True)
            if len(numbers.drop_null().unique()) == len(read.distinct):  # 1.10 may differ from 1.1
                return numbers if matches(read.distinct, "[.,eE]").any() else numbers.cast("int64")
    return cells


def _defused(column: pd.Series) -> pa.Array:
    # Arrow would write a sheet's long whole numbers with exponents.
    cells = as_texts(column) if column.dtype == object else Column.of("", column).cells
    if column.dtype.kind in "iuf":
        return cells
    cells = cells.cast("string")
    risky = matches(cells, FORMULA) & ~matches(cells, _HARMLESS)
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def _write_workbook(names: list[str], columns: list[pd.Series], file: io.BytesIO) -> None:
    import xlsxwriter

    # Without in_memory, xlsxwriter passes the data through temporary files.
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        looks = {kind: book.add_format({"num_format": look}) for kind, look in _LOOKS.items()}
        for j, column in enumerate(columns):
            # A sheet's column may mix types.
            cells = (
                column.where(column.notna(), None)
                if column.dtype == object
                else _typed(column).to_pylist()
            )
            for i, cell in enumerate([names[j], *cells]):
                largest = math.inf if isinstance(cell, float) else 1e15  # Excel keeps 15 digits.
                if isinstance(cell, int | float) and abs(cell) < largest:
                    sheet.write(i, j, cell)
                elif isinstance(cell, tuple(looks)) and getattr(cell, "year", 1900) >= 1900:
                    look = next(looks[kind] for kind in looks if isinstance(cell, kind))
                    sheet.write(i, j, cell, look)
                    sheet.set_column(j, j, 18)
                elif cell is not None:
                    sheet.write_string(i, j, str(cell))


def check_fits(frame: pd.DataFrame, suffix: str, added: int = 0) -> None:
    """Refuse a format that could not hold `frame`, with so many columns `added`."""
    if suffix.lower() != ".xlsx":
        return
    if len(frame) >= 2**20 or frame.size + len(frame) * added > LIMITS["cells in a workbook"]:
        raise ValueError(f"{len(frame):,} such rows are too many for xlsx; use CSV or Parquet")
    for name, column in frame.select_dtypes(exclude="number").items():
        if (column.astype("string").str.len() >= 2**15).any():
            raise ValueError(
                f"column {name!r} has text too long for an xlsx cell; use CSV or Parquet"
            )


def check_output(
    path: Path, inputs: Iterable[Path] = (), suffixes: tuple[str, ...] = SUFFIXES
) -> None:
    """Refuse a path that is one of the `inputs` by any name, or that cannot be written."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"the output {str(path)!r} is an input file; choose another name")
    if path.suffix.lower() not in (*suffixes, ".txt", ""):
        raise ValueError(f"the output's name must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise ValueError(f"the output {str(path)!r} is not a file in an existing folder")
    if not os.access(path.resolve().parent, os.W_OK):
        raise ValueError(f"the output {str(path)!r} cannot be written in that folder")


def write_table(frame: pd.DataFrame, path: str | Path, inputs: Iterable[Path] = ()) -> None:
    """Write `frame` in the format of the path's suffix, unless that would replace one of `inputs`.

    The file appears only once it is complete.
    """
    path = Path(path)
    check_output(path, inputs)
    write_bytes(to_bytes(frame, path.suffix.lower()), path)


def write_bytes(content: bytes, path: Path) -> None:
    """Write the whole file, or leave what was there."""
    path = path.resolve()
    draft = path.with_name(f".lrcore-{secrets.token_hex(8)}")
    try:
        draft.touch(path.stat().st_mode & 0o777 if path.exists() else 0o666, exist_ok=False)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
