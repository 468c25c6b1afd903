"""What each column is for: the target, the group, a feature of some kind, or nothing."""

import re
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from lrcore.tables.columns import NO_NUMBER, Column, Labels, Table, listed, match
from lrcore.tables.limits import check

Kind = Literal["number", "category", "identifier", "ignore"]
KINDS: tuple[Kind, ...] = ("number", "category", "identifier", "ignore")
FEW = 20  # With more distinct values than this, a column of mostly numbers is numeric.
_TARGET = re.compile(r"(true[ _]?)?(class|label|target)|truth|outcome|diagnosis|species", re.I)
_GROUP = re.compile(
    r"(group|speaker|subject|patient|participant|user|session|batch|site|device)([ _.-]?id)?", re.I
)
_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|index|row|no\.?|#|unnamed: 0|__index_level_\d+__)|.*[a-z]I[dD]"
)
_MAYBE_IDENTIFIER = re.compile(
    r"(customer|user|patient|sample|subject|record|row)id|"
    r"(.*[ _.-])?(no|nr|num|number|code|key)\.?|column 1",
    re.I,
)


class Dataset(NamedTuple):
    """The labelled rows of a table of features, ready for an estimator."""

    name: str
    features: pd.DataFrame  # float and category columns, with NaN for gaps
    labels: np.ndarray  # indices into `classes`
    classes: list[str]
    groups: np.ndarray | None
    target: str
    group: str | None
    rows: np.ndarray  # where each row is in the table
    notes: list[str]


def guess_kind(column: Column) -> Kind:
    if column.name.lower() in ("split", "fold"):  # Someone else's cross-validation.
        return "ignore"
    values, text = column.numbers
    numbers = values[np.isfinite(values)]
    distinct = len(pd.unique(numbers[:5000]))
    if len(numbers) and (not text.any() or (len(numbers) > text.sum() and distinct > FEW)):
        if numbers.min() == numbers.max() and len(numbers) == len(values):
            return "ignore"
        return "identifier" if _numbers_rows(column.name, numbers) else "number"
    codes, names = column.labels
    if len(names) + (codes < 0).any() < 2:
        return "ignore"
    filled = (codes >= 0).sum()
    unique = len(names) == filled > 5 or len(names) > max(FEW, filled / 2)
    return "identifier" if unique else "category"


def _numbers_rows(name: str, numbers: np.ndarray) -> bool:
    """Whole numbers that are called an id and mostly differ, or that count the rows."""
    if (numbers[:100] % 1).any() or len(numbers) < 3:
        return False
    if _IDENTIFIER.fullmatch(name):
        return len(pd.unique(numbers)) > len(numbers) / 2
    dense = len(numbers) - 1 <= np.ptp(numbers) < 1.5 * len(numbers)
    suspect = bool(dense or _MAYBE_IDENTIFIER.fullmatch(name))
    return suspect and len(pd.unique(numbers)) == len(numbers) > 10


def guess_target(table: Table) -> str:
    """A column with a telling name, or else the likeliest of those with few values."""
    columns = list(table.columns.values())
    for column in columns:
        if _TARGET.fullmatch(column.name):
            return column.name

    def likelihood(column: Column) -> tuple[bool, ...]:
        count = len(column.cells[:5000].unique())
        few = 1 < count <= min(len(table), 5000) / 3 and not _GROUP.fullmatch(column.name)
        worded = few and bool(column.numbers.text.any())
        at_end = column is columns[-1] or column is columns[0]
        return few, worded and at_end, column is columns[-1], worded, at_end

    return max(reversed(columns), key=likelihood).name


