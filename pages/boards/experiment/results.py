"""The experiment's results, each worked out once for a `key`."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from lrcore import sources
from lrcore.experiment.runs import METHODS, Experiment, Run
from lrcore.experiment_scenario import ExperimentScenario
from lrcore.helpers.batches import stages
from lrcore.sources import Task
from pages.boards.experiment.settings import Settings
from pages.boards.kit import cache

# With no more scores and groups than these, one sequential pass keeps up with a drag.
_QUICK_SCORES, _QUICK_GROUPS = 300_000, 20


@cache.remembered
def scored(origin: Settings) -> Task:
    if not origin.uses_upload:
        return ExperimentScenario(**origin.recipe).task(cache.progress())
    if origin.upload.scores is not None:
        return sources.scores_task(*origin.upload.scores)
    return sources.table_task(origin.upload.features(), cache.progress())


def key_of(now: Settings) -> Settings:
    """With only what a result depends on."""
    per_group = now.per_group and scored(now.origin).groups is not None
    return now.origin.changed(per_group=per_group, gate=now.gate, seed=now.seed)


def scopes(key: Settings) -> dict[bool, Settings]:
    """The keys of the paper's one D and, where there are groups, of ours."""
    offered = (False, True) if scored(key.origin).group_count else (False,)
    return {per_group: key.changed(per_group=per_group) for per_group in offered}


def row_numbers(key: Settings) -> np.ndarray:
    """An upload's rows are numbered as in its file, and any others from 1."""
    numbers = key.upload.row_numbers
    return np.arange(len(scored(key.origin).labels)) + 1 if numbers is None else numbers


def experiment(key: Settings, size: int = 0) -> Experiment:
    """On the largest vocabulary, unless a size is given."""
    task = scored(key.origin)
    return Experiment(task, size or task.sizes[-1], key.per_group, key.gate, key.seed)


@cache.remembered
def result(key: Settings, step: str, *arguments: Hashable) -> Any:
    """What the method `step` of the experiment gives."""
    return getattr(experiment(key), step)(*arguments, progress=cache.progress())


def soon(key: Settings, *step: str) -> Any:
    """A result of one sequential pass: at once on a small task, or else later."""
    task = scored(key.origin)
    is_quick = task.scores.size <= _QUICK_SCORES and task.group_count <= _QUICK_GROUPS
    return result(key, *step) if is_quick else cache.later(result, key, *step)


@cache.remembered
def runs(key: Settings, size: int) -> dict[str, Run]:
    played = experiment(key, size)
    return {name: played.run(name, step) for name, step in stages(METHODS, cache.progress())}
