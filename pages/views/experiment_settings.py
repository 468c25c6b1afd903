"""The settings of the experiment view, the task that they describe, and a script to repeat it."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from lrcore import experiment_scenario, sources
from lrcore.batches import Progress
from lrcore.experiment.runs import GATES
from lrcore.links import Scenario

# The fields that make each source's task.
SOURCE_FIELDS = experiment_scenario.SOURCE_FIELDS | {"own": ()}


class ExperimentScenario(Scenario):
    view: ClassVar[str] = "experiment"

    source: Literal["vowels", "words", "gaussians", "own"] = "vowels"
    per_group: bool = True
    gate: float | None = 2.0
    section: Literal["errors", "cycles", "rounds", "rows"] = "errors"
    seed: Annotated[int, Field(ge=0, le=999_999)] = 0
    vocabulary: Literal[75, 150, 300, 600] = 150
    noise: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    mismatch: Annotated[float, Field(ge=0, le=2)] = 1.0
    shift: Annotated[float, Field(ge=0, le=2)] = 0.5
    classes: Annotated[int, Field(ge=3, le=30)] = 12
    training_rows: Annotated[int, Field(ge=8, le=200)] = 30
    kind: Literal["fixed", "broken", "cyclic", "still wrong"] = "cyclic"
    row: Annotated[int, Field(ge=0, le=10**9)] = 0

    @field_validator("gate")
    @classmethod
    def _on_the_scale(cls, gate: float | None) -> float | None:
        if gate not in GATES:
            raise ValueError(f"the gate must be null or one of {GATES[:-1]}")
        return gate

    @property
    def data(self) -> dict[str, object]:
        """All that `task` depends on."""
        return {name: getattr(self, name) for name in ("source", *SOURCE_FIELDS[self.source])}

    def task(self, progress: Progress = None) -> sources.Task:
        if self.source == "own":
            raise ValueError("a scenario never holds uploaded data")
        return experiment_scenario.ExperimentScenario(**self.data).task(progress)  # type: ignore[arg-type]

    def script(self) -> str:
        """Python that prints the errors of Tables 1, 2 and 4."""
        if self.source == "own":
            origin = "from lrcore.sources import scores_task"
            task = "scores_task(scores, labels, groups, classes)  # your arrays"
        else:
            origin = "from lrcore.experiment_scenario import ExperimentScenario"
            settings = ", ".join(f"{name}={value!r}" for name, value in self.data.items())
            task = f"ExperimentScenario({settings}).task()"
        options = f"per_group={self.per_group}, gate={self.gate}, seed={self.seed}"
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
