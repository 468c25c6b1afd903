"""What the results for tables of features and of scores share: decisions, verdict and outputs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from lrcore.helpers.app import page_module
from lrcore.helpers.lazy import lazy
from lrcore.helpers.scripts import Variable, call, script
from lrcore.rescoring import Rescored
from lrcore.significance import Rate
from lrcore.tables import Table, listed, match
from lrcore.tables.analysis.evaluation import Evaluation
from lrcore.tables.analysis.probabilities import FEWEST_LABELS, Scored

Costs = Mapping[Any, float]  # by class, which need not be given as text

_BENEFIT_OF_DOUBT = 5  # rows counted as found, so that one miss does not single out a tiny class
_POOR_RECALL = 0.6  # the verdict speaks of a class that is found less often,
_RARE = 0.4  # or that holds less than this part of an even share of the rows
_GOOD_RECALL = 0.9  # from here up, no cost is advised
_ADVISED_COSTS = (2, 5, 10, 20, 50, 100)
_WORTH_ADVISING = 1 / 3  # the share of a class's missed rows that an advised cost must find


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
    arguments
        Those that gave it, for its script.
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
    scored: Scored
    notes: list[str]
    function: str
    arguments: dict[str, object]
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

    def with_threshold(self, name: object, probability: float) -> Self:
        """The same result, naming class `name` from that probability up, else the best other."""
        if not 0 <= probability <= 1:
            raise ValueError(f"the threshold must be a probability, not {probability!r}")
        chosen = self.classes[class_index(name, self.classes)]
        return replace(self, threshold=(chosen, float(probability)))

    def decide(self, probabilities: np.ndarray, weighed: np.ndarray | None = None) -> np.ndarray:
        """The class index for each row of `probabilities`, under the costs and threshold.

        If other probabilities are to be `weighed` by the costs, only the threshold reads the first.
        """
        worth = self.class_costs * (probabilities if weighed is None else weighed)
        if self.threshold:
            reached = probabilities[:, self.focus] >= self.threshold[1]
            worth[:, self.focus] = np.where(reached, np.inf, -np.inf)
        return worth.argmax(axis=1)

    def decisions(self, scored: Scored | None = None) -> np.ndarray:
        """The class index given to each row of `scored`, by default the table's own."""
        scored = scored or self.scored
        if self.recalibrated:
            return self.decide(scored.probabilities)
        if self.has_stakes:
            return self.decide(scored.probabilities, scored.own_probabilities)
        return scored.outcome.predictions

    @property
    def outcome(self) -> Rescored:
        """What `rescore` made of the scores."""
        return self.scored.outcome

    @property
    def class_costs(self) -> np.ndarray:
        """What missing a row costs, in the order of `classes`."""
        return np.array([self.costs.get(name, 1.0) for name in self.classes])

    @property
    def has_stakes(self) -> bool:
        """Whether there are unequal costs or a threshold."""
        return bool(self.threshold or np.ptp(self.class_costs))

    @property
    def recalibrated(self) -> bool:
        """Whether the decisions start from the calibrated probabilities, or the model's own."""
        return self.has_stakes

    @lazy
    def evaluation(self) -> Evaluation | None:
        """How the labelled rows fare, or None if there are none."""
        return self._evaluate() if (self.labels >= 0).any() else None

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

    @lazy
    def focus(self) -> int:
        """The class to watch: that of the threshold, the dearest, or the most often missed."""
        if self.threshold:
            return self.classes.index(self.threshold[0])
        rows, found = (
            np.bincount(self.labels[chosen], minlength=len(self.classes))
            for chosen in (self.labels >= 0, self.labels == self.outcome.predictions)
        )
        recall = (found + _BENEFIT_OF_DOUBT) / (rows + _BENEFIT_OF_DOUBT)
        return int(np.lexsort((recall, -self.class_costs, rows == 0))[0])  # the last key leads

    @abstractmethod
    def heading(self) -> str:
        """The table's size in a few words."""

    @abstractmethod
    def verdict(self) -> list[str]:
        """Plain sentences, the chief one first. They can quote the table's text."""

    def summary(self) -> dict[str, object]:
        """The chief numbers and the verdict, ready for JSON."""
        found: dict[str, object] = {
            "rows": len(self.table),
            "classes": len(self.classes),
            "class_names": self.classes,
            "method": self.outcome.method,
            "reason": self.outcome.reason,
            "verdict": self.verdict(),
            "notes": self.notes,
        }
        if held := self.evaluation:
            found |= {
                "confusion": held.confusion.tolist(),
                "recall": [None if np.isnan(share) else share for share in held.recall.tolist()],
                "error": held.error.value,
                "interval": [held.error.low, held.error.high],
                "plain_error": self.outcome.plain_error,
                "p_value": self.outcome.p_value,
                "baseline_error": self.baseline,
            }
            if self.costs:
                found["cost"] = held.cost
        return found

    def script(self) -> str:
        """Python that gives this result again, beside the table's file or with `table` defined."""
        arguments = self.arguments | {"costs": self.costs}
        given = {name: value for name, value in arguments.items() if value or value == ""}
        lines = [
            reading(self.table),
            "result = " + call(f"lrcore.{self.function}", Variable("table"), **given),
        ]
        if self.threshold:
            lines.append("result = " + call("result.with_threshold", *self.threshold))
        return script(*lines, "print(result)")

    def report(self) -> str:
        """One self-contained HTML page, with the dashboard's charts."""
        return page_module("boards.your_data.report").page(self)

    def __repr__(self) -> str:
        matrix = ["", repr(self.evaluation)] if self.evaluation else []
        return "\n".join([self.heading(), *matrix, "", *self.verdict()])

    def _evaluate(self, scored: Scored | None = None) -> Evaluation:
        scored = scored or self.scored
        known = self.labels >= 0
        return Evaluation(
            self.classes,
            self.labels[known],
            self.decisions(scored)[known],
            scored.probabilities[known],
            None if self.units is None else self.units[known],
            self.class_costs,
            self.widening,
        )

    @property
    def at_stakes(self) -> str:
        """What a sentence on the decisions must add, if anything."""
        if self.threshold:
            return " at this threshold"
        return " at these costs" if self.has_stakes else ""

    def _on_rescoring(self) -> str:
        if self.has_stakes or self.recalibrated:
            return f"{self.outcome.reason} That is before calibration, costs or a threshold."
        return self.outcome.reason

    def _findings(self, if_useless: str) -> Iterator[str]:
        """What the verdict says of the classes, the costs and the probabilities."""
        held = self.evaluation
        if held and np.count_nonzero(held.counts) > 1:
            yield self._against_blind(held, if_useless)
            yield from self._on_focus(held)
        if self.costs:
            costs = ", ".join(f"{listed([name])} {cost:g}" for name, cost in self.costs.items())
            yield f"The cost of missing a row: {costs}, any other 1."
        if self.threshold:
            name, least = self.threshold
            yield f"A row is called {listed([name])} from a probability of {least:.3g} up."
        if empty := np.sum(~self.scored.calibrated):
            yield (
                f"The probability is left empty in {empty:,} rows: to calibrate it takes "
                f"{FEWEST_LABELS} labelled rows that are a fair sample of such rows, and of two "
                "classes or more. The decisions take such rows' scores as they come."
            )

    def _against_blind(self, held: Evaluation, if_useless: str) -> str:
        if self.costs:
            return (
                f"A row costs {held.cost:.3g} on average; always naming one class "
                f"would cost {held.blind_cost:.3g}."
            )
        watched = self.focus, int(held.counts.argmax())
        tells = held.error.high < self.baseline or any(map(held.ranks, watched))
        end = "." if tells else f", so {if_useless}."
        return f"Always naming the commonest class gives {self.baseline:.1%} errors{end}"

    def _on_focus(self, held: Evaluation) -> Iterator[str]:
        index = self.focus
        share = held.counts[index] / len(held.labels)
        recall = held.recall[index]
        if self.has_stakes or recall < _POOR_RECALL or share < _RARE / len(self.classes):
            yield (
                f"The model finds {held.found[index]:,} of the {held.counts[index]:,} rows of "
                f"{listed([self.classes[index]])}, a class that holds {share:.1%} of all rows."
            )
            if not self.has_stakes and recall < _GOOD_RECALL and held.ranks(index):
                yield self._advice(held, index)

    def _advice(self, held: Evaluation, index: int) -> str:
        """The lowest round cost that is tried, and seen to find many more rows of the class."""
        ranks = f"It ranks them better than chance (AUC {held.curve(index).auc:.2f})"
        missed = held.counts[index] - held.found[index]
        for cost in _ADVISED_COSTS:
            tried = self.with_costs({self.classes[index]: cost})._evaluate()
            if tried.found[index] - held.found[index] >= _WORTH_ADVISING * missed:
                return (
                    f"{ranks}: a cost of {cost} for missing one would find "
                    f"{tried.found[index]:,}, with {tried.wrong.mean():.1%} errors in all."
                )
        return f"{ranks}."

    def _frame(self, table: Table, parts: Iterable[Scored], probabilities: bool) -> pd.DataFrame:
        """Every row of `table` as it came, then what was decided for it."""
        frame = table.frame()
        added = pd.concat([self._added_columns(part, probabilities) for part in parts])

        def unused(name: str) -> str:
            return unused(f"input {name}") if name in frame else name

        return frame.rename(columns={name: unused(name) for name in added}).join(added)

    def _added_columns(self, scored: Scored, each_class: bool) -> pd.DataFrame:
        said = self.decisions(scored)
        chance = scored.probabilities[np.arange(len(said)), said]
        added = pd.DataFrame(index=scored.rows)
        if each_class:
            names = [f"probability of {name}" for name in self.classes]
            added = pd.DataFrame(scored.probabilities, scored.rows, names)
        added = added.assign(probability=chance).round(6)
        added.loc[~scored.calibrated] = np.nan
        confidence = chance if self.has_stakes or self.recalibrated else scored.outcome.confidence
        return added.assign(
            prediction=pd.Categorical.from_codes(said, self.classes),
            confidence=confidence.round(6),
            cycle=pd.array(scored.outcome.cycle, "boolean"),
        )


def reading(table: Table) -> str:
    """The line of a script that reads `table` again."""
    if table.name == "table":  # It came with no file's name.
        line = call("lrcore.read_table", Variable("table"), **table.options)
        return f"table = {line}  # first set `table` to your data frame, or the file's bytes"
    return "table = " + call("lrcore.read_table", table.name, **table.options)


def check_costs(costs: Costs | None, classes: list[str]) -> dict[str, float]:
    """The costs by the classes' own spelling."""
    checked: dict[str, float] = {}
    for name, cost in ({} if costs is None else costs).items():
        if not isinstance(cost, Real) or not 0 < float(cost) < np.inf:
            raise ValueError(f"the cost of {name!r} must be a number above 0, not {cost!r}")
        checked[classes[class_index(name, classes)]] = float(cost)
    return checked


def class_index(name: object, classes: list[str]) -> int:
    index = int(match([str(name)], classes)[0])
    if index < 0:
        raise ValueError(f"there is no class {name!r}; there are {listed(classes)}")
    return index


def interval(error: Rate) -> str:
    return f"(95% interval {error.low:.1%} to {error.high:.1%})"
