"""What a setting asks of the core: two classes, and each method's path for them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import lrcore
from lrcore import examples, samples, splits
from lrcore.forests.path import LEAST_ERROR, ForestPath, Growth, Score
from lrcore.forests.trees import Forests
from lrcore.helpers.batches import stages
from pages.boards.forests.settings import Settings
from pages.boards.kit import cache, theme

if TYPE_CHECKING:
    from lrcore.forests.learned.curves import TablePath
    from lrcore.tables import Dataset

_MANY_VARIABLES = 30  # past this, a drag tests on fewer rows, and a mean takes half the draws
_ROUGH_ROWS = 400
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


@dataclass(frozen=True)
class Study:
    """Two classes. It holds no arrays itself, so it is the cache's key for all that they give.

    A `rough` one tests on fewer rows, to keep up with a drag.
    """

    setting: Settings
    rough: bool = False

    @classmethod
    def of(cls, now: Settings) -> Study:
        setting = now.without(
            "method", "k", "panel", "hand", "into", "picked", "pointed", "row", "forest", "step"
        )
        is_slow = now.source == "random" and now.dim > _MANY_VARIABLES and not now.is_exact
        return cls(setting, is_slow and is_dragged())

    @property
    def classes(self) -> tuple | None:
        """The true classes, where they are known."""
        return None if self.setting.is_table else _generated(self.setting.without("samples"))

    @property
    def split(self) -> splits.Split | None:
        """The rows, where the forests are learned from rows."""
        return None if self.setting.is_exact else _split(self)

    @property
    def is_gaussian(self) -> bool:
        return self.classes is not None and isinstance(self.classes[0], lrcore.Gaussian)

    @property
    def numeric(self) -> str:
        return "gaussian" if self.is_gaussian else "auto"

    @property
    def names(self) -> list[str]:
        return _names(self)

    @property
    def dim(self) -> int:
        return len(self.names)

    @property
    def class_names(self) -> list[str]:
        now = self.setting
        if not now.is_table:
            return ["class i", "class j"]
        classes = table(now).classes
        return [f"i: {classes[now.first]}", f"j: {classes[now.second]}"]

    @property
    def bayes_error(self) -> float | None:
        if self.setting.is_table:
            return None
        return known(Study(self.setting.without("samples")), "chow-liu").bayes_error

    def path(self, method: str) -> Growth:
        return known(self, method) if self.setting.is_exact else learned(self, method)

    def errors(self, method: str, ks: list[int]) -> np.ndarray:
        """Exact, or else on the held-out rows."""
        if self.setting.is_exact:
            return known(self, method).error[ks]
        return learned(self, method).held_out.error[ks]

    def edge_name(self, s: int, t: int) -> str:
        return f"{self.names[s]} – {self.names[t]}"

    def for_draws(self) -> Study:
        """The same classes, whichever rows were drawn. Only random classes depend on the seed."""
        is_seeded = self.setting.source == "random"
        return Study(self.setting if is_seeded else self.setting.without("seed"))


class Draws(NamedTuple):
    """For each method, the held-out errors of many draws of the rows: seeds × k."""

    seeds: list[int]
    errors: dict[str, np.ndarray]


class Ready(NamedTuple):
    """What has been worked out so far, and so can be shown."""

    study: Study
    compared: tuple[str, str]  # the methods of the two graphs
    methods: tuple[str, ...]  # those that have a curve
    is_whole: bool  # every exact error is known, or the k that validation chooses
    has_draws: bool
    mine: tuple[int, Score] | None  # the size and the score of the user's own forests

    @property
    def drawn_errors(self) -> dict[str, np.ndarray]:
        return draws(self.study.for_draws(), self.compared).errors if self.has_draws else {}


def is_dragged() -> bool:
    """Whether a slider is held whose every move needs new forests."""
    return cache.moving() in ("dim", "samples")


def table(now: Settings) -> Dataset:
    return now.upload.features() if now.uses_upload else _sample(now.source)


_sample = cache.remembered(samples.dataset)


@cache.remembered
def known(study: Study, method: str) -> ForestPath:
    p, q = _generated(study.setting)
    return lrcore.forest_path(p, q, method)


@cache.remembered
def learned(study: Study, method: str) -> TablePath:
    return lrcore.table_path(*_split(study), method, study.numeric)


@cache.remembered
def draws(study: Study, methods: tuple[str, ...]) -> Draws:
    count = DRAWS if study.dim <= _MANY_VARIABLES else DRAWS // 2
    found = {}
    for seed, _ in stages(range(count), cache.progress()):
        with suppress(ValueError):  # a split by groups can leave a class no rows to learn from
            split = draw(study, seed)
            paths = (lrcore.table_path(*split, method, study.numeric) for method in methods)
            found[seed] = [path.held_out.error for path in paths]
    if len(found) < 2:
        raise ValueError("these two classes have too few rows to be split in other ways")
    by_method = np.stack(list(found.values()), axis=1)
    return Draws(list(found), dict(zip(methods, by_method, strict=True)))


def edges_k(now: Settings) -> int:
    """k, but no more than a whole tree has."""
    return min(now.k, Study.of(now).dim - 1)


def forests(now: Settings, method: str) -> Forests:
    """The edges on show. Of the user's own, any beyond the last variable are set aside."""
    study = Study.of(now)
    if method != "hand":
        return study.path(method).edges(now.k)
    for_i, for_j = ([(s, t) for s, t in forest if t < study.dim] for forest in now.hand)
    return for_i, for_j


def size(now: Settings, method: str) -> int:
    """How many edges the larger forest on show has."""
    return max(map(len, forests(now, method)))


def score(now: Settings, method: str) -> Score:
    """Ĵ and the error of the forests on show."""
    study = Study.of(now)
    if method == "hand":
        return known(study, "discriminative").score(*forests(now, method))
    k = edges_k(now)
    return Score(float(study.path(method).j_divergence[k]), study.errors(method, [k]).item())


@cache.remembered
def _generated(now: Settings) -> tuple:
    if now.source in examples.FOREST_EXAMPLES:
        return examples.FOREST_EXAMPLES[now.source].make()
    if now.source == "given" and now.pair:
        return now.pair.classes()
    return examples.random_pair(now.dim, now.seed)


@cache.remembered
def _split(study: Study) -> splits.Split:
    split = draw(study, study.setting.seed)
    if not study.rough:
        return split
    rows, is_p, held_rows, held_is_p = split
    return splits.Split(rows, is_p, held_rows[:_ROUGH_ROWS], held_is_p[:_ROUGH_ROWS])


def draw(study: Study, seed: int) -> splits.Split:
    """Rows to learn from and rows to test on: sampled from the classes, or a table's own."""
    now = study.setting
    if study.classes:
        p, q = study.classes
        return splits.sampled_split(p, q, now.samples, seed)
    data = table(now)
    if data.features.shape[1] < 2:
        raise ValueError("a forest needs at least two feature columns")
    return splits.table_split(data, now.first, now.second, now.samples, seed)


@cache.remembered
def _names(study: Study) -> list[str]:
    if study.classes:
        return [str(number) for number in range(1, study.classes[0].dim + 1)]
    return [str(name) for name in _split(study).rows.columns]
