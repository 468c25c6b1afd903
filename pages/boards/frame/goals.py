"""A step's goal, and the moves that reach it.

On a step with a goal, the setting is always the step's own with the student's moves played on it.
Marking plays the same moves, so it finds what the student saw, and trusts no result.
"""

import json
from typing import Any

from pages.boards import screen
from pages.boards.frame import lens, sweeps
from pages.boards.frame.courses import Condition, Step
from pages.boards.kit import cache, typed
from pages.boards.kit.links import MOST_MOVES, Moves, Scenario, read
from pages.boards.kit.screen import Reading

_ROUNDING = 1e-9  # readings that are equal on paper may differ by this much


def moved(now: Scenario, event: str, value: Any) -> Scenario:
    """The setting after one event of its board, or of a tool that changes it."""
    match event:
        case "reseed":
            event, value = "seed", (now.seed + 1) % now.bounds("seed")[1]
        case "typed":
            event, value = "pair", typed.read_pair(value)
        case sweeps.POINT:
            return sweeps.moved_to(now, value)
    return screen(now.view).changed(now, event, value)


def with_move(moves: Moves, event: str, value: Any, sliding: bool) -> Moves:
    """A whole drag is one move."""
    if sliding and moves and moves[-1][0] == event:
        moves = moves[:-1]
    if len(moves) == MOST_MOVES:
        raise ValueError(f"a goal takes at most {MOST_MOVES} moves; press Reset")
    return (*moves, (event, json.dumps(value, separators=(",", ":"))))


@cache.remembered
def played(opening: Scenario, moves: Moves) -> Scenario:
    if not moves:
        return opening
    event, value = moves[-1]
    return moved(played(opening, moves[:-1]), event, read(value))


def is_met(step: Step, opening: Scenario, moves: Moves) -> bool:
    """A ValueError names a move that the step does not allow."""
    for done, (event, _) in enumerate(moves):
        if not lens.offers(step, played(opening, moves[:done]), event):
            raise ValueError(f"the step does not offer “{event}”")
    return bool(moves) and all_hold(step, readings(played(opening, moves)))


def readings(now: Scenario) -> dict[str, Reading]:
    read_off = screen(now.view).readings
    return {each.name: each for each in read_off(now)} if read_off else {}


def all_hold(step: Step, found: dict[str, Reading]) -> bool:
    return all(holds(each, found) for each in step.goal)


def holds(condition: Condition, found: dict[str, Reading]) -> bool:
    reading, bound = sides(condition, found)
    if reading is None or bound is None:
        return False
    excess = reading.value - bound.value
    return (excess if condition.below is None else -excess) > condition.by + _ROUNDING


def sides(condition: Condition, found: dict[str, Reading]) -> tuple[Reading | None, Reading | None]:
    """The reading and its bound, where this setting has them. A number is a bound with no name."""
    reading, bound = found.get(condition.reading), condition.bound
    if isinstance(bound, int | float):
        return reading, Reading("", bound, reading and reading.error)
    return reading, found.get(bound or "")
