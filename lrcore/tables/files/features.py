"""A table of features: its labelled rows for an estimator, and other tables read the same way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.tables.files.cells import NO_NUMBER, are_whole, matches, units
from lrcore.tables.files.columns import Column, Labels, Table
from lrcore.tables.files.kinds import FEW, IDENTIFIER, KINDS, Field, Kind, guess_kind, value_kind
from lrcore.tables.files.limits import check
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import lookalikes, match

_SAMPLE = 2000  # rows that are enough to tell whether a column gives the target away
_OTHER_SCALE = 8  # Numbers this many times larger or smaller are probably in another unit.
_NO_CHANCE = 1e-6  # Before a run is stopped, luck must be this unlikely an explanation.
# Why a column may be left out, and the option that puts it back.
_UNWANTED = "constant or unwanted", None
_SERIAL = "row identifiers", "number"
_FREE_TEXT = "names or free text", "category"
_RECODING = "the target in other words", "category"


class Dataset(NamedTuple):
    """The labelled rows of a table of features, ready for an estimator."""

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
            f"Dataset: {len(self.labels):,} labelled rows{groups}",
            f"{len(self.classes):,} classes of {self.target!r}: {listed(self.classes)}",
            f"features: {listed(list(self.features))}",
        ]
        return "\n".join(lines + self.notes)

    def features_of(self, table: Table) -> tuple[pd.DataFrame, list[str]]:
        """The same features from every row of `table`, and notes on the cells that did not fit.

        What is new or empty becomes a gap. A column that is missing or on another scale is refused.
        """
        columns = self._lined_up(table)
        if missing := [name for name in self.features if name not in columns]:
            raise ValueError(f"the file to predict lacks the columns {listed(missing)}")
        notes = list(table.notes)
        values = {}
        for field in self.fields:
            column = columns[field.name]
            new = values[field] = _read(field, column, table, notes)
            if field.kind == "number":
                _check_scale(column, field, self.features[field.name].to_numpy(), new)
            if not column.cells.drop_null():
                notes.append(f"{field.name!r} is empty, so the predictions do without it.")
        return _frame(values), notes

    def labels_of(self, table: Table) -> Labels:
        """The true classes in `table`, or −1. The names are `classes`, then any new ones."""
        column = self._lined_up(table).get(self.target)
        own = column.labels if column else Labels(np.full(len(table), -1), [])
        new = compress(own.names, match(own.names, self.classes, shared=True) < 0)
        names = [*self.classes, *new]
        return Labels(own.among(names), names)

    def _lined_up(self, table: Table) -> dict[str, Column]:
        """The columns of `table` by this table's names. Without a header, only positions tell."""
        columns = list(table.columns.values())
        if table.has_header and self.has_header:
            places = zip(self.header, match(self.header, list(table.columns)), strict=True)
            return {name: columns[i] for name, i in places if i >= 0}
        names = [name for name in self.header if name != self.target]
        if len(columns) - len(names) not in (0, 1):
            raise ValueError(f"without a header, the file to predict needs {len(names)} columns")
        return dict(zip(names if len(names) == len(columns) else self.header, columns, strict=True))


