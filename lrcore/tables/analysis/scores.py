"""Rescore a user's table of scores: one column a class, with optional labels and groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.helpers.batches import Progress
from lrcore.helpers.checks import check_groups
from lrcore.rescoring import log_scores, rescore
from lrcore.rescoring.evidence import unspoken_for
from lrcore.tables import Source, listed, read_table, score_set
from lrcore.tables.analysis.probabilities import Calibrator
from lrcore.tables.analysis.result import Analysis, Costs, check_costs, interval


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RescoredTable(Analysis):
    """The result of `rescore_table`. Its arrays cover the rows that have any score."""

    columns: list[str]
    groups: np.ndarray | None

    @property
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
        lines = [self._rescoring(), *self._findings("scores")]
        if held := self.evaluation:
            error = f"{held.error.value:.1%} {interval(held.error)}{self._stakes}"
            lines.insert(0, f"The error on labelled rows is {error}.")
        if self.changed:
            changes = f"{self.changed:,} of the {len(self.scores):,} predictions change"
            lines.append(f"In all, {changes}{self._stakes}.")
        return lines

    def summary(self) -> dict[str, object]:
        return super().summary() | {
            "labelled_rows": int((self.labels >= 0).sum()),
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

    >>> result = rescore_table(b"truth,cat,dog\\ncat,0.9,0.1\\ndog,0.6,0.4\\ndog,0.2,0.8", "truth")
    >>> result.confusion.tolist(), result.with_costs({"dog": 2}).confusion.tolist()
    ([[1, 0], [1, 1]], [[1, 0], [0, 2]])
    """
    table = read_table(source)
    found = score_set(table, label, group, ignore, scores)
    checked, labels = check_costs(costs, found.classes), found.labels
    named = [found.classes[i] for i in np.unique(labels[labels >= 0])]
    if method in ("auto", "offsets") and len(named) == 1:  # Always naming that class would win.
        raise ValueError(
            f"the labels hold only one class, {listed(named)}; "
            "label rows of other classes too, or use no labels"
        )
    logs = log_scores(found.scores) if found.probabilities else found.scores
    outcome = rescore(logs, labels if named else None, found.groups, method, progress)
    known, groups = labels >= 0, check_groups(found.groups, len(labels))
    unlike = unspoken_for(logs, outcome.scores, groups, known) & ~known
    calibrator = Calibrator(logs, labels, outcome, offsets=True)
    arguments = {"label": label, "group": group, "method": method}
    return RescoredTable(
        table=table,
        classes=found.classes,
        scores=logs,
        labels=labels,
        units=found.groups,
        outcome=outcome,
        scored=calibrator.scored(found.rows, outcome, unlike),
        notes=found.notes,
        call=("rescore_table", arguments | {"ignore": list(ignore), "scores": list(scores)}),
        costs=checked,
        columns=found.columns,
        groups=found.groups,
    )
