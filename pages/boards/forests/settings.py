"""Everything that can be set on /forests."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from lrcore.examples import FOREST_EXAMPLES
from lrcore.forests import trees
from lrcore.samples import FEATURES
from pages.boards.kit.links import Index, Name, Scenario, one_of
from pages.boards.kit.typed import Pair

MOST_VARIABLES = 100
ALL_ROWS = 5000  # as a number of training rows: the whole table, or the true classes
ROWS = (10, 14, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 1000, 2000, ALL_ROWS)
BOUNDS = "J bounds on the Bayes test"
PANELS = {
    "covariances": "Covariances",
    "candidates": "Candidates",
    "divergence": "Ĵ",
    "boundary": "Boundary",
}

Forest = Annotated[
    tuple[tuple[Index, Index], ...],
    Field(max_length=MOST_VARIABLES),
    AfterValidator(lambda edges: tuple(trees.checked(edges, MOST_VARIABLES))),
]


class Settings(Scenario):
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
    dim: int = Field(default=12, ge=2, le=MOST_VARIABLES)
    first: Index = 0  # classes i and j of a table
    second: Index = 1
    samples: int = Field(default=ALL_ROWS, ge=ROWS[0], le=ALL_ROWS)
    method: Literal["discriminative", "joint", "least-error", "hand"] = "discriminative"
    k: int = Field(default=4, ge=0, le=MOST_VARIABLES - 1)
    panel: Annotated[str, one_of(*PANELS)] = "covariances"  # what is beside the error curve
    hand: tuple[Forest, Forest] = ((), ())  # the user's own forests, for i and for j
    into: Literal["both", "i", "j"] = "both"  # which of them takes the next edge
    picked: Index | None = None  # that edge's first variable
    row: Index = 0
    forest: int = Field(default=2, ge=0, le=3)  # whose Kruskal pass to step through
    step: Index = 0
    hidden: Annotated[tuple[Name, ...], Field(max_length=60)] = (BOUNDS,)

    @model_validator(mode="after")
    def _enough_given(self) -> Self:
        if self.source == "given" and (self.pair is None or len(self.pair.mean_p) < 2):
            raise ValueError("forests need two classes of at least two variables")
        return self

    @property
    def is_table(self) -> bool:
        return self.source == "own" or self.source in FEATURES

    @property
    def is_exact(self) -> bool:
        """Whether the forests come from the true classes, and not from rows."""
        return not self.is_table and self.samples == ALL_ROWS

    @property
    def by_hand(self) -> bool:
        """Only true classes can score any forests, so with rows the user's own lie in wait."""
        return self.method == "hand" and self.is_exact

    @property
    def paper(self) -> str:
        """The paper's method that is on show."""
        return "joint" if self.method == "joint" else "discriminative"

    @property
    def compared(self) -> tuple[str, str]:
        """The methods of the two graphs."""
        if self.by_hand:
            return self.paper, "hand"
        return "chow-liu", self.method if self.method == "least-error" else self.paper
