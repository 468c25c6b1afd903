"""Write tables that a spreadsheet cannot take for formulas, whole or not at all."""

import datetime
import io
import math
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrcore.helpers.checks import FORMULA
from lrcore.tables.files.cells import as_text, decimal_mark, matches
from lrcore.tables.files.columns import UNTYPED, Column, Table
from lrcore.tables.files.limits import LIMITS

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
# Numbers, and the classes + and -.
_HARMLESS = r"(?i)^[-+]+$|^[-+]([$€£¥]?[\d., \x{a0}]+(e[-+]?\d+)?[%$€£¥]?|inf)$"
# A number that loses nothing when it is stored as one, unlike 007, 2E3 or an account number.
_PLAIN = r"^-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([%s]\d{3}){1,4})([%s]\d+)?([eE][-+]\d\d?)?$"


def to_bytes(frame: pd.DataFrame, suffix: str = ".csv") -> bytes:
    """The content of a file of `frame`, in the format of `suffix`: one of `SUFFIXES`.

    In CSV and TSV, text that would run as a formula gains a leading `'`.

    >>> to_bytes(pd.DataFrame({"code": ["007", "=1+1"]}))
    b'"code"\\n"007"\\n"\\'=1+1"\\n'
    """
    file = io.BytesIO()
    names = [str(name) for name in frame.columns]
    columns = [frame.iloc[:, j] for j in range(len(names))]
    if suffix == ".xlsx":
        _check_sheet(len(frame), len(names))
        _write_workbook(names, columns, file)
    elif suffix == ".parquet":
        import pyarrow.parquet as pq

        pq.write_table(pa.table([_typed(column) for column in columns], names=names), file)
    else:
        names = _defused(pa.array(names, pa.string())).to_pylist()
        table = pa.table([_defused(_cells(column)) for column in columns], names=names)
        options = pyarrow.csv.WriteOptions(delimiter="\t" if suffix == ".tsv" else ",")
        pyarrow.csv.write_csv(table, file, options)
        if not file.getvalue().isascii():  # Excel reads UTF-8 only after a byte-order mark.
            return b"\xef\xbb\xbf" + file.getvalue()
    return file.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == object:  # Arrow would write a sheet's long whole numbers with exponents.
        column = column.map(as_text, na_action="ignore")
    return Column.of("", column).cells


def _typed(column: pd.Series) -> pa.Array:
    """A column in its own type. `UNTYPED` text takes any type that loses nothing."""
    try:
        cells = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return _cells(column)
    if column.dtype == UNTYPED and len(distinct := cells.unique().drop_null()):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.date32())
        mark = decimal_mark(distinct[:1000])
        thousands = {".": ",", ",": ".", None: " "}[mark]
        if matches(distinct, _PLAIN % (thousands, mark or ".")).all():
            digits = pc.replace_substring(pc.replace_substring(cells, thousands, ""), ",", ".")
            numbers = digits.cast(pa.float64() if matches(digits, "[.eE]").any() else pa.int64())
            if pc.count_distinct(numbers).as_py() == len(distinct):  # 1.10 may differ from 1.1
                return numbers
    return cells


def _defused(cells: pa.Array) -> pa.Array:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    cells = cells.cast(pa.string())
    risky = pc.and_not(
        pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def _write_workbook(names: list[str], columns: list[pd.Series], file: io.BytesIO) -> None:
    import xlsxwriter

    # Without in_memory, xlsxwriter passes the data through temporary files.
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        looks = {
            datetime.datetime: "yyyy-mm-dd hh:mm:ss",
            datetime.date: "yyyy-mm-dd",
            datetime.time: "hh:mm:ss",
            datetime.timedelta: "[h]:mm:ss",
        }
        formats = {kind: book.add_format({"num_format": look}) for kind, look in looks.items()}
        for j, (name, column) in enumerate(zip(names, columns, strict=True)):
            if column.dtype == object:  # It may mix types, as a sheet's column does.
                cells = column.where(column.notna(), None)
            else:
                cells = _typed(column).to_pylist()
            for i, cell in enumerate([name, *cells]):
                if isinstance(cell, float) and math.isfinite(cell):
                    sheet.write_number(i, j, cell)
                elif isinstance(cell, int) and abs(cell) < 1e15:
                    sheet.write(i, j, cell)
                elif isinstance(cell, tuple(looks)) and getattr(cell, "year", 1900) >= 1900:
                    look = next(formats[kind] for kind in looks if isinstance(cell, kind))
                    sheet.write_datetime(i, j, cell, look)
                    sheet.set_column(j, j, 18)
                elif cell is not None:
                    _check_sheet(text=len(str(cell)), name=name)
                    sheet.write_string(i, j, str(cell))


def _check_sheet(rows: int = 0, columns: int = 0, text: int = 0, name: str = "") -> None:
    if rows >= 2**20 or rows * columns > LIMITS["cells in a workbook"]:
        raise ValueError(
            f"{rows:,} rows of {columns:,} cells are too many for xlsx; use CSV or Parquet"
        )
    if text >= 2**15:
        raise ValueError(f"column {name!r} has text too long for an xlsx cell; use CSV or Parquet")


def check_fits(table: Table, suffix: str) -> None:
    """Refuse a format that could not hold `table` with its predictions, before any are made."""
    if suffix.lower() == ".xlsx":
        _check_sheet(len(table), len(table.columns) + 4)
        for name, column in table.columns.items():
            if column.cells.type == pa.string():
                _check_sheet(text=pc.max(pc.utf8_length(column.cells)).as_py() or 0, name=name)


def check_output(
    path: Path,
    inputs: Iterable[Path] = (),
    suffixes: tuple[str, ...] = SUFFIXES,
) -> None:
    """Refuse a path that is one of the `inputs` by any name, or that cannot be written."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"the output {str(path)!r} is an input file; choose another name")
    if path.suffix.lower() not in (*suffixes, ".txt", ""):
        raise ValueError(f"the output's name must end in one of {', '.join(suffixes)}")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise ValueError(f"the output {str(path)!r} is not a file in an existing folder")
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise ValueError(f"the output {str(path)!r} cannot be written: {error.strerror}") from None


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
