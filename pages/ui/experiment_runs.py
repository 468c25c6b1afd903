"""The experiment's results for this tab. Uploads and their results never leave the tab's state."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from streamlit.delta_generator import DeltaGenerator

from lrcore import sources
from lrcore.batches import stages
from lrcore.experiment.runs import METHODS, Experiment, Run
from pages.ui import own_data
from pages.ui.long_work import Memo, progress_bar
from pages.views.experiment_settings import ExperimentScenario

T = TypeVar("T")
_TASKS, _RESULTS = Memo(4), Memo(256)  # the largest task takes 40 MB, the largest result 0.4 MB


class Runner:
    """Runs one scenario's experiments, showing progress in `place`."""

    def __init__(self, scenario: ExperimentScenario, place: DeltaGenerator) -> None:
        self.scenario, self._place = scenario, place
        make: Callable[..., sources.Task] = scenario.task
        tasks, self._results = _TASKS, _RESULTS
        if scenario.source == "own":
            make, tasks, self._results = _own()
        self._data = tuple(scenario.data.values())
        self.task = tasks.get(self._data, lambda: make(progress_bar(place, "Scoring the rows.")))
        self.largest = self._experiment(self.task.sizes[-1])

    def result(self, text: str, step: Callable[..., T], *arguments: Any) -> T:
        """`step`, a method of Experiment, on the largest vocabulary."""
        return self._remember(self.largest, step, arguments, progress_bar(self._place, text))

    def runs(self, methods: Sequence[str] = tuple(METHODS)) -> dict[int, dict[str, Run]]:
        """By vocabulary size, then by method."""
        table: dict[int, dict[str, Run]] = {}
        for size, part in stages(self.task.sizes, progress_bar(self._place, "Playing the games.")):
            run = partial(self._remember, self._experiment(size), Experiment.run)
            table[size] = {name: run((name,), step) for name, step in stages(methods, part)}
        return table

    def titled(self, title: str) -> str:
        """A chart may be exported and shown elsewhere, so its title says when it is simulated."""
        return f"{title} (simulated)" if self.task.simulated else title

    def _experiment(self, size: int) -> Experiment:
        chosen = self.scenario
        return Experiment(self.task, size, chosen.per_group, chosen.gate, chosen.seed)

    def _remember(
        self, on: Experiment, step: Callable[..., T], arguments: tuple[Any, ...], progress: Any
    ) -> T:
        key = (self._data, on.size, on.per_group, on.gate, on.seed, step.__name__, arguments)
        return self._results.get(key, lambda: step(on, *arguments, progress))


def _own() -> tuple[Callable[..., sources.Task], Memo, Memo]:
    """How to make a task of the upload, and where to keep it and its results."""
    upload = own_data.scores() or own_data.table()
    if upload is None:
        raise ValueError("nothing is uploaded in this tab; open a file on the “Your data” page")
    tasks, results = own_data.caches().setdefault(Runner, (Memo(1), Memo(32)))
    if isinstance(upload, own_data.OwnScores):
        return lambda _: sources.scores_task(*upload[1:]), tasks, results
    return partial(sources.table_task, upload), tasks, results
