"""How predictions fare on labelled rows: both kinds of error, their cost, and curves to draw."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrcore.forests.learned.outcomes import Curve, confusion, roc
from lrcore.helpers.lazy import lazy
from lrcore.significance import Rate, rate, wilson

_BINS = 10
_USEFUL_AUC = 0.6  # under this a ranking is of no use, however many rows show it
_CLEAR = 2.5  # standard errors; more than 2, as the class that is looked at was chosen
_MOST_IN_MATRIX = 12  # classes that fit across a terminal


class Reliability(NamedTuple):
    """For each tenth of probability that has rows: their mean, the share that came true, and n."""

    stated: np.ndarray
    observed: np.ndarray
    rows: np.ndarray

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between `stated` and `observed`."""
        return float(np.average(abs(self.stated - self.observed), weights=self.rows))


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The labelled rows, each predicted while held out. Classes are indices into `classes`.

    Attributes
    ----------
    probabilities
        Rows × classes.
    units
        Rows that share a number err together; None if all are independent.
    costs
        What missing a row of each class costs.
    widening
        Of the interval, for errors that are linked in ways that `units` do not show.
    """

    classes: list[str]
    labels: np.ndarray
    predictions: np.ndarray
    probabilities: np.ndarray
    units: np.ndarray | None
    costs: np.ndarray
    widening: float = 1.0

    @lazy
    def wrong(self) -> np.ndarray:
        return self.predictions != self.labels

    @lazy
    def error(self) -> Rate:
        """The share of wrong rows, with its 95% interval."""
        value, *ends = rate(self.wrong, self.units)
        low, high = (min(max(value + self.widening * (end - value), 0), 1) for end in ends)
        return Rate(value, low, high)

    @lazy
    def counts(self) -> np.ndarray:
        """The rows of each class."""
        return self.confusion.sum(axis=1)

    @lazy
    def confusion(self) -> np.ndarray:
        """Rows are true classes, and columns predicted ones."""
        return confusion(self.labels, self.predictions, len(self.classes))

    @property
    def found(self) -> np.ndarray:
        """The rows of each class that were given it."""
        return self.confusion.diagonal()

    @property
    def recall(self) -> np.ndarray:
        """The share of each class's rows that were found; NaN for a class with none."""
        return self.found / np.where(self.counts, self.counts, np.nan)

    @property
    def cost(self) -> float:
        """The mean cost a row."""
        return float(self.costs[self.labels] @ self.wrong / len(self.labels))

    @property
    def blind_cost(self) -> float:
        """The mean cost of always naming the one class that is dearest to miss in all."""
        stakes = self.costs * self.counts
        return float((stakes.sum() - stakes.max()) / len(self.labels))

    def curve(self, index: int) -> Curve:
        """The ROC of class `index` against the rest."""
        return roc(self.probabilities[:, index], self.labels == index)

    def ranks(self, index: int) -> bool:
        """Whether a class's AUC is clearly above a half, allowing for rows that err together."""
        total = len(self.labels)
        rows = self.counts[index]
        if not 0 < rows < total:
            return False
        by_chance = np.sqrt((total + 1) / (12 * rows * (total - rows)))  # Mann and Whitney's
        independent = wilson(self.wrong.sum(), total)
        bunching = (self.error.high - self.error.low) / (independent.high - independent.low)
        return bool(self.curve(index).auc > max(0.5 + _CLEAR * bunching * by_chance, _USEFUL_AUC))

    def reliability(self, index: int) -> Reliability:
        """Whether the probabilities of class `index` come true."""
        stated = self.probabilities[:, index]
        bins = np.unique(np.minimum(stated * _BINS // 1, _BINS - 1), return_inverse=True)[1]
        rows = np.bincount(bins)
        observed = np.bincount(bins, self.labels == index)
        return Reliability(np.bincount(bins, stated) / rows, observed / rows, rows)

    def lines(self, most: int | None = None) -> list[str]:
        """The confusion matrix as text, or for many classes the `most` with the lowest recall."""
        names = [name[:24] for name in self.classes]
        recall = [f"{share:.1%}".replace("nan%", "-") for share in self.recall]
        if len(names) <= _MOST_IN_MATRIX:
            heads = [name[:10] for name in names]
            grid = [["true \\ predicted", *heads, "recall"]]
            for name, counts, share in zip(names, self.confusion, recall, strict=True):
                grid.append([name, *(f"{count:,}" for count in counts), share])
        else:
            grid = [["true class", "rows", "recall", "most often taken for"]]
            missed = self.confusion - np.diag(self.found)
            for i in np.argsort(self.recall, kind="stable")[:most]:
                taken = names[missed[i].argmax()] if missed[i].any() else "-"
                grid.append([names[i], f"{self.counts[i]:,}", recall[i], taken])
        first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
        return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in grid]

    def __repr__(self) -> str:
        return "\n".join(self.lines(most=8))
