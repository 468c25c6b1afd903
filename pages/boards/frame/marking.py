"""`lrcore mark`: work every goal out again, and give each student a row."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lrcore.helpers.batches import Progress, stages
from pages.boards.frame import goals
from pages.boards.frame.courses import Course, Step
from pages.boards.frame.hand_ins import MOST_BYTES, HandIn, is_right, read_hand_in
from pages.boards.frame.mistakes import open_course
from pages.boards.kit import cache

# What a board raises when an edited file gives one of its events a value of the wrong shape.
_MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)


class Marks(NamedTuple):
    columns: dict[str, list[int | str]]
    problems: list[str]  # each names its file


def mark(course_file: Path, hand_ins: Sequence[Path], progress: Progress = None) -> Marks:
    _, course = open_course(course_file)
    if not any(step.is_handed_in for step in course.steps):
        raise ValueError(f"{course_file}: no step has a goal, or a question that takes a reply")
    marks = Marks({}, [])
    first_files: dict[str, Path] = {}
    for path, _ in stages(hand_ins, progress):
        try:
            work = read_hand_in(_text(path), course.title)
        except (OSError, ValueError) as error:
            marks.problems.append(f"{path}: not marked: {getattr(error, 'strerror', error)}")
            continue
        with cache.answering(cache.Request()):
            row, problems = _row(course, work)
        if first_files.setdefault(work.who, path) != path:
            problems.append(f"{first_files[work.who]} has the same student's name")
        marks.problems.extend(f"{path}: {problem}" for problem in problems)
        for name, cell in ({"student": work.student, "file": str(path)} | row).items():
            marks.columns.setdefault(name, []).append(cell)
    if not first_files:
        raise ValueError("\n".join(["no hand-in could be marked", *marks.problems]))
    return marks


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8") as file:
            return file.read(MOST_BYTES + 1)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text, as a saved hand-in is") from None


def _row(course: Course, work: HandIn) -> tuple[dict[str, int | str], list[str]]:
    """A goal or a right reply earns 1. Free text is given as it was typed."""
    cells: dict[str, int | str] = {}
    problems = [f"the course has no step {x!r}" for x in work.steps if not course.find(x)]
    for number, step in enumerate(course.steps, start=1):
        column = f"{number}. {step.title}"
        if step.goal:
            try:
                cells[column] = _goal(step, work)
            except _MALFORMED as error:
                cells[column] = 0
                problems.append(f"step {number} earns nothing: {error}")
            column += " (reply)"
        if step.takes_reply:
            reply = work.attempt(step).reply
            cells[column] = reply if step.correct is None else int(is_right(step, reply))
            if step.choices and reply not in ("", *step.choices):
                problems.append(f"step {number} earns nothing: {reply!r} is not among its choices")
    points = [cell for cell in cells.values() if isinstance(cell, int)]
    return {"points": sum(points), "out of": len(points)} | cells, problems


def _goal(step: Step, work: HandIn) -> int:
    moves = work.attempt(step).moves
    if not moves:
        return 0
    if step.own_seed and not (work.who and work.has_met(step)):
        raise ValueError("its moves were made under another name")
    if not goals.is_met(step, work.opening(step), moves):
        raise ValueError("its moves do not meet the goal")
    return 1
