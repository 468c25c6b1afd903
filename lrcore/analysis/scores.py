"""Rescore a user's table of scores: one column a class, with optional labels and groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.batches import Progress
from lrcore.rescoring.auto import Rescored, are_probabilities, log_scores, rescore
from lrcore.tables import Column, Table, read_table
from lrcore.tables.columns import NO_NUMBER, listed, match
from lrcore.tables.layout import Source
from lrcore.tables.limits import check
from lrcore.tables.roles import group_codes, guess_kind, need_columns

CHANCE = 0.05  # A difference with a smaller p-value is called real.
_SCORE_WORD = r"(?:p|pred[a-z]*|prob[a-z]*|score|log[a-z_]*|ll|class)"
# What tools put round a class's name: p_cat, .pred_cat, p1, cat_prob, Some model (cat).
_DECORATION = re.compile(
    rf"^.*\((?=.+\)$)|\)$|^\.?{_SCORE_WORD}(?:[ _.:]+|(?=\d))|[ _.]{_SCORE_WORD}$", re.I
)
_UNKNOWN = NO_NUMBER | {"-1", "-1.0"}  # no label, unless a column has that name


@dataclass(frozen=True, eq=False)
class RescoredTable:
    """The arrays and `outcome` cover the rows in `scored`: those with any score."""

    table: Table
    columns: list[str]
    classes: list[str]  # one for each of `columns`, spelled as in the labels
    scored: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    plain: np.ndarray
    outcome: Rescored
    notes: list[str]

    @property
    def changed(self) -> int:
        return int((self.outcome.predictions != self.plain).sum())

    def predictions(self) -> pd.DataFrame:
        """Every input row in its order, with its prediction, confidence and cycle flag."""
        added = marks(self.outcome, self.classes, self.scored)
        return with_marks(self.table, self.columns, [added])

    def verdict(self) -> list[str]:
        """Plain sentences, with none of the table's own text in them."""
        outcome, lines = self.outcome, [self.outcome.reason]
        before, after, p_value = outcome.plain_error, outcome.error, outcome.p_value
        if before is not None and after is not None and p_value is not None:
            found = f"On held-out labelled rows, rescoring {change(before, after, p_value)}."
            lines.insert(
                0, f"The error on labelled rows is {after:.1%}." if after == before else found
            )
        if self.changed:
            lines.append(f"It changes {self.changed:,} of the {len(self.plain):,} predictions.")
        return lines

    def summary(self) -> dict[str, object]:
        return {
            "rows": len(self.table),
            "classes": len(self.classes),
            "class_names": self.classes,
            "labelled_rows": int((self.labels >= 0).sum()),
            **outcome_summary(self.outcome),
            "changed_rows": self.changed,
            "cycle_rows": int(self.outcome.cycle.sum()),
            "notes": self.notes,
        }


def rescore_table(
    source: Source,
    label: str | None = None,
    group: str | None = None,
    method: str = "auto",
    ignore: Sequence[str] = (),
    progress: Progress = None,
) -> RescoredTable:
    """Rescore a table of log-likelihoods or probabilities. `ignore` names columns to leave out."""
    table = read_table(source)
    need_columns(table)
    truth, grouping = (None if name is None else table.column(name) for name in (label, group))
    if truth is not None and truth is grouping:
        raise ValueError(f"{truth.name!r} cannot be both the label and the group")
    taken = [truth, grouping, *map(table.column, ignore)]
    others = [column for column in table.columns.values() if column not in taken]
    labels, named = _labels(table, truth, others)
    columns = _score_columns(table, others, named, labels >= 0)
    notes = list(table.notes)
    if left := [column.name for column in others if column not in columns]:
        notes.append(f"Not scores, so only carried along: {listed(left)}.")
    place = [columns.index(column) if column in named else -1 for column in others]
    labels = np.array([*place, -1])[labels]
    scores = _scores(table, columns, notes)
    scored = np.flatnonzero(np.isfinite(scores).any(1))
    if len(scored) < len(table):
        notes.append(f"Rows with no scores, and so no prediction: {len(table) - len(scored):,}.")
        scores, labels = scores[scored], labels[scored]
    plain = scores.argmax(1)
    if len(plain) > 20 and (plain == plain[0]).all():
        notes.append(f"{columns[plain[0]].name!r} is highest in every row. Is it really a score?")
    if (scores.argmin(1) == labels).sum() > 20 + 3 * (plain == labels).sum():
        notes.append("The true class mostly has the lowest score. If these are costs, negate them.")
    if method in ("auto", "offsets") and len(named) == 1:  # Always naming that class would win.
        raise ValueError(
            f"the labels hold only one class, {listed(list(named.values()))}; "
            "label rows of other classes too, or use no labels"
        )
    groups = None if grouping is None else group_codes(grouping)[scored]
    outcome = rescore(scores, labels if (labels >= 0).any() else None, groups, method, progress)
    names = [column.name for column in columns]
    classes = [named.get(column, column.name) for column in columns]
    classes = [n if c == f"{n}.0" else c for n, c in zip(names, classes, strict=True)]
    return RescoredTable(
        table, names, classes, scored, scores, labels, groups, plain, outcome, notes
    )