def dataset(
    table: Table, target: str, group: str | None = None, kinds: Mapping[str, Kind] | None = None
) -> Dataset:
    """Split a table into features, labels and groups.

    `target` and `group` name columns. `kinds` maps a column to `number`, `date`, `category` or
    `ignore`, in place of the guess. Rows with no target are set aside. A column that is probably a
    group raises a `Question`, unless it has a kind, or `group` is given or is `""` for none.

    >>> from lrcore.tables import read_table
    >>> dataset(read_table(b"height,tree\\n7.9,oak\\n11.9,elm\\n8.2,oak\\n9.5,elm\\n"), "tree")
    Dataset: 4 labelled rows
    2 classes of 'tree': 'elm', 'oak'
    features: 'height'
    """
    answer, grouping, others = table.split(target, group)
    assert answer
    notes = list(table.notes)
    codes, classes = _classes(answer, notes)
    chosen = {
        table.columns.get(name) or table.column(name): kind for name, kind in (kinds or {}).items()
    }
    used = _kinds(others, chosen)
    guessed = [column for column in others if column not in chosen]
    if group is None and (items := [c.name for c in guessed if _may_be_group(c, used[c], codes)]):
        raise Question(
            f"each value of {items[0]!r} lies in one class, as if its rows measured one item. "
            "Is there a group?",
            "group",
            [*items, ""],
        )
    rows = np.flatnonzero(codes >= 0)
    labels = codes[rows].astype(int)
    sample = np.random.default_rng(0).choice(len(rows), min(len(rows), _SAMPLE), replace=False)
    values = {}
    giveaways = []
    left_out: dict[tuple, list[str]] = defaultdict(list)
    for column, kind in used.items():
        guess = column not in chosen
        if guess and kind in ("category", "identifier"):
            notes += _why_not_numbers(column, table)
        if kind in ("identifier", "ignore"):
            identifier = _SERIAL if value_kind(column) == "number" else _FREE_TEXT
            left_out[_UNWANTED if kind == "ignore" else identifier].append(column.name)
            continue
        field = Field.learn(column, kind)
        field = field._replace(levels=tuple(sorted(field.levels)))  # as people look them up
        read = _read(field, column, table, notes)
        if np.isnan(read).all() and column.cells.drop_null():
            raise ValueError(f"column {column.name!r} cannot be read as a {kind}")
        read = read if len(rows) == len(table) else read[rows]
        telling = _gives_away(read[sample], labels[sample], kind)
        if column.cells.equals(answer.cells) or (telling and guess and _one_to_one(read, labels)):
            left_out[_RECODING].append(column.name)
        elif telling and guess and kind == "number" and _is_serial(read):
            left_out[_SERIAL].append(column.name)  # It tells the class only as the table is sorted.
        else:
            values[field] = read
            giveaways += [column.name] if telling else []
            notes += _on_spellings(column.name, field.levels)
    for (why, option), names in left_out.items():
        notes.append(Note(f"Left out as {why}: {listed(names)}.", option, names))
    if not values:
        raise ValueError(" ".join(["no column is left to use as a feature.", *notes]))
    return Dataset(
        _frame(values),
        labels,
        classes,
        grouping.groups[rows] if grouping else None,
        answer.name,
        grouping.name if grouping else None,
        rows,
        notes,
        left_out[_RECODING],
        giveaways,
        list(values),
        list(table.columns),
        table.has_header,
    )


def _kinds(columns: list[Column], chosen: Mapping[Column, Kind]) -> dict[Column, Kind]:
    if unknown := sorted(set(chosen.values()) - set(KINDS)):
        raise ValueError(f"there is no kind {listed(unknown)}; choose from {listed(KINDS)}")
    with ThreadPoolExecutor(4) as pool:  # Guessing reads the numbers, which Arrow does in parallel.
        kinds = pool.map(lambda column: chosen.get(column) or guess_kind(column), columns)
    return dict(zip(columns, kinds, strict=True))


def _read(field: Field, column: Column, table: Table, notes: list[str]) -> np.ndarray:
    """A feature's values. Cells that do not fit become gaps, and a note names the first."""
    values, text = field.read(column)
    odd = text | np.isinf(values)
    if not odd.any():
        return values
    fitting = "known categories" if field.kind == "category" else f"{field.kind}s"
    notes.append(
        f"Cells of {column.name!r} that are not {fitting}, and so are gaps: "
        f"{odd.sum():,}, such as {table.first(column, odd)}."
    )
    return np.where(odd, np.nan, values)


def _why_not_numbers(column: Column, table: Table) -> list[str]:
    """A note on a column that would be numbers, but for a word or a second unit."""
    if not matches(column.cells[:100].cast("string"), r"^\W*\d").any():
        return []
    numbers = column.numbers_in(next(iter(units(column.distinct)), ""))
    odd = table.first(column, numbers.text)
    note = f"{column.name!r} is not read as numbers, since it has {odd}."
    return [note] if numbers.prevail and numbers.text.any() else []


def _on_spellings(name: str, levels: Sequence[str]) -> list[str]:
    alike = lookalikes(levels)
    return [f"Kept apart in {name!r}, though spelt almost alike: {listed(alike)}."] if alike else []


