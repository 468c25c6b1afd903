"""What each page lets people set, with the bounds that keep its work small."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from lrcore import examples, offsets
from lrcore.error import Models
from lrcore.gaussian import Gaussian, check_same_size
from lrcore.links import Record, Scenario
from lrcore.samples import FEATURES
from lrcore.tournament.strategies import STRATEGIES

MOST_TYPED = 20
MOST_SEED = 10**9
ALL_ROWS = 5000  # as a number of training rows: the whole table, or the distributions themselves
KNOCKOUTS = [name for name, strategy in STRATEGIES.items() if strategy.bracket]

Number = Annotated[float, Field(ge=-1e30, le=1e30)]
Vector = Annotated[tuple[Number, ...], Field(min_length=1, max_length=MOST_TYPED)]
Matrix = Annotated[tuple[Vector, ...], Field(max_length=MOST_TYPED)]
Seed = Annotated[int, Field(ge=0, le=MOST_SEED)]
Index = Annotated[int, Field(ge=0, le=10**4)]


def _one_of(*allowed: str) -> AfterValidator:
    def check(value: str) -> str:
        if value not in allowed:
            raise ValueError(f"it must be one of {', '.join(allowed)}")
        return value

    return AfterValidator(check)


class Pair(Record):
    mean_p: Vector
    cov_p: Matrix
    mean_q: Vector
    cov_q: Matrix

    @classmethod
    def values(cls, p: Gaussian, q: Gaussian) -> dict[str, Any]:
        parts = (part.tolist() for part in (p.mean, p.cov, q.mean, q.cov))
        return dict(zip(cls.model_fields, parts, strict=True))

    def classes(self) -> Models:
        return Gaussian(self.mean_p, self.cov_p), Gaussian(self.mean_q, self.cov_q)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        p, q = self.classes()
        check_same_size(p, q)
        if min(each.root.diagonal().min() for each in (p, q)) < 1e-15:
            raise ValueError("a spread is below 1e-15")
        return self


class Explorable(Scenario):
    """`pinned` is setting A of a comparison; `lesson` 0 is free play."""

    seed: Seed = 0
    lesson: int = Field(default=0, ge=0, le=20)
    sweep: str = Field(default="", max_length=60)
    pinned: Self | None = None

    @property
    def next_seed(self) -> int:
        return (self.seed + 1) % MOST_SEED

    @property
    def uses_upload(self) -> bool:
        return any(getattr(each, "source", None) == "own" for each in (self, self.pinned))

    @field_validator("pinned")
    @classmethod
    def _one_deep(cls, pinned: Self | None) -> Self | None:
        return pinned and pinned.model_copy(update={"pinned": None, "lesson": 0})


_OPENING = next(iter(examples.CORRECTION_EXAMPLES.values()))


class CorrectionScenario(Explorable):
    view = "correction"

    source: Literal["given", "random", "own"] = "given"
    pair: Pair = Pair.model_validate(_OPENING["pair"])
    dim: int = Field(default=2, ge=1, le=50)
    first: Index = 0
    second: Index = 1
    prior: float = Field(default=0.5, ge=0.01, le=0.99)
    model: Literal["exact", "fitted", "diagonal", "shifted"] = _OPENING["model"]
    samples: int = Field(default=8, ge=3, le=2000)
    shift: float = Field(default=_OPENING["shift"], ge=-2, le=2)
    scale: float = Field(default=1.0, ge=0.4, le=2.5)

    def classes(self) -> Models:
        if self.source == "random":
            return examples.random_pair(self.dim, self.seed)
        return self.pair.classes()

    def study(self, classes: Models | None = None) -> offsets.OffsetStudy:
        """`classes` stand in for the scenario's own: an upload is never part of a scenario."""
        p, q = classes or self.classes()
        models = {
            "exact": lambda: (p, q),
            "fitted": lambda: offsets.fitted_models(p, q, self.samples, self.seed),
            "diagonal": lambda: offsets.diagonal_models(p, q),
            "shifted": lambda: offsets.shifted_models(p, q, self.shift, self.scale),
        }[self.model]()
        return offsets.OffsetStudy(p, q, models, self.prior)


Coordinate = Annotated[float, Field(ge=-100, le=100)]


class GameScenario(Explorable):
    """With no `point`, the first cycle on the map. `order` 0 is A, B, C…; others seed a shuffle."""

    view = "game"

    classes: int = Field(default=6, ge=3, le=30)
    strength: float = Field(default=1.0, ge=0, le=3)
    gate: Annotated[float, Field(gt=0, le=100)] | None = None
    point: tuple[Coordinate, Coordinate] | None = None
    strategy: Annotated[str, _one_of(*KNOCKOUTS)] = "sequential"
    order: Seed = 0
    played: int = Field(default=29, ge=0, le=29)


class ForestScenario(Explorable):
    view = "forests"

    source: Annotated[
        str, _one_of(*examples.FOREST_EXAMPLES, "random", "given", "own", *FEATURES)
    ] = "block"
    pair: Pair | None = None
    dim: int = Field(default=12, ge=2, le=100)
    first: Index = 0
    second: Index = 1
    method: Literal["discriminative", "joint"] = "discriminative"
    k: int = Field(default=4, ge=0, le=99)
    samples: int = Field(default=ALL_ROWS, ge=10, le=ALL_ROWS)
    row: Index = 0
    forest: int = Field(default=2, ge=0, le=3)  # whose Kruskal pass to step through
    step: Index = 0

    @model_validator(mode="after")
    def _enough_given(self) -> Self:
        if self.source == "given" and (self.pair is None or len(self.pair.mean_p) < 2):
            raise ValueError("forests need two classes of at least two variables")
        return self

    def classes(self) -> Models:
        """The generated classes. A table has none."""
        if self.source in examples.FOREST_EXAMPLES:
            return examples.FOREST_EXAMPLES[self.source].make()
        if self.source == "given" and self.pair:
            return self.pair.classes()
        return examples.random_pair(self.dim, self.seed)
