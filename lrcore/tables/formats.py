"""Bytes to a grid of cells, for delimited text, xlsx and Parquet."""

import codecs
import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from itertools import islice
from typing import NamedTuple

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import python_calamine

from lrcore.tables.limits import check, check_shape

NO_TABLE = "the file is not a table; use CSV, TSV, xlsx or Parquet"
# What Excel writes in the West. Other code pages cannot be told apart from a few labels.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"  # The comma is last, because it may be a decimal mark.
_MARGIN = 100  # Rows past the limit that may yet prove to be titles or empty.
_DOCUMENT = re.compile(
    r'\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html|%PDF)|[^\0]{0,7}\0.*\0', re.I | re.S
)
# What the libraries raise on a broken file.
DAMAGE = (
    pa.ArrowException,
    python_calamine.CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    UnicodeError,
)


class Grid(NamedTuple):
    """Cells as text, a column an array, with titles and empty rows still in place."""

    columns: list[pa.Array]
    notes: list[str]
    decimal: str | None = "."  # The mark to assume where the numbers leave it open.


def read_text(data: bytes, encoding: str | None) -> Grid:
    try:
        codecs.lookup(encoding or "utf_8")
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}") from None
    # Valid Unicode wins however odd its text looks, so the library is given no sample to judge.
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=[encoding] if encoding else ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise ValueError(f"{NO_TABLE}, and save text as UTF-8")
    head, data = str(match)[:300_000], data if match.encoding == "utf_8" else str(match).encode()
    if _DOCUMENT.match(head[:1000]):
        raise ValueError(NO_TABLE)
    notes = []
    if match.encoding == "cp1252" and not encoding:
        notes.append("Read as Western European text. If letters look wrong, save it as CSV UTF-8.")
    separator, width = _dialect(head)
    check("columns", width)
    if re.search(rf'[{separator}] +"[^{separator}\r\n]', head):
        data = re.sub(f'[{separator}] +"'.encode(), f'{separator}"'.encode(), data)
    columns = _split(data, separator, width)
    if separator == ";" and _fixed_decimals(columns):
        return Grid(columns, notes, ",")
    return Grid(columns, notes, "." if separator == "," else None)


def _fixed_decimals(columns: list[pa.Array]) -> bool:
    """Whether there are numbers like `1,234`, and no column mixes them with ones like `950`."""

    def has(cells: pa.Array, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(cells[1:][-300:], pattern)).as_py())

    commas = [cells for cells in columns if has(cells, r"^\s*\D?\d+,\d+\s*$")]
    return bool(commas) and not any(has(cells, r"^\s*\D?\d+\s*$") for cells in commas)


def _dialect(head: str) -> tuple[str, int]:
    """The separator that splits the first rows most evenly, and the number of columns."""
    best = 0.0, ",", 1
    for separator in SEPARATORS:
        reader = csv.reader(
            io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True
        )
        widths = []
        try:
            for row in islice(reader, 200):
                widths += [len(row)] if "".join(row).strip() else []
        except csv.Error:  # An endless field: judge by the rows before it.
            pass
        for usual, count in Counter(w for w in widths if w > 1).most_common(1):
            if count / len(widths) > max(best[0], 0.2):
                best = count / len(widths), separator, max(widths[: widths.index(usual) + 1])
    return best[1:]


