"""Cross-validate the forest classifiers on a user's table of features, and label further rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lrcore.helpers.batches import Progress
from lrcore.rescoring import rescore
from lrcore.significance import Rate, compare
from lrcore.tables import (
    Dataset,
    Kind,
    Source,
    Table,
    dataset,
    group_codes,
    listed,
    match,
    read_table,
)
from lrcore.tables.analysis import report
from lrcore.tables.analysis.probabilities import Calibrator, Scored
from lrcore.tables.analysis.result import Analysis, Costs, check_costs, class_index, interval
from lrcore.tables.analysis.validation import Rival, Term, Validation
from lrcore.tables.analysis.why import Why
from lrcore.tables.files.limits import check

CHANCE = 0.05  # A difference with a smaller p-value is called real.


class NewRows(NamedTuple):
    """A second table once it is scored, so that other costs or thresholds take no work."""

    table: Table
    scored: Scored
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join([f"{len(self.table):,} scored rows of {self.table.name!r}", *self.notes])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classified(Analysis):
    """The result of `classify_table`. Its arrays cover the rows `used` of `data`, held out.

    `trials`, `better`, `comparison`, `importance`, `summary` and `report` take time at first.
    """

    validation: Validation
    calibrator: Calibrator
    shuffled_error: float | None  # with rows held out at random, if they were held out in blocks
    _rest: list[Scored] = field(default_factory=list)  # the other rows; shared under all costs

    @property
    def data(self) -> Dataset:
        return self.validation.data

    @property
    def used(self) -> np.ndarray:
        return self.validation.used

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
        tests = {name: compare(wrong[self.model], wrong[name], self.units) for name in wrong}
        return [
            m for m, test in tests.items() if test.fixed > test.broken and test.p_paired < CHANCE
        ]

    @property
    def importance(self) -> list[Term]:
        """The features and pairs by how far they move a held-out row's log-odds, on average."""
        scale = self.calibrator.plain.scale
        return [term._replace(value=scale * term.value) for term in self.validation.importance]

    def heading(self) -> str:
        features = self.data.features.shape[1]
        return (
            f"{len(self.table):,} rows, {features:,} feature{'s' * (features > 1)}, "
            f"{len(self.classes):,} classes of {self.data.target!r}"
        )

    def expected_error(self, new: NewRows | None = None) -> Rate:
        """The error on new rows, or on those of `new`, of which some may have been left plain."""
        rescored = self._evaluate(self.scored).error
        if new is None or self.outcome.method == "plain":
            return rescored
        plain = self.calibrator.scored(self.scored.rows, rescore(self.scores, method="plain"))
        share = min(new.scored.outcome.adapted.mean() / self.outcome.adapted.mean(), 1)
        both = zip(rescored, self._evaluate(plain).error, strict=True)
        return Rate(*(float(share * after + (1 - share) * before) for after, before in both))

    def verdict(self, new: NewRows | None = None) -> list[str]:
        """Plain sentences. With `new`, the first promises the error that its rows will get."""
        error, adapted = self.expected_error(new), (new or self).scored.outcome.adapted
        what = "rows" if self.data.groups is None else "groups"
        then = " and then rescoring" * bool(adapted.any()) + self._stakes
        lines = [
            f"Expect about {error.value:.1%} errors on new {what} {interval(error)}, "
            f"using {self.model}{then}.",
            *self._findings("features"),
        ]
        if self.shuffled_error is None:
            lines.append(self.validation.folds.reason)
        else:
            lines.insert(
                1,
                f"{self.validation.folds.reason} That is right if new rows come later or from "
                f"elsewhere. If the table is merely sorted, expect {self.shuffled_error:.1%} "
                f"errors instead{' before costs or thresholds' * self.steered}, and say that the "
                "order means nothing (--any-order).",
            )
        if self.data.giveaways:
            lines.insert(
                1,
                f"That rests on {listed(self.data.giveaways)}, which all but gives the target "
                "away: unless it is known before the class is, leave it out.",
            )
        if self.data.recodings:
            lines.append(f"Left out {listed(self.data.recodings)}: the target in other words.")
        if self.outcome.method != "plain" or self.data.group:
            lines.append(self._rescoring())
        if self.outcome.method != "plain" and new and not adapted.all():
            lines.append(
                f"Of the {len(adapted):,} rows to predict, {(~adapted).sum():,} were left plain; "
                "the error to expect allows for that."
            )
        return lines

    def comparison(self) -> list[str]:
        """Sentences on how the simpler models and the paper's correction fare."""
        errors, lines = dict(self.trials), []
        own, best = errors[self.model], min(errors, key=lambda model: errors[model].before.value)
        if errors[best].before.value < own.before.value:
            luck = "beyond" if best in self.better else "within"
            lines.append(f"The lead of {best} is {luck} chance.")
        effect = "would cut the error" if own.fixed > own.broken else "would raise the error"
        effect = effect if own.p_paired < CHANCE else "makes no difference beyond chance"
        lines.append(f"On {self.model}, the paper's KL correction {effect}; it is not applied.")
        return ["These errors are before costs or thresholds."] * self.steered + lines

    def summary(self) -> dict[str, object]:
        models = [
            {
                "model": model,
                "error": errors.before.value,
                "corrected_error": errors.after.value,
                "p_value": errors.p_paired,
            }
            for model, errors in self.trials
        ]
        return super().summary() | {
            "target": self.data.target,
            "group": self.data.group,
            "features": list(self.data.features),
            "compared_rows": len(self.used),
            "folds": len(self.validation.models),
            "model": self.model,
            "models": models,
        }

    def report(self) -> str:
        weights = [(term.name, term.value, f"{term.value:.2f}") for term in self.importance[:12]]
        errors = [
            (m, e.before.value, f"{e.before.value:.1%} ({e.after.value:.1%})")
            for m, e in self.trials
        ]
        about = "Held-out error, and in brackets after the correction. " + " ".join(
            self.comparison()
        )
        cards = [
            report.card("What matters", "The mean move in a row's log-odds.", report.bars(weights)),
            report.card("The models compared", about, report.bars(errors)),
        ]
        return report.page(self, cards)

    def why(self, row: int, first: Any = None, second: Any = None) -> Why:
        """One held-out row under the very model that predicted it, to explain or to change.

        Parameters
        ----------
        row
            Its place in the table and in `held_out()`, from 0.
        first, second
            The classes to compare. By default, its prediction and the best other.
        """
        found = np.flatnonzero(self.scored.rows == row)
        if not len(found):
            raise ValueError(f"row {row} was not held out: it has no label, or was not sampled")
        at = found[:1]
        logs, plain = (
            self.scored.logs[at[0]],
            self.calibrator.plain.log_probabilities(self.scores[at])[0],
        )
        said = int(self.decisions()[at[0]])
        i = said if first is None else class_index(first, self.classes)
        others = [int(c) for c in np.argsort(-logs, kind="stable") if c != i]
        j = others[0] if second is None else class_index(second, self.classes)
        if i == j:
            raise ValueError("choose two different classes")
        model, features = self.validation.model_of(at[0]), self.data.features.iloc[self.used[at]]
        return Why(self, model, int(row), features, (i, j), logs - plain)

    def held_out(self, probabilities: bool = False) -> pd.DataFrame:
        """Every row of the table, predicted by a model that did not learn from it.

        Parameters
        ----------
        probabilities
            Whether to add a column for each class too.
        """
        if not self._rest and len(self.used) < len(self.table):
            rest = np.delete(np.arange(len(self.table)), self.scored.rows)
            self._rest[:] = [self._score(self.table, rest).scored]
        return self._frame(self.table, [self.scored, *self._rest], probabilities)

    def score(self, source: Source) -> NewRows:
        """Score another table's rows once, for `predict` and `verdict` under any costs."""
        table = read_table(source)
        return self._score(table, np.arange(len(table)))

    def predict(
        self, source: Source | NewRows, probabilities: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        """Another table's rows with their predictions, and notes on how they were made."""
        new = source if isinstance(source, NewRows) else self.score(source)
        return self._frame(new.table, [new.scored], probabilities), new.notes

    def _score(self, table: Table, rows: np.ndarray) -> NewRows:
        check("cells", len(rows) * len(self.classes))
        features, notes = self.data.features_of(table)
        scores = self.validation.final.scores(features.iloc[rows])
        found = match([self.data.group or ""], list(table.columns))[0]
        if self.outcome.method == "plain" or (self.data.group and found < 0):
            outcome = rescore(scores, method="plain")
            reason = f"There is no column {self.data.group!r}, so nothing was corrected."
        else:
            groups = None
            if self.data.groups is not None:
                codes = group_codes(list(table.columns.values())[found])
                groups = codes[rows] + self.data.groups.max() + 1
            outcome = self.outcome.apply(scores, groups)
            reason = outcome.reason
        new = NewRows(table, self.calibrator.scored(rows, outcome), notes)
        if self.outcome.method != "plain" and not outcome.adapted.all():
            notes.append(f"{reason} Expect about {self.expected_error(new).value:.1%} errors.")
        return new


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
        A column, such as a speaker's, whose rows are held out and rescored together.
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
    checked, tell = check_costs(costs, data.classes), progress or (lambda _: None)
    validation = Validation(data, not any_order, lambda done: tell(0.7 * done))
    scores, labels, groups = validation.scores, validation.labels, validation.groups
    shuffled_error = None
    if validation.folds.kind == "blocks":  # No table shows whether it is a log or only sorted.
        shuffled = Validation(data, False, lambda done: tell(0.7 + 0.2 * done))
        shuffled_error = float(np.mean(shuffled.scores.argmax(axis=1) != labels))
    outcome = rescore(
        scores, labels, groups, "auto", lambda done: tell(0.9 + done / 10), validation.priors
    )
    calibrator = Calibrator(scores, labels, outcome, offsets=False)
    return Classified(
        table=table,
        classes=data.classes,
        scores=scores,
        labels=labels,
        units=validation.units,
        widening=2**0.5 if validation.few_units else 1.0,
        outcome=outcome,
        scored=calibrator.scored(data.rows[validation.used], outcome),
        notes=data.notes + validation.notes,
        call=(
            "classify_table",
            {"target": target, "group": group, "kinds": dict(kinds or {}), "any_order": any_order},
        ),
        costs=checked,
        validation=validation,
        calibrator=calibrator,
        shuffled_error=shuffled_error,
    )
