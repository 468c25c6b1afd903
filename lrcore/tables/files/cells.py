"""Numbers, times and dates as people type them."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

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
CLOCK = (  # a time of day, or a duration: days, hours, minutes, seconds, and am or pm
    r"(?i)^\s*(?:(\d+) days?,? )?(\d+|0\d+\.\d+):((?:[0-5]\d|00\d*)(?:\.\d+)?)"
    r"(?::((?:[0-5]\d|00\d*)(?:\.\d+)?))?\s?([ap]m)?\s*$"
)
# The unit of a column that has cells such as `1h 5m`. Without them, `5m` may be metres.
SPANS = "hours, minutes and seconds"
_TWO_PARTS = r"(?i)^\s*\d+ ?(d|days?|h|hrs?|hours?|m|mins?|minutes?),? ?\d[\d.]* ?[hms]"
_SPAN = (
    r"(?i)^\s*\b(?:(\d+) ?d(?:ays?)?,? ?)?(?:(\d+(?:\.\d+)?) ?h(?:rs?|ours?)?,? ?)?"
    r"(?:(\d+(?:\.\d+)?) ?m(?:ins?|inutes?)?,? ?)?(?:(\d+(?:\.\d+)?) ?s(?:ecs?|econds?)?)?\s*$"
)
# A number with a currency before it, or with a currency or a word after it.
_QUANTITY = r"^[-+−–(\s]*(?:\p{Sc}[-\s]?[\d., ]+\)?|\d[\d.,'’\s\pZ]*[\pL\p{Sc}°][^\d\s]*)\s*$"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?i)^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|"
    r"(?:\d\d?/\d\d?/|\d\d\.\d\d\.)\d\d|"  # but not the version 1.2.10
    rf"(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d\d(?:\d\d)?)"
    r"(?:[ T]\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)? ?(?:Z|UTC|[-+][\d:]+)?)?$"
)
YEAR_LAST = r"^\s*\d\d?[-/.]\d\d?[-/.]\d"


class Numbers(NamedTuple):
    values: np.ndarray  # NaN for gaps and for text
    text: np.ndarray  # True where a cell holds text

    @property
    def prevail(self) -> bool:
        """Whether there are as many numbers as texts, or more."""
        return self.text.sum() <= np.isfinite(self.values).sum()


def are_whole(values: np.ndarray) -> bool:
    return not (values[np.isfinite(values)] % 1).any()


def as_text(cell: object) -> str | None:
    """A Python value as someone would type it, or None if they would type nothing."""
    needless = ".0" if isinstance(cell, float) else " 00:00:00"
    return (cell if isinstance(cell, str) else str(cell).removesuffix(needless)) or None


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(cells, pattern).fill_null(False)
    return found.to_numpy(zero_copy_only=False)


def _bare(cells: pa.Array) -> pa.Array:
    """Cells without what people type round a number: spaces, % and accountants' signs."""
    marks = r" ?% ?|^\*\b"  # A star marks the highest of a row's probabilities.
    cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), marks, "")
    cells = pc.utf8_trim(cells, " \t\r\n\0")
    cells = pc.replace_substring_regex(cells, r"^[−–](\d)|^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2\3")
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), _GAP_WORDS), None, cells)


def decimal_mark(cells: pa.Array) -> str | None:
    """The mark that most cells call for. `1,234` fits either, and has no say."""
    cells = _bare(pc.replace_substring_regex(cells, r"\p{Sc}", ""))
    lead = matches(cells, _NUMBER["."]).sum() - matches(cells, _NUMBER[","]).sum()
    return None if lead == 0 else "." if lead > 0 else ","


