"""A table of scores: which columns are the classes, and which holds the truth."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from lrcore.tables.files.cells import NO_NUMBER
from lrcore.tables.files.columns import Column, Table
from lrcore.tables.files.kinds import are_whole, classes_of, guess_kind
from lrcore.tables.files.limits import check
from lrcore.tables.files.names import Question, listed, loosely, match
from lrcore.tables.files.roles import TRUTH, group_codes, need_columns

_UNKNOWN = NO_NUMBER | {"-1", "-1.0"}  # no label, unless a column has that name
_SAMPLE = 2000  # rows that are enough to tell what a column is


class ScoreSet(NamedTuple):
    """The rows of a table that have any score, ready for `rescore`."""

    columns: list[str]  # one a class, or one probability for two classes
    classes: list[str]  # spelled as in the labels
    scores: np.ndarray  # a gap rules its class out
    labels: np.ndarray  # indices into `classes`; −1 where unknown
    groups: np.ndarray | None
    rows: np.ndarray  # where each row is in the table
    probabilities: bool  # or else log scores
    notes: list[str]

    def __repr__(self) -> str:
        kind = "probabilities" if self.probabilities else "log scores"
        size = f"{len(self.rows):,} rows of {kind}, {(self.labels >= 0).sum():,} labelled"
        return "\n".join(
            [size, f"{len(self.classes):,} classes: {listed(self.classes)}", *self.notes]
        )


class _Family(NamedTuple):
    """The columns whose names fit one pattern, such as `p_*`."""

    pattern: str
    stems: dict[Column, str]  # what stands for the star
    found: list[Column | None]  # for each label
    named: tuple[Column, ...]  # those that are found, in their own order

    def places(self, columns: Sequence[Column]) -> np.ndarray:
        """Where in `columns` each label's is, or −1; and a last −1, for gaps."""
        place: dict[Column | None, int] = {column: i for i, column in enumerate(columns)}
        return np.array([place.get(column, -1) for column in (*self.found, None)])


def score_set(
    table: Table,
    label: str | None = None,
    group: str | None = None,
    ignore: Sequence[str] = (),
    scores: Sequence[str] = (),
) -> ScoreSet:
    """Split a table into scores, labels and groups.

    The score columns are those that the labels name, with any text round the name that they all
    share. `scores` names them outright, or by patterns such as `Forest*`; `ignore` rules some out.

    >>> from lrcore.tables import read_table
    >>> score_set(read_table(b"tree,P(oak),P(elm),age\\noak,.9,.1,7.5\\nelm,.4,.6,2.5\\n"), "tree")
    2 rows of probabilities, 2 labelled
    2 classes: 'oak', 'elm'
    Not scores, so only carried along: 'age'.
    Read the scores as probabilities.
    """
    need_columns(table)
    truth, grouping = (None if name is None else table.column(name) for name in (label, group))
    if truth is not None and truth is grouping:
        raise ValueError(f"{truth.name!r} cannot be both the label and the group")
    taken = [truth, grouping, *map(table.column, ignore)]
    others = [column for column in table.columns.values() if column not in taken]
    offered = _chosen(table, others, [scores] if isinstance(scores, str) else scores) or others
    notes = list(table.notes)
    namer = truth or next(iter(_naming_columns(table, offered)), None)
    codes, names = classes_of(namer, notes) if namer else (np.full(len(table), -1), [])
    family, *rivals = _families(names, offered)
    known = [name for name in names if name.lower() not in _UNKNOWN]
    classes = known if len(known) == 2 else names
    columns = list(filter(_is_probability, offered)) if len(classes) == 2 else []
    if columns and len(family.named) < 2:
        if len(columns) > 1:
            raise Question("which column is the probability?", "scores", [c.name for c in columns])
        labels = np.append(match(names, classes), -1)[codes]
        values = _two_classes(table, columns[0], labels, classes, notes)
    else:
        for code, name in enumerate(names if truth else []):
            if name in known and not family.found[code]:
                raise ValueError(
                    f"the label {name[:40]!r} in row {table.rows[np.argmax(codes == code)]} is not "
                    "the name of a score column; put each class's name in the header of its column"
                    + ", or give one column of probabilities from 0 to 1"
                    * (len(classes) == 2)
                )
        if rivals and len(family.named) > 1:
            choices = [each.pattern for each in (family, *rivals)]
            if len(_chosen(table, offered, choices)) < sum(len(f.stems) for f in (family, *rivals)):
                choices = [",".join(c.name for c in f.named) for f in (family, *rivals)]  # overlap
            raise Question("the labels name several models' scores. Which?", "scores", choices)
        complete = bool(truth and (family.places(family.named)[codes] >= 0).all())
        columns = offered if scores else _score_columns(family, complete)
        if len(columns) < 2:
            raise ValueError(
                "a table of scores needs a column of numbers for each of two or more classes, "
                "or one of probabilities and --label"
            )
        check("classes", len(columns))
        if truth and not scores and (unnamed := [c.name for c in columns if c not in family.named]):
            notes.append(
                f"Taken as classes, though no label names them: {listed(unnamed)}. "
                "If one is not a score, leave it out with --ignore."
            )
        labels, values = family.places(columns)[codes], _values(table, columns)
        classes = [family.stems.get(column, column.name) for column in columns]
        for name, i in zip(names, family.places(columns), strict=False):
            if i >= 0 and name != f"{classes[i]}.0":
                classes[i] = name
    if left := [column.name for column in others if column not in columns]:
        notes.append(f"Not scores, so only carried along: {listed(left)}.")
    values, probabilities, rows = _with_gaps_ruled_out(values, notes)
    labels = labels[rows] if truth else np.full(len(rows), -1)
    best = values.argmax(1)
    if len(best) > 20 and (best == best[0]).all():
        notes.append(f"{classes[best[0]]!r} is highest in every row. Is it really a score?")
    if (values.argmin(1) == labels).sum() > 20 + 3 * (best == labels).sum():
        notes.append("The true class mostly has the lowest score. If these are costs, negate them.")
    groups = None if grouping is None else group_codes(grouping)[rows]
    used = [column.name for column in columns]
    return ScoreSet(used, classes, values, labels, groups, rows, probabilities, notes)


