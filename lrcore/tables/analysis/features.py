"""Cross-validate the forest classifiers on a user's table of features, and label further rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrcore.helpers.batches import Progress, part_of
from lrcore.helpers.probabilities import LEVEL
from lrcore.rescoring import Rescored, rescore
from lrcore.significance import Rate, compare, rate
from lrcore.tables import (
    Dataset,
    Kind,
    Note,
    Source,
    Table,
    dataset,
    listed,
    match,
    read_table,
)
from lrcore.tables.analysis.probabilities import Calibrator, Scored
from lrcore.tables.analysis.result import Analysis, Costs, check_costs, interval
from lrcore.tables.analysis.validation import Rival, Validation
from lrcore.tables.analysis.why import Why
from lrcore.tables.files.limits import check
from lrcore.tables.learning.explanation import Term

# The shares of the work that are done once the models are tested, and then tested without blocks.
_TESTED, _SHUFFLED = 0.7, 0.9


class NewRows(NamedTuple):
    """A second table once it is scored, so that other costs or thresholds take no work."""

    table: Table
    scored: Scored
    notes: list[str]
    labels: np.ndarray  # its own, −1 where it has none; past the classes where they name a new one
    rehearsal: Scored  # the first table's held-out rows, left plain, with the same columns empty
    rescored: float  # how much of the gain from rescoring these rows can expect, from 0 to 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classified(Analysis):
    """The result of `classify_table`. Its arrays cover the rows that were held out.

    `trials`, `better`, `comparison`, `importance`, `summary` and `report` take time at first.
    """

    validation: Validation
    calibrator: Calibrator
    shuffled_error: float | None  # with rows held out at random, if they were held out in blocks

    @property
    def data(self) -> Dataset:
        return self.validation.data

    @property
    def model(self) -> str:
        """The name of the model that predicts."""
        return self.validation.names[-1]

    @property
    def trials(self) -> list[Rival]:
        """Each model's held-out error, before and after the paper's correction."""
        return self.validation.trials

    @property
    def better(self) -> list[str]:
        """The models that beat `model` beyond chance."""
        wrong = self.validation.wrong
        tests = {
            name: compare(wrong(self.model), wrong(name), self.units) for name, _ in self.trials
        }
        return [name for name, x in tests.items() if x.fixed > x.broken and x.p_paired < LEVEL]

    @property
    def importance(self) -> list[Term]:
        """The features and pairs by how far they move a held-out row's log-odds, on average."""
        scale = self.calibrator.plain.scale
        return [term._replace(value=scale * term.value) for term in self.validation.importance]

    def heading(self) -> str:
        size = f"{len(self.table):,} rows, {len(self.data.fields):,} feature"
        plural = "s" if len(self.data.fields) > 1 else ""
        return f"{size}{plural}, {len(self.classes):,} classes of {self.data.target!r}"

    def expected_error(self, new: NewRows | None = None) -> Rate:
        """The error on new rows; or on those of `new`, allowing for what they lack."""
        error = self._evaluate().error
        if new is None:
            return error
        both = zip(error, self._evaluate(new.rehearsal).error, strict=True)
        return Rate(*(plain + new.rescored * (rescored - plain) for rescored, plain in both))

    def actual_error(self, new: NewRows) -> Rate | None:
        """The error on the rows of `new` that have labels of their own, if any do."""
        wrong = (self.decisions(new.scored) != new.labels)[new.labels >= 0]
        return rate(wrong) if len(wrong) else None

    def verdict(self, new: NewRows | None = None) -> list[str]:
        """Plain sentences. With `new`, the first promises the error that its rows will get."""
        error = self.expected_error(new)
        adapted = (new or self).scored.outcome.adapted
        what = "new groups" if self.data.group else "new rows"
        where = repr(new.table.name) if new else what
        using = f"{self.model} and then rescoring" if adapted.any() else self.model
        lines = [
            f"Expect about {error.value:.1%} errors on {where} {interval(error)}{self.at_stakes}, "
            f"using {using}."
        ]
        if new and (actual := self.actual_error(new)):
            lines.append(
                f"Against its own {np.sum(new.labels >= 0):,} labels, it has {actual.value:.1%}."
            )
        lines += [*self._doubts(), *self._findings(f"these features tell little about {what}")]
        if self.shuffled_error is None:
            lines.append(self.validation.folds.reason)
        if self.data.recodings:
            lines.append(f"Left out {listed(self.data.recodings)}: the target in other words.")
        if self.data.group:
            lines.append(self._on_rescoring())
        return lines

    def _doubts(self) -> Iterator[str]:
        """What the promised error rests on, where only the user can tell whether it holds."""
        if self.data.giveaways:
            yield Note(
                f"That rests on {listed(self.data.giveaways)}, which all but gives the target "
                "away: unless it is known before the class is, leave it out.",
                "ignore",
            )
        if self.shuffled_error is not None:
            yield Note(
                f"{self.validation.folds.reason} That is right if new rows come later or from "
                f"elsewhere. If the order means nothing, expect {self.shuffled_error:.1%} errors "
                "instead, with equal costs.",
                "any-order",
            )

    def comparison(self) -> list[str]:
        """Sentences on how the simpler models and the paper's correction fare."""
        own = self.trials[-1].errors
        best, least = min(self.trials, key=lambda each: each.errors.before.value)
        lines = ["These errors are before costs or thresholds."] if self.has_stakes else []
        if least.before.value < own.before.value:
            luck = "beyond" if best in self.better else "within"
            lines.append(f"The lead of {best} is {luck} chance.")
        effect = "makes no difference beyond chance"
        if own.p_paired < LEVEL:
            effect = "would cut the error" if own.fixed > own.broken else "would raise the error"
        return [*lines, f"On {self.model}, the paper's KL correction {effect}; it is not applied."]

    def summary(self, new: NewRows | None = None) -> dict[str, object]:
        models = [
            {
                "model": model,
                "error": errors.before.value,
                "corrected_error": errors.after.value,
                "p_value": errors.p_paired,
            }
            for model, errors in self.trials
        ]
        found = super().summary() | {
            "target": self.data.target,
            "group": self.data.group,
            "features": list(self.data.features),
            "compared_rows": len(self.labels),
            "folds": len(self.validation.models),
            "model": self.model,
            "models": models,
        }
        if new:
            found["verdict"] = self.verdict(new)
            found["predicted_rows"] = len(new.table)
            found["predicted_error"] = self.expected_error(new).value
            if actual := self.actual_error(new):
                found["actual_error"] = actual.value
        return found

    def why(self, row: int) -> Why:
        """One held-out row under the very model that predicted it, to explain or to change.

        `row` is its place in the table and in `held_out()`, from 0. Its prediction is compared with
        the likeliest other class.
        """
        if row not in self.scored.rows:
            raise ValueError(f"row {row} was not held out: it has no label, or was not sampled")
        at = int(self.scored.rows.searchsorted(row))
        logs = self.scored.logs[at]
        i = int(self.decisions()[at])
        j = next(int(c) for c in np.argsort(-logs, kind="stable") if c != i)
        model = self.validation.models[self.validation.folds.held[:, at].argmax()]
        rescoring = logs - self.calibrator.plain.log_probabilities(self.scores[[at]])[0]
        features = self.validation.features.iloc[[at]]
        return Why(self, self.data, self.calibrator, model, int(row), features, (i, j), rescoring)

    def held_out(self, probabilities: bool = False) -> pd.DataFrame:
        """Every row of the table, predicted by a model that did not learn from it.

        Parameters
        ----------
        probabilities
            Whether to add a column for each class too.
        """
        parts = [self.scored]
        if len(rest := np.delete(np.arange(len(self.table)), self.scored.rows)):
            features, _ = self.data.features_of(self.table)
            parts.append(self._scored(self.table, features, rest))
        return self._frame(self.table, parts, probabilities)

    def score(self, source: Source) -> NewRows:
        """Score another table's rows once, for `predict` and `verdict` under any costs."""
        table = read_table(source, like=self.table)
        features, notes = self.data.features_of(table)
        scored = self._scored(table, features, np.arange(len(table)))
        empty = list(features.columns[features.isna().all()])
        scores = self.validation.scores_without(empty) if empty else self.scores
        rehearsal = self.calibrator.scored(self.scored.rows, _plain(scores))
        rescored = 0.0  # Nothing shows what rescoring gains where columns are empty.
        held_out_share = self.outcome.adapted.mean()
        if held_out_share and not empty:
            rescored = float(min(scored.outcome.adapted.mean() / held_out_share, 1))
        if held_out_share and (plain := np.sum(~scored.outcome.adapted)):
            notes.append(
                f"{scored.outcome.reason} So {plain:,} rows were left plain, and the error to "
                "expect allows for that."
            )
        if empty:
            notes.append(f"The error to expect allows for knowing nothing of {listed(empty)}.")
        labels, names = self.data.labels_of(table)
        if unseen := names[len(self.classes) :]:
            notes.append(f"Classes that were never learnt, so always missed: {listed(unseen)}.")
        return NewRows(table, scored, notes, labels, rehearsal, rescored)

    def predict(
        self, source: Source | NewRows, probabilities: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        """Another table's rows with their predictions, and notes on how they were made."""
        new = source if isinstance(source, NewRows) else self.score(source)
        return self._frame(new.table, [new.scored], probabilities), new.notes

    def _scored(self, table: Table, features: pd.DataFrame, rows: np.ndarray) -> Scored:
        check("cells", len(rows) * len(self.classes))
        scores = self.validation.final.scores(features.iloc[rows])
        if self.data.groups is None or self.outcome.method == "plain":
            outcome = _plain(scores)
        elif (place := match([str(self.data.group)], list(table.columns))[0]) >= 0:
            column = list(table.columns.values())[place]
            unused = self.data.groups.max() + 1
            outcome = self.outcome.apply(scores, unused + column.groups[rows])
        else:
            outcome = _plain(scores, reason=f"there is no column {self.data.group!r}")
        return self.calibrator.scored(rows, outcome)


def _plain(
    scores: np.ndarray, labels: np.ndarray | None = None, reason: str = "there are no groups"
) -> Rescored:
    """Each row on its own: neither its class nor its confidence depends on the others."""
    outcome = rescore(scores, labels, method="plain")
    return replace(outcome, confidence=np.exp(scores.max(axis=1)), reason=f"Kept plain: {reason}.")


def classify_table(
    source: Source,
    target: str,
    group: str | None = None,
    kinds: Mapping[str, Kind] | None = None,
    progress: Progress = None,
    *,
    costs: Costs | None = None,
    any_order: bool = False,
) -> Classified:
    """Cross-validate boosted forests on a table, holding rows out as new ones would come.

    Parameters
    ----------
    source
        A path, a file's bytes, a data frame or a `Table`.
    target
        The column of classes.
    group
        A column, such as a speaker's, whose rows are held out and rescored together. `""` says that
        there is none, where a column looks like one.
    kinds
        `number`, `date`, `category` or `ignore` for a column, in place of the guess.
    progress
        Told the fraction done.
    costs
        What missing a row of each named class costs; the others cost 1.
    any_order
        The rows' order means nothing, so hold none out in blocks.

    >>> from lrcore import samples
    >>> result = classify_table(samples.load("house_votes"), "party")
    >>> result.importance[0].name, bool(result.recall.min() > 0.9)
    ('physician-fee-freeze', True)
    """
    table = read_table(source)
    data = dataset(table, target, group, kinds)
    checked = check_costs(costs, data.classes)
    rest = part_of(progress, _SHUFFLED, 1)
    validation = Validation(data, not any_order, part_of(progress, 0, _TESTED))
    scores, labels = validation.scores, validation.labels
    shuffled_error = None
    if validation.folds.kind == "blocks":  # Only the user knows whether new rows come later.
        shuffled = Validation(data, False, part_of(progress, _TESTED, _SHUFFLED))
        shuffled_error = float(np.mean(shuffled.scores.argmax(axis=1) != labels))
    if data.group:
        outcome = rescore(scores, labels, validation.groups, "auto", rest, validation.priors)
    else:
        outcome = _plain(scores, labels)
    calibrator = Calibrator(scores, labels, outcome, offsets=False)
    rest(1)
    return Classified(
        table=table,
        classes=data.classes,
        scores=scores,
        labels=labels,
        units=validation.units,
        widening=2**0.5 if validation.few_units else 1.0,  # the variance is counted twice
        scored=calibrator.scored(data.rows[validation.used], outcome),
        notes=data.notes + validation.notes,
        function="classify_table",
        arguments={
            "target": target,
            "group": group,
            "kinds": dict(kinds or {}),
            "any_order": any_order,
        },
        costs=checked,
        validation=validation,
        calibrator=calibrator,
        shuffled_error=shuffled_error,
    )