def looks_like_scores(table: Table) -> bool:
    """Whether a column names the others, or the numbers are all negative or add up to 1."""
    if guess_label(table):
        return True
    numbers = [column.numbers.values[:100] for column in table.columns.values()]
    fractions = np.array([values for values in numbers if (values[np.isfinite(values)] % 1).any()])
    return len(fractions) > 1 and bool(
        not (fractions > 0).any() or np.allclose(fractions.sum(0), 1, atol=0.02)
    )


def guess_label(table: Table) -> str | None:
    """The column whose values name other columns, unless it is called a prediction."""
    names = list(table.columns)
    for name, column in table.columns.items():
        if len(column.cells[:5000].unique()) <= len(names) and "pred" not in name.lower():
            values = [value for value in column.labels.names if value.lower() not in _UNKNOWN]
            if len(values) > 1 and (_find(values, names) >= 0).mean() > 0.5:
                return name
    return None


def _find(labels: list[str], columns: list[str]) -> np.ndarray:
    """Each label's column, which may be called `cat`, `p_cat` or `score(cat)`."""
    bare = [_DECORATION.sub("", name) for name in columns]
    return max(match(labels, columns), match(labels, bare), key=lambda found: (found >= 0).sum())


def _labels(
    table: Table, truth: Column | None, others: list[Column]
) -> tuple[np.ndarray, dict[Column, str]]:
    """Each row's label as an index into `others`, and the label that names each column."""
    if truth is None:
        return np.full(len(table), -1), {}
    codes, names = truth.labels
    found = _find(names, [column.name for column in others])
    for i in np.flatnonzero(found < 0):
        if names[i].lower() not in _UNKNOWN:
            cause = "" if table.has_header else ", because the file has no header row"
            raise ValueError(
                f"the label {names[i][:40]!r} in row {table.rows[np.argmax(codes == i)]} "
                f"is not the name of a score column{cause}"
            )
    pairs = zip(reversed(found), reversed(names), strict=True)
    return np.append(found, -1)[codes], {others[i]: name for i, name in pairs if i >= 0}


def _score_columns(
    table: Table, others: list[Column], named: dict[Column, str], labelled: np.ndarray
) -> list[Column]:
    """The columns of scores, without the file names, counters and durations beside them."""
    columns = [column for column in others if column in named or _holds_numbers(column)]
    if not _add_up(_total(columns)):
        if not all(map(_holds_counts, columns)):
            columns = [column for column in columns if column in named or not _holds_counts(column)]
        strays = _strays(columns, list(named), labelled)
        columns = [column for column in columns if column not in strays]
    if len(columns) < 2:
        raise ValueError(
            "a table of scores needs a column of numbers for each of two or more classes"
        )
    check("classes", len(columns))
    for column in columns:
        table.column(column.name)  # Refuses a name that two columns share.
    return columns


