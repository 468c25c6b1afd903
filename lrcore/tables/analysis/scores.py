"""Rescore a user's table of scores: one column a class, with optional labels and groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from lrcore.helpers.batches import Progress
from lrcore.helpers.checks import check_groups
from lrcore.helpers.lazy import lazy
from lrcore.helpers.probabilities import LEVEL
from lrcore.rescoring import log_scores, rescore
from lrcore.rescoring.evidence import unspoken_for
from lrcore.significance import compare
from lrcore.tables import Note, Source, listed, read_table, score_set
from lrcore.tables.analysis.probabilities import Calibrator
from lrcore.tables.analysis.result import Analysis, Costs, check_costs, interval

# What decisions can start from, and its name in a verdict.
DECISIONS = {"own": "the model's own scores", "recalibrated": "recalibrated probabilities"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RescoredTable(Analysis):
    """The result of `rescore_table`. Its arrays cover the rows that have any score."""

    columns: list[str]

    def with_decisions(self, decisions: str | None) -> Self:
        """The same result with other `decisions`, as in `rescore_table`."""
        if decisions not in (None, *DECISIONS):
            raise ValueError(f"decisions must be one of {listed([*DECISIONS])}, not {decisions!r}")
        return replace(self, arguments=self.arguments | {"decisions": decisions})

    @property
    def recalibrated(self) -> bool:
        chosen = self.arguments["decisions"]
        return chosen == "recalibrated" if chosen else self.has_stakes

    @property
    def basis(self) -> str:
        """The `decisions` in force, whether they were chosen or are the default."""
        return "recalibrated" if self.recalibrated else "own"

    @lazy
    def alternative(self) -> "RescoredTable | None":
        """The result under the other `decisions`, if its error differs beyond chance."""
        other = self.with_decisions("own" if self.recalibrated else "recalibrated")
        held, rival = self.evaluation, other.evaluation
        differ = held and rival and compare(held.wrong, rival.wrong, held.units).p_paired < LEVEL
        return other if differ else None

    @lazy
    def changed(self) -> int:
        """The rows whose prediction is not their highest score."""
        return int((self.decisions() != self.scores.argmax(axis=1)).sum())

    def predictions(self, probabilities: bool = False) -> pd.DataFrame:
        """Every row, with its probability, prediction, confidence and cycle flag.

        Parameters
        ----------
        probabilities
            Whether to add a column for each class too.
        """
        return self._frame(self.table, [self.scored], probabilities)

    def heading(self) -> str:
        labelled = (self.labels >= 0).sum()
        return f"{len(self.table):,} rows ({labelled:,} labelled), {len(self.classes):,} classes"

    def verdict(self) -> list[str]:
        lines = []
        if held := self.evaluation:
            error = f"{held.error.value:.1%} {interval(held.error)}{self.at_stakes}"
            lines.append(f"The error on labelled rows is {error}.")
        if other := self.alternative:
            lines.append(f"These decisions start from {self._effect()}.")
            lines.append(
                Note(f"They could start from {other._effect()}.", "decisions", [other.basis])
            )
        lines += [self._on_rescoring(), *self._findings("these scores tell little")]
        if self.changed:
            changes = f"{self.changed:,} of the {len(self.scores):,} predictions change"
            lines.append(f"In all, {changes}{self.at_stakes}.")
        return lines

    def _effect(self) -> str:
        """What the decisions start from, their error, and what they do to the rare classes."""
        held = self.evaluation
        assert held
        sizes = np.where(held.counts, held.counts, np.nan)
        # The rarest class, and any other with at most half of an even share.
        rare = np.flatnonzero(sizes <= max(np.nanmin(sizes), np.nanmean(sizes) / 2))
        return (
            f"{DECISIONS[self.basis]}: {held.wrong.mean():.1%} errors, and "
            f"{held.found[rare].sum():,} found of the "
            f"{held.counts[rare].sum():,} rows of {listed([self.classes[i] for i in rare], 3)}"
        )

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "labelled_rows": int((self.labels >= 0).sum()),
            "decisions": self.basis,
            "changed_rows": self.changed,
            "cycle_rows": int(self.outcome.cycle.sum()),
        }


def rescore_table(
    source: Source,
    label: str | None = None,
    group: str | None = None,
    method: str = "auto",
    ignore: Sequence[str] = (),
    progress: Progress = None,
    *,
    costs: Costs | None = None,
    scores: Sequence[str] = (),
    decisions: str | None = None,
) -> RescoredTable:
    """Rescore any model's table of log-likelihoods or probabilities, and calibrate it.

    Parameters
    ----------
    source
        A path, a file's bytes, a data frame or a `Table`.
    label
        The column of true classes, which may be partly empty.
    group
        A column that names the rows which share a bias, such as a speaker's.
    method
        As in `rescore`.
    ignore
        Columns to leave out.
    progress
        Told the fraction done.
    costs
        What missing a row of each named class costs; the others cost 1.
    scores
        The score columns, by name or pattern. By default the labels name them.
    decisions
        "own" starts from the model's own scores, which gives up no rare class. "recalibrated"
        starts from probabilities fitted to how common each class is among the labels. The default
        is the first, but the second under costs or a threshold.

    >>> result = rescore_table(b"truth,cat,dog\\ncat,0.9,0.1\\ndog,0.6,0.4\\ndog,0.2,0.8", "truth")
    >>> result.confusion.tolist(), result.with_costs({"dog": 2}).confusion.tolist()
    ([[1, 0], [1, 1]], [[1, 0], [0, 2]])
    """
    table = read_table(source)
    found = score_set(table, label, group, ignore, scores)
    checked = check_costs(costs, found.classes)
    labels = found.labels
    known = labels >= 0
    named = [found.classes[i] for i in np.unique(labels[known])]
    if method in ("auto", "offsets") and len(named) == 1:  # Always naming that class would win.
        raise ValueError(
            f"the labels hold only one class, {listed(named)}; "
            "label rows of other classes too, or use no labels"
        )
    logs = log_scores(found.scores) if found.probabilities else found.scores
    outcome = rescore(logs, labels if named else None, found.groups, method, progress)
    groups = check_groups(found.groups, len(labels))
    fair = known | ~unspoken_for(logs, outcome.scores, groups, known)
    calibrator = Calibrator(logs, labels, outcome, offsets=True)
    return RescoredTable(
        table=table,
        classes=found.classes,
        scores=logs,
        labels=labels,
        units=found.groups,
        scored=calibrator.scored(found.rows, outcome, fair),
        notes=found.notes,
        function="rescore_table",
        arguments={
            "label": label,
            "group": group,
            "ignore": list(ignore),
            "scores": list(scores),
            "method": method,
        },
        costs=checked,
        columns=found.columns,
    ).with_decisions(decisions)
