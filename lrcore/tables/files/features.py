"""A table of features: its labelled rows for an estimator, and other tables read the same way."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd

from lrcore.tables.files.cells import NO_NUMBER, are_whole, matches, units
from lrcore.tables.files.columns import Column, Labels, Table
from lrcore.tables.files.kinds import FEW, IDENTIFIER, KINDS, Field, Kind, guess_kind
from lrcore.tables.files.limits import check
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import lookalikes, match
from lrcore.tables.files.roles import group_codes, need_columns

_SAMPLE = 2000  # rows that are enough to tell whether a column gives the target away
_OTHER_SCALE = 8  # Numbers this many times larger or smaller are probably in another unit.
_NO_CHANCE = 1e-6  # Before a run is stopped, luck must be this unlikely an explanation.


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

        What is new or empty becomes a gap. A column that is missing or on another scale is refused.
        """
        columns = self._lined_up(table, list(self.features))
        if missing := [name for name, column in columns.items() if column is None]:
            raise ValueError(f"the file to predict lacks the columns {listed(missing)}")
        notes = list(table.notes)
        values = {}
        for field, column in zip(self.fields, filter(None, columns.values()), strict=True):
            new = values[field] = _read(field, column, table, notes)
            if field.kind == "number":
                _check_scale(field, self.features[field.name].to_numpy(), new, column.unit)
            if not column.cells.drop_null():
                notes.append(f"{field.name!r} is empty, so the predictions do without it.")
        return _frame(values), notes

    def labels_of(self, table: Table) -> Labels | None:
        """The true classes in `table`, if it has any. The names are `classes`, then new ones."""
        column = self._lined_up(table, [self.target])[self.target]
        if column is None or not column.labels.names:
            return None
        codes, names = column.labels
        found = match(names, self.classes, shared=True)
        new = np.flatnonzero(found < 0)
        found[new] = len(self.classes) + np.arange(len(new))
        return Labels(np.append(found, -1)[codes], self.classes + [names[i] for i in new])

    def _lined_up(self, table: Table, wanted: list[str]) -> dict[str, Column | None]:
        """The column of `table` for each name. Without a header, only positions can tell."""
        names = self.header
        if table.has_header and self.has_header:
            names = list(table.columns)
        elif len(table.columns) != len(names):
            names = [name for name in names if name != self.target]
        if len(names) != len(table.columns):
            raise ValueError(
                f"without a header, the file to predict needs {len(names)} columns, "
                f"not {len(table.columns)}"
            )
        columns = [*table.columns.values(), None]
        return {name: columns[i] for name, i in zip(wanted, match(wanted, names), strict=True)}