def _may_be_group(column: Column, kind: Kind, labels: np.ndarray) -> bool:
    """Whether a column has many values that repeat, each of them within one class."""
    is_number = kind == "number"
    if kind in ("ignore", "date") or (is_number and not are_whole(column.numbers.values[:100])):
        return False
    items = column.numbers.values if is_number else column.labels.codes
    known = np.flatnonzero(column.cells.is_valid().to_numpy() & (labels >= 0))[: 10 * _SAMPLE]
    labels = labels[known]
    _, first, item = np.unique(items[known], return_index=True, return_inverse=True)
    repeats = len(known) - len(first)
    shares = np.bincount(labels) / len(labels)
    many = max(FEW / 2, 2 * len(shares)) <= len(first) <= 2 * repeats
    if not many or (labels != labels[first][item]).any():
        return False
    # A measurement that decides the class does so in long stretches, and an item's number does not.
    borders = np.count_nonzero(np.diff(labels[first]))
    if is_number and borders < max(len(shares) + 2, len(first) / 5):
        return bool(IDENTIFIER.fullmatch(column.name))
    return float(shares @ shares) ** repeats < _NO_CHANCE


def _is_serial(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return are_whole(values) and (all(steps > 0) or all(steps < 0))


def _frame(values: dict[Field, np.ndarray]) -> pd.DataFrame:
    columns = {
        field.name: pd.Categorical.from_codes(np.nan_to_num(x, nan=-1).astype(int), field.levels)
        if field.kind == "category"
        else x
        for field, x in values.items()
    }
    return pd.DataFrame(columns, copy=False)


def _check_scale(column: Column, field: Field, known: np.ndarray, new: np.ndarray) -> None:
    """Refuse new numbers that are too far from the `known` ones for the same model to read them."""
    changed = "is on another scale in the file to predict: {}, where it was {}; correct it".format
    if column.unit and np.isnan(new).all():
        column.refuse(changed(f"in {column.unit}", f"in {field.unit}"))
    before, now = (abs(x[abs(x) > 0][:100_000]) for x in (known, new))
    if not len(before) or len(now) < 5:
        return
    low, usual, high = np.quantile(before, [0.01, 0.5, 1])
    size = np.median(now)
    if size > max(high, usual * _OTHER_SCALE) or size < min(low, usual / _OTHER_SCALE):
        from scipy.stats import fisher_exact  # slow to import, and seldom needed

        # A few values, as in a column of mostly zeros, can differ so much by chance.
        outside = (x > high if size > usual else x < low for x in (before, now))
        if fisher_exact([np.bincount(x, minlength=2) for x in outside]).pvalue < _NO_CHANCE:
            column.refuse(changed(f"about {size:.3g}", f"about {usual:.3g}"))


def _gives_away(values: np.ndarray, labels: np.ndarray, kind: Kind) -> bool:
    """Whether rows that are neighbours by value nearly always share a class. They come shuffled."""
    order = values.argsort(kind="stable")
    differ = np.diff(labels[order]) != 0
    counts = np.bincount(labels)
    borders = int(np.count_nonzero(counts)) - 1  # where even a perfect measurement changes class
    if kind == "category":
        differ = differ[np.diff(np.nan_to_num(values[order], nan=-1)) == 0]
        borders = 0
    by_chance = len(differ) * (1 - ((counts / len(order)) ** 2).sum())
    enough_rows = by_chance >= 8 + 2 * borders
    return enough_rows and differ.sum() - borders <= by_chance / 20


def _one_to_one(values: np.ndarray, labels: np.ndarray) -> bool:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return len(pd.unique(codes + len(distinct) * labels)) == len(distinct) == labels.max() + 1


def _classes(column: Column, notes: list[str]) -> Labels:
    codes, names = column.labels
    sizes = np.bincount(codes[codes >= 0])
    if len(names) < 2:
        held = f"has only one class, {listed(names)}" if names else "is empty"
        raise ValueError(f"the target {column.name!r} {held}; it needs at least two classes")
    continuous = column.numbers.prevail and not are_whole(column.numbers.values)
    if sizes.max() == 1 or (len(names) > FEW and (continuous or np.median(sizes) < 3)):
        raise ValueError(
            f"the target {column.name!r} looks continuous or like an identifier, with "
            f"{len(names):,} values; choose a column of classes"
        )
    check("classes", len(names))
    if lone := list(compress(names, sizes == 1)):
        notes.append(f"Classes with one row only, perhaps mistyped: {listed(lone)}.")
    if gaps := [name for name in names if name.lower() in NO_NUMBER - {"-"}]:
        notes.append(f"Taken as classes; empty these cells if they mean unknown: {listed(gaps)}.")
    if unlabelled := len(codes) - sizes.sum():
        notes.append(f"Rows with no {column.name!r}, and so not learnt from: {unlabelled:,}.")
    notes += _on_spellings(column.name, names)
    return column.labels
