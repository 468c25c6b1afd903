"""The experiment's results, each worked out once."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lrcore import sources
from lrcore.experiment.runs import METHODS, Experiment, Run
from lrcore.experiment_scenario import ExperimentScenario
from lrcore.helpers.batches import stages
from lrcore.sources import Task
from pages.boards.kit import cache

Runs = dict[int, dict[str, Run]]  # by vocabulary size, then by method


class Origin(NamedTuple):
    """Where the scores come from."""

    recipe: ExperimentScenario
    upload: cache.Upload = cache.NO_UPLOAD


class Key(NamedTuple):
    """All that a result depends on."""

    origin: Origin
    per_group: bool
    gate: float | None
    seed: int


@cache.remembered
def task(origin: Origin) -> Task:
    recipe, upload = origin
    if recipe.source != "own":
        return recipe.task(cache.progress())
    if upload.scores is not None:
        return sources.scores_task(*upload.scores)
    if upload.table is not None:
        return sources.table_task(upload.table, cache.progress())
    raise ValueError("nothing is uploaded")


@cache.remembered
def refusal(origin: Origin) -> str:
    """Why an upload gives no task, if it gives none."""
    try:
        task(origin)
    except ValueError as error:
        return str(error)
    return ""


@cache.remembered
def estimates(origin: Origin, fold: int) -> dict[str, np.ndarray]:
    """A fold's divergences, which no gate changes."""
    return task(origin).folds[fold].estimates()


def experiment(key: Key, size: int = 0) -> Experiment:
    """On the largest vocabulary, unless a size is given."""
    scored = task(key.origin)
    folds = tuple(
        fold._replace(estimates=partial(estimates, key.origin, number))
        for number, fold in enumerate(scored.folds)
    )
    return Experiment(scored._replace(folds=folds), size or scored.sizes[-1], *key[1:])


@cache.remembered
def result(key: Key, step: str, *arguments: Hashable) -> Any:
    """What the method `step` of the experiment gives."""
    return getattr(experiment(key), step)(*arguments, progress=cache.progress())


@cache.remembered
def runs(key: Key) -> Runs:
    table: Runs = {}
    for size, part in stages(task(key.origin).sizes, cache.progress()):
        played = experiment(key, size)
        table[size] = {name: played.run(name, step) for name, step in stages(METHODS, part)}
    return table
