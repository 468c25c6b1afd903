"""What a /forests scenario asks the core for: both methods' paths, known or learned from rows."""

from typing import TYPE_CHECKING, Any, NamedTuple

from lrcore import samples, splits
from lrcore.forests.path import forest_path
from lrcore.scenarios import ALL_ROWS, ForestScenario
from pages.ui import own_data
from pages.ui.cache import remembered
from pages.ui.figures.forest_curves import TITLES
from pages.ui.theme import METHODS
from pages.ui.what_if import Reading

if TYPE_CHECKING:
    from lrcore.tables import Dataset


class Study(NamedTuple):
    paths: list[Any]  # Chow-Liu's, then the chosen method's
    names: list[str]
    class_names: tuple[str, str]
    classes: tuple[Any, Any] | None  # the true classes, where they are known
    split: splits.Split | None  # the rows, where the forests are learned

    def error(self, path: Any) -> Any:
        return path.held_out.error if self.split else path.error


def is_table(scenario: ForestScenario) -> bool:
    return scenario.source == "own" or scenario.source in samples.FEATURES


def has_table(scenario: ForestScenario) -> bool:
    """A link may name an upload that this tab does not hold."""
    return own_data.table() is not None if scenario.source == "own" else is_table(scenario)


@remembered
def _table(scenario: ForestScenario) -> "Dataset":
    return (
        own_data.required_table() if scenario.source == "own" else samples.dataset(scenario.source)
    )


def table(scenario: ForestScenario) -> "Dataset":
    return _table(ForestScenario(source=scenario.source))


def essentials(scenario: ForestScenario) -> ForestScenario:
    """Without what cannot change the forests, so that moving k finds them in the cache."""
    unused = dict.fromkeys(["k", "row", "forest", "step", "lesson"], 0)
    return scenario.model_copy(update=unused | {"sweep": "", "pinned": None})


def study(scenario: ForestScenario) -> Study:
    return _study(essentials(scenario))


@remembered
def _study(scenario: ForestScenario) -> Study:
    methods = ("chow-liu", scenario.method)
    if is_table(scenario):
        data, picked = table(scenario), (scenario.first, scenario.second)
        split = splits.table_split(data, *picked, scenario.samples, scenario.seed)
        if split.rows.shape[1] < 2:
            raise ValueError("a forest needs at least two feature columns")
        paths = _learned(split, methods, "auto")
        class_names = data.classes[picked[0]], data.classes[picked[1]]
        return Study(paths, list(map(str, paths[0].names)), class_names, None, split)
    p, q = scenario.classes()
    names = [str(number) for number in range(1, p.dim + 1)]
    if scenario.samples == ALL_ROWS:
        return Study([forest_path(p, q, m) for m in methods], names, ("p", "q"), (p, q), None)
    split = splits.sampled_split(p, q, scenario.samples, scenario.seed)
    return Study(_learned(split, methods, numeric(p)), names, ("p", "q"), (p, q), split)


def numeric(known: Any) -> str:
    return "gaussian" if hasattr(known, "cov") else "auto"


def _learned(split: splits.Split, methods: tuple[str, str], columns: str) -> list[Any]:
    from lrcore.learning.curves import table_path

    return [table_path(*split, method, columns) for method in methods]


def readings(scenario: ForestScenario) -> list[Reading]:
    found = study(scenario)
    k = min(scenario.k, len(found.names) - 1)
    divergences = [Reading(f"Ĵ, {TITLES[p.method]}", p.j_divergence[k]) for p in found.paths]
    return divergences + [
        Reading(f"Pr(err), {TITLES[p.method]}", found.error(p)[k], METHODS[p.method])
        for p in found.paths
    ]
