"""A table of features: its labelled rows for an estimator, and other tables read the same way."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.tables.files.cells import NO_NUMBER
from lrcore.tables.files.columns import Column, Labels, Table
from lrcore.tables.files.kinds import (
    FEW,
    KINDS,
    Field,
    Kind,
    are_whole,
    classes_of,
    guess_kind,
    usual_spellings,
)
from lrcore.tables.files.limits import check
from lrcore.tables.files.names import listed, match
from lrcore.tables.files.roles import group_codes, need_columns

_SAMPLE = 2000  # rows that are enough to tell whether a column gives the target away


class Dataset(NamedTuple):
    """The labelled rows of a table of features, ready for an estimator."""

    name: str
    features: pd.DataFrame  # float and category columns, with NaN for gaps; dates are seconds
    labels: np.ndarray  # indices into `classes`
    classes: list[str]
    groups: np.ndarray | None
    target: str
    group: str | None
    rows: np.ndarray  # where each row is in the table
    notes: list[str]
    recodings: list[str]  # the target in other words, so left out
    giveaways: list[str]  # features that alone all but give the target
    fields: list[Field]  # how each feature was read
    header: list[str]  # every column of the table, and whether the file named them
    has_header: bool

    def __repr__(self) -> str:
        groups = "" if self.group is None else f", in groups by {self.group!r}"
        lines = [
            f"Dataset {self.name!r}: {len(self.labels):,} labelled rows{groups}",
            f"{len(self.classes):,} classes of {self.target!r}: {listed(self.classes)}",
            f"features: {listed(list(self.features))}",
        ]
        return "\n".join(lines + self.notes)

    def features_of(self, table: Table) -> tuple[pd.DataFrame, list[str]]:
        """The same features from every row of `table`, and notes on the cells that did not fit.

        A column that is missing, empty or on another scale altogether is refused.
        """
        wanted, columns, order = list(self.features), list(table.columns.values()), self.header
        if table.has_header and self.has_header:
            order = list(table.columns)
        elif len(columns) != len(order):  # Only positions can tell.
            order = [name for name in order if name != self.target]
        if len(order) != len(columns):
            raise ValueError(
                f"without a header, the file to predict needs {len(order)} columns, "
                f"not {len(columns)}"
            )
        found = match(wanted, order)
        if missing := [name for name, index in zip(wanted, found, strict=True) if index < 0]:
            raise ValueError(f"the file to predict lacks the columns {listed(missing)}")
        notes, values = list(table.notes), {}
        for field, index in zip(self.fields, found, strict=True):
            new = values[field] = _read(field, columns[index], table, notes)
            if fault := _misfit(field, self.features[field.name], new):
                raise ValueError(
                    f"in the file to predict, column {field.name!r} {fault}; "
                    "correct it, or leave it out with --ignore"
                )
        return _frame(values), notes


def dataset(
    table: Table, target: str, group: str | None = None, kinds: Mapping[str, Kind] | None = None
) -> Dataset:
    """Split a table into features, labels and groups.

    `target` and `group` name columns. `kinds` maps a column to `number`, `date`, `category` or
    `ignore`, in place of the guess. Rows with no target are set aside.

    >>> from lrcore.tables import read_table
    >>> dataset(read_table(b"height,tree\\n7.9,oak\\n11.9,elm\\n8.2,oak\\n9.5,elm\\n"), "tree")
    Dataset 'table': 4 labelled rows
    2 classes of 'tree': 'elm', 'oak'
    features: 'height'
    """
    need_columns(table)
    answer, notes = table.column(target), list(table.notes)
    codes, classes = _classes(answer, notes)
    grouping = None if group is None else table.column(group)
    if grouping is answer:
        raise ValueError(f"{answer.name!r} cannot be both the target and the group")
    chosen = {
        table.columns.get(name) or table.column(name): kind for name, kind in (kinds or {}).items()
    }
    if unknown := sorted(set(chosen.values()) - set(KINDS)):
        raise ValueError(f"there is no kind {listed(unknown)}; choose from {listed(KINDS)}")
    others = [column for column in table.columns.values() if column not in (answer, grouping)]
    with ThreadPoolExecutor(4) as pool:  # Guessing reads the numbers, which Arrow does in parallel.
        guessed = pool.map(lambda column: chosen.get(column) or guess_kind(column), others)
    used = dict(zip(others, guessed, strict=True))
    rows = np.flatnonzero(codes >= 0)
    sample = np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLE), replace=False)
    values, recodings, giveaways = {}, [], []
    for column, kind in used.items():
        if kind not in ("identifier", "ignore"):
            field = Field.learn(column, kind)
            field = field._replace(levels=tuple(sorted(field.levels)))  # as people look them up
            read = _read(field, column, table, notes)
            telling = _gives_away(read[sample], codes[sample], kind)
            recodes = telling and column not in chosen and _one_to_one(read[rows], codes[rows])
            if recodes or column.cells.equals(answer.cells):
                recodings.append(column.name)
            elif telling and kind == "number" and column not in chosen and _is_serial(read[rows]):
                used[column] = "identifier"  # it tells the class only as the table is sorted
            else:
                values[field] = read
                giveaways += [column.name] * telling
    left_out = {
        "as row identifiers or free text": [c.name for c in used if used[c] == "identifier"],
        "as constant or unwanted": [c.name for c in used if used[c] == "ignore"],
        "as the target in other words": recodings,
    }
    reasons = [f"Left out {why}: {listed(names)}." for why, names in left_out.items() if names]
    if not values:
        raise ValueError(" ".join(["no column is left to use as a feature.", *reasons]))
    notes += reasons
    if len(rows) < len(table):
        unlabelled = len(table) - len(rows)
        notes.append(f"Rows with no {answer.name!r}, and so not learnt from: {unlabelled:,}.")
        values = {field: read[rows] for field, read in values.items()}
    return Dataset(
        table.name,
        _frame(values),
        codes[rows].astype(int),
        classes,
        None if grouping is None else group_codes(grouping)[rows],
        answer.name,
        None if grouping is None else grouping.name,
        rows,
        notes,
        recodings,
        giveaways,
        list(values),
        list(table.columns),
        table.has_header,
    )


def _read(field: Field, column: Column, table: Table, notes: list[str]) -> np.ndarray:
    """A feature's values. Cells that do not fit become gaps, and a note names the first."""
    values, odd = field.read(column)
    if (odd := odd | np.isinf(values)).any():
        row, values = int(odd.argmax()), np.where(odd, np.nan, values)
        found = f"{column.cell(row)!r} in row {table.rows[row]}"
        fitting = "known categories" if field.kind == "category" else f"{field.kind}s"
        if np.isnan(values).all() and odd.sum() >= (5 if field.kind == "category" else 3):
            raise ValueError(f"column {column.name!r} should hold {fitting}, but has {found}")
        notes.append(
            f"Cells of {column.name!r} that are not {fitting}, and so are gaps: "
            f"{odd.sum():,}, such as {found}."
        )
    return values


