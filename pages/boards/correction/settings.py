"""Everything that can be set on /correction, and the named examples."""

from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta

from pages.boards.kit import models
from pages.boards.kit.links import Layers, Scenario
from pages.boards.kit.records import Index, one_of
from pages.boards.kit.typed import Pair

MOST_DIMENSIONS = 50
MODELS = models.TITLES | {"hand": "Dragged by hand"}
SHAPES = {
    "gaussian": "Gaussian",
    "outliers": "Gaussian, with outliers",
    "skew": "Skewed towards j",
    "hump": "Two humps",
}
ESTIMATES = {
    "first-pass": "First pass",
    "closed-form": "Models alone",
    "true-labels": "True labels",
}
# The layers that are off at first.
BAYES = "Bayes boundary"
ALPHA = "α*"
RESHAPE = "reshape the models"

Prior = Annotated[float, Meta(ge=0.01, le=0.99)]


def _example(model: str, *parts: list[Any], **more: Any) -> dict[str, Any]:
    """`parts` are the mean and covariance of class i, then of class j."""
    pair = dict(zip(Pair.fields(), parts, strict=True))
    usual = {"source": "given", "shape": "gaussian", "assumed_prior": None}
    return usual | {"pair": pair, "model": model} | more


_TILTED = [[1.2, 0.5], [0.5, 1]]
_OTHER_WAY = [[1, -0.2], [-0.2, 0.8]]
_ON_A_LINE: list[Any] = [[-1], [[1]], [1], [[1]]]
# A title that tells the outcome fixes all that the outcome depends on.
_PAPERS: dict[str, Any] = {"prior": 0.5, "estimate": "first-pass", "rounds": 1}
_MOVED = _PAPERS | {"shift": 0.9, "scale": 1.0}
_RARE = _PAPERS | {"prior": 0.05, "assumed_prior": 0.5}
_OPENING = _example("shifted", [-1.6, 0.2], _TILTED, [1.4, -0.3], _OTHER_WAY, **_MOVED)

EXAMPLES = {
    "It helps: a shifted population": _OPENING,
    "It helps, in one dimension": _example("shifted", [-1.2], [[1]], [1.2], [[1]], **_MOVED),
    "It hurts: exact models": _example("exact", [-1], [[4]], [1.5], [[0.5]], **_PAPERS),
    "It hurts: a wrong prior": _example("exact", *_ON_A_LINE, **_RARE),
    "It hurts: outliers": _example("exact", *_ON_A_LINE, **_PAPERS, shape="outliers"),
    "No correction: equal covariances": _example(
        "exact", [-1.3, 0.5], _TILTED, [1.3, -0.5], _TILTED, **_PAPERS
    ),
    "Few training samples": _example("fitted", [-1.2, 0], _TILTED, [1.2, 0], _OTHER_WAY, samples=8),
    "Correlations ignored": _example(
        "diagonal", [-1, 0.5], [[2, 1.6], [1.6, 2]], [1, -0.5], [[1, 0.7], [0.7, 1]]
    ),
}


class Settings(Scenario, frozen=True):
    view = "correction"
    defaults_1: ClassVar[dict[str, Any]] = {"estimate": "true-labels", "hidden": (RESHAPE,)}
    lessons_1 = (
        "Bayes' rule is a threshold",
        "What Dᵢⱼ measures",
        "Exact models need no help",
        "Wrong models can gain",
        "Unequal priors need α*",
    )

    source: Annotated[str, one_of("given", "random", "own")] = "given"
    pair: Pair = msgspec.convert(_OPENING["pair"], Pair)
    dim: Annotated[int, Meta(ge=1, le=MOST_DIMENSIONS)] = 2
    first: Index = 0  # classes i and j of a table
    second: Index = 1
    shape: Annotated[str, one_of(*SHAPES)] = "gaussian"  # of class i
    prior: Prior = 0.5
    assumed_prior: Prior | None = None  # None while the test knows the true one
    model: Annotated[str, one_of(*MODELS)] = "shifted"
    samples: Annotated[int, Meta(ge=3, le=2000)] = 8
    shift: Annotated[float, Meta(ge=-2, le=2)] = _MOVED["shift"]
    scale: Annotated[float, Meta(ge=0.4, le=2.5)] = 1.0
    hand: Pair | None = None  # the models, as last dragged
    estimate: Annotated[str, one_of(*ESTIMATES)] = "first-pass"
    rounds: Annotated[int, Meta(ge=0, le=10)] = 1
    hidden: Layers = (BAYES, RESHAPE, ALPHA)

    @classmethod
    def from_format_1(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A full link to the fourth lesson has true labels, which now have a step of their own."""
        now = super().from_format_1(given)
        if given.get("lesson") == 4 and "pair" in given:
            now["lesson"] = "True labels are cheating"
        return now

    def check(self) -> None:
        if self.model == "hand" and not self.hand_fits:
            raise ValueError("dragged models need given classes with as many variables")

    @property
    def assumed(self) -> float:
        """The prior that the test believes."""
        return self.assumed_prior or self.prior

    @property
    def models_are_right(self) -> bool:
        return self.model == "exact" and self.shape == "gaussian"

    @property
    def hand_fits(self) -> bool:
        size = len(self.hand.mean_p) if self.hand else 0
        return self.source == "given" and size == len(self.pair.mean_p)