def dataset(
    table: Table, target: str, group: str | None = None, kinds: Mapping[str, Kind] | None = None
) -> Dataset:
    """Split a table into features, labels and groups.

    `target` and `group` name columns. `kinds` maps a column to `number`, `date`, `category` or
    `ignore`, in place of the guess. Rows with no target are set aside. A column that is probably a
    group raises a `Question`, unless it has a kind, or `group` is given or is `""` for none.

    >>> from lrcore.tables import read_table
    >>> dataset(read_table(b"height,tree\\n7.9,oak\\n11.9,elm\\n8.2,oak\\n9.5,elm\\n"), "tree")
    Dataset 'table': 4 labelled rows
    2 classes of 'tree': 'elm', 'oak'
    features: 'height'
    """
    need_columns(table)
    notes = list(table.notes)
    answer = table.column(target)
    codes, classes = _classes(answer, notes)
    grouping = table.column(group) if group else None
    if grouping is answer:
        raise ValueError(f"{answer.name!r} cannot be both the target and the group")
    chosen = {
        table.columns.get(name) or table.column(name): kind for name, kind in (kinds or {}).items()
    }
    used = _kinds([c for c in table.columns.values() if c not in (answer, grouping)], chosen)
    if group is None:
        _ask_about_groups({c: kind for c, kind in used.items() if c not in chosen}, codes)
    rows = np.flatnonzero(codes >= 0)
    sample = np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLE), replace=False)
    values, recodings, giveaways = {}, [], []
    for column, kind in used.items():
        guess = column not in chosen
        if guess and kind in ("category", "identifier"):
            notes += _why_not_numbers(column, table)
        if kind in ("identifier", "ignore"):
            continue
        field = Field.learn(column, kind)
        field = field._replace(levels=tuple(sorted(field.levels)))  # as people look them up
        read = _read(field, column, table, notes)
        if np.isnan(read).all() and column.cells.drop_null():
            raise ValueError(f"column {column.name!r} cannot be read as a {kind}")
        telling = _gives_away(read[sample], codes[sample], kind)
        recodes = telling and guess and _one_to_one(read[rows], codes[rows])
        if recodes or column.cells.equals(answer.cells):
            recodings.append(column.name)
        elif telling and guess and kind == "number" and _is_serial(read[rows]):
            used[column] = "identifier"  # It tells the class only as the table is sorted.
        else:
            values[field] = read if len(rows) == len(table) else read[rows]
            giveaways += [column.name] if telling else []
            notes += _on_spellings(column.name, field.levels)
    notes += _on_left_out(used, recodings)
    if not values:
        raise ValueError(" ".join(["no column is left to use as a feature.", *notes]))
    return Dataset(
        table.name,
        _frame(values),
        codes[rows].astype(int),
        classes,
        group_codes(grouping)[rows] if grouping else None,
        answer.name,
        grouping.name if grouping else None,
        rows,
        notes,
        recodings,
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
    values, text = column.numbers_in(next(iter(units(column.distinct)), ""))
    if not 0 < text.sum() <= np.isfinite(values).sum():
        return []
    return [f"{column.name!r} is not read as numbers, since it has {table.first(column, text)}."]


def _on_spellings(name: str, levels: Sequence[str]) -> list[str]:
    alike = lookalikes(levels)
    return [f"Kept apart in {name!r}, though spelt almost alike: {listed(alike)}."] if alike else []


def _on_left_out(used: Mapping[Column, Kind], recodings: list[str]) -> list[str]:
    identifiers = [column for column, kind in used.items() if kind == "identifier"]
    numbered = [column.name for column in identifiers if column.cell(0).isdecimal()]
    worded = [column.name for column in identifiers if column.name not in numbered]
    unwanted = [column.name for column, kind in used.items() if kind == "ignore"]
    reasons = [
        ("row identifiers", "number", numbered),
        ("names or free text", "category", worded),
        ("constant or unwanted", None, unwanted),
        ("the target in other words", "category", recodings),
    ]
    return [
        Note(f"Left out as {why}: {listed(names)}.", option, names)
        for why, option, names in reasons
        if names
    ]


def _ask_about_groups(kinds: Mapping[Column, Kind], labels: np.ndarray) -> None:
    if names := [c.name for c, kind in kinds.items() if _may_be_group(c, kind, labels)]:
        raise Question(
            f"each value of {names[0]!r} lies in one class, as if its rows measured one item. "
            "Is there a group?",
            "group",
            [*names, ""],
        )


def _may_be_group(column: Column, kind: Kind, labels: np.ndarray) -> bool:
    """Whether a column has many values that repeat, each of them within one class."""
    if kind in ("ignore", "date") or (
        kind == "number" and not are_whole(column.numbers.values[:100])
    ):
        return False
    head = column.cells[: 10 * _SAMPLE]
    known = np.flatnonzero(head.is_valid().to_numpy() & (labels[: len(head)] >= 0))
    items = column.numbers.values if kind == "number" else pd.factorize(head.to_pandas())[0]
    labels = labels[known]
    distinct, first, item = np.unique(items[known], return_index=True, return_inverse=True)
    repeats = len(known) - len(distinct)
    shares = np.bincount(labels) / len(labels)
    many = max(FEW / 2, 2 * len(shares)) <= len(distinct) <= 2 * repeats
    if not many or (labels != labels[first][item]).any():
        return False
    # A measurement that decides the class does so in long stretches, and an item's number does not.
    borders = np.count_nonzero(np.diff(labels[first]))
    if kind == "number" and borders < max(len(shares) + 2, len(distinct) / 5):
        return bool(IDENTIFIER.fullmatch(column.name))
    return bool((shares @ shares) ** repeats < _NO_CHANCE)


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


def _check_scale(field: Field, known: np.ndarray, new: np.ndarray, unit: str) -> None:
    """Refuse new numbers that are too far from the `known` ones for the same model to read them."""

    def refuse(now: str, before: str) -> NoReturn:
        raise Question(
            f"in the file to predict, column {field.name!r} is on another scale: {now}, "
            f"where it was {before}; correct it, or leave it out:",
            "ignore",
            [field.name],
        )

    if unit and field.unit and unit != field.unit:
        refuse(f"in {unit}", f"in {field.unit}")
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
            refuse(f"about {size:.3g}", f"about {usual:.3g}")


def _gives_away(values: np.ndarray, labels: np.ndarray, kind: Kind) -> bool:
    """Whether rows that are neighbours by value nearly always share a class. They come shuffled."""
    order = values.argsort(kind="stable")
    differ = np.diff(labels[order]) != 0
    counts = np.bincount(labels)
    borders = int(np.count_nonzero(counts)) - 1  # where even a perfect measurement changes class
    if kind == "category":
        differ = differ[np.diff(np.nan_to_num(values[order], nan=-1)) == 0]
        borders = 0
    by_chance = len(differ) * (1 - ((counts / len(labels)) ** 2).sum())
    enough_rows = by_chance >= 8 + 2 * borders
    return bool(enough_rows and differ.sum() - borders <= by_chance / 20)


def _one_to_one(values: np.ndarray, labels: np.ndarray) -> bool:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return len(pd.unique(codes + len(distinct) * labels)) == len(distinct) == labels.max() + 1


def _classes(column: Column, notes: list[str]) -> Labels:
    codes, names = column.labels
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
        "Taken as classes; empty these cells if they mean unknown": [
            name for name in names if name.lower() in NO_NUMBER and name != "-"
        ],
    }
    notes += [f"{doubt}: {listed(classes)}." for doubt, classes in doubts.items() if classes]
    if unlabelled := (codes < 0).sum():
        notes.append(f"Rows with no {column.name!r}, and so not learnt from: {unlabelled:,}.")
    notes += _on_spellings(column.name, names)
    return column.labels
