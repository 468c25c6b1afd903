"""Everything that can be set on /forests, and the forests that follow."""

from typing import Annotated, Literal

from msgspec import Meta

from lrcore.examples import FOREST_EXAMPLES
from lrcore.forests import trees
from lrcore.forests.path import LEAST_ERROR, Score
from lrcore.samples import FEATURES
from pages.boards.forests.study import ALL_ROWS, MANY_VARIABLES, Study
from pages.boards.kit import cache
from pages.boards.kit.links import Layers, Scenario
from pages.boards.kit.records import Index, one_of
from pages.boards.kit.typed import Pair

MOST_VARIABLES = 100
_ROUGH_ROWS = 400  # held out, so that many variables keep up with a drag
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


def is_dragged() -> bool:
    """Whether a slider is held whose every move needs new forests."""
    return cache.moving() in ("dim", "samples")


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
    def study(self) -> Study:
        is_slow = self.source == "random" and self.dim > MANY_VARIABLES and self.samples < ALL_ROWS
        return Study(
            self.source,
            self.pair,
            self.upload if self.uses_upload else cache.NO_UPLOAD,
            self.dim,
            (self.first, self.second),
            self.samples,
            self.seed,
            _ROUGH_ROWS if is_slow and is_dragged() else None,
        )

    @property
    def edges_k(self) -> int:
        """k, but no more than a whole tree has."""
        return min(self.k, self.study.dim - 1)

    @property
    def by_hand(self) -> bool:
        """Only true classes can score any forests, so with rows the user's own are set aside."""
        return self.method == "hand" and self.study.is_exact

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

    def forests(self, method: str) -> trees.Forests:
        """The edges on show. Of the user's own, any beyond the last variable are set aside."""
        if method != "hand":
            return self.study.path(method).edges(self.k)
        dim = self.study.dim
        for_i, for_j = ([(s, t) for s, t in forest if t < dim] for forest in self.hand)
        return for_i, for_j

    def edges(self, method: str) -> list[tuple[int, int, int]]:
        """The same, each as its side (0 for class i, 1 for j) and its two ends."""
        return [(side, s, t) for side, forest in enumerate(self.forests(method)) for s, t in forest]

    def size(self, method: str) -> int:
        """How many edges the larger forest on show has."""
        return max(map(len, self.forests(method)))

    def score(self, method: str) -> Score:
        """Ĵ and the error of the forests on show."""
        study, k = self.study, self.edges_k
        if method == "hand":
            return study.known("chow-liu").score(*self.forests(method))
        return Score(study.path(method).j_divergence[k].item(), study.errors(method, [k]).item())
