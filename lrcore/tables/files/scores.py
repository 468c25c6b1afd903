"""A table of scores: which columns are the classes, and which holds the truth."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.helpers.probabilities import are_probabilities
from lrcore.tables.files.cells import NO_NUMBER, are_whole
from lrcore.tables.files.columns import Column, Labels, Table
from lrcore.tables.files.kinds import FEW, guess_kind
from lrcore.tables.files.limits import check
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import lookalikes, loosely, match

_UNKNOWN = NO_NUMBER | {"-1", "-1.0"}  # no label, unless a column has that name
_HUGE = 1e100  # Such a score stands for an impossible class, and its square would overflow.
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


class _Pattern(NamedTuple):
    """The columns whose names fit one pattern, such as `p_*`."""

    text: str
    stems: dict[Column, str]  # what stands for the star
    named: dict[Column, str]  # those that a label names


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
    >>> table = read_table(b"tree,P(oak),P(elm),age\\noak,.9,.1,7.5\\nelm,.4,.6,2.5\\n")
    >>> found = score_set(table, "tree")
    >>> found.classes, found.notes[0]
    (['oak', 'elm'], "Not scores, so only carried along: 'age'.")
    """
    truth, grouping, others = table.split(label, group, ignore)
    offered = _chosen(table, others, [scores] if isinstance(scores, str) else scores) or others
    notes = list(table.notes)
    unlabelled = Labels(np.full(len(table), -1), [])
    namers = [truth] if truth else map(table.columns.__getitem__, naming_columns(table, offered))
    said = next((column.labels for column in namers), unlabelled)
    pattern, *rivals = _patterns(said.names, offered)
    known = [name for name in said.names if name.lower() not in _UNKNOWN]
    classes = known if len(known) == 2 else said.names
    if len(classes) == 2 and len(pattern.named) < 2 and (columns := _lone_score(offered)):
        values = _two_classes(table, columns[0], said.among(classes), classes, notes)
    else:
        unnamed = said.among(list(pattern.named.values())) < 0
        if truth and (stray := unnamed & (said.among(known) >= 0)).any():
            raise ValueError(
                f"the label {table.first(truth, stray)} is not the name of a score column; "
                "put each class's name in the header of its column"
            )
        if rivals and len(pattern.named) > 1:
            choices = [_as_choice(each) for each in (pattern, *rivals)]
            raise Question("the labels name several models' scores. Which?", "scores", choices)
        all_labelled = bool(truth) and not unnamed.any()
        columns = offered if scores else _score_columns(pattern, all_labelled, notes)
        values = _values(table, columns)
        classes = _spelt_as([pattern.stems.get(c, c.name) for c in columns], said.names, notes)
    if len(classes) < 2:
        raise Question(
            "a table of scores needs a column of numbers for each of two or more classes, "
            "or one such column and the true classes",
            "label",
        )
    if left := [column.name for column in others if column not in columns]:
        notes.append(Note(f"Not scores, so only carried along: {listed(left)}.", "scores"))
    values, probabilities, rows = _with_gaps_ruled_out(values, notes)
    labels = (said if truth else unlabelled).among(classes)[rows]
    best = values.argmax(1)
    if len(best) > FEW and (best == best[0]).all():
        notes.append(f"{classes[best[0]]!r} is highest in every row. Is it really a score?")
    if (values.argmin(1) == labels).sum() > FEW + 3 * (best == labels).sum():
        notes.append("The true class mostly has the lowest score. If these are costs, negate them.")
    groups = grouping.groups[rows] if grouping else None
    used = [column.name for column in columns]
    return ScoreSet(used, classes, values, labels, groups, rows, probabilities, notes)


def _chosen(table: Table, columns: list[Column], patterns: Sequence[str]) -> list[Column]:
    chosen: list[Column] = []
    for pattern in patterns:
        fits = [c for c in columns if fnmatchcase(c.name, pattern.replace("[", "[[]"))]
        chosen += fits or map(table.column, pattern.split(","))
    return [column for column in columns if column in chosen]


def _as_choice(pattern: _Pattern) -> str:
    """A star alone would choose every model's columns."""
    return ",".join(pattern.named.values()) if pattern.text == "*" else pattern.text


def _patterns(labels: list[str], columns: list[Column]) -> list[_Pattern]:
    """The one rule of matching: the patterns under which most labels name a column of numbers."""
    columns = [column for column in columns if column.numbers.prevail]
    around = {("", ""): None}
    for label in labels[:5]:
        name = "[ _.-]".join(map(re.escape, loosely(label).split(" ")))
        whole = re.compile(rf"(?<!\d)0*{name}(?!\d)" if name.isdecimal() else name, re.I)
        for column in columns:
            for part in whole.finditer(column.name):
                around[column.name[: part.start()], column.name[part.end() :]] = None
    patterns: dict[tuple, _Pattern] = {}
    for before, after in around:
        fitting = [c for c in columns if c.name.startswith(before) and c.name.endswith(after)]
        stems = {c: c.name.removeprefix(before).removesuffix(after) for c in fitting}
        found = np.unique(match(labels, list(stems.values()), shared=True))
        named = {fitting[i]: stems[fitting[i]] for i in found if i >= 0}
        patterns.setdefault(tuple(named), _Pattern(f"{before}*{after}", stems, named))
    most = max(map(len, patterns))
    return [pattern for pattern in patterns.values() if len(pattern.named) == most]


