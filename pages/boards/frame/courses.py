"""Courses: steps through the screens, in one small TOML file. The built-in lessons are one."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta, field

from pages.boards import PAGES, screen
from pages.boards.kit.cache import remembered
from pages.boards.kit.links import FRAMING, Scenario
from pages.boards.kit.markup import markdown
from pages.boards.kit.records import Name, Record, plain

VERSION = 1  # its settings, and their defaults, are those of links of format 2
MOST_BYTES = 300_000
MOST_STEPS = 100
LESSONS = Path(__file__).parent.parent / "lessons.toml"
_QUOTES = r"put text with a backslash in single quotes, as in note = '$\theta$'"
_NONE = "none"  # TOML has no null

Prose = Annotated[str, Meta(max_length=4000)]


def _view(page: str) -> str:
    """A page's path stands for its first view."""
    return next(iter(PAGES[page].views)) if page in PAGES else page


class Step(Record, frozen=True, omit_defaults=True):
    """`controls` and `layers` are the ones to show; without them, the page shows its usual.

    `hide` names charts and notes to leave out.
    """

    title: Name = ""
    page: Annotated[str, _view] = ""
    note: Prose = ""
    question: Prose = ""
    answer: Prose = ""
    controls: tuple[Name, ...] | None = None
    layers: tuple[Name, ...] | None = None
    hide: tuple[Name, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)

    def scenario(self) -> Scenario:
        given = {name: None if value == _NONE else value for name, value in self.settings.items()}
        return screen(self.page).settings().changed(**given | {"lesson": self.title})

    @classmethod
    def showing(cls, scenario: Scenario, **written: Any) -> Self:
        usual = type(scenario)().settings()
        given = scenario.settings().items()
        kept = {
            name: value for name, value in given if name not in FRAMING and value != usual[name]
        }
        settings = {name: _NONE if value is None else value for name, value in kept.items()}
        return cls.checked(written | {"page": scenario.view, "settings": settings})

    @classmethod
    def checked(cls, given: Any) -> Self:
        step = cls().changed(**given)
        if not step.title.strip():
            raise ValueError("a step needs a title")
        if step.scenario().uses_upload or not screen(step.page).linked:
            raise ValueError("a course cannot hold an upload")
        if bool(step.question) != bool(step.answer):
            raise ValueError("a question needs an answer, and an answer a question")
        for text in (step.note, step.question, step.answer):
            if re.search(r"[\b\f]|\$[^$\n]*[\t\r][a-z]", text):  # what TOML makes of \beta, \theta…
                raise ValueError(_QUOTES)
            markdown(text)
        return step


class Course(Record, frozen=True):
    title: Name = "My course"
    steps: tuple[Step, ...] = ()

    def find(self, title: str) -> Step | None:
        return next((step for step in self.steps if step.title == title), None)

    def to_toml(self) -> str:
        import tomli_w

        steps = [plain(step) for step in self.steps]
        saved = {"lrcore_course": VERSION, "title": self.title, "steps": steps}
        return tomli_w.dumps(saved, multiline_strings=True)


@remembered
def read_course(text: str) -> Course:
    """A course from its file's text. A ValueError names the step that is at fault."""
    title, entries = _parse(text)
    steps: dict[str, Step] = {}
    for number, entry in enumerate(entries, start=1):
        try:
            step = Step.checked(entry)
            if steps.setdefault(step.title, step) is not step:
                raise ValueError("an earlier step has the same title")
        except ValueError as error:
            raise in_step(number, isinstance(entry, dict) and entry.get("title"), error) from None
    return Course(title=title, steps=tuple(steps.values()))


def in_step(number: int, title: object, error: Exception) -> ValueError:
    named = f", “{str(title)[:120]}”" if title else ""
    return ValueError(f"in step {number}{named}: {error}")


@cache
def lessons() -> Course:
    """Checked by the tests or on publishing, not here, where it would load every screen."""
    title, entries = _parse(LESSONS.read_text("utf-8"))
    return Course(title=title, steps=tuple(Step().changed(**x) for x in entries))


def _parse(text: str) -> tuple[str, Any]:
    if len(text) > MOST_BYTES:
        raise ValueError(f"a course is at most {MOST_BYTES // 1000} kB")
    try:
        saved = tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        _, _, line = str(error).partition("at line ")
        before = text.splitlines()[: int(line.split(",")[0]) if line else None]
        number = sum(each.strip().startswith("[[steps]]") for each in before)
        where = f"in step {number}: " if number else ""
        hint = f"; {_QUOTES}" * ("\\" in str(error))
        raise ValueError(f"{where}this is not valid TOML: {error}{hint}") from None
    if saved.pop("lrcore_course", None) != VERSION:
        raise ValueError(f"a course begins with “lrcore_course = {VERSION}”")
    title, entries = str(saved.pop("title", "My course"))[:120], saved.pop("steps", [])
    if saved or not isinstance(entries, list):
        raise ValueError(f"a course has a title and [[steps]], not “{next(iter(saved), 'steps')}”")
    if len(entries) > MOST_STEPS:
        raise ValueError(f"a course has at most {MOST_STEPS} steps")
    return title, entries
