"""What /decisions lets people set, and the exact test that it describes."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from lrcore import examples
from lrcore.classes.error import Models
from lrcore.ratio_test import RatioTest, bayes_threshold
from pages.boards.decisions.panels import Curve, Stakes
from pages.boards.kit.cache import remembered
from pages.boards.kit.links import Scenario
from pages.boards.kit.models import RECIPES
from pages.boards.kit.typed import Number, Pair

Cost = Annotated[float, Meta(ge=1, le=50)]
NAMES = ("ill", "well")
BLOOD_TEST = Pair(mean_p=(62.0,), cov_p=((100.0,),), mean_q=(42.0,), cov_q=((100.0,),))


class Settings(Scenario, frozen=True):
    """Class i is ill and j well. `reading` is a value of x; `evidence` one of the log-ratio."""

    view = "decisions"

    section: Literal["one", "many"] = "one"
    source: Literal["given", "random"] = "given"
    pair: Pair = BLOOD_TEST
    dim: Annotated[int, Meta(ge=1, le=50)] = 5
    model: Literal["exact", "shifted", "diagonal", "fitted"] = "exact"
    shift: Annotated[float, Meta(ge=-2, le=2)] = 0.6
    samples: Annotated[int, Meta(ge=3, le=200)] = 8
    prior: Annotated[float, Meta(ge=0.01, le=0.99)] = 0.2
    miss_cost: Cost = 3.0
    alarm_cost: Cost = 1.0
    rule: Literal["bayes", "neyman-pearson", "hand"] = "bayes"
    level: Annotated[float, Meta(ge=0.01, le=0.5)] = 0.05
    threshold: Number = 0.0
    observations: Annotated[int, Meta(ge=1, le=60)] = 4
    reading: Number = 68.0
    evidence: Number = 1.0

    @property
    def count(self) -> int:
        return self.observations if self.section == "many" else 1

    @property
    def stakes(self) -> Stakes:
        """Over many readings the page counts errors, so both kinds cost 1."""
        costs = (self.miss_cost, self.alarm_cost) if self.section == "one" else (1, 1)
        return Stakes(self.prior, *costs)

    @property
    def world(self) -> "Settings":
        """With only what the classes and the models depend on."""
        kept = {"seed", "source", "pair", "dim", "model", "shift", "samples"}
        return self.without(*self.fields().keys() - kept)


@remembered
def classes(world: Settings) -> Models:
    if world.source == "random":
        return examples.random_pair(world.dim, world.seed)
    return world.pair.classes()


@remembered
def models(world: Settings) -> Models:
    return RECIPES[world.model].models(world, *classes(world))


@remembered
def ratio_test(world: Settings, count: int) -> RatioTest:
    return RatioTest(*classes(world), models(world), count)


def rates(now: Settings, at: float) -> Curve:
    return Curve(at, *ratio_test(now.world, now.count).rates(at))


@remembered
def curve(world: Settings) -> Curve:
    """A coarse pass shows where the rates change, and a second spends its thresholds there."""
    test = ratio_test(world, 1)
    low, high = test.span
    coarse = np.union1d(np.linspace(low - 1, high + 1, 21), np.linspace(-8, 8, 17))
    first = test.rates(coarse)
    # How far along the ROC each threshold is, from −1 to 1. The tilt keeps it strictly rising.
    travelled = first.miss - first.false_alarm + 1e-9 * np.arange(len(coarse))
    closer_at_the_ends = np.sin(np.linspace(-1.45, 1.45, 44))
    fine = np.interp(closer_at_the_ends, travelled, coarse)
    both = np.hstack([[coarse, *first], [fine, *test.rates(fine)]])
    return Curve(*both[:, np.argsort(both[0])])


def threshold(now: Settings) -> float:
    if now.rule == "hand":
        return now.threshold
    if now.rule == "bayes":
        return bayes_threshold(*now.stakes)
    return float(ratio_test(now.world, now.count).threshold_at(now.level))
