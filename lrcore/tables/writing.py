"""Write tables that a spreadsheet cannot take for formulas, whole or not at all."""

import io
import secrets
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"(?i)^[-+]+$|^[-+]([\d.,]+(e[-+]?\d+)?%?|inf)$"  # numbers, and the classes + and -


def to_bytes(frame: pd.DataFrame, suffix: str = ".csv") -> bytes:
    """The file's content. In CSV and TSV, text that would run as a formula gains a leading `'`."""
    names = [str(name) for name in frame.columns]
    table = pa.table([pa.array(frame.iloc[:, i]) for i in range(len(names))], names=names)
    file = io.BytesIO()
    if suffix == ".xlsx":
        _write_workbook(table, file)
    elif suffix == ".parquet":
        import pyarrow.parquet as pq

        pq.write_table(table, file)
    else:
        names = _defused(pa.array(names, pa.string())).to_pylist()
        table = pa.table([_defused(column) for column in table.columns], names=names)
        options = pyarrow.csv.WriteOptions(delimiter="\t" if suffix == ".tsv" else ",")
        pyarrow.csv.write_csv(table, file, options)
        if not file.getvalue().isascii():  # Excel reads UTF-8 only after a byte-order mark.
            return b"\xef\xbb\xbf" + file.getvalue()
    return file.getvalue()


def _defused(cells: pa.Array) -> pa.Array:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    cells = cells.cast(pa.string())
    risky = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def _write_workbook(table: pa.Table, file: io.BytesIO) -> None:
    import xlsxwriter

    if len(table) >= 2**20:
        raise ValueError(f"an xlsx sheet cannot hold {len(table):,} rows; use CSV or Parquet")
    # Without in_memory, xlsxwriter passes the data through temporary files.
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for j, name in enumerate(table.column_names):
            for i, cell in enumerate([name, *table[j].to_pylist()]):
                if isinstance(cell, bool | int | float) and np.isfinite(cell):
                    sheet.write(i, j, cell)
                elif cell is not None:
                    sheet.write_string(i, j, str(cell))


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot take a table, or that is one of the inputs by any name."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"the output {str(path)!r} is an input file; choose another name")
    if path.suffix.lower() not in (*SUFFIXES, ".txt", ""):
        raise ValueError(f"the output's name must end in one of {', '.join(SUFFIXES)}")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise ValueError(f"the output {str(path)!r} is not a file in an existing folder")


def write_table(frame: pd.DataFrame, path: str | Path, inputs: Iterable[Path] = ()) -> None:
    """Write in the format of the path's suffix. The file appears only once it is complete."""
    path = Path(path)
    check_output(path, inputs)
    content = to_bytes(frame, path.suffix.lower())
    path = path.resolve()
    draft = path.with_name(f".lrcore-{secrets.token_hex(8)}")
    try:
        draft.touch(path.stat().st_mode & 0o777 if path.exists() else 0o666, exist_ok=False)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
