"""A screen is one record and two pure functions: one changes it, the other draws it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from lrcore.classes.gaussian import Gaussian
from pages.boards.kit.items import Download, Item, Slider
from pages.boards.kit.links import Scenario
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import Style

S = TypeVar("S", bound=Scenario)


class Board(NamedTuple):
    """`side` and `stage` share the first screen; `below` has the details.

    `grid` lays out the stage by its items' names, as CSS's `grid-template` does:
    `'"map graph" 1fr "map curve" 1fr / 3fr 2fr'`. Without it the stage flows, like `below`.
    """

    side: Sequence[Item]
    stage: Sequence[Item]
    grid: str = ""
    below: Sequence[Item] = ()

    @property
    def items(self) -> list[Item]:
        return [*self.side, *self.stage, *self.below]


class Reading(NamedTuple):
    """A number that sums up a scenario. An error has the style of its curve in a sweep."""

    name: str
    value: float
    error: Style | None = None
    one_draw: bool = False  # a sweep leaves it out, as its curve would show only luck

    def __str__(self) -> str:
        if isinstance(self.value, int):
            return str(self.value)
        return percent(self.value) if self.error else number(self.value)


class Sweep(NamedTuple):
    values: Sequence[float]
    apply: Callable[[float], Any]  # the scenario at one value
    at: float | None  # the value now; None if the values are relative to it, which no map can show
    log: bool = False


class Gain(NamedTuple):
    """What colours a map of two parameters: the error that a method saves at a scenario."""

    name: str
    saved: Callable[[Any], float]


def set_field(scenario: S, event: str, value: Any) -> S:
    return scenario.changed(**{event: value})


@dataclass(frozen=True)
class Screen(Generic[S]):
    """Each optional part adds its tool. Any of the functions may refuse with a ValueError."""

    settings: type[S]
    title: str
    question: str
    board: Callable[[S], Board]
    changed: Callable[[S, str, Any], S] = set_field
    readings: Callable[[S], list[Reading]] | None = None  # for a pin, and for sweeps
    sweeps: Callable[[S], dict[str, Sweep]] | None = None
    typed: Callable[[S], tuple[Gaussian, Gaussian] | None] | None = None  # sends the event "pair"
    script: Callable[[S], str] | None = None
    files: Callable[[S], Sequence[Download]] | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)
    tools: Mapping[str, Callable[[S], Sequence[Item]]] = field(default_factory=dict)  # its own
    gain: Gain | None = None  # for a sweep of two parameters
    linked: bool = True  # False where the settings would tell of an upload


def stops(scenario: Scenario, name: str, step: float = 1) -> list[float]:
    """Even stops from one bound of a field to the other."""
    low, high = scenario.bounds(name)
    return (np.arange(low, high + step / 2, step, dtype=type(low + step)).round(6) + 0).tolist()


def slider(scenario: Scenario, name: str, label: str, step: float = 1, **more: Any) -> Slider:
    return Slider(name, label, getattr(scenario, name), stops(scenario, name, step), **more)


def field_sweep(scenario: Scenario, name: str, values: Sequence[float], log: bool = False) -> Sweep:
    def apply(value: float) -> Scenario:
        return set_field(scenario, name, value)

    return Sweep(values, apply, getattr(scenario, name), log)
