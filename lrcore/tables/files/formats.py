"""Bytes to a grid of cells, for delimited text, xlsx and Parquet."""

import codecs
import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrcore.tables.files.cells import as_text, matches
from lrcore.tables.files.limits import LIMITS, check, check_shape
from lrcore.tables.files.names import Question, listed, match

NO_TABLE = "the file is not a table; use CSV, TSV, xlsx or Parquet"
DAMAGED = "the file is damaged, or is not a table"
# What Excel writes in the West. Other code pages cannot be told apart from a few labels.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"  # The comma is last, because it may be a decimal mark.
_MARGIN = 100  # Rows past the limit that may yet prove to be titles or empty.
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as xlsx",
    rb"(?i)(\s*%.*\n)*\s*@relation\s": "in Weka's ARFF format; save it as CSV",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd": "compressed, but not by gzip; unpack it",
}
_DOCUMENT = re.compile(
    r'\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html|%PDF)|[^\0]{0,7}\0.*\0', re.I | re.S
)
# Under its header, a .tab file may have a row of types and a row of roles.
_ROLES = re.compile(rb"\A(.*\t.*\n).*\n((?:\t|meta|ignore)*)class(?:\t|meta|ignore)*\r?\n")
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
    """Cells as text, a column an array, with titles and empty rows still in place."""

    columns: list[pa.Array]
    notes: list[str]
    decimal: str | None  # The mark to assume where the numbers leave it open.
    lengths: dict[int, int]  # of the rows that have more or fewer cells than there are columns
    target: int | None = None  # the column that the file marks as the classes
    values: np.ndarray | None = None  # a sheet's numbers, dates and texts
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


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


