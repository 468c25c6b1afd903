"""What the experiments let people set, and the script that repeats them."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from lrcore.experiment.runs import GATES
from lrcore.experiment_scenario import SOURCE_FIELDS, ExperimentScenario
from lrcore.words import VOCABULARIES
from pages.boards.experiment.words import KINDS, SECTIONS, SOURCES
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import one_of

_RECIPE = ExperimentScenario()


def _on_the_scale(gate: float | None) -> float | None:
    if gate not in GATES:
        raise ValueError(f"the gate must be null or one of {GATES[:-1]}")
    return gate


class Settings(Scenario, frozen=True):
    """It opens on the paper's own procedure. `kind` and `row` choose the row that is drawn."""

    view = "experiment"
    defaults_1: ClassVar[dict[str, Any]] = {"per_group": True, "gate": 2.0}

    source: Annotated[str, one_of(*SOURCES)] = "vowels"
    per_group: bool = False
    gate: Annotated[float | None, _on_the_scale] = 1.0
    section: Annotated[str, one_of(*SECTIONS)] = "errors"
    vocabulary: Literal[VOCABULARIES] = _RECIPE.vocabulary  # type: ignore[valid-type]
    noise: Annotated[float, Meta(ge=0.5, le=2)] = _RECIPE.noise
    mismatch: Annotated[float, Meta(ge=0, le=2)] = _RECIPE.mismatch
    shift: Annotated[float, Meta(ge=0, le=2)] = _RECIPE.shift
    classes: Annotated[int, Meta(ge=3, le=30)] = _RECIPE.classes
    training_rows: Annotated[int, Meta(ge=8, le=200)] = _RECIPE.training_rows
    kind: Annotated[str, one_of(*KINDS)] = "cyclic"
    row: Annotated[int, Meta(ge=0, le=10**9)] = 0

    @property
    def recipe(self) -> dict[str, Any]:
        """All that the task depends on."""
        return {x: getattr(self, x) for x in ("source", *SOURCE_FIELDS.get(self.source, ()))}


def changed(now: Settings, event: str, value: Any) -> Settings:
    if event == "gate-step":
        if value not in range(len(GATES)):
            raise ValueError("there is no such gate")
        event, value = "gate", GATES[int(value)]
    if (event, value) == ("source", "own") and not has_upload(now):
        raise ValueError("nothing is uploaded in this tab; open a file on the “Your data” page")
    return now.changed(**{event: value})


def has_upload(now: Settings) -> bool:
    return now.upload.scores is not None or now.upload.table is not None


def script(now: Settings) -> str:
    """Python that prints the errors of Tables 1, 2 and 4."""
    if now.uses_upload:
        origin = "from lrcore.sources import held_out_task, scores_task"
        maker = "scores_task(scores" if now.upload.scores else "held_out_task(features"
        task = f"{maker}, labels, groups, classes)  # your arrays"
    else:
        origin = f"from {ExperimentScenario.__module__} import ExperimentScenario"
        fields = ", ".join(f"{name}={value!r}" for name, value in now.recipe.items())
        task = f"ExperimentScenario({fields}).task()"
    options = f"per_group={now.per_group}, gate={now.gate}, seed={now.seed}"
    return f"""\
from lrcore.experiment import METHODS, Experiment
{origin}

task = {task}
for size in task.sizes:
    experiment = Experiment(task, size, {options})
    for method in METHODS:
        result = experiment.run(method).comparison
        print(size, method, f"{{result.before.value:.2%}}", f"{{result.after.value:.2%}}")
"""
