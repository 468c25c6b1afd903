"""Delimited text to a grid of cells, whatever its separator and its quotes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from lrcore.tables.files.cells import matches
from lrcore.tables.files.formats import MARGIN, NO_TABLE, Grid
from lrcore.tables.files.limits import check, check_shape
from lrcore.tables.files.messages import Note, Question

# What Excel writes in the West. Other code pages cannot be told apart from a few labels.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"  # The comma is last, because it may be a decimal mark.
_LONG_LINES = 20_000  # Ten lines with this many characters are enough to show the separator.
_EVEN = 0.8  # A separator is right if it gives this share of the rows the same width.
_DOCUMENT = re.compile(
    r'\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html|%PDF)|[^\0]{0,7}\0.*\0', re.I | re.S
)
# Under its header, a .tab file may have a row of types and a row of roles.
_ROLES = re.compile(rb"\A(.*\t.*\n).*\n((?:\t|meta|ignore)*)class(?:\t|meta|ignore)*\r?\n")


def read_text(data: bytes, encoding: str | None, separator: str | None, skip: int) -> Grid:
    """The first `skip` rows have no say in the separator or the number of columns."""
    separator = {"tab": "\t", r"\t": "\t", "space": " "}.get(separator or "", separator)
    if separator and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError(f"the separator must be one character, tab or space, not {separator!r}")
    data, notes = _as_utf8(data, encoding)
    target = None
    if roles := _ROLES.match(data):
        target = roles[2].count(b"\t")
        data = roles[1] + b"\n\n" + data[roles.end() :]
    lines = islice(_lines(data), skip, None)
    head = list(islice(lines, 10))
    if sum(map(len, head)) < _LONG_LINES:
        head += islice(lines, 190)
    separator, quote, width = _dialect(head, separator)
    check("columns", width)
    if separator == " ":  # Any run of spaces is one separator.
        file = io.StringIO()
        separator = "\t"
        csv.writer(file, delimiter="\t", quotechar=quote).writerows(_rows(_lines(data), " ", quote))
        data = file.getvalue().encode()
    elif re.search(rf'{re.escape(separator)} +"[^{re.escape(separator)}\r\n]', "".join(head)):
        data = re.sub(f'(?<={re.escape(separator)}) +"'.encode(), b'"', data)
    body, lengths = _split(data, separator, quote, width)
    if "\n" in (body[-1][-1].as_py() or "") and data.count(quote.encode()) % 2:
        raise ValueError(f"row {len(body)} opens a quote that is never closed")
    if separator == ";" and _fixed_decimals(body.columns):
        return Grid(body, notes, ",", lengths)
    return Grid(body, notes, "." if separator == "," else None, lengths, target)


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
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
        cause = f"the file is not text in {encoding!r}" if encoding else NO_TABLE
        raise Question(f"{cause}; save text as UTF-8, or name its encoding", "encoding")
    if _DOCUMENT.match(str(text)[:1000]):
        raise ValueError(NO_TABLE)
    if text.encoding == "utf_8":
        return data, []
    guessed = text.encoding == "cp1252" and not encoding
    note = Note("Read as Western European text; check its letters.", "encoding")
    return str(text).encode(), [note] if guessed else []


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
    if evenest < _EVEN and not given and (spaced := split(" ", '"'))[0] > _EVEN:
        return spaced[2]
    if evenest <= (0 if given else 1 - _EVEN):
        return given or ",", '"', 1
    # Decimal commas split the rows evenly too, but not the header.
    return max((found for found in tried if found[0] > evenest - 0.1), key=lambda f: f[1])[2]


def _split(data: bytes, separator: str, quote: str, width: int) -> tuple[pa.Table, dict[int, int]]:
    """Every row of the file, and the length of each row that does not fit."""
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
        check_shape(sum(map(len, batches)) + len(ragged) - MARGIN, width)
    return _with_ragged(pa.Table.from_batches(batches, reader.schema), ragged, separator, quote)


def _with_ragged(
    table: pa.Table, ragged: dict[int, str], separator: str, quote: str
) -> tuple[pa.Table, dict[int, int]]:
    """Put the rows of another length, such as titles, back in their places, padded or cut."""
    width = table.num_columns
    rows = []
    lengths = {}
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
    return table, lengths


def _has_row_names(body: pa.Table) -> bool:
    return body[-1].null_count < len(body) and len(body[0].unique()) == len(body)
