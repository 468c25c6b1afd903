"""The binary formats: gzip, xlsx and Parquet, each measured before it is unpacked."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables.files.cells import as_text
from lrcore.tables.files.limits import LIMITS, check, check_shape
from lrcore.tables.files.messages import Note, Question
from lrcore.tables.files.names import find

NO_TABLE = "the file is not a table; use CSV, TSV, xlsx or Parquet"
DAMAGED = "the file is damaged, or is not a table"
MARGIN = 100  # Rows past the limit that may yet prove to be titles or empty.
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as xlsx",
    rb"(?i)(\s*%.*\n)*\s*@relation\s": "in Weka's ARFF format; save it as CSV",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd": "compressed, but not by gzip; unpack it",
}
# Only cells with content count: formatting may reach a sheet's last row.
_FILLED_CELL = rb"""r=["']([A-Z]*)(\d{1,9})["'][^<>]*[^<>/]?(?<!/)><(?!/|(?:\w+:)?c\b)"""
# What the libraries raise on a broken file.
DAMAGE = (
    pa.ArrowException,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    UnicodeError,
)


class Grid(NamedTuple):
    """Cells as text, with titles and empty rows still in place."""

    body: pa.Table
    notes: list[str]
    decimal: str | None  # The mark to assume where the numbers leave it open.
    lengths: dict[int, int]  # of the rows that have more or fewer cells than there are columns
    values: np.ndarray | None = None  # a sheet's numbers, dates and texts
    sheets: Sequence[str] = ()


def unpacked(data: bytes) -> bytes:
    """The file, out of its gzip if it has one. Formats that are not read are refused by name."""
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LIMITS["MB"] * 2**20 + 1)
    check("MB", len(data) / 2**20)
    if not data or data.isspace():
        raise ValueError("the file is empty")
    for start, what in _REFUSED.items():
        if re.match(start, data[:100_000]):
            raise ValueError(f"the file is {what}")
    return data


def read_workbook(data: bytes, name: str | None) -> Grid:
    """The sheet called `name`, or else the only visible one that holds a table."""
    import python_calamine as calamine

    _check_workbook(data)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            each.name: book.get_sheet_by_name(each.name, load_merged_cells=False)
            for each in book.sheets_metadata
            if each.visible == calamine.SheetVisibleEnum.Visible
        }
    except calamine.CalamineError:
        raise ValueError(DAMAGED) from None
    sizes = {title: sheet.height * sheet.width for title, sheet in sheets.items() if sheet.height}
    if not sizes:
        raise ValueError("the workbook is empty")
    notes: list[str] = []
    if name is None:
        name = max(sizes, key=sizes.__getitem__)
        tables = [title for title, sheet in sheets.items() if sheet.width > 1 and sheet.height > 5]
        rivals = [other for other in tables if sizes[other] >= sizes[name] / 10]  # not a legend
        if len(rivals) > 1:
            raise Question("several sheets hold a table. Which is it?", "sheet", rivals)
        if others := [other for other in sizes if other != name]:
            notes.append(Note(f"Read the sheet {name!r}.", "sheet", others))
    sheet = sheets[find("sheet", name, list(sizes))]
    values = np.array(sheet.to_python(skip_empty_area=False), object)
    columns = [pa.array(map(as_text, column), "string") for column in values.T]
    return Grid(pa.table(columns, [""] * len(columns)), notes, ".", {}, values, list(sizes))


def _check_workbook(data: bytes) -> None:
    """Refuse a workbook that swells: by compression, a far-off cell or one long, repeated text."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    size = sum(part.file_size for part in parts)
    check("MB when unpacked", size / 2**20)
    if size > 2**25 + 100 * len(data):
        raise ValueError(f"the file swells {size // len(data):,}-fold when unpacked")
    has_book = any(part.filename.endswith("workbook.xml") for part in parts)
    if not has_book or min(part.header_offset for part in parts) < 0:
        raise ValueError(NO_TABLE)
    lengths = [0]  # of the shared texts
    uses = Counter[bytes]()
    cells = 0
    for part in parts:
        xml = archive.read(part)  # Fails on a part that is larger than it claims.
        if part.filename.lower().endswith("sharedstrings.xml"):
            lengths = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", xml)[1:]]
        elif b"sheetData" in xml:
            rows = 0
            letters = {b""}
            for found in re.finditer(_FILLED_CELL, xml):
                rows = max(rows, int(found[2]))
                letters.add(found[1])
            last = max(letters, key=lambda name: (len(name), name))[:4]
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(last[::-1]))
            check_shape(rows - MARGIN, columns)
            cells += rows * columns
            uses.update(re.findall(rb"""t=["']s["'][^<>]*>\s*<[\w:]+>(\d{1,9})""", xml))
    check("cells in a workbook", cells)
    shared = sum(lengths[int(i)] * count for i, count in uses.items() if int(i) < len(lengths))
    check("MB when unpacked", shared / 2**20)


def read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    meta = pq.read_metadata(pa.BufferReader(data))
    check_shape(meta.num_rows, meta.num_columns)
    size = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
    check("MB when unpacked", size / 2**20)
    schema = meta.schema.to_arrow_schema()
    for field in schema:
        if pa.types.is_nested(field.type):
            raise ValueError(f"column {field.name!r} holds lists or records, not single values")
    # Text stays dictionary-coded until its full size is known.
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=schema.names).read()
    table.validate(full=True)
    for column in table:
        for chunk in column.chunks if pa.types.is_dictionary(column.type) else []:
            size += pc.binary_length(chunk.dictionary).take(chunk.indices).sum().as_py() or 0
    check("MB when unpacked", size / 2**20)
    return table.cast(schema).to_pandas(
        ignore_metadata=True,
        types_mapper=lambda kind: (
            pd.StringDtype() if "string" in str(kind) else pd.ArrowDtype(kind)
        ),
    )
