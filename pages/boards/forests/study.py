"""Two classes, and each method's path for them."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import lrcore
from lrcore import examples, samples, splits
from lrcore.forests.path import LEAST_ERROR, ForestPath, Growth, Score
from lrcore.helpers.batches import stages
from pages.boards.kit import cache, theme
from pages.boards.kit.cache import remembered
from pages.boards.kit.typed import Pair

if TYPE_CHECKING:
    from lrcore.forests.learned.curves import TablePath
    from lrcore.tables import Dataset

ALL_ROWS = 5000  # as a number of training rows: the whole table, or the true classes
MANY_VARIABLES = 30  # past this, a drag tests on fewer rows, and a mean takes half the draws
DRAWS = 20
TITLES = {
    "chow-liu": "Chow-Liu",
    "discriminative": "Discriminative",
    "joint": "Joint",
    LEAST_ERROR: "Least-error (ours)",
    "hand": "Your forests",
}
STYLES = {
    "chow-liu": theme.CHOW_LIU,
    "discriminative": theme.DISCRIMINATIVE,
    "joint": theme.JOINT,
    LEAST_ERROR: theme.LEAST_ERROR,
    "hand": theme.Style(theme.INK, symbol="star"),
}
_sample = remembered(samples.dataset)


class Study(NamedTuple):
    """It holds no arrays itself, so it is the cache's key for all that the classes give."""

    source: str
    pair: Pair | None
    upload: cache.Upload
    random_dim: int
    labels: tuple[int, int]  # of a table's classes i and j
    rows: int  # to learn from
    seed: int
    most_held_out: int | None

    @property
    def is_table(self) -> bool:
        return self.source == "own" or self.source in samples.FEATURES

    @property
    def is_exact(self) -> bool:
        """Whether the forests come from the true classes, and not from rows."""
        return not self.is_table and self.rows == ALL_ROWS

    @property
    def is_gaussian(self) -> bool:
        return not self.is_table and isinstance(self.classes()[0], lrcore.Gaussian)

    @property
    def numeric(self) -> str:
        return "gaussian" if self.is_gaussian else "auto"

    @property
    def table(self) -> Dataset:
        return self.upload.features() if self.source == "own" else _sample(self.source)

    def classes(self) -> tuple:
        """The true classes, which a table has not."""
        return _generated(self.source, self.pair, self.random_dim, self.seed)

    @remembered
    def names(self) -> list[str]:
        columns = (
            self.split().rows.columns if self.is_table else range(1, self.classes()[0].dim + 1)
        )
        return list(map(str, columns))

    @property
    def dim(self) -> int:
        return len(self.names())

    def edge_name(self, s: int, t: int) -> str:
        names = self.names()
        return f"{names[s]} – {names[t]}"

    def class_name(self, side: int) -> str:
        letter = "ij"[side]
        if self.is_table:
            return f"{letter}: {self.table.classes[self.labels[side]]}"
        return f"class {letter}"

    @remembered
    def known(self, method: str) -> ForestPath:
        p, q = self.classes()
        return lrcore.forest_path(p, q, method)

    @remembered
    def learned(self, method: str) -> TablePath:
        return lrcore.table_path(*self.split(), method, self.numeric)

    def path(self, method: str) -> Growth:
        return self.known(method) if self.is_exact else self.learned(method)

    def errors(self, method: str, ks: list[int]) -> np.ndarray:
        """Exact, or else on the held-out rows."""
        return (self.known(method) if self.is_exact else self.learned(method).held_out).error[ks]

    @property
    def bayes_error(self) -> float:
        return self._replace(rows=ALL_ROWS, most_held_out=None).known("chow-liu").bayes_error

    @remembered
    def split(self) -> splits.Split:
        """The draw on show."""
        rows, is_p, *held_out = self.draw(self.seed)
        return splits.Split(rows, is_p, *(each[: self.most_held_out] for each in held_out))

    def draw(self, seed: int) -> splits.Split:
        """Rows to learn from and rows to test on: sampled from the classes, or a table's own."""
        if not self.is_table:
            p, q = self.classes()
            return splits.sampled_split(p, q, self.rows, seed)
        if self.table.features.shape[1] < 2:
            raise ValueError("a forest needs at least two feature columns")
        return splits.table_split(self.table, *self.labels, self.rows, seed)

    @property
    def any_draw(self) -> Study:
        """The same classes, whichever rows were drawn. Only random classes depend on the seed."""
        return self._replace(seed=self.seed if self.source == "random" else 0, most_held_out=None)

    @remembered
    def draws(self, methods: tuple[str, str]) -> dict[int, list[np.ndarray]]:
        """By seed, each method's held-out errors. Ask it of `any_draw`."""
        count = DRAWS if self.dim <= MANY_VARIABLES else DRAWS // 2
        found = {}
        for seed, _ in stages(range(count), cache.progress()):
            with suppress(ValueError):  # a split by groups can leave a class no rows to learn from
                split = self.draw(seed)
                paths = (lrcore.table_path(*split, method, self.numeric) for method in methods)
                found[seed] = [path.held_out.error for path in paths]
        if len(found) < 2:
            raise ValueError("these two classes have too few rows to be split in other ways")
        return found

    def drawn_errors(self, methods: tuple[str, str]) -> np.ndarray:
        """methods × draws × k."""
        return np.stack([*self.any_draw.draws(methods).values()], axis=1)


class Ready(NamedTuple):
    """What has been worked out so far, and so can be shown."""

    study: Study
    compared: tuple[str, str]  # the methods of the two graphs
    methods: tuple[str, ...]  # those that have a curve
    is_whole: bool  # every exact error is known, or the k that validation chooses
    has_draws: bool
    mine: Score | None  # of the user's own forests
    size: int  # of the larger of them


@remembered
def _generated(source: str, pair: Pair | None, dim: int, seed: int) -> tuple:
    if source in examples.FOREST_EXAMPLES:
        return examples.FOREST_EXAMPLES[source].make()
    return pair.classes() if pair and source == "given" else examples.random_pair(dim, seed)
