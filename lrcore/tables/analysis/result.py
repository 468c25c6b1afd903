"""What the results for tables of features and of scores share: decisions, verdict and outputs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from lrcore.helpers.lazy import lazy
from lrcore.rescoring import Rescored
from lrcore.significance import Rate, wilson
from lrcore.tables import Table, listed, match
from lrcore.tables.analysis import report
from lrcore.tables.analysis.evaluation import Evaluation
from lrcore.tables.analysis.probabilities import Scored

Costs = Mapping[Any, float]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(ABC):
    """A finished analysis. Its costs and threshold can change without any work being redone.

    Attributes
    ----------
    scores
        The n × N log scores before rescoring, of the table's rows `scored.rows`.
    labels
        Their classes as indices into `classes`, −1 where unknown.
    units, widening
        As in `Evaluation`.
    outcome
        What `rescore` made of them.
    costs
        What missing a row of a class costs, where it was given.
    threshold
        A class, and the probability from which it is named.
    """

    table: Table
    classes: list[str]
    scores: np.ndarray
    labels: np.ndarray
    units: np.ndarray | None
    widening: float = 1.0
    outcome: Rescored
    scored: Scored
    notes: list[str]
    call: tuple[str, dict[str, object]]  # the function that gave it, and its arguments
    costs: dict[str, float] = field(default_factory=dict)
    threshold: tuple[str, float] | None = None

    def with_costs(self, costs: Costs | None) -> Self:
        """The same result with the Bayes decision for `costs`, and no threshold.

        Parameters
        ----------
        costs
            What missing a row of each named class costs; the others cost 1.
        """
        return replace(self, costs=check_costs(costs, self.classes), threshold=None)

    def with_threshold(self, name: Any, probability: float) -> Self:
        """The same result, naming class `name` from that probability up, else the best other."""
        if not 0 <= probability <= 1:
            raise ValueError(f"the threshold must be a probability, not {probability!r}")
        chosen = self.classes[class_index(name, self.classes)]
        return replace(self, threshold=(chosen, float(probability)))

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The class index for each row of `probabilities`, under the costs and threshold."""
        worth = probabilities * self._costs
        if self.threshold:
            index, least = self.focus, self.threshold[1]
            worth[:, index] = np.where(probabilities[:, index] >= least, np.inf, -1)
        return worth.argmax(axis=1)

    def decisions(self, scored: Scored | None = None) -> np.ndarray:
        """The class index given to each row of `scored`, by default the table's own."""
        scored = scored or self.scored
        return self.decide(scored.probabilities) if self.steered else scored.outcome.predictions

    @lazy
    def evaluation(self) -> Evaluation | None:
        """How the labelled rows fare, or None if there are none."""
        return self._evaluate(self.scored) if (self.labels >= 0).any() else None

    @property
    def confusion(self) -> np.ndarray | None:
        """Held-out rows by true class (rows) and predicted class, in the order of `classes`."""
        return self.evaluation.confusion if self.evaluation else None

    @property
    def recall(self) -> np.ndarray | None:
        """The share of each class's held-out rows that were found."""
        return self.evaluation.recall if self.evaluation else None

    @property
    def baseline(self) -> float:
        """The error of always naming the commonest class."""
        known = self.labels[self.labels >= 0]
        return float(1 - np.bincount(known).max() / len(known))

    @property
    def steered(self) -> bool:
        """Whether unequal costs or a threshold make the decisions."""
        return bool(self.threshold or np.ptp(self._costs))

    @property
    def focus(self) -> int:
        """The class to watch: that of the threshold, the dearest, or the most often missed."""
        if self.threshold:
            return self.classes.index(self.threshold[0])
        known = self.labels >= 0
        labels, size = self.labels[known], len(self.classes)
        found = np.bincount(labels, self.scored.outcome.predictions[known] == labels, size)
        rows = np.bincount(labels, minlength=size)
        return int(np.lexsort(((found + 5) / (rows + 5), -self._costs, rows == 0))[0])

    @abstractmethod
    def heading(self) -> str:
        """The table's size in a few words."""

    @abstractmethod
    def verdict(self) -> list[str]:
        """Plain sentences, the chief one first. They can quote the table's text."""

    def summary(self) -> dict[str, object]:
        """What `--json` prints."""
        found: dict[str, object] = {}
        if held := self.evaluation:
            found = {
                "confusion": held.confusion.tolist(),
                "recall": [None if np.isnan(share) else share for share in held.recall.tolist()],
                "error": held.error.value,
                "interval": list(held.error[1:]),
                "plain_error": self.outcome.plain_error,
                "p_value": self.outcome.p_value,
                "baseline_error": self.baseline,
            } | ({"cost": held.cost} if self.costs else {})
        return found | {
            "rows": len(self.table),
            "classes": len(self.classes),
            "class_names": self.classes,
            "method": self.outcome.method,
            "reason": self.outcome.reason,
            "verdict": self.verdict(),
            "notes": self.notes,
        }

    def script(self) -> str:
        """Python that gives this result again, when run beside the table's file."""
        function, arguments = self.call
        lines = [
            "import lrcore\n",
            f"table = {_called('read_table', repr(self.table.name), self.table.options)}",
            f"result = {_called(function, 'table', arguments | {'costs': self.costs})}",
        ]
        if self.threshold:
            lines.append(f"result = result.with_threshold{self.threshold!r}")
        return "\n".join([*lines, "print(result)\n"])

    def report(self) -> str:
        """One self-contained HTML page."""
        return report.page(self)

    def __repr__(self) -> str:
        matrix = ["", repr(self.evaluation)] if self.evaluation else []
        return "\n".join([self.heading(), *matrix, "", *self.verdict()])

    @property
    def _costs(self) -> np.ndarray:
        return np.array([self.costs.get(name, 1.0) for name in self.classes])

    def _evaluate(self, scored: Scored) -> Evaluation:
        known = self.labels >= 0
        units = None if self.units is None else self.units[known]
        said = self.decisions(scored)[known], scored.probabilities[known]
        return Evaluation(
            self.classes,
            scored.rows[known],
            self.labels[known],
            *said,
            units,
            self._costs,
            self.widening,
        )

    @property
    def _stakes(self) -> str:
        return (" at this threshold" if self.threshold else " at these costs") * self.steered

    def _rescoring(self) -> str:
        before = self.steered and self.outcome.method != "plain"
        return self.outcome.reason + " That is before costs or thresholds." * before

    def _findings(self, what: str) -> list[str]:
        """What the verdict says of the classes, the costs and the probabilities."""
        lines = []
        if (held := self.evaluation) and held.counts.max() < len(held.labels):
            lines += [self._against_blind(held, what), *self._on_focus(held)]
        if self.threshold:
            name, least = self.threshold
            lines.append(f"A row is called {listed([name])} from a probability of {least:.3g} up.")
        if self.scored.uncalibrated:
            lines.append(self.scored.uncalibrated)
            if self.steered:
                lines.append("The decisions take such rows' scores as they come.")
        return lines

    def _against_blind(self, held: Evaluation, what: str) -> str:
        if self.costs:
            return (
                f"A row costs {held.cost:.3g} on average; always naming one class "
                f"would cost {held.blind_cost:.3g}."
            )
        watched = self.focus, int(held.counts.argmax())
        tells = held.error.high < self.baseline or any(_ranks(held, index) for index in watched)
        end = "." if tells else f", so these {what} tell little."
        return f"Always naming the commonest class gives {self.baseline:.1%} errors{end}"

    def _on_focus(self, held: Evaluation) -> list[str]:
        index, rows = self.focus, held.counts[self.focus]
        share, recall = rows / len(held.labels), held.recall[index]
        if not rows or not (self.steered or recall < 0.6 or share * len(self.classes) < 0.4):
            return []
        line = (
            f"The model finds {held.confusion[index, index]:,} of the {rows:,} rows of "
            f"{listed([self.classes[index]])}, a class that holds {share:.1%} of all rows."
        )
        if not self.steered and recall < 0.9 and _ranks(held, index):
            line += (
                f" It ranks them better than chance (AUC {held.curve(index).auc:.2f}), so a "
                "higher cost for missing them would find more."
            )
        return [line]

    def _frame(self, table: Table, parts: Iterable[Scored], probabilities: bool) -> pd.DataFrame:
        """Every row of `table` as it came, then what was decided for it."""
        frame = table.frame()
        added = pd.concat([self._marks(part, probabilities) for part in parts])

        def unused(name: str) -> str:
            return unused(f"input {name}") if name in frame else name

        return frame.rename(columns={name: unused(name) for name in added}).join(added)

    def _marks(self, scored: Scored, each: bool) -> pd.DataFrame:
        said, chances = self.decisions(scored), scored.probabilities
        own = chances[np.arange(len(said)), said]
        columns = {f"probability of {name}": chances[:, i] for i, name in enumerate(self.classes)}
        marks = pd.DataFrame((columns if each else {}) | {"probability": own}, scored.rows)
        marks.loc[~scored.calibrated] = np.nan
        return marks.round(6).assign(
            prediction=pd.Categorical.from_codes(said, self.classes),
            confidence=(own if self.steered else scored.outcome.confidence).round(6),
            cycle=pd.array(scored.outcome.cycle, "boolean"),
        )


