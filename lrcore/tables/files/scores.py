"""A table of scores: which columns are the classes, and which holds the truth."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import compress
from typing import NamedTuple, NoReturn

import numpy as np

from lrcore.helpers.probabilities import are_probabilities
from lrcore.tables.files.cells import NO_NUMBER, are_whole
from lrcore.tables.files.columns import Column, Labels, Table
from lrcore.tables.files.kinds import FEW, guess_kind
from lrcore.tables.files.limits import check
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import lookalikes, loosely, match
from lrcore.tables.files.roles import TRUTH, group_codes, need_columns

_UNKNOWN = NO_NUMBER | {"-1", "-1.0"}  # no label, unless a column has that name
_SAMPLE = 2000  # rows that are enough to tell what a column is


class ScoreSet(NamedTuple):
    """The rows of a table that have any score, ready for `rescore`."""

    columns: list[str]  # one a class, or one probability or logit for two classes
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


class _Pattern(NamedTuple):
    """The columns whose names fit one pattern, such as `p_*`."""

    text: str
    stems: dict[Column, str]  # what stands for the star
    found: list[Column | None]  # for each label
    named: tuple[Column, ...]  # those that are found, in their own order

    def places(self, columns: Sequence[Column]) -> np.ndarray:
        """Where in `columns` each label's is, or −1; and a last −1, for gaps."""
        place: dict[Column | None, int] = {column: i for i, column in enumerate(columns)}
        return np.array([place.get(column, -1) for column in (*self.found, None)])

    def classes(self, columns: Sequence[Column], labels: list[str]) -> list[str]:
        """The class of each column, spelt as its label is, unless that only adds `.0`."""
        stems = [self.stems.get(column, column.name) for column in columns]
        return [
            stem if i < 0 or labels[i] == f"{stem}.0" else labels[i]
            for stem, i in zip(stems, match(stems, labels), strict=True)
        ]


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
    truth, grouping = (table.column(name) if name else None for name in (label, group))
    if truth and truth is grouping:
        raise ValueError(f"{truth.name!r} cannot be both the label and the group")
    taken = [truth, grouping, *map(table.column, ignore)]
    others = [column for column in table.columns.values() if column not in taken]
    offered = _chosen(table, others, [scores] if isinstance(scores, str) else scores) or others
    notes = list(table.notes)
    namer = truth or next(iter(naming_columns(table, offered)), None)
    codes, names = namer.labels if namer else Labels(np.full(len(table), -1), [])
    pattern, *rivals = _patterns(names, offered)
    known = [name for name in names if name.lower() not in _UNKNOWN]
    classes = known if len(known) == 2 else names
    if len(classes) == 2 and len(pattern.named) < 2 and (columns := _lone_score(offered)):
        labels = np.append(match(names, classes), -1)[codes]
        values = _two_classes(table, columns[0], labels, classes, notes)
    else:
        if truth:
            unnamed = [i for i, name in enumerate(names) if name in known and not pattern.found[i]]
            _check_labels(table, truth, unnamed)
        if rivals and len(pattern.named) > 1:
            _ask_which_model(table, offered, [pattern, *rivals])
        all_labelled = bool(truth and (pattern.places(pattern.named)[codes] >= 0).all())
        columns = offered if scores else _score_columns(pattern, all_labelled, notes)
        if len(columns) < 2:
            raise Question(
                "a table of scores needs a column of numbers for each of two or more classes, "
                "or one such column and the true classes",
                "label",
            )
        check("classes", len(columns))
        labels = pattern.places(columns)[codes]
        values = _values(table, columns)
        classes = pattern.classes(columns, names)
        if respelt := [name for name in lookalikes(names) if name not in classes]:
            notes.append(
                f"Taken as the score column that is spelt almost alike: {listed(respelt)}."
            )
    if left := [column.name for column in others if column not in columns]:
        notes.append(Note(f"Not scores, so only carried along: {listed(left)}.", "scores"))
    values, probabilities, rows = _with_gaps_ruled_out(values, notes)
    labels = labels[rows] if truth else np.full(len(rows), -1)
    notes += _doubts(values, labels, classes)
    groups = group_codes(grouping)[rows] if grouping else None
    used = [column.name for column in columns]
    return ScoreSet(used, classes, values, labels, groups, rows, probabilities, notes)


def _lone_score(columns: list[Column]) -> list[Column]:
    """For two classes: the only column of probabilities, or else the only one of fractions."""
    probabilities = list(filter(is_probability, columns))
    if len(probabilities) > 1:
        names = [column.name for column in probabilities]
        raise Question("which column is the probability?", "scores", names)
    fractions = [column for column in columns if not are_whole(column.numbers.values)]
    return probabilities or (fractions if len(fractions) == 1 else [])