def guess_label(table: Table) -> str | None:
    """The column whose values name the score columns, unless it is the model's own answer."""
    naming = _naming_columns(table, list(table.columns.values()))
    for column, agreement in sorted(naming.items(), key=lambda c: not TRUTH.fullmatch(c[0].name)):
        if TRUTH.fullmatch(column.name) or (agreement < 1 and "pred" not in column.name.lower()):
            return column.name
    return None


def looks_like_scores(table: Table) -> bool:
    """Whether a column names the others, or the numbers are all negative or add up to 1."""
    columns = list(table.columns.values())
    if _naming_columns(table, columns):
        return True
    values = _sample([c for c in columns if not are_whole(c.numbers.values[:_SAMPLE])])
    return len(values) > 1 and bool(
        not (values > 0).any() or np.allclose(values.sum(0), 1, atol=0.02)
    )


def _chosen(table: Table, columns: list[Column], patterns: Sequence[str]) -> list[Column]:
    chosen: set[Column] = set()
    for pattern in patterns:
        fits = [c for c in columns if fnmatchcase(c.name, pattern.replace("[", "[[]"))]
        chosen.update(fits or map(table.column, pattern.split(",")))
    return [column for column in columns if column in chosen]


def _families(labels: list[str], columns: list[Column]) -> list[_Family]:
    """The one rule of matching: the patterns under which most labels name a column of numbers."""
    columns = list(filter(_holds_numbers, columns))
    around = {("", ""): None}
    for label in labels[:5]:
        name = "[ _.-]".join(map(re.escape, loosely(label).split(" ")))
        whole = re.compile(rf"(?<!\d)0*{name}(?!\d)" if name.isdecimal() else name, re.I)
        for column in columns:
            for part in whole.finditer(column.name):
                around[column.name[: part.start()], column.name[part.end() :]] = None
    families: dict[tuple[Column, ...], _Family] = {}
    for before, after in around:
        fitting = [c for c in columns if c.name.startswith(before) and c.name.endswith(after)]
        stems = {c: c.name.removeprefix(before).removesuffix(after) for c in fitting}
        index = match(labels, list(stems.values()))
        found = [fitting[i] if i >= 0 else None for i in index]
        named = tuple(fitting[i] for i in np.unique(index[index >= 0]))
        families.setdefault(named, _Family(f"{before}*{after}", stems, found, named))
    most = max(map(len, families))
    return [family for named, family in families.items() if len(named) == most]


def _naming_columns(table: Table, offered: list[Column]) -> dict[Column, float]:
    """The columns whose values name others, with how often they name the highest."""
    naming: dict[Column, float] = {}
    most = min(len(offered), len(table) / 2) + 2
    few = [c for c in table.columns.values() if 1 < len(c.cells[:_SAMPLE].unique()) <= most]
    for column in few[:10] + few[10:][-10:]:  # A table of scores has few such columns.
        codes, names = column.labels
        for family in _families(names, offered)[:4]:
            labels = family.places(family.named)[codes[:_SAMPLE]]
            if len(family.named) > max(1, len(names) / 2) and (labels >= 0).any():
                values = np.nan_to_num(_sample(family.named), nan=-np.inf)[:, labels >= 0]
                own = values[labels[labels >= 0], np.arange(values.shape[1])]
                agreement, chance = np.mean(own == values.max(0)), 1 / len(values)
                # Classes 1 and 2 beside features x1 and x2 are a coincidence.
                scoring = agreement > chance + (1 - chance) / 3 and not are_whole(own)
                if family.pattern == "*" or scoring:
                    naming[column] = max(agreement, naming.get(column, 0))
    return naming