def _split(data: bytes, separator: str, width: int) -> list[pa.Array]:
    """One array a column and one entry a row, so that messages can name the row."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(i) for i in range(width)]
    reader = pyarrow.csv.open_csv(
        pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
        # Rows are numbered only without threads.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            strings_can_be_null=True,
            null_values=[""],
            check_utf8=False,
        ),
    )
    batches = []
    for batch in reader:
        batches.append(batch)
        check_shape(sum(map(len, batches)) + len(ragged) - _MARGIN, width)
    table = pa.Table.from_batches(batches, reader.schema)
    if ragged:
        rows = [_pad(text, separator, width, index + 1) for index, text in ragged.items()]
        if list(ragged) == [0] and ragged[0].count(separator) == width - 2 > 0:
            rows[0] = _over_row_names(rows[0], table)
        places = np.delete(np.arange(len(table) + len(rows)), list(ragged))
        padded = pa.table(list(zip(*rows, strict=True)), schema=table.schema)
        table = pa.concat_tables([table, padded]).take(np.argsort([*places, *ragged]))
    if "\n" in (table[-1][-1].as_py() or "") and data.count(b'"') % 2:
        raise ValueError(f"row {len(table)} opens a quote that is never closed")
    return table.columns


def _pad(text: str, separator: str, width: int, row: int) -> list[str | None]:
    try:
        cells = next(csv.reader([text], delimiter=separator, strict=text.count('"') % 2 == 1))
    except csv.Error:
        raise ValueError(f"row {row} opens a quote that is never closed") from None
    if "".join(cells[width:]).strip():
        raise ValueError(
            f"row {row} has {len(cells)} cells where the table has {width}; "
            f"put quotes round text that holds {separator!r}"
        )
    return [cell or None for cell in cells[:width]] + [None] * (width - len(cells))


def _over_row_names(header: list[str | None], body: pa.Table) -> list[str | None]:
    """R writes no header cell above its row names."""
    named = body[-1].null_count < len(body) and len(body[0].unique()) == len(body)
    return [None, *header[:-1]] if named else header


def read_workbook(data: bytes) -> Grid:
    """The visible sheet with the most cells."""
    _check_workbook(data)
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    visible = python_calamine.SheetVisibleEnum.Visible
    names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise ValueError("the workbook is empty")
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    columns = zip(*sheet.to_python(skip_empty_area=False), strict=True)
    notes = [f"Read the largest sheet, {sheet.name!r}."] if len(sheets) > 1 else []
    return Grid([pa.array(map(_as_typed, column), pa.string()) for column in columns], notes)


def _as_typed(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_workbook(data: bytes) -> None:
    """Refuse a workbook that swells: by compression, a far-off cell or one long, repeated text."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    check("MB when unpacked", unpacked / 2**20)
    if unpacked > 2**25 + 100 * len(data):
        raise ValueError(f"the file swells {unpacked // len(data):,}-fold when unpacked")
    if "xl/workbook.xml" not in archive.namelist() or min(p.header_offset for p in parts) < 0:
        raise ValueError(NO_TABLE)
    lengths, uses, cells = [0], Counter[bytes](), 0
    for part in parts:
        xml = archive.read(part)  # Fails on a part that is larger than it claims.
        if part.filename.lower().endswith("sharedstrings.xml"):
            lengths = [len(text) for text in re.split(rb"<(?:\w+:)?si\b", xml)[1:]]
        elif b"sheetData" in xml:
            # Only cells with content count: formatting may reach the sheet's last row.
            filled = rb"""r=["']([A-Z]*)(\d{1,9})["'][^<>]*[^<>/]?(?<!/)><(?!/|(?:\w+:)?c\b)"""
            rows, letters = 0, {b""}
            for found in re.finditer(filled, xml):
                rows = max(rows, int(found[2]))
                letters.add(found[1])
            last = max(letters, key=lambda name: (len(name), name))[:4]
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(last[::-1]))
            check_shape(rows - _MARGIN, columns)
            cells += rows * columns
            uses.update(re.findall(rb"""t=["']s["'][^<>]*>\s*<[\w:]+>(\d{1,9})""", xml))
    check("cells", cells)
    shared = sum(lengths[int(i)] * count for i, count in uses.items() if int(i) < len(lengths))
    check("MB when unpacked", shared / 2**20)


def read_parquet(data: bytes) -> pa.Table:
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
    for column in table.columns:
        for chunk in column.chunks if pa.types.is_dictionary(column.type) else []:
            lengths = pc.binary_length(chunk.dictionary.cast(pa.large_string()))
            size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
    check("MB when unpacked", size / 2**20)
    return table
