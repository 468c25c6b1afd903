"""Compare the forest classifiers on a user's table of features, and label further rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lrcore.analysis.scores import CHANCE, change, marks, outcome_summary, with_marks
from lrcore.batches import Progress, blocks, stages
from lrcore.lazy import lazy
from lrcore.learning.estimators import ForestClassifier
from lrcore.learning.selection import MOST_PAIRED_CLASSES
from lrcore.rescoring.auto import Rescored, rescore
from lrcore.significance import Comparison, compare, wilson
from lrcore.tables import Dataset, Table, dataset, read_table
from lrcore.tables.columns import match
from lrcore.tables.layout import Source
from lrcore.tables.roles import Kind, features_like, group_codes

# The settings of `ForestClassifier`, simplest first. The last that fits the table predicts: it
# chooses among the others inside its own training rows, so no held-out row has a say in the choice.
MODELS: dict[str, dict[str, Any]] = {
    "naive Bayes": {"k": 0, "rounds": 1},
    "Chow-Liu trees": {"method": "chow-liu", "rounds": 1},
    "discriminative forests": {"method": "discriminative", "rounds": 1},
    "boosted forests": {},
}
MOST_ROWS = 100_000
_MOST_SCORES = 20_000_000  # rows × classes in one score matrix


class Trial(NamedTuple):
    """One model's held-out error, before and after the paper's correction."""

    model: str
    errors: Comparison


@dataclass(frozen=True, eq=False)
class Classified:
    """`outcome.error` is the held-out error of the whole procedure, its choices included.

    `used` are the rows of `data` in the comparison. `scores` holds their held-out scores under
    `model`, and `outcome` their held-out predictions.
    """

    table: Table
    data: Dataset
    used: np.ndarray
    folds: int
    trials: list[Trial]
    model: str
    better: list[str]  # the models that beat it beyond chance
    scores: np.ndarray
    outcome: Rescored
    notes: list[str]

    @property
    def baseline(self) -> float:
        """The error of always naming the commonest class."""
        return float(1 - np.bincount(self.data.labels[self.used]).max() / len(self.used))

    @property
    def effective_rows(self) -> int:
        """The independent rows that the sample is worth, as errors bunch up in some groups."""
        wrong = self.outcome.predictions != self.data.labels[self.used]
        if self.data.groups is None or wrong.var() == 0:
            return len(wrong)
        groups = np.unique(self.data.groups[self.used], return_inverse=True)[1]
        excess = np.bincount(groups, wrong - wrong.mean())
        inflation = excess.var(ddof=1) * len(excess) / (wrong.var() * len(wrong))
        return max(round(len(wrong) / max(inflation, 1)), 1)

    def verdict(self) -> list[str]:
        """Plain sentences, with none of the table's own text in them."""
        error, rows = self.outcome.error or 0.0, self.effective_rows
        rate = wilson(round(error * rows), rows)
        new = "rows" if self.data.groups is None else "groups"
        then = "" if self.outcome.method == "plain" else " and then rescoring"
        lines = [
            f"Expect about {error:.1%} errors on new {new} (95% interval {rate.low:.1%} to "
            f"{rate.high:.1%}), using {self.model}{then}."
        ]
        lines.append(
            f"Always naming the commonest class gives {self.baseline:.1%}"
            + (", so these features tell little." if rate.high >= self.baseline else ".")
        )
        errors = dict(self.trials)
        own, best = errors[self.model], min(errors, key=lambda model: errors[model].before.value)
        if errors[best].before.value < own.before.value:
            luck = "beyond" if best in self.better else "within"
            lines.append(f"The lead of {best} is {luck} chance.")
        effect = change(own.before.value, own.after.value, own.p_paired)
        lines.append(f"The KL correction {effect}.")
        if self.outcome.method == "plain":
            return [*lines, "The predictions are left uncorrected."]
        return [*lines, f"Rescoring tried other methods too. {self.outcome.reason}"]

    def summary(self) -> dict[str, object]:
        return {
            "rows": len(self.table),
            "classes": len(self.data.classes),
            "class_names": self.data.classes,
            "target": self.data.target,
            "group": self.data.group,
            "features": list(self.data.features),
            "compared_rows": len(self.used),
            "folds": self.folds,
            "model": self.model,
            **outcome_summary(self.outcome),
            "baseline_error": self.baseline,
            "models": [
                {
                    "model": model,
                    "error": errors.before.value,
                    "corrected_error": errors.after.value,
                    "p_value": errors.p_paired,
                }
                for model, errors in self.trials
            ],
            "notes": self.notes,
        }

    def held_out(self) -> pd.DataFrame:
        """Every row of the table, predicted by a model that did not learn from it."""
        compared = self.data.rows[self.used]
        rest = np.delete(np.arange(len(self.table)), compared)
        parts = [marks(self.outcome, self.data.classes, compared)]
        if len(rest):
            features, _ = features_like(self.data, self.table, self.table)
            parts += self._marks(self.table, features, rest)
        return with_marks(self.table, self._numeric(self.table), parts)

    def predict(self, source: Source) -> tuple[pd.DataFrame, list[str]]:
        """Another table's rows with their predictions, and notes on how it was read."""
        table = read_table(source)
        features, notes = features_like(self.data, self.table, table)
        if self.outcome.method != "plain" and self.data.group and self._groups(table) is None:
            notes.append(f"There is no column {self.data.group!r}, so nothing was corrected.")
        parts = self._marks(table, features, np.arange(len(table)))
        return with_marks(table, self._numeric(table), parts), notes

    @lazy
    def _scorer(self) -> Callable[[pd.DataFrame], np.ndarray]:
        return _fit(self.model, self.data, self.used)

    def _marks(self, table: Table, features: pd.DataFrame, rows: np.ndarray) -> list[pd.DataFrame]:
        """New rows are rescored beside the held-out ones, whose labels decide on a correction."""
        groups, known = self._groups(table), len(self.used)
        corrects = self.outcome.method != "plain" and (groups is None) == (self.data.groups is None)
        rows = rows if groups is None else rows[np.argsort(groups[rows], kind="stable")]
        parts = []
        for block in blocks(len(rows), len(self.data.classes), cells=_MOST_SCORES):
            at = rows[block]
            scores = self._scorer(features.iloc[at])
            if not corrects:
                parts.append(marks(rescore(scores, method="plain"), self.data.classes, at))
                continue
            labels = np.r_[self.data.labels[self.used], np.full(len(at), -1)]
            both = None
            if groups is not None and self.data.groups is not None:
                both = np.r_[self.data.groups[self.used], groups[at] + self.data.groups.max() + 1]
            outcome = rescore(np.r_[self.scores, scores], labels, both)
            every = marks(outcome, self.data.classes, np.r_[np.full(known, -1), at])
            parts.append(every.iloc[known:])
        return parts

    def _groups(self, table: Table) -> np.ndarray | None:
        found = match([self.data.group or ""], list(table.columns))[0]
        return None if found < 0 else group_codes(list(table.columns.values())[found])

    def _numeric(self, table: Table) -> list[str]:
        return [name for name in self.data.features.select_dtypes(float) if name in table.columns]