def _check_labels(table: Table, truth: Column, unnamed: list[int]) -> None:
    if unnamed:
        raise ValueError(
            f"the label {table.first(truth, truth.labels.codes == unnamed[0])} is not the name of "
            "a score column; put each class's name in the header of its column"
        )


def _ask_which_model(table: Table, columns: list[Column], patterns: list[_Pattern]) -> NoReturn:
    choices = [pattern.text for pattern in patterns]
    overlap = len(_chosen(table, columns, choices)) < sum(len(each.stems) for each in patterns)
    if overlap:
        choices = [",".join(column.name for column in each.named) for each in patterns]
    raise Question("the labels name several models' scores. Which?", "scores", choices)


def _doubts(values: np.ndarray, labels: np.ndarray, classes: list[str]) -> Iterator[str]:
    best = values.argmax(1)
    if len(best) > FEW and (best == best[0]).all():
        yield f"{classes[best[0]]!r} is highest in every row. Is it really a score?"
    if (values.argmin(1) == labels).sum() > FEW + 3 * (best == labels).sum():
        yield "The true class mostly has the lowest score. If these are costs, negate them."


def guess_label(table: Table) -> str | None:
    """The column whose values name the score columns, unless it is the model's own answer."""
    naming = naming_columns(table, list(table.columns.values()))
    for column, agreement in sorted(naming.items(), key=lambda c: not TRUTH.fullmatch(c[0].name)):
        if TRUTH.fullmatch(column.name) or (agreement < 1 and "pred" not in column.name.lower()):
            return column.name
    return None


def _chosen(table: Table, columns: list[Column], patterns: Sequence[str]) -> list[Column]:
    chosen: set[Column] = set()
    for pattern in patterns:
        fits = [c for c in columns if fnmatchcase(c.name, pattern.replace("[", "[[]"))]
        chosen.update(fits or map(table.column, pattern.split(",")))
    return [column for column in columns if column in chosen]


def _patterns(labels: list[str], columns: list[Column]) -> list[_Pattern]:
    """The one rule of matching: the patterns under which most labels name a column of numbers."""
    columns = list(filter(_holds_numbers, columns))
    around = {("", ""): None}
    for label in labels[:5]:
        name = "[ _.-]".join(map(re.escape, loosely(label).split(" ")))
        whole = re.compile(rf"(?<!\d)0*{name}(?!\d)" if name.isdecimal() else name, re.I)
        for column in columns:
            for part in whole.finditer(column.name):
                around[column.name[: part.start()], column.name[part.end() :]] = None
    patterns: dict[tuple[Column, ...], _Pattern] = {}
    for before, after in around:
        fitting = [c for c in columns if c.name.startswith(before) and c.name.endswith(after)]
        stems = {c: c.name.removeprefix(before).removesuffix(after) for c in fitting}
        index = match(labels, list(stems.values()), shared=True)
        found = [fitting[i] if i >= 0 else None for i in index]
        named = tuple(fitting[i] for i in np.unique(index[index >= 0]))
        patterns.setdefault(named, _Pattern(f"{before}*{after}", stems, found, named))
    most = max(map(len, patterns))
    return [pattern for named, pattern in patterns.items() if len(named) == most]


def naming_columns(table: Table, offered: list[Column]) -> dict[Column, float]:
    """The columns whose values name others, with how often they name the highest."""
    naming: dict[Column, float] = {}
    most = min(len(offered), len(table) / 2) + 2
    few = [c for c in table.columns.values() if 1 < len(c.cells[:_SAMPLE].unique()) <= most]
    for column in few[:10] + few[10:][-10:]:  # A table of scores has few such columns.
        codes, names = column.labels
        for pattern in _patterns(names, offered)[:4]:
            labels = pattern.places(pattern.named)[codes[:_SAMPLE]]
            if len(pattern.named) > max(1, len(names) / 2) and (labels >= 0).any():
                values = np.nan_to_num(_sample(pattern.named), nan=-np.inf)[:, labels >= 0]
                own = values[labels[labels >= 0], np.arange(values.shape[1])]
                agreement = np.mean(own == values.max(0))
                chance = 1 / len(values)
                # Classes 1 and 2 beside features x1 and x2 are a coincidence.
                scoring = agreement > chance + (1 - chance) / 3 and not are_whole(own)
                if pattern.text == "*" or scoring:
                    naming[column] = max(agreement, naming.get(column, 0))
    return naming


