"""Everything that can be set on /forests."""

from typing import Annotated, Literal

from msgspec import Meta

from lrcore.examples import FOREST_EXAMPLES
from lrcore.forests import trees
from lrcore.forests.path import LEAST_ERROR
from lrcore.samples import FEATURES
from pages.boards.kit.links import Layers, Scenario
from pages.boards.kit.records import Index, one_of
from pages.boards.kit.typed import Pair

MOST_VARIABLES = 100
ALL_ROWS = 5000  # as a number of training rows: the whole table, or the true classes
ROWS = (10, 14, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 1000, 2000, ALL_ROWS)
BOUNDS = "J bounds on the Bayes test"
PANELS = {
    "covariances": "Covariances",
    "edge": "Edge",
    "candidates": "Next",
    "adjacency": "Adjacency",
    "divergence": "Ĵ/J",
    "boundary": "Boundary",
}

Forest = Annotated[tuple[tuple[Index, Index], ...], Meta(max_length=MOST_VARIABLES)]


def _without_loops(forests: tuple[Forest, ...]) -> tuple[Forest, ...]:
    return tuple(tuple(trees.checked(edges, MOST_VARIABLES)) for edges in forests)


class Settings(Scenario, frozen=True):
    view = "forests"
    lessons_1 = (
        "No edges: naive Bayes",
        "Strong is not telling",
        "Each forest extends the last",
        "A larger Ĵ is not a lower error",
        "Few rows overfit",
    )

    source: Annotated[str, one_of(*FOREST_EXAMPLES, "random", "given", "own", *FEATURES)] = "block"
    pair: Pair | None = None
    dim: Annotated[int, Meta(ge=2, le=MOST_VARIABLES)] = 12
    first: Index = 0  # classes i and j of a table
    second: Index = 1
    samples: Annotated[int, Meta(ge=ROWS[0], le=ALL_ROWS)] = ALL_ROWS
    method: Literal["discriminative", "joint", "least-error", "hand"] = "discriminative"
    k: Annotated[int, Meta(ge=0, le=MOST_VARIABLES - 1)] = 4
    panel: Annotated[str, one_of(*PANELS)] = "covariances"  # what is beside the error curve
    hand: Annotated[tuple[Forest, Forest], _without_loops] = ((), ())  # the user's own
    into: Literal["both", "i", "j"] = "both"  # which of them takes the next edge
    picked: Index | None = None  # that edge's first variable
    pointed: tuple[Literal["i", "j"], Index, Index] | None = None  # a class, and an edge's ends
    row: Index = 0
    forest: Annotated[int, Meta(ge=0, le=3)] = 2  # whose Kruskal pass to step through
    step: Index = 0
    hidden: Layers = (BOUNDS,)

    def check(self) -> None:
        if self.source == "given" and (self.pair is None or len(self.pair.mean_p) < 2):
            raise ValueError("forests need two classes of at least two variables")

    @property
    def is_table(self) -> bool:
        return self.source == "own" or self.source in FEATURES

    @property
    def is_exact(self) -> bool:
        """Whether the forests come from the true classes, and not from rows."""
        return not self.is_table and self.samples == ALL_ROWS

    @property
    def by_hand(self) -> bool:
        """Only true classes can score any forests, so with rows the user's own are set aside."""
        return self.method == "hand" and self.is_exact

    @property
    def kruskal(self) -> str:
        """Which of the two ways to run Kruskal's algorithm on ψ is on show."""
        return "joint" if self.method == "joint" else "discriminative"

    @property
    def compared(self) -> tuple[str, str]:
        """The methods of the two graphs."""
        if self.by_hand:
            return self.kruskal, "hand"
        return "chow-liu", LEAST_ERROR if self.method == LEAST_ERROR else self.kruskal

    @property
    def scored(self) -> tuple[str, ...]:
        """The methods whose numbers are given. The joint pass is set against the optimum."""
        is_joint = self.method == "joint" and self.is_exact
        return (*self.compared, "discriminative") if is_joint else self.compared
