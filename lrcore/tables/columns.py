"""Columns keep their cells as typed, and are read as numbers or as labels on demand."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.lazy import lazy

GAPS = {"", "?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}
# Gaps among numbers, but possible names of a class.
NO_NUMBER = {"na", "n/a", "n.a.", "nan", "none", "null", "missing", "-", "--", "–", "—", "."}
_GAP_WORDS = pa.array({gap.lower() for gap in GAPS} | NO_NUMBER)
_BETWEEN = r" '’\x{a0}\x{202f}"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:[%s]\d{3})+"
_NUMBER = {
    mark: rf"(?i)^(?:[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[-+]?\d+)?|[-+]?inf(?:inity)?|"
    + _THOUSANDS % (other + _BETWEEN)
    + rf"(?:[{mark}]\d*)?)$"
    for mark, other in (".,", ",.")
}


def tidy(text: str | None) -> str:
    """Text without stray spaces, and with each accent in one form."""
    return " ".join(unicodedata.normalize("NFC", text or "").strip("\0\ufeff\u200b").split())


def _bare(cells: pa.Array) -> pa.Array:
    """Cells without what people type round a number: spaces, currencies, accountants' signs."""
    cells = pc.utf8_trim(pc.utf8_normalize(cells, "NFKC"), " \t\r\n\0%$€£¥")
    cells = pc.replace_substring_regex(cells, r"^[−–](\d)|^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2\3")
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), _GAP_WORDS), None, cells)


def decimal_mark(cells: pa.Array) -> str | None:
    """The mark that most cells call for. `1,234` fits either, and has no say."""
    point, comma = (pc.match_substring_regex(_bare(cells), _NUMBER[mark]) for mark in ".,")
    lead = (pc.sum(point).as_py() or 0) - (pc.sum(comma).as_py() or 0)
    return None if lead == 0 else "." if lead > 0 else ","


