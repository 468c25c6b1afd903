"""What is wrong with a course that can be read: names that its pages lack, and garbled text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lrcore.helpers.batches import stages
from pages.boards.frame import goals, lens, sweeps
from pages.boards.frame.course_files import QUOTES, line_of, located, read_course
from pages.boards.frame.courses import Course, Step
from pages.boards.kit import cache
from pages.boards.kit.items import Chart, Choice, Handles, Item
from pages.boards.kit.links import Scenario
from pages.boards.kit.markup import markdown
from pages.boards.kit.records import FieldError
from pages.boards.kit.screen import Reading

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
    if step.within and step.correct is None:
        raise FieldError("within", "it needs a number as “correct”")
    opening = step.scenario()
    _check_names(step, opening)
    if sweeps.CHART in step.show:
        for key in {"sweep", "against"} & step.settings.keys():
            _among(key, [step.settings[key]], ["", *sweeps.offered(opening)])
    if step.goal:
        _check_goal(step, goals.readings(opening))


def _check_goal(step: Step, found: dict[str, Reading]) -> None:
    for each in step.goal:
        _among("goal", [x for x in (each.reading, each.bound) if isinstance(x, str)], found)
        numbers = [x for x in (each.bound, each.by) if isinstance(x, int | float)]
        if found[each.reading].error and max(numbers) >= 1:
            raise FieldError("goal", "errors are fractions: write 0.05 for 5%")
    if step.controls == step.handles == ():
        raise FieldError("goal", "the step offers nothing to move")
    if not step.own_seed and goals.all_hold(step, found):
        raise FieldError("goal", "it is met before anything is moved")


def _check_names(step: Step, opening: Scenario) -> None:
    """A name that the opening lacks may still appear once a menu is changed."""
    items = lens.whole(step, opening).items
    others = _after_each_choice(step, opening, items)
    for key in ("controls", "handles", "layers", "show", "hide"):
        given = getattr(step, key) or ()
        while not set(given) <= set(_names(key, items)) and (more := next(others, None)):
            items = items + more
        _among(key, given, _names(key, items))


def _names(key: str, items: list[Item]) -> Iterable[str]:
    """Those that this key of a step may hold, in the page's order."""
    match key:
        case "controls":
            return lens.controls(items)
        case "handles":
            return lens.grips(items)
        case "layers":
            drawn = [layer for x in items if isinstance(x, Chart) for layer in x.layers]
            return drawn + [h.layer for x in items if isinstance(x, Handles) for h in x.handles]
    return lens.controls(items) | lens.pictures(items)


def _after_each_choice(step: Step, opening: Scenario, items: list[Item]) -> Iterator[list[Item]]:
    menus = (x for x in items if isinstance(x, Choice) and lens.offers(step, opening, x.name))
    for menu in menus:
        for value, _ in menu.options:
            with suppress(ValueError):
                with cache.answering(cache.Request(patience=0)):
                    board = lens.whole(step, goals.moved(opening, menu.name, value))
                yield board.items


def _among(key: str, given: Iterable[str], known: Iterable[str]) -> None:
    for name in given:
        if name not in known:
            names = ", ".join(f"“{each}”" for each in dict.fromkeys(known) if each) or "none"
            raise FieldError(key, f"this view has no “{name}”; it has {names}")