def _strays(columns: list[Column], named: list[Column], labelled: np.ndarray) -> list[Column]:
    """The numeric columns that no label names, and that do not behave like a class."""
    unnamed, total = [column for column in columns if column not in named], _total(columns)
    if len(named) > 1:
        if _add_up(_total(named)):
            return unnamed
        # A class that no label names does not beat all that do, row after row.
        best = np.fmax.reduce([column.numbers.values[labelled] for column in named])
        return [c for c in unnamed if np.mean(c.numbers.values[labelled] >= best) >= 0.5]
    if len(columns) < 3 or _add_up(total):
        return []
    return [column for column in unnamed if _add_up(total - _total([column]))][-1:]


def _holds_numbers(column: Column) -> bool:
    values, text = column.numbers
    return bool((~np.isnan(values)).sum() > text.sum()) and guess_kind(column) != "identifier"


def _holds_counts(column: Column) -> bool:
    values = column.numbers.values[np.isfinite(column.numbers.values)]
    return bool(len(values) and values.min() >= 0 and not (values % 1).any())


def _total(columns: list[Column]) -> np.ndarray:
    """Of the first rows, which are enough to tell."""
    return np.sum([column.numbers.values[:1000].clip(-1e9, 1e9) for column in columns], axis=0)


def _add_up(total: np.ndarray) -> bool:
    return bool(np.isin(total.round(3), (1, 100)).mean() > 0.99)


def _scores(table: Table, columns: list[Column], notes: list[str]) -> np.ndarray:
    for column in columns:
        wrong = column.numbers.text | np.isposinf(column.numbers.values)
        if wrong.any():
            row = int(wrong.argmax())
            raise ValueError(
                f"the score column {column.name!r} has {column.cell(row)!r} in row "
                f"{table.rows[row]}, where a number should be"
            )
    scores = np.column_stack([column.numbers.values for column in columns])
    gaps = np.isnan(scores)
    if partial := int((gaps.any(1) & ~gaps.all(1)).sum()):
        notes.append(f"Rows in which a missing score rules its class out: {partial:,}.")
    if gaps.all():
        raise ValueError("the score columns are empty")
    scores[gaps] = 0
    if scores.min() >= 0 and np.isclose(np.median(scores.sum(1)), 100, atol=1):
        scores /= 100
    if are_probabilities(scores):
        notes.append("Read the scores as probabilities.")
        scores = log_scores(scores)
    scores[gaps] = -np.inf
    return scores


def marks(outcome: Rescored, classes: list[str], rows: np.ndarray) -> pd.DataFrame:
    """The prediction, confidence and cycle flag of the table's `rows`."""
    columns = {
        "prediction": pd.Categorical.from_codes(outcome.predictions, classes),
        "confidence": outcome.confidence.round(6),
        "cycle": pd.array(outcome.cycle, "boolean"),
    }
    return pd.DataFrame(columns, rows)


def with_marks(table: Table, numeric: list[str], parts: list[pd.DataFrame]) -> pd.DataFrame:
    """The table's own columns, then the `marks`."""
    frame, added = table.frame(numeric), pd.concat(parts)
    clashes = {name: _unused(name, frame) for name in added if name in frame}
    return frame.rename(columns=clashes).join(added)


def _unused(name: str, frame: pd.DataFrame) -> str:
    return _unused(f"input {name}", frame) if name in frame else name


def change(before: float, after: float, p_value: float) -> str:
    """What a method does to the error, as the end of a sentence."""
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if p_value >= CHANCE:
        return f"makes no difference beyond chance: {before:.1%} before, {after:.1%} after ({p})"
    verb = "cuts" if after < before else "raises"
    return f"{verb} the error from {before:.1%} to {after:.1%} ({p})"


def outcome_summary(outcome: Rescored) -> dict[str, object]:
    """What was chosen and why, with the errors where there were labels."""
    fields = ("method", "reason", "plain_error", "error", "p_value")
    return {name: value for name in fields if (value := getattr(outcome, name)) is not None}
