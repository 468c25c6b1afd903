"""Delimited text to a grid of cells, whatever its separator and its quotes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product
from statistics import mode

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from lrcore.tables.files.cells import matches
from lrcore.tables.files.formats import MARGIN, NO_TABLE, Grid
from lrcore.tables.files.limits import check, check_shape
from lrcore.tables.files.messages import Note, Question

# What Excel writes in the West. Other code pages cannot be told apart from a few labels.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|, "  # A tie goes to the first: a comma may be a decimal mark.
_HEAD = 100  # lines that are enough to show the separator
_EVEN = 0.8  # Spaces part words too, so they must give this share of the rows one width.
_DOCUMENT = r'(?is)\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html|%PDF)|[^\0]{0,7}\0.*\0'
# Under its header, a .tab file may have a row of types and a row of roles.
_TYPES_AND_ROLES = rb"\A(.*\t.*\n).*\n(?:\t|meta|ignore)*class(?:\t|meta|ignore)*\r?\n"


def read_text(data: bytes, encoding: str | None, separator: str | None, skip: int) -> Grid:
    """The first `skip` rows have no say in the separator or the number of columns."""
    separator = {"tab": "\t", r"\t": "\t", "space": " "}.get(separator or "", separator)
    if separator and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError(f"the separator must be one character, tab or space, not {separator!r}")
    data, notes = _as_utf8(data, encoding)
    data = re.sub(_TYPES_AND_ROLES, rb"\1\n\n", data)
    head = list(islice(_lines(data), skip, skip + _HEAD))
    separator, quote, width = _dialect(head, separator)
    check("columns", width)
    spaces_before_a_quote = rf'(?<={re.escape(separator)}) +(?="[^{re.escape(separator)}\r\n])'
    if separator == " ":  # Any run of spaces is one separator.
        file = io.StringIO()
        separator = "\t"
        csv.writer(file, delimiter="\t", quotechar=quote).writerows(_rows(_lines(data), " ", quote))
        data = file.getvalue().encode()
    elif re.search(spaces_before_a_quote, "".join(head)):
        data = re.sub(spaces_before_a_quote.encode(), b"", data)
    body, lengths = _split(data, separator, quote, width)
    decimal = "," if separator == ";" and _fixed_decimals(body) else {",": "."}.get(separator)
    return Grid(body, notes, decimal, lengths)


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    # Valid Unicode wins however odd its text looks, so the library is given no sample to judge.
    text = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=np.inf,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        cause = f"the file is not text in {encoding!r}" if encoding else NO_TABLE
        raise Question(f"{cause}; save text as UTF-8, or name its encoding", "encoding")
    if re.match(_DOCUMENT, str(text)[:1000]):
        raise ValueError(NO_TABLE)
    guessed = text.encoding == "cp1252" and not encoding
    note = Note("Read as Western European text; check its letters.", "encoding")
    return data if text.encoding == "utf_8" else str(text).encode(), [note] if guessed else []


def _lines(data: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")


def _rows(lines: Iterable[str], separator: str, quote: str) -> Iterator[list[str]]:
    lines = map(str.strip, lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _fixed_decimals(body: pa.Table) -> bool:
    """Whether there are numbers like `1,234`, and no column mixes them with ones like `950`."""
    commas = [cells for cells in body[1:][-300:] if matches(cells, r"^\s*\D?\d+,\d+\s*$").any()]
    return bool(commas) and not any(matches(cells, r"^\s*\D?\d+\s*$").any() for cells in commas)


def _dialect(head: list[str], given: str | None) -> tuple[str, str, int]:
    """The separator and the quote that split the first rows evenly, and the number of columns."""
    text = "".join(head)
    merits = {(given or ",", '"', 1): 0.0}
    separators = filter(text.count, given or _SEPARATORS)
    for separator, quote in product(separators, "\"'" if "'" in text else '"'):
        widths: list[int] = []
        with suppress(csv.Error):  # An endless field: judge by the rows before it.
            widths += (len(row) for row in _rows(head, separator, quote) if "".join(row).strip())
        if split := [width for width in widths if width > 1]:
            usual = mode(split)
            # Decimal commas split the rows evenly too, but not the header.
            merit = (split.count(usual) + len(split)) / 2
            if separator == " " and not given:
                merit = _EVEN * merit if split.count(usual) > _EVEN * len(widths) else 0
            merits[separator, quote, max(widths[: widths.index(usual) + 1])] = merit
    return max(merits, key=merits.__getitem__)


def _split(data: bytes, separator: str, quote: str, width: int) -> tuple[pa.Table, dict[int, int]]:
    """Every row of the file, and the length of each row that does not fit."""
    ragged = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    schema = pa.schema([(str(i), "string") for i in range(width)])
    batches = []
    for batch in pyarrow.csv.open_csv(
        pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
        # Rows are numbered only without threads.
        pyarrow.csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            quote_char=quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=schema, strings_can_be_null=True, null_values=[""], check_utf8=False
        ),
    ):
        batches.append(batch)
        check_shape(sum(map(len, batches)) + len(ragged) - MARGIN, width)
    table = pa.Table.from_batches(batches, schema)
    height = len(table) + len(ragged)
    # An open quote takes in the rest of the file, with its last line's end.
    if height - 1 in ragged:
        runs_on = "\n" in ragged[height - 1]
    else:
        runs_on = str(table[-1][-1]).endswith(("\n", "\r"))
    if runs_on and data.count(quote.encode()) % 2:
        raise ValueError(f"row {height} opens a quote that is never closed")
    rows = {i: next(_rows([text], separator, quote)) for i, text in ragged.items()}
    return _with_ragged(table, rows) if rows else (table, {})


def _with_ragged(table: pa.Table, rows: dict[int, list[str]]) -> tuple[pa.Table, dict[int, int]]:
    """Put the rows of another length, such as titles, back in their places, padded or cut."""
    width = table.num_columns
    short_header = len(rows.get(0, [])) == width - 1
    if short_header and table[-1].drop_null() and len(table[0].unique()) == len(table):
        rows[0].insert(0, "")  # R writes no header cell above its row names.
    lengths = {i: len(row) for i, row in rows.items() if len(row) < width or any(row[width:])}
    cells = [{str(j): cell for j, cell in enumerate(row) if cell} for row in rows.values()]
    places = np.delete(np.arange(len(table) + len(rows)), list(rows))
    joined = pa.concat_tables([table, pa.Table.from_pylist(cells, table.schema)])
    return joined.take(np.argsort(np.r_[places, list(rows)])), lengths
