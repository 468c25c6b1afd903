"""What is wrong with a course that can be read: names that its pages lack, and garbled text."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lrcore.helpers.batches import stages
from pages.boards.frame import goals, lens
from pages.boards.frame.course_files import QUOTES, line_of, located, read_course
from pages.boards.frame.courses import Course, Step
from pages.boards.kit import cache
from pages.boards.kit.items import Chart, Choice, Control, Handles, Item
from pages.boards.kit.links import Scenario
from pages.boards.kit.markup import markdown
from pages.boards.kit.records import FieldError

# TOML's comments and its four kinds of string. The group holds those in double quotes.
_STRINGS = re.compile(
    r"""#[^\n]*|'{3}.*?'{3}|'[^'\n]*'|("{3}.*?"{3}|"(?:\\.|[^"\\\n])*")""", re.DOTALL
)
_FORMULA = re.compile(r"(\$\$?)(.+?)\1", re.DOTALL)
# TeX that double quotes turn into a control character: \beta, \frac, \rho, \theta, \nu…
_EATEN = re.compile(r"(?<!\\)\\(?:[bfrt][a-z]|n(?:e|eq|eg|u|abla|ot|otin|i|mid)(?![a-z]))")


def open_course(path: Path) -> tuple[str, Course]:
    """For commands, which refuse a course that has any mistake. Gives its text too."""
    text = path.read_text("utf-8", errors="replace")
    try:
        if found := mistakes(text):
            raise ValueError("\n".join(found))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return text, read_course(text)


@cache.remembered
def mistakes(text: str) -> list[str]:
    """Each with its line. Every step is drawn for this, with its slow parts."""
    found = [f"line {line_of(text, position)}: {why}" for position, why in _garbled(text)]
    steps = read_course(text).steps
    for step, part in stages(steps, cache.progress()):
        try:
            with cache.answering(cache.Request(progress=part)):
                _check(step)
        except ValueError as error:
            found.append(located(text, steps.index(step), step.title, error))
        except ModuleNotFoundError:  # a site cannot draw a step on a table
            continue
    return found


def _garbled(text: str) -> Iterator[tuple[int, str]]:
    if "\ufffd" in text:
        yield text.index("\ufffd"), "a letter cannot be read; save the file as UTF-8"
    for string in _STRINGS.finditer(text):
        for formula in _FORMULA.finditer(string[1] or ""):
            if _EATEN.search(formula[2]):
                yield string.start() + formula.start(), QUOTES


def _check(step: Step) -> None:
    for key in ("note", "text", "question", "answer"):
        try:
            markdown(getattr(step, key))
        except ValueError as error:
            raise FieldError(key, error) from None
    if not step.question and (step.answer or step.correct is not None):
        raise FieldError("question", "an answer needs one")
    opening = step.scenario()
    board = lens.whole(step, opening)
    _check_names(step, opening, lens.items_of(board))
    found = goals.readings(opening) if step.goal else {}
    named = [x for each in step.goal for x in (each.reading, each.bound) if isinstance(x, str)]
    _among("goal", named, found)
    if step.goal and not step.own_seed and all(goals.holds(each, found) for each in step.goal):
        raise FieldError("goal", "it is met before anything is moved")


def _check_names(step: Step, opening: Scenario, items: list[Item]) -> None:
    """A name that the opening lacks may still appear once a menu is changed."""
    known = _names(items)
    others = _after_each_choice(step, opening, items)
    for key in known:
        given = getattr(step, key) or ()
        while not set(given) <= known[key].keys() and (more := next(others, None)):
            for kind, names in _names(more).items():
                known[kind] |= names
        _among(key, given, known[key])


def _names(items: list[Item]) -> dict[str, dict[str, str]]:
    """The names that each key of a step may hold, in the page's order."""
    parts = dict.fromkeys((x.name for x in items if not isinstance(x, Handles)), "")
    layers = [layer for x in items if isinstance(x, Chart) for layer in x.layers]
    layers += [each.layer for x in items if isinstance(x, Handles) for each in x.handles]
    return {
        "controls": {x.name: "" for x in items if isinstance(x, Control)},
        "handles": lens.grips(items),
        "layers": dict.fromkeys(filter(None, layers), ""),
        "show": parts,
        "hide": parts,
    }


def _after_each_choice(step: Step, opening: Scenario, items: list[Item]) -> Iterator[list[Item]]:
    menus = (x for x in items if isinstance(x, Choice) and lens.offers(step, opening, x.name))
    for menu in menus:
        for value, _ in menu.options:
            with suppress(ValueError):
                with cache.answering(cache.Request(patience=0)):
                    board = lens.whole(step, goals.moved(opening, menu.name, value))
                yield lens.items_of(board)


def _among(key: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            names = ", ".join(f"“{each}”" for each in known) or "none"
            raise FieldError(key, f"this view has no “{name}”; it has {names}")