def parse_numbers(cells: pa.Array, mark: str) -> Numbers:
    """A cell that fits only the other decimal mark is read with that. `14%` is 0.14."""
    values = np.full(len(cells), np.nan)
    percent = matches(cells, "%")
    cells = _bare(cells)
    left = pc.is_valid(cells).to_numpy(zero_copy_only=False).copy()
    for point, other in (".,", ",.") if mark == "." else (",.", ".,"):
        places = np.flatnonzero(left)[matches(cells.filter(left), _NUMBER[point])]
        digits = pc.replace_substring_regex(cells.take(places), f"[{other}{_BETWEEN}]", "")
        values[places] = pc.replace_substring(digits, ",", ".").cast(pa.float64())
        left[places] = False
    values[percent] = [float(f"{value / 100:.15g}") for value in values[percent]]
    clocks = np.flatnonzero(left)[matches(cells.filter(left), CLOCK)]
    values[clocks] = [_seconds(cell) for cell in cells.take(clocks).to_pylist()]
    return Numbers(values, left & np.isnan(values))


def _seconds(clock: str) -> float:
    """`1:30` is an hour and a half, as in a spreadsheet."""
    *parts, half = re.findall(CLOCK, clock)[0]
    days, hours, minutes, seconds = (float(part or 0) for part in parts)
    if half:
        hours = hours % 12 + (12 if half.lower() == "pm" else 0)
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def units(cells: pa.Array) -> list[str]:
    """The currencies and words that go with numbers, as in `$3` or `12 kg`, the commonest first."""
    if matches(cells, _TWO_PARTS).any():
        return [SPANS]
    quantities = cells.filter(matches(cells, _QUANTITY))
    found = pc.replace_substring_regex(quantities, r"[-+−–()\d.,'’\s\pZ]+", "")
    return found.to_pandas().value_counts().index.tolist() if found else []


def without_unit(cells: pa.Array, unit: str) -> pa.Array:
    """`m` is dropped from `2 m`, and not from `850mm`. Spans are rewritten as clocks."""
    if unit == SPANS:
        return pc.replace_substring_regex(cells, _SPAN, r"0\1 days 0\2:00\3:00\4")
    pattern = rf"^([-+−–(\s]*)\Q{unit}\E ?([-\d.])|([\d.,])[\s\pZ]*\Q{unit}\E\.?\s*$"
    return pc.replace_substring_regex(cells, pattern, r"\1\2\3") if unit else cells


def are_dates(cells: pa.Array) -> bool:
    """Whether nearly all of the cells that are filled look like dates."""
    cells = _bare(cells).drop_null()
    return bool(matches(cells, _DATE).sum() > 0.8 * len(cells))


def day_first(cells: pa.Array) -> bool | None:
    """Whether dates such as `01/02/2024` start with the day, or None if the cells leave it open."""
    day = matches(cells, r"^\s*(?:(?:1[3-9]|[23]\d)[-/]|\d\d?\.)\d\d?[-/.]").any()
    month = matches(cells, r"^\s*\d\d?[-/.](?:1[3-9]|[23]\d)[-/.]").any()
    return None if day == month else bool(day)


def parse_dates(cells: pa.Array, day_first: bool | None) -> Numbers:
    """Seconds since 1970. Dates that start with the year go on with the month."""
    cells = _bare(cells)
    seconds = np.full(len(cells), np.nan)
    texts = cells.to_numpy(zero_copy_only=False)
    dates = matches(cells, _DATE)
    year_last = matches(cells, YEAR_LAST)
    for left, order in (dates & year_last, bool(day_first)), (dates & ~year_last, False):
        while left.any():  # One format reads many cells at once. Those without one go singly.
            form = guess_datetime_format(texts[left.argmax()], order) or "mixed"
            read = pd.to_datetime(texts[left], "coerce", order, utc=True, format=form)
            seconds[left] = since_1970(read.tz_localize(None).to_numpy())
            left[left.argmax()] = False
            left &= np.isnan(seconds) & (form != "mixed")
    return Numbers(seconds, np.isnan(seconds) & pd.notna(texts))


def since_1970(times: np.ndarray) -> np.ndarray:
    return (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
