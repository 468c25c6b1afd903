"""What One game lets people set, and the classes, the point and the window that follow."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from msgspec import Meta

from lrcore.classes.gaussian import Gaussian
from lrcore.one_row import Match
from lrcore.plane_game import PlaneGame
from lrcore.tournament.strategies import STRATEGIES
from pages.boards.game.decision_map import DecisionMap
from pages.boards.kit.cache import remembered
from pages.boards.kit.links import Layers, Scenario
from pages.boards.kit.records import Record, one_of

MOST_CLASSES = 30
ANY_CYCLE = "any cycle"
BRACKETS = {name: how.title for name, how in STRATEGIES.items() if name != "random"}

Coordinate = Annotated[float, Meta(ge=-1e3, le=1e3)]
Spread = Annotated[float, Meta(ge=0.01, le=1e3)]
Point = tuple[Coordinate, Coordinate]
Number = Annotated[int, Meta(ge=0, lt=MOST_CLASSES)]


class Placed(Record, frozen=True):
    """A class that replaces the seeded one. `root` is its Cholesky factor, row by row."""

    number: Number
    mean: Point
    root: tuple[Spread, Coordinate, Spread]

    @classmethod
    def of(cls, number: int, shape: Gaussian) -> Self:
        (first, _), second = shape.root.round(4).tolist()
        return cls(number, shape.mean.round(4).tolist(), (first, *second))

    def gaussian(self) -> Gaussian:
        root = np.array([[self.root[0], 0], self.root[1:]])
        return Gaussian(self.mean, root @ root.T)


# Three equal classes, each a third of a turn from the last, so that D is purely cyclic.
PINWHEEL = (
    Placed(0, (0.0, 1.5), (0.8922, 0.3343, 0.6725)),
    Placed(1, (1.299, -0.75), (0.6031, -0.0808, 0.9949)),
    Placed(2, (-1.299, -0.75), (0.9383, -0.266, 0.6395)),
)


class Settings(Scenario, frozen=True):
    """With no `point`, the first cycle is found; with no `reach`, the map fits what is on it."""

    view = "game"
    defaults_1: ClassVar = {"classes": 6, "placed": (), "point": None, "hidden": ()}
    lessons_1 = (
        "Likelihoods alone never cycle",
        "The correction makes cycles",
        "The order picks the winner",
        "Most cycles are harmless",
    )

    hidden: Layers = (ANY_CYCLE,)
    classes: Annotated[int, Meta(ge=3, le=MOST_CLASSES)] = 3
    placed: Annotated[tuple[Placed, ...], Meta(max_length=MOST_CLASSES)] = PINWHEEL
    chosen: Number = 0  # the class whose shape can be dragged
    model: Literal["exact", "shifted"] = "exact"
    shift: Point = (0.0, -1.0)
    strength: Annotated[float, Meta(ge=0, le=3)] = 1.0
    gate: Annotated[float, Meta(gt=0, le=100)] | None = None
    point: Point | None = (0.1, 0.05)
    reach: Annotated[float, Meta(ge=1, le=1e4)] | None = None  # half the map's width
    strategy: Annotated[str, one_of(*BRACKETS)] = "sequential"
    order: Annotated[int, Meta(ge=0, le=10**9)] = 0
    played: Annotated[int, Meta(ge=0, le=999)] = 999  # more than there are stands for all

    @property
    def world(self) -> Self:
        """With only what the classes, the models and D depend on."""
        return self.without("chosen", "point", "reach", "strategy", "order", "played")

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `PlaneGame`."""
        return {
            "seed": self.seed,
            "strength": self.strength,
            "gate": self.gate,
            "placed": {x.number: x.gaussian() for x in self.placed if x.number < self.classes},
            "shift": self.shift if self.model == "shifted" else None,
        }

    @property
    def many(self) -> bool:
        """Whether the map is too dear to draw in full during a drag."""
        return self.classes > 8

    @property
    def held(self) -> int:
        return self.chosen if self.chosen < self.classes else 0


@remembered
def plane(world: Settings) -> PlaneGame:
    return PlaneGame(world.classes, **world.options)


def point(now: Settings) -> tuple[float, float]:
    return now.point or _first_cycle(now.world.without("strength"))


@remembered
def _first_cycle(world: Settings) -> tuple[float, float]:
    """Saved links that name no point owe their numbers to this very grid."""
    game = plane(world)
    found = DecisionMap(game.models, game.D, _fit(world), 240, aspect=1.8)
    return next(iter(found.spots), (0.0, 0.0))


def matches(now: Settings) -> list[Match]:
    game = plane(now.world)
    return game.at(point(now)).played(now.strategy, game.order(now.order))


def reach(now: Settings) -> float:
    """The map holds the point, and keeps its size while anything on it is dragged."""
    out = float(np.abs(point(now)).max())
    if now.reach and out <= 1.001 * now.reach:  # the browser may round a point past the edge
        return now.reach
    return max(_fit(now.world), out + 0.3)


def _fit(world: Settings) -> float:
    game = plane(world)
    return float(np.abs([each.mean for each in (*game.classes, *game.models)]).max() + 1.2)