def _score_columns(family: _Family, complete: bool) -> list[Column]:
    """The columns that the labels name, and those of classes that no label happens to name."""
    named = family.named
    columns = [c for c in family.stems if c in named or guess_kind(c) != "identifier"]
    columns = [c for c in columns if c in named or not np.isnan(c.numbers.values).all()]
    if not all(map(_holds_counts, columns)):
        columns = [c for c in columns if c in named or not _holds_counts(c)]
    values, is_named = _sample(columns), np.array([c in named for c in columns], bool)
    if is_named.all() or _add_up(values.sum(0)):
        return columns
    if len(named) > 1 and _add_up(values[is_named].sum(0)):
        return list(named)
    for j in np.flatnonzero(~is_named)[::-1] if len(columns) > 2 else ():
        if _add_up(values.sum(0) - values[j]):
            return columns[:j] + columns[j + 1 :]
    if len(named) < 2 and any(map(_add_up, values.cumsum(0)[1:])):
        raise ValueError("only some of the columns add up to 1; name the classes with --scores")
    if complete and family.pattern == "*" and len(named) > 1:  # Only those among the named.
        inside = slice(columns.index(named[0]), columns.index(named[-1]) + 1)
        columns, values, is_named = columns[inside], values[inside], is_named[inside]
    if len(columns) < 3:
        return columns
    # A class's scores lie among the others, and spread about as widely.
    values = np.ma.masked_invalid(values).clip(-1e100, 1e100)
    usual = is_named if len(named) > 1 else np.ones(len(columns), bool)
    centre, spread = np.ma.median(values, axis=1), values.std(1)
    width = np.ma.median(spread[usual])
    near = abs(centre - np.ma.median(centre[usual])) <= 4 * width
    alike = np.ma.filled(near & (spread >= width / 3), True)
    odd = [column for column, fits in zip(columns, is_named | alike, strict=True) if not fits]
    if odd and len(named) < 2:
        raise ValueError(
            f"the numbers of {listed([column.name for column in odd])} are unlike the other "
            "scores; leave them out with --ignore, or name every score column with --scores"
        )
    return [column for column in columns if column not in odd]


def _sample(columns: Sequence[Column]) -> np.ndarray:
    """The first rows, with a row of the result for each column."""
    return np.array([column.numbers.values[:_SAMPLE] for column in columns], ndmin=2)


def _add_up(total: np.ndarray) -> bool:
    """To 1 or 100, but for rounding, which does not add to most rows."""
    total = total[~np.isnan(total)]
    total = total / 100 if (total > 10).any() else total
    return bool((abs(total - 1) < 0.021).sum() > 0.99 * len(total) and np.mean(total > 1.001) < 0.5)


def _holds_numbers(column: Column) -> bool:
    values, text = column.numbers
    return bool(text[:_SAMPLE].sum() <= (~np.isnan(values[:_SAMPLE])).sum())


def _holds_counts(column: Column) -> bool:
    return not (column.numbers.values < 0).any() and are_whole(column.numbers.values)


def _is_probability(column: Column) -> bool:
    values = column.numbers.values
    return not ((values < 0) | (values > 1)).any() and not are_whole(values)


def _values(table: Table, columns: list[Column]) -> np.ndarray:
    for column in columns:
        table.column(column.name)  # Refuses a name that two columns share.
        wrong = column.numbers.text | np.isposinf(column.numbers.values)
        if wrong.any():
            row = int(wrong.argmax())
            raise ValueError(
                f"the score column {column.name!r} has {column.cell(row)!r} in row "
                f"{table.rows[row]}, where a number should be"
            )
    return np.column_stack([column.numbers.values for column in columns])


def _two_classes(
    table: Table, column: Column, labels: np.ndarray, classes: list[str], notes: list[str]
) -> np.ndarray:
    """One probability is that of the class in its name, or else of the class that it rises with."""
    chance = _values(table, [column])[:, 0]
    name = f" {loosely(column.name)} "
    said = [bool(re.search(rf"\W{re.escape(loosely(c))}\W", name)) for c in classes]
    means = [np.nan_to_num(chance[labels == i], nan=0.5).mean() for i in (0, 1)]
    positive = int(np.argmax(said if sum(said) == 1 else means))
    notes.append(f"Read {column.name!r} as the probability of {classes[positive]!r}.")
    return np.column_stack([1 - chance, chance] if positive else [chance, 1 - chance])


def _with_gaps_ruled_out(
    values: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, bool, np.ndarray]:
    """The rows that have any score, whether they are probabilities, and their places."""
    rows = np.flatnonzero(np.isfinite(values).any(1))
    if not len(rows):
        raise ValueError("the score columns are empty")
    if len(rows) < len(values):
        notes.append(f"Rows with no scores, and so no prediction: {len(values) - len(rows):,}.")
        values = values[rows]
    gaps = np.isnan(values)
    if gaps.any():
        notes.append(f"Rows in which a missing score rules its class out: {gaps.any(1).sum():,}.")
    values[gaps] = 0
    if values.min() >= 0 and np.isclose(np.median(values.sum(1)), 100, atol=1):
        values /= 100
    probabilities = bool(values.min() >= 0 and values.max() <= 1 + 1e-6)
    if probabilities:
        notes.append("Read the scores as probabilities.")
    else:
        values[gaps] = -np.inf
    return values, probabilities, rows