def guess_group(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """A column named like a speaker, a site or a device, whose values repeat."""
    for name, column in table.columns.items():
        named = name not in taken and _GROUP.fullmatch(name)
        if named and 3 <= len(column.labels.names) < len(table):
            return name
    return None


def group_codes(column: Column) -> np.ndarray:
    """A group number for each row. The rows that name no group form one together."""
    codes, names = column.labels
    return np.where(codes < 0, len(names), codes)


def need_columns(table: Table) -> None:
    if len(table.columns) < 2:
        raise ValueError("the file is not a table: it has one column, or an unknown separator")


def dataset(
    table: Table, target: str, group: str | None = None, kinds: Mapping[str, Kind] | None = None
) -> Dataset:
    """Split a table into features, labels and groups. `kinds` overrides the guessed kinds."""
    need_columns(table)
    answer = table.column(target)
    codes, classes = _classes(answer)
    grouping = None if group is None else table.column(group)
    if grouping is answer:
        raise ValueError(f"{answer.name!r} cannot be both the target and the group")
    chosen = {
        name if name in table.columns else table.column(name).name: kind
        for name, kind in (kinds or {}).items()
    }
    others = [column for column in table.columns.values() if column not in (answer, grouping)]
    with ThreadPoolExecutor(4) as pool:  # Guessing reads the numbers, which Arrow does in parallel.
        guessed = pool.map(lambda column: chosen.get(column.name) or guess_kind(column), others)
    used = {column.name: kind for column, kind in zip(others, guessed, strict=True)}
    copies = [name for name in used if table.columns[name].cells.equals(answer.cells)]
    used |= dict.fromkeys(copies, "ignore")
    notes = list(table.notes)
    for kind, why in (
        ("identifier", "as row identifiers or free text"),
        ("ignore", "as constant or unwanted"),
    ):
        if names := [name for name in used if used[name] == kind and name not in copies]:
            notes.append(f"Left out {why}: {listed(names)}.")
    if copies:
        notes.append(f"Left out as copies of the target: {listed(copies)}.")
    features: dict[str, np.ndarray | pd.Categorical] = {}
    for name, kind in used.items():
        column = table.columns[name]
        if kind == "number":
            features[name] = _measurements(table, column, notes)
        elif kind == "category":
            features[name] = pd.Categorical.from_codes(*column.categories)
    if not features:
        raise ValueError("no column is left to use as a feature")
    rows = np.flatnonzero(codes >= 0)
    if len(rows) < len(table):
        notes.append(
            f"Rows with no {answer.name!r}, and so not learnt from: {len(table) - len(rows):,}."
        )
    notes += _doubts(answer)
    frame = pd.DataFrame(features, copy=False)
    return Dataset(
        table.name,
        frame if len(rows) == len(table) else frame.iloc[rows].reset_index(drop=True),
        codes[rows].astype(int),
        classes,
        None if grouping is None else group_codes(grouping)[rows],
        answer.name,
        None if grouping is None else grouping.name,
        rows,
        notes,
    )


def _classes(column: Column) -> Labels:
    codes, names = column.labels
    what = f"the target {column.name!r}"
    if len(names) < 2:
        held = f"has only one class, {listed(names)}" if names else "is empty"
        raise ValueError(f"{what} {held}; it needs at least two classes")
    values, text = column.numbers
    numeric = np.isfinite(values).sum() > text.sum()
    fractional = numeric and (values[np.isfinite(values)] % 1).any()
    scattered = np.median(np.bincount(codes[codes >= 0])) < 3 and len(names) > FEW
    if scattered or (fractional and len(names) > FEW) or len(names) == (codes >= 0).sum():
        looks = "continuous" if numeric else "like an identifier"
        raise ValueError(
            f"{what} looks {looks}, with {len(names):,} values; choose a column of classes"
        )
    check("classes", len(names))
    return column.labels


def _doubts(target: Column) -> list[str]:
    """Notes on classes that are kept as typed, but may not have been meant as classes."""
    codes, names = target.labels
    doubts = {
        "Classes with one row only, perhaps mistyped": [
            names[i] for i in np.flatnonzero(np.bincount(codes[codes >= 0]) == 1)
        ],
        "Classes that may be rare spellings of others": sorted(
            set(names) - set(target.categories.names)
        ),
        "Taken as classes; empty these cells if they mean unknown": [
            name for name in names if name.lower() in NO_NUMBER and name != "-"
        ],
    }
    return [f"{doubt}: {listed(classes)}." for doubt, classes in doubts.items() if classes]


def _measurements(table: Table, column: Column, notes: list[str]) -> np.ndarray:
    values, text = column.numbers
    if text.any():
        row = int(text.argmax())
        found = f"{column.cell(row)!r} in row {table.rows[row]}"
        if not np.isfinite(values).any():
            raise ValueError(f"column {column.name!r} should hold numbers, but has {found}")
        notes.append(f"Took text among the numbers of {column.name!r} as gaps, such as {found}.")
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def features_like(data: Dataset, training: Table, table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The features of `data`, taken from another table, and notes on what did not fit."""
    wanted, columns = list(data.features), list(table.columns.values())
    found = match(wanted, list(table.columns))
    if not (table.has_header and training.has_header):  # Only positions can tell.
        order = [name for name in training.columns if name != data.target]
        order = list(training.columns) if len(columns) > len(order) else order
        if len(order) != len(columns):
            raise ValueError(
                f"without a header, the file to predict needs {len(training.columns) - 1} columns, "
                f"not {len(columns)}"
            )
        found = match(wanted, order)
    if missing := [name for name, index in zip(wanted, found, strict=True) if index < 0]:
        raise ValueError(f"the file to predict lacks the columns {listed(missing)}")
    notes = list(table.notes)
    features: dict[str, np.ndarray | pd.Categorical] = {}
    for name, index in zip(wanted, found, strict=True):
        kind = data.features[name].dtype
        if isinstance(kind, pd.CategoricalDtype):
            codes, names = columns[index].categories
            known = match(names, list(kind.categories))
            features[name] = pd.Categorical.from_codes(np.append(known, -1)[codes], dtype=kind)
            if new := [names[i] for i in np.flatnonzero(known < 0)]:
                notes.append(f"Took new values of {name!r} as gaps: {listed(new)}.")
        else:
            features[name] = _measurements(table, columns[index], notes)
    return pd.DataFrame(features, copy=False), notes
