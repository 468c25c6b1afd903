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
ROUNDS = 6  # of Figure 2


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
def task(origin: Origin) -> Task | str:
    """The scored rows, or why an upload gives none."""
    recipe, upload = origin
    if recipe.source != "own":
        return recipe.task(cache.progress())
    try:
        if upload.scores is not None:
            return sources.scores_task(*upload.scores)
        return sources.table_task(upload.features(), cache.progress())
    except ValueError as error:
        return str(error)


def scored(origin: Origin) -> Task:
    if isinstance(found := task(origin), str):
        raise ValueError(found)
    return found


def row_numbers(origin: Origin) -> np.ndarray:
    """An upload's rows are numbered as in its file, and any others from 1."""
    numbers = origin.upload.row_numbers
    return np.arange(len(scored(origin).labels)) + 1 if numbers is None else numbers


@cache.remembered
def estimates(origin: Origin, fold: int) -> dict[str, np.ndarray]:
    """A fold's divergences, which no gate changes."""
    return scored(origin).folds[fold].estimates()


def experiment(key: Key, size: int = 0) -> Experiment:
    """On the largest vocabulary, unless a size is given."""
    whole = scored(key.origin)
    folds = tuple(
        fold._replace(estimates=partial(estimates, key.origin, number))
        for number, fold in enumerate(whole.folds)
    )
    return Experiment(whole._replace(folds=folds), size or whole.sizes[-1], *key[1:])


@cache.remembered
def result(key: Key, step: str, *arguments: Hashable) -> Any:
    """What the method `step` of the experiment gives."""
    return getattr(experiment(key), step)(*arguments, progress=cache.progress())


@cache.remembered
def runs(key: Key) -> Runs:
    table: Runs = {}
    for size, part in stages(scored(key.origin).sizes, cache.progress()):
        played = experiment(key, size)
        table[size] = {name: played.run(name, step) for name, step in stages(METHODS, part)}
    return table