def classify_table(
    source: Source,
    target: str,
    group: str | None = None,
    kinds: Mapping[str, Kind] | None = None,
    progress: Progress = None,
) -> Classified:
    """Cross-validate each model. With a `group`, its rows are held out together."""
    table = read_table(source)
    data = dataset(table, target, group, kinds)
    used, notes = _sample(data), list(data.notes)
    if len(used) < len(data.labels):
        notes.append(f"Used a random {len(used):,} of the {len(data.labels):,} labelled rows.")
    labels = data.labels[used]
    groups = None if data.groups is None else data.groups[used]
    work = len(used) * max(data.features.shape[1], len(data.classes))
    folds = assign_folds(labels, groups, 5 if work < 300_000 else 3)
    models = list(MODELS)
    if len(data.classes) > MOST_PAIRED_CLASSES:
        models = models[:2]
        notes.append(f"Forests for pairs of classes stop at {MOST_PAIRED_CLASSES} classes.")

    report = progress or (lambda done: None)
    held = [folds == fold for fold in range(folds.max() + 1)]
    scores = {model: np.empty((len(used), len(data.classes))) for model in models}
    for rows, share in stages(held, lambda done: report(0.9 * done)):
        for model in models:  # The last takes most of the time, so it reports the progress.
            scorer = _fit(model, data, used[~rows], share if model == models[-1] else None)
            scores[model][rows] = scorer(data.features.iloc[used[rows]])
    wrong = {model: scores[model].argmax(1) != labels for model in models}
    trials = []
    for model in models:
        corrected = rescore(scores[model], groups=folds if groups is None else groups, method="kl")
        trials.append(Trial(model, compare(wrong[model], corrected.predictions != labels)))
    model = models[-1]
    tests = {rival: compare(wrong[model], wrong[rival]) for rival in models}
    better = [m for m, test in tests.items() if test.fixed > test.broken and test.p_paired < CHANCE]
    outcome = rescore(scores[model], labels, groups, progress=lambda done: report(0.9 + done / 10))
    return Classified(
        table, data, used, len(held), trials, model, better, scores[model], outcome, notes
    )


def assign_folds(labels: np.ndarray, groups: np.ndarray | None, count: int) -> np.ndarray:
    """Deal the rows, or whole groups, to at most `count` folds, class by class."""
    units = np.arange(len(labels)) if groups is None else groups
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    if len(first) < 2:
        raise ValueError("the group column has only one value, so no group can be held out")
    order = np.lexsort((np.random.default_rng(0).random(len(first)), labels[first]))
    return (order.argsort() % count)[unit]


def _sample(data: Dataset) -> np.ndarray:
    """All rows, or a random part of a large table that keeps groups as whole as it can."""
    rows, rng = np.arange(len(data.labels)), np.random.default_rng(0)
    most = min(MOST_ROWS, _MOST_SCORES // len(data.classes))
    if len(rows) > most and data.groups is not None:
        place = rng.permutation(data.groups.max() + 1)[data.groups]
        rows = rows[place <= max(np.partition(place, most)[most], 50)]
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def _fit(
    model: str, data: Dataset, rows: np.ndarray, progress: Progress = None
) -> Callable[[pd.DataFrame], np.ndarray]:
    """A function from features to scores. A class absent from `rows` scores −∞."""
    seen = np.unique(data.labels[rows])
    fitted = None
    if len(seen) > 1:
        fitted = ForestClassifier(**MODELS[model])
        fitted.fit(data.features.iloc[rows], data.labels[rows], progress)

    def score(features: pd.DataFrame) -> np.ndarray:
        scores = np.full((len(features), len(data.classes)), -np.inf)
        scores[:, seen] = 0 if fitted is None else fitted.predict_joint_log_proba(features)
        return scores

    return score