def _score_columns(pattern: _Pattern, all_labelled: bool, notes: list[str]) -> list[Column]:
    """The columns that the labels name, and those of classes that no label happens to name."""
    named = list(pattern.named)
    unnamed = [c for c in pattern.stems if c not in named and guess_kind(c) == "number"]
    if not all(map(_holds_counts, named + unnamed)):
        unnamed = [column for column in unnamed if not _holds_counts(column)]
    if not unnamed or (len(named) > 1 and _add_up(named)):
        return named
    if not _add_up(named + unnamed):
        alike = _on_one_scale(unnamed, named if len(named) > 1 else named + unnamed)
        in_part = any(_add_up((named + unnamed)[:end]) for end in range(2, len(unnamed)))
        if len(named) < 2 and (alike != unnamed or in_part):
            raise Question("the columns of numbers are unlike. Which are the scores?", "scores")
        unnamed = alike
        if all_labelled and pattern.text == "*":  # Only its place could make it a class.
            order = list(pattern.stems)
            among = order[order.index(named[0]) : order.index(named[-1])]
            unnamed = [column for column in alike if column in among]
    if named and (names := [column.name for column in unnamed]):
        taken = f"Taken as classes, though no label names them: {listed(names)}."
        notes.append(Note(taken, "ignore", names))
    return [column for column in pattern.stems if column in named or column in unnamed]


def _on_one_scale(columns: list[Column], usual: list[Column]) -> list[Column]:
    """The columns whose numbers lie among the `usual` ones, and spread about as widely."""

    def measure(these: list[Column]) -> tuple[np.ndarray, np.ndarray]:
        values = np.ma.masked_invalid(_sample(these)).clip(-1e100, 1e100)  # squares stay finite
        return np.ma.median(values, axis=1), values.std(1)

    centres, spreads = measure(columns)
    centre, spread = map(np.ma.median, measure(usual))
    alike = (abs(centres - centre) <= 4 * spread) & (spreads >= spread / 3)
    return list(compress(columns, np.ma.filled(alike, True)))


def _sample(columns: Sequence[Column]) -> np.ndarray:
    """The first rows, with a row of the result for each column."""
    return np.array([column.numbers.values[:_SAMPLE] for column in columns], ndmin=2)


def _add_up(columns: list[Column]) -> bool:
    """To 1 or 100, but for rounding, which does not add to most rows."""
    total = _sample(columns).sum(0)
    total = total[~np.isnan(total)]
    total = total / 100 if (total > 10).any() else total
    nearly_one = abs(total - 1) < 0.021  # as after rounding to two places
    return bool(nearly_one.sum() > 0.99 * len(total) and np.mean(total > 1.001) < 0.5)


def _holds_numbers(column: Column) -> bool:
    values, text = column.numbers
    return bool(text[:_SAMPLE].sum() <= (~np.isnan(values[:_SAMPLE])).sum())


def _holds_counts(column: Column) -> bool:
    return not (column.numbers.values < 0).any() and are_whole(column.numbers.values)


def is_probability(column: Column) -> bool:
    values = column.numbers.values
    return not ((values < 0) | (values > 1)).any() and not are_whole(values)


def _values(table: Table, columns: list[Column]) -> np.ndarray:
    for column in columns:
        table.column(column.name)  # Refuses a name that two columns share.
        wrong = column.numbers.text | np.isposinf(column.numbers.values)
        if wrong.any():
            raise ValueError(
                f"the score column {column.name!r} has {table.first(column, wrong)}, "
                "where a number should be"
            )
    return np.column_stack([column.numbers.values for column in columns])


def _two_classes(
    table: Table, column: Column, labels: np.ndarray, classes: list[str], notes: list[str]
) -> np.ndarray:
    """One score is that of the class in its name, or else of the class that it rises with."""
    score = _values(table, [column])[:, 0]
    name = f" {loosely(column.name)} "
    said = [bool(re.search(rf"\W{re.escape(loosely(c))}\W", name)) for c in classes]
    means = [np.nan_to_num(score[labels == i], nan=0.5).mean() for i in (0, 1)]
    positive = int(np.argmax(said if sum(said) == 1 else means))
    kind, other = ("probability", 1 - score) if is_probability(column) else ("log-odds", -score)
    notes.append(f"Read {column.name!r} as the {kind} of {classes[positive]!r}.")
    pair = np.column_stack([other, score] if positive else [score, other])
    return pair if kind == "probability" else pair / 2  # They differ by the log-odds.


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
    probabilities = are_probabilities(values)
    if probabilities:
        notes.append("Read the scores as probabilities.")
    else:
        values[gaps] = -np.inf
    return values, probabilities, rows
