"""What the experiments let people set, and the script that repeats them."""

from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta

from lrcore.experiment.runs import GATES
from lrcore.experiment_scenario import SOURCE_FIELDS, ExperimentScenario
from lrcore.helpers import scripts
from lrcore.words import VOCABULARIES
from pages.boards.experiment.words import KINDS, SECTIONS, SOURCES
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import one_of

PENS = {-1: "Thinner", 0: "As written", 1: "1 pixel thicker", 2: "2 thicker", 3: "3 thicker"}
ROUNDS = 6  # of Figure 2
_RECIPE = ExperimentScenario()
# What a script adds to the errors, by section.
_PRINTED = {
    "cycles": ["print(played.facts().rejection())"],
    "rounds": [
        f'print([each.after for each in played.iterations("RAND1000", {ROUNDS})])',
        'print("True labels", played.ceiling("RAND1000").after)',
    ],
}


def _on_the_scale(gate: float | None) -> float | None:
    if gate not in GATES:
        raise ValueError(f"the gate must be null or one of {GATES[:-1]}")
    return gate


class Settings(Scenario, frozen=True):
    """It opens on the paper's own procedure. `kind` and `row` choose the row that is drawn."""

    view = "experiment"
    defaults_1: ClassVar = {"per_group": True, "gate": 2.0}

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
    thicker: Annotated[int, Meta(ge=min(PENS), le=max(PENS))] = _RECIPE.thicker
    kind: Annotated[str, one_of(*KINDS)] = "cyclic"
    row: Annotated[int, Meta(ge=0, le=10**9)] = 0

    @property
    def recipe(self) -> dict[str, Any]:
        """All that the task depends on."""
        return {x: getattr(self, x) for x in ("source", *SOURCE_FIELDS.get(self.source, ()))}

    @property
    def origin(self) -> Self:
        """With only those, as a key for the cache."""
        return type(self)(upload=self.without().upload, **self.recipe)

    @property
    def noun(self) -> str:
        return "speaker" if self.source in ("vowels", "words") else "group"


def changed(now: Settings, event: str, value: Any) -> Settings:
    if event == "gate-step":
        if value not in range(len(GATES)):
            raise ValueError("there is no such gate")
        return now.changed(gate=GATES[int(value)])
    if (event, value) == ("source", "own") and not has_upload(now):
        raise ValueError("nothing is uploaded in this tab; open a file on the “Your data” page")
    return now.changed(**{event: value})


def has_upload(now: Settings) -> bool:
    return now.upload.scores is not None or now.upload.table is not None


def script(now: Settings) -> str:
    """Python that prints the errors of Tables 1, 2 and 4, and the numbers of the section."""
    reading = now.without().upload.reading
    task = f"{scripts.call('experiment_scenario.ExperimentScenario', **now.recipe)}.task()"
    if now.uses_upload:
        of_scores = "sources.scores_task(scores, labels, groups, classes)"
        task = of_scores if now.upload.scores else "sources.table_task(data)"
    options = f"per_group={now.per_group}, gate={now.gate}, seed={now.seed}"
    return scripts.script(
        *reading,
        f"""task = {task}
for size in task.sizes:
    played = experiment.Experiment(task, size, {options})
    for method in experiment.METHODS:
        result = played.run(method).comparison
        print(size, method, f"{{result.before.value:.2%}}", f"{{result.after.value:.2%}}")""",
        *_PRINTED.get(now.section, ()),
    )