def _is_serial(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return are_whole(values) and bool((steps > 0).all() or (steps < 0).all())


def _frame(values: dict[Field, np.ndarray]) -> pd.DataFrame:
    columns = {
        field.name: pd.Categorical.from_codes(np.nan_to_num(x, nan=-1).astype(int), field.levels)
        if field.kind == "category"
        else x
        for field, x in values.items()
    }
    return pd.DataFrame(columns, copy=False)


def _misfit(field: Field, known: pd.Series, new: np.ndarray) -> str | None:
    """What sets a new column too far from the `known` one for the same model to read it."""
    if np.isnan(new).all():  # A few rows may all have a gap by chance.
        chance = (known.isna().sum() + 1) / (len(known) + 1)
        return "is empty" if chance ** len(new) < 0.01 and len(new) > 2 else None
    if field.kind == "number":
        before, now = (abs(x[abs(x) > 0][:100_000]) for x in (known.to_numpy(), new))
        if len(before) and len(now) >= 5:
            (low, usual, high), size = np.quantile(before, [0.01, 0.5, 1]), np.median(now)
            if size > max(high, 8 * usual) or size < min(low, usual / 8):
                from scipy.stats import fisher_exact  # slow to import, and seldom needed

                # A few values, as in a column of mostly zeros, can differ so much by chance.
                outside = (x > high if size > usual else x < low for x in (before, now))
                if fisher_exact([np.bincount(x, minlength=2) for x in outside]).pvalue < 1e-6:
                    return f"is on another scale: about {size:.3g}, where it was about {usual:.3g}"
    return None


def _gives_away(values: np.ndarray, labels: np.ndarray, kind: Kind) -> bool:
    """Whether rows that are neighbours by value nearly always share a class. They come shuffled."""
    order = values.argsort(kind="stable")
    differ, counts = np.diff(labels[order]) != 0, np.bincount(labels)
    borders = int(np.count_nonzero(counts)) - 1
    if kind == "category":
        differ, borders = differ[np.diff(np.nan_to_num(values[order], nan=-1)) == 0], 0
    by_chance = len(differ) * (1 - ((counts / len(labels)) ** 2).sum())
    return bool(by_chance >= 8 + 2 * borders and differ.sum() - borders <= by_chance / 20)


def _one_to_one(values: np.ndarray, labels: np.ndarray) -> bool:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return len(pd.unique(codes + len(distinct) * labels)) == len(distinct) == labels.max() + 1


def _classes(column: Column, notes: list[str]) -> Labels:
    codes, names = classes_of(column, notes)
    what = f"the target {column.name!r}"
    if len(names) < 2:
        held = f"has only one class, {listed(names)}" if names else "is empty"
        raise ValueError(f"{what} {held}; it needs at least two classes")
    values, text = column.numbers
    numeric = np.isfinite(values).sum() > text.sum()
    scattered = np.median(np.bincount(codes[codes >= 0])) < 3 or (numeric and not are_whole(values))
    if (scattered and len(names) > FEW) or len(names) == (codes >= 0).sum():
        looks = "continuous" if numeric else "like an identifier"
        raise ValueError(
            f"{what} looks {looks}, with {len(names):,} values; choose a column of classes"
        )
    check("classes", len(names))
    doubts = {
        "Classes with one row only, perhaps mistyped": [
            names[i] for i in np.flatnonzero(np.bincount(codes[codes >= 0]) == 1)
        ],
        "Classes that may be rare spellings of others": sorted(
            set(names) - set(usual_spellings(column).names)
        ),
        "Taken as classes; empty these cells if they mean unknown": [
            name for name in names if name.lower() in NO_NUMBER and name != "-"
        ],
    }
    notes += [f"{doubt}: {listed(classes)}." for doubt, classes in doubts.items() if classes]
    return Labels(codes, names)