def check_costs(costs: Costs | None, classes: list[str]) -> dict[str, float]:
    """The costs by the classes' own spelling."""
    checked: dict[str, float] = {}
    for name, cost in ({} if costs is None else costs).items():
        if not isinstance(cost, Real) or not 0 < float(cost) < np.inf:
            raise ValueError(f"the cost of {name!r} must be a number above 0, not {cost!r}")
        checked[classes[class_index(name, classes)]] = float(cost)
    return checked


def class_index(name: Any, classes: list[str]) -> int:
    index = int(match([str(name)], classes)[0])
    if index < 0:
        raise ValueError(f"there is no class {name!r}; there are {listed(classes)}")
    return index


def interval(error: Rate) -> str:
    return f"(95% interval {error.low:.1%} to {error.high:.1%})"


def _ranks(held: Evaluation, index: int) -> bool:
    """Whether a class's AUC is clearly above a half, allowing for rows that err together."""
    total, rows = len(held.labels), held.counts[index]
    if not 0 < rows < total:
        return False
    alone = wilson(held.wrong.sum(), total)
    bunching = (held.error.high - held.error.low) / (alone.high - alone.low)
    noise = bunching * np.sqrt((total + 1) / (12 * rows * (total - rows)))
    return bool(held.curve(index).auc > max(0.5 + 2.5 * noise, 0.6))


def _called(function: str, first: str, arguments: Mapping[str, object]) -> str:
    given = (
        f"{k}={v!r}" for k, v in arguments.items() if v not in (None, [], {}) and v is not False
    )
    return f"lrcore.{function}({', '.join([first, *given])})"
