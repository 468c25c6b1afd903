"""What a setting asks of the core: two classes, and each method's path for them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lrcore import examples, samples, splits
from lrcore.classes.gaussian import Gaussian
from lrcore.forests.path import Score, forest_path
from lrcore.forests.trees import Forests
from pages.boards.forests.settings import Settings
from pages.boards.kit import cache, theme

if TYPE_CHECKING:
    from lrcore.tables import Dataset

_ROUGH_ROWS = 400
OURS = "least-error"
TITLES = {
    "chow-liu": "Chow-Liu",
    "discriminative": "Discriminative",
    "joint": "Joint",
    OURS: "Least-error (ours)",
    "hand": "Your forests",
}
STYLES = {
    "chow-liu": theme.CHOW_LIU,
    "discriminative": theme.DISCRIMINATIVE,
    "joint": theme.JOINT,
    OURS: theme.LEAST_ERROR,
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
    def of(cls, now: Settings) -> "Study":
        shown = ("method", "k", "panel", "hand", "into", "picked", "row", "forest", "step")
        large = now.source == "random" and now.dim > 30 and not now.is_exact
        return cls(now.without(*shown), large and cache.moving() in ("dim", "samples"))

    @property
    def classes(self) -> tuple[Any, Any] | None:
        """The true classes, where they are known."""
        return None if self.setting.is_table else _generated(self.setting.without("samples"))

    @property
    def split(self) -> splits.Split | None:
        """The rows, where the forests are learned from rows."""
        return None if self.setting.is_exact else _split(self)

    @property
    def numeric(self) -> str:
        return "gaussian" if self.classes and isinstance(self.classes[0], Gaussian) else "auto"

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
        return None if self.setting.is_table else _bayes(self.setting.without("samples"))

    def errors(self, method: str) -> Any:
        """For each k: exact, or else on the held-out rows."""
        found = path(self, method)
        return found.error if self.setting.is_exact else found.held_out.error


def table(now: Settings) -> "Dataset":
    return now.upload.features() if now.uses_upload else _sample(now.source)


_sample = cache.remembered(samples.dataset)


@cache.remembered
def path(study: Study, method: str) -> Any:
    if study.classes and study.setting.is_exact:
        return forest_path(*study.classes, method)
    from lrcore.tables.learning.frames import table_path

    return table_path(*_split(study), method, study.numeric)


def forests(now: Settings, method: str) -> Forests:
    """The edges on show. Of the user's own, any beyond the last variable lie in wait."""
    study = Study.of(now)
    if method != "hand":
        return path(study, method).edges(now.k)
    for_i, for_j = ([edge for edge in forest if edge[1] < study.dim] for forest in now.hand)
    return for_i, for_j


def score(now: Settings, method: str) -> Score:
    """Ĵ and the error of the forests on show."""
    study = Study.of(now)
    if method == "hand":
        return path(study, "discriminative").score(*forests(now, method))
    k = min(now.k, study.dim - 1)
    return Score(float(path(study, method).j_divergence[k]), float(study.errors(method)[k]))


@cache.remembered
def held_groups(study: Study) -> np.ndarray | None:
    """The group of each held-out row, where the table has groups."""
    if not study.setting.is_table or (data := table(study.setting)).groups is None:
        return None
    return data.groups[data.features.index.get_indexer(_split(study).held_rows.index)]


@cache.remembered
def _generated(now: Settings) -> tuple[Any, Any]:
    if now.source in examples.FOREST_EXAMPLES:
        return examples.FOREST_EXAMPLES[now.source].make()
    if now.source == "given" and now.pair:
        return now.pair.classes()
    return examples.random_pair(now.dim, now.seed)


@cache.remembered
def _bayes(now: Settings) -> float:
    return path(Study(now), "chow-liu").bayes_error


@cache.remembered
def _split(study: Study) -> splits.Split:
    now = study.setting
    if study.classes:
        split, held = splits.sampled_split(*study.classes, now.samples, now.seed), _ROUGH_ROWS
        fewer = split._replace(held_rows=split.held_rows[:held], held_is_p=split.held_is_p[:held])
        return fewer if study.rough else split
    data = table(now)
    if data.features.shape[1] < 2:
        raise ValueError("a forest needs at least two feature columns")
    return splits.table_split(data, now.first, now.second, now.samples, now.seed)


@cache.remembered
def _names(study: Study) -> list[str]:
    if study.classes:
        return [str(number) for number in range(1, study.classes[0].dim + 1)]
    return [str(name) for name in _split(study).rows.columns]