def naming_columns(table: Table, offered: list[Column]) -> dict[str, float]:
    """The columns whose values name others, with how often they name the highest."""
    naming = {}
    most = min(len(offered), len(table) / 2) + 2
    few = [c for c in table.columns.values() if 1 < len(c.cells[:_SAMPLE].unique()) <= most]
    for column in few[:10] + few[10:][-10:]:  # A table of scores has few such columns.
        for text, _, named in _patterns(column.labels.names, offered)[:4]:
            labels = column.labels.among(list(named.values()))[:_SAMPLE]
            if len(named) > max(1, len(column.labels.names) / 2) and labels.max() >= 0:
                values = _sample(list(named)).fillna(-np.inf).to_numpy()[labels >= 0]
                own = values[np.arange(len(values)), labels[labels >= 0]]
                agreement = np.mean(own == values.max(1))
                chance = 1 / len(named)
                # Classes 1 and 2 beside features x1 and x2 are a coincidence.
                if text == "*" or (agreement > chance + (1 - chance) / 3 and not are_whole(own)):
                    naming[column.name] = agreement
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
        in_part = any(_add_up(unnamed[:end]) for end in range(2, len(unnamed)))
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
    return [column for column in pattern.stems if column in named + unnamed]


def _on_one_scale(columns: list[Column], usual: list[Column]) -> list[Column]:
    """The columns whose numbers lie among the `usual` ones, and spread about as widely."""
    these, known = (_sample(each).mask(lambda x: abs(x) > _HUGE) for each in (columns, usual))
    spread = known.std().median()
    far = abs(these.median() - known.median().median()) > 4 * spread
    return list(compress(columns, ~(far | (these.std() < spread / 3))))


def _sample(columns: list[Column]) -> pd.DataFrame:
    return pd.DataFrame(np.transpose([column.numbers.values[:_SAMPLE] for column in columns]))


def _add_up(columns: list[Column]) -> bool:
    """To 1 or 100, but for rounding, which does not add to most rows."""
    total = _sample(columns).dropna().sum(axis=1)
    total /= 100 if total.max() > 10 else 1
    nearly_one = abs(total - 1) < 0.021  # as after rounding to two places
    return nearly_one.mean() > 0.99 and total.median() <= 1.001


def _holds_counts(column: Column) -> bool:
    return not (column.numbers.values < 0).any() and are_whole(column.numbers.values)


def is_probability(column: Column) -> bool:
    values = column.numbers.values
    return not ((values < 0) | (values > 1)).any() and not are_whole(values)


def _spelt_as(stems: list[str], labels: list[str], notes: list[str]) -> list[str]:
    """The class of each column, spelt as its label is, unless that only adds `.0`."""
    classes = [
        stem if i < 0 or labels[i] == f"{stem}.0" else labels[i]
        for stem, i in zip(stems, match(stems, labels), strict=True)
    ]
    if respelt := [name for name in lookalikes(labels) if name not in classes]:
        notes.append(f"Taken as the score column that is spelt almost alike: {listed(respelt)}.")
    return classes


def _values(table: Table, columns: list[Column]) -> np.ndarray:
    check("classes", len(columns))
    for column in columns:
        values, text = table.column(column.name).numbers  # Refuses a name that two columns share.
        if (wrong := text | np.isposinf(values)).any():
            raise ValueError(
                f"the score column {column.name!r} has {table.first(column, wrong)}, "
                "where a number should be"
            )
    return np.array([column.numbers.values for column in columns]).T.copy()


def _lone_score(columns: list[Column]) -> list[Column]:
    """For two classes: the only column of probabilities, or else the only one of fractions."""
    fractions = [column for column in columns if not are_whole(column.numbers.values)]
    probabilities = [column.name for column in fractions if is_probability(column)]
    if len(probabilities) > 1:
        raise Question("which column is the probability?", "scores", probabilities)
    return fractions if len(fractions) == 1 else list(filter(is_probability, fractions))


def _two_classes(
    table: Table, column: Column, labels: np.ndarray, classes: list[str], notes: list[str]
) -> np.ndarray:
    """One score is that of the class in its name, or else of the class that it rises with."""
    score = _values(table, [column])[:, 0]
    said = [bool(re.search(rf"\b{re.escape(loosely(c))}\b", loosely(column.name))) for c in classes]
    means = [np.nan_to_num(score[labels == i], nan=0.5).mean() for i in (0, 1)]
    positive = np.argmax(said if sum(said) == 1 else means)
    if is_probability(column):
        kind = "probability"
        pair = np.c_[1 - score, score]
    else:
        kind = "log-odds"
        pair = np.c_[-score, score] / 2  # They differ by the log-odds.
    notes.append(f"Read {column.name!r} as the {kind} of {classes[positive]!r}.")
    return pair if positive else pair[:, ::-1]


def _with_gaps_ruled_out(
    values: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, bool, np.ndarray]:
    """The rows that have any score, whether they are probabilities, and their places."""
    rows = np.flatnonzero(np.isfinite(values).any(1))
    if not len(rows):
        raise ValueError("the score columns are empty")
    if empty := len(values) - len(rows):
        notes.append(f"Rows with no scores, and so no prediction: {empty:,}.")
        values = values[rows]
    gaps = np.isnan(values)
    if gaps.any():
        notes.append(f"Rows in which a missing score rules its class out: {gaps.any(1).sum():,}.")
    values[gaps] = 0
    if values.min() >= 0 and abs(np.median(values.sum(1)) - 100) <= 1:
        values /= 100
    probabilities = are_probabilities(values)
    if probabilities:
        notes.append("Read the scores as probabilities.")
    else:
        values[gaps] = -np.inf
    return values, probabilities, rows