def read_text(data: bytes, encoding: str | None, separator: str | None, skip: int) -> Grid:
    """The first `skip` rows have no say in the separator or the number of columns."""
    try:
        codecs.lookup(encoding or "utf_8")
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}") from None
    separator = {"tab": "\t", r"\t": "\t", "space": " "}.get(separator or "", separator)
    if separator and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError(f"the separator must be one character, tab or space, not {separator!r}")
    # Valid Unicode wins however odd its text looks, so the library is given no sample to judge.
    text = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=[encoding] if encoding else ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise ValueError(f"{NO_TABLE}, and save text as UTF-8")
    if _DOCUMENT.match(str(text)[:1000]):
        raise ValueError(NO_TABLE)
    notes = []
    if text.encoding == "cp1252" and not encoding:
        notes.append("Read as Western European text. If letters look wrong, save it as CSV UTF-8.")
    data, target = data if text.encoding == "utf_8" else str(text).encode(), None
    del text
    if roles := _ROLES.match(data):
        data, target = roles[1] + b"\n\n" + data[roles.end() :], roles[2].count(b"\t")
    lines = islice(_lines(data), skip, None)
    head = list(islice(lines, 10))
    head += islice(lines, min(190, 3_000_000 // (1 + sum(map(len, head)))))
    separator, quote, width = _dialect(head, separator)
    check("columns", width)
    if separator == " ":  # Any run of spaces is one separator.
        file, separator = io.StringIO(), "\t"
        csv.writer(file, delimiter="\t", quotechar=quote).writerows(_rows(_lines(data), " ", quote))
        data = file.getvalue().encode()
    elif re.search(rf'{re.escape(separator)} +"[^{re.escape(separator)}\r\n]', "".join(head)):
        data = re.sub(f'(?<={re.escape(separator)}) +"'.encode(), b'"', data)
    columns, lengths = _split(data, separator, quote, width)
    if separator == ";" and _fixed_decimals(columns):
        return Grid(columns, notes, ",", lengths)
    return Grid(columns, notes, "." if separator == "," else None, lengths, target)


def _lines(data: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")


def _rows(lines: Iterable[str], separator: str, quote: str) -> Iterator[list[str]]:
    lines = map(str.strip, lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _fixed_decimals(columns: list[pa.Array]) -> bool:
    """Whether there are numbers like `1,234`, and no column mixes them with ones like `950`."""

    def has(cells: pa.Array, pattern: str) -> bool:
        return bool(matches(cells[1:][-300:], pattern).any())

    commas = [cells for cells in columns if has(cells, r"^\s*\D?\d+,\d+\s*$")]
    return bool(commas) and not any(has(cells, r"^\s*\D?\d+\s*$") for cells in commas)


def _dialect(head: list[str], given: str | None) -> tuple[str, str, int]:
    """The separator and the quote that split the first rows evenly, and the number of columns."""

    def split(separator: str, quote: str) -> tuple[float, int, tuple[str, str, int]]:
        widths = []
        with suppress(csv.Error):  # An endless field: judge by the rows before it.
            for row in _rows(head, separator, quote):
                widths += [len(row)] if "".join(row).strip() else []
        for usual, count in Counter(w for w in widths if w > 1).most_common(1):
            width = max(widths[: widths.index(usual) + 1])
            return count / len(widths), len(widths) - widths.count(1), (separator, quote, width)
        return 0, 0, (separator, quote, 1)

    text = "".join(head)
    quotes = "\"'" if re.search(r"(?m)(^|\W)'.*'(\W|$)", text) else '"'
    tried = [
        max((split(separator, quote) for quote in quotes), key=lambda found: found[0])
        for separator in given or SEPARATORS
        if separator in text
    ]
    evenest = max((evenness for evenness, _, _ in tried), default=0)
    if evenest < 0.8 and not given and (spaced := split(" ", '"'))[0] > 0.8:
        return spaced[2]
    if evenest <= (0 if given else 0.2):
        return given or ",", '"', 1
    # Decimal commas split the rows evenly too, but not the header.
    return max((found for found in tried if found[0] > evenest - 0.1), key=lambda f: f[1])[2]


def _split(
    data: bytes, separator: str, quote: str, width: int
) -> tuple[list[pa.Array], dict[int, int]]:
    """One array a column and one entry a row, and the length of each row that does not fit."""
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
            quote_char=quote,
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
    rows, lengths = [], {}
    for index, text in ragged.items():
        try:
            strict = text.count(quote) % 2 == 1
            cells = next(csv.reader([text], delimiter=separator, quotechar=quote, strict=strict))
        except csv.Error:
            raise ValueError(f"row {index + 1} opens a quote that is never closed") from None
        if index == 0 and len(cells) == width - 1 and _has_row_names(table):
            cells.insert(0, "")  # R writes no header cell above them.
        if len(cells) < width or "".join(cells[width:]).strip():
            lengths[index] = len(cells)
        rows.append([cell or None for cell in cells[:width]] + [None] * (width - len(cells)))
    if ragged:
        places = np.delete(np.arange(len(table) + len(rows)), list(ragged))
        padded = pa.table(list(zip(*rows, strict=True)), schema=table.schema)
        table = pa.concat_tables([table, padded]).take(np.argsort([*places, *ragged]))
    if "\n" in (table[-1][-1].as_py() or "") and data.count(quote.encode()) % 2:
        raise ValueError(f"row {len(table)} opens a quote that is never closed")
    return table.columns, lengths


def _has_row_names(body: pa.Table) -> bool:
    return body[-1].null_count < len(body) and len(body[0].unique()) == len(body)


def read_workbook(data: bytes, name: str | None) -> Grid:
    """The sheet called `name`, or else the only visible one that holds a table."""
    import python_calamine as calamine

    _check_workbook(data)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [
            s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible
        ]
        sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in shown]
    except calamine.CalamineError:
        raise ValueError(DAMAGED) from None
    sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets if sheet.height}
    if not sizes:
        raise ValueError("the workbook is empty")
    names, notes = list(sizes), []
    if name is None:
        name = max(names, key=sizes.__getitem__)
        rivals = [s.name for s in sheets if s.width > 1 and s.height > 5]
        if len(rivals := [r for r in rivals if 10 * sizes[r] >= sizes[name]]) > 1:
            raise Question("several sheets hold a table. Which is it?", "sheet", rivals)
        notes += [f"Read the sheet {name!r}; --sheet names another."] * (len(names) > 1)
    elif (index := match([name], names)[0]) >= 0:
        name = names[index]
    elif name.isdecimal() and 1 <= int(name) <= len(names):
        name = names[int(name) - 1]
    else:
        raise ValueError(f"there is no sheet {name!r}; there are {listed(names)}")
    values = np.array(sheets[shown.index(name)].to_python(skip_empty_area=False), object)
    columns = [pa.array(map(as_text, column), pa.string()) for column in values.T]
    return Grid(columns, notes, ".", {}, None, values, tuple(names), name)


def _check_workbook(data: bytes) -> None:
    """Refuse a workbook that swells: by compression, a far-off cell or one long, repeated text."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    size = sum(part.file_size for part in parts)
    check("MB when unpacked", size / 2**20)
    if size > 2**25 + 100 * len(data):
        raise ValueError(f"the file swells {size // len(data):,}-fold when unpacked")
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
    for column in table.columns:
        for chunk in column.chunks if pa.types.is_dictionary(column.type) else []:
            lengths = pc.binary_length(chunk.dictionary.cast(pa.large_string()))
            size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
    check("MB when unpacked", size / 2**20)
    columns = {}
    for j, cells in enumerate(table.columns):
        kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
        dtype = "string" if kind == pa.string() else pd.ArrowDtype(kind)
        columns[j] = pd.Series(cells.cast(kind), dtype=dtype)
    return pd.DataFrame(columns, copy=False).set_axis(table.column_names, axis=1)