def parse_numbers(cells: pa.Array, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, with NaN elsewhere, and a mask of the cells that hold other text."""
    values = np.full(len(cells), np.nan)
    cells = _bare(cells)
    left = pc.is_valid(cells).to_numpy(zero_copy_only=False).copy()
    for point, other in (".,", ",.") if mark == "." else (",.", ".,"):
        rest = cells.filter(left)
        fits = pc.match_substring_regex(rest, _NUMBER[point])
        digits = pc.replace_substring_regex(rest.filter(fits), f"[{other}{_BETWEEN}]", "")
        places = np.flatnonzero(left)[fits.to_numpy(zero_copy_only=False)]
        values[places] = pc.replace_substring(digits, ",", ".").cast(pa.float64())
        left[places] = False
    return values, left


class Numbers(NamedTuple):
    values: np.ndarray  # NaN for gaps and for text
    text: np.ndarray  # True where a cell holds text


class Labels(NamedTuple):
    codes: np.ndarray  # indices into `names`; −1 for a gap
    names: list[str]  # sorted


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pa.ChunkedArray  # text, or numbers from a typed source
    decimal: str | None = "."  # the file's mark, where it is known

    @lazy
    def numbers(self) -> Numbers:
        with suppress(pa.ArrowInvalid):
            _plain_numbers(self.cells[:100], self.decimal)  # A long cast is slow to fail.
            return Numbers(
                _plain_numbers(self.cells, self.decimal), np.zeros(len(self.cells), bool)
            )
        coded = self._coded
        distinct = _without_unit(coded.dictionary.cast(pa.string()))
        mark = decimal_mark(distinct[:1000]) or self.decimal
        values, text = parse_numbers(distinct, mark or ".")
        if mark is None and not text.any():
            for cell in distinct.filter(pc.match_substring(distinct, ","))[:1].to_pylist():
                raise ValueError(
                    f"{cell!r} in column {self.name!r} may have a decimal comma or a thousands "
                    "comma; save the file as xlsx, or without thousands separators"
                )
        index = coded.indices.fill_null(-1).to_numpy()
        return Numbers(np.append(values, np.nan)[index], np.append(text, False)[index])

    @lazy
    def labels(self) -> Labels:
        typed = [tidy(cell) for cell in self._coded.dictionary.cast(pa.string()).to_pylist()]
        whole = {f"{cell}.0": cell for cell in typed if cell.isdecimal()}  # as in joined files
        typed = [whole.get(cell, cell) for cell in typed]
        names = sorted(set(typed) - GAPS)
        place = {name: i for i, name in enumerate(names)}
        recode = np.array([place.get(cell, -1) for cell in typed] + [-1], np.int32)
        return Labels(recode[self._coded.indices.fill_null(-1).to_numpy()], names)

    @lazy
    def categories(self) -> Labels:
        """The labels, with a rare spelling such as `RED` or `red.` counted as the usual `red`."""
        codes, names = self.labels
        counts = np.bincount(codes[codes >= 0])
        usual = {_loosely(names[i]): i for i in counts.argsort(kind="stable")}
        best = np.array([usual[_loosely(name)] for name in names], int)
        kept, recode = np.unique(
            np.where(counts[best] >= 5 * counts, best, np.arange(len(names))), return_inverse=True
        )
        return Labels(np.append(recode, -1)[codes], [names[i] for i in kept])

    @lazy
    def _coded(self) -> pa.DictionaryArray:
        return self.cells.combine_chunks().dictionary_encode()

    def cell(self, row: int) -> str:
        return tidy(str(self.cells[int(row)]))[:40]


def _plain_numbers(cells: pa.ChunkedArray, decimal: str | None) -> np.ndarray:
    """The quick way, for a column of nothing but bare numbers and empty cells."""
    if decimal == ",":  # A point may then separate thousands, so it must fail.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    return cells.cast(pa.float64(), safe=False).to_numpy()


def _without_unit(cells: pa.Array) -> pa.Array:
    """Drop a unit that follows every number, as in `12 kg`."""
    found = pc.extract_regex(cells[:1000], r"^\s*[-+]?[\d.,]+\s(?P<unit>[^\d\s]+)\s*$").drop_null()
    units = found.field("unit").unique().to_pylist()
    if len(units) == 1 and len(found) > 0.8 * len(cells[:1000]):
        return pc.replace_substring(cells, units[0], "")
    return cells


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns by name. `rows` holds each row's number in the file, for messages."""

    name: str
    columns: dict[str, Column]
    rows: np.ndarray
    notes: tuple[str, ...] = ()
    has_header: bool = True

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str) -> Column:
        """The column called `name`, in any letter case, or at that position, counted from 1."""
        names = list(self.columns)
        index = match([tidy(name)], names)[0]
        if index < 0 and name.isdecimal() and 1 <= int(name) <= len(names):
            return self.columns[names[int(name) - 1]]
        if index < 0:
            cause = "" if self.has_header else " (the file has no header row)"
            raise ValueError(f"there is no column {name!r}{cause}; there are {listed(names)}")
        column, twin = self.columns[names[index]], self.columns.get(f"{names[index]} (2)")
        if twin is not None and not twin.cells.equals(column.cells):
            raise ValueError(
                f"two different columns are called {column.name!r}; rename one or give its place"
            )
        return column

    def frame(self, numeric: Iterable[str] = (), head: int | None = None) -> pd.DataFrame:
        """The cells as typed, except that the `numeric` columns become numbers."""
        numeric = {name for name in numeric if not self.columns[name].numbers.text.any()}
        return pd.DataFrame(
            {
                name: column.numbers.values[:head]
                if name in numeric
                else pd.arrays.ArrowExtensionArray(
                    pc.utf8_trim_whitespace(column.cells[:head].cast(pa.string()))
                )
                for name, column in self.columns.items()
            }
        )


def match(names: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """The index in `known` of each name, or −1.

    `1.0` finds `1`. `Cat` finds `cat` and `7` finds `007`, unless another name has a claim on it.
    """
    place = {name: i for i, name in enumerate(known)}
    found = [place.get(name, place.get(re.sub(r"(?<=\d)[.,]0+$", "", name), -1)) for name in names]
    alike = defaultdict(list)
    for i in set(place.values()) - set(found):
        alike[_loosely(known[i])].append(i)
    for position, name in enumerate(names):
        if found[position] < 0 and len(alike[_loosely(name)]) == 1:
            found[position] = alike[_loosely(name)].pop()
    return np.array(found, int)


def _loosely(name: str) -> str:
    name = re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", unicodedata.normalize("NFKC", name))
    return name.casefold().replace("_", " ").removesuffix(".")


def listed(names: Sequence[str], most: int = 8) -> str:
    """A few names for a one-line message."""
    shown = ", ".join(repr(name[:40]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
