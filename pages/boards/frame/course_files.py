"""A course as one small TOML file. The built-in lessons are one."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pages.boards import screen
from pages.boards.frame.courses import MOST_STEPS, Course, Step
from pages.boards.kit.cache import remembered
from pages.boards.kit.records import FieldError, plain

VERSION = 2  # format 1 is the same with fewer keys. Both take the settings of links of format 2
MOST_BYTES = 300_000
LESSONS = Path(__file__).parent.parent / "lessons.toml"
QUOTES = r"put text with a backslash in single quotes, as in note = '$\theta$'"

_HEADER = re.compile(r"^\s*?\[\[\s*steps\s*]]", re.MULTILINE)
# Triple quotes that reach the next opening ones, or the end of the file, without closing.
_UNCLOSED = re.compile(r"""= *("{3}|'{3})(?:(?!\1).)*(?:\n\w+ *= *\1|\Z)""", re.DOTALL)
_BRACKETS = "a step begins with [[steps]], in double brackets"
# What to do, by a pattern in the parser's message or in the line that it names. The first holds.
_HINTS = {
    "\ufffd": "save the file as UTF-8",
    "overwrite": "is a [[steps]] line missing above it, or is the key there twice?",
    "Cannot declare": _BRACKETS,
    "= *[“‘]": "use straight quotes, not a word processor's curly ones",
    "^Expected newline.*= *'.*'.*'": "put text with an apostrophe in three quotes: '''It's'''",
    r"character '\\n'": "close the quotes, or use three of them for several lines",
    r"\\": QUOTES,
    "= *{": "write { name = value, name = value } on one line",
    "Invalid value": "text needs quotes, and true and false have no capital",
}


@remembered
def read_course(text: str) -> Course:
    """A course from its file's text. A ValueError names the line that is at fault."""
    title, entries = _parse(text)
    steps: dict[str, Step] = {}
    for number, entry in enumerate(entries):
        try:
            step = _checked(entry)
            if steps.setdefault(step.title, step) is not step:
                raise ValueError("an earlier step has the same title")
        except ValueError as error:
            raise ValueError(located(text, number, entry.get("title"), error)) from None
    return Course(title, tuple(steps.values()))


@cache
def lessons() -> Course:
    """Checked by the tests or on publishing, not here, where it would load every screen."""
    title, entries = _parse(LESSONS.read_text("utf-8"))
    return Course(title, tuple(Step().changed(**entry) for entry in entries))


def located(text: str, number: int, title: object, error: ValueError) -> str:
    """An error of the step with this index, at the line of the key that it names."""
    starts = [header.end() for header in _HEADER.finditer(text)]
    start = starts[number] if number < len(starts) else 0  # steps can be one inline list too
    own_text = _HEADER.split(text[start:])[0]
    key = re.search(rf"\b{re.escape(getattr(error, 'name', 'title'))} *=", own_text)
    line = line_of(text, start + key.start() if key else start)
    named = f", “{str(title)[:120]}”" if title else ""
    return f"line {line}, in step {number + 1}{named}: {error}"


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def write_course(course: Course) -> str:
    lines = [f"lrcore_course = {VERSION}", f"title = {_written(course.title)}"]
    for step in course.steps:
        lines += ["", "[[steps]]"]
        lines += [f"{key} = {_written(value)}" for key, value in plain(step).items()]
    return "\n".join(lines) + "\n"


def _written(value: Any) -> str:
    """Text goes in single quotes wherever it can, so that a backslash stays a backslash."""
    match value:
        case dict():
            return "{ " + ", ".join(f"{key} = {_written(x)}" for key, x in value.items()) + " }"
        case list() | tuple():
            return f"[{', '.join(map(_written, value))}]"
        case str() if value.isprintable() and "'" not in value:
            return f"'{value}'"
        case str() if not re.search(r"'''|[\0-\x08\x0b-\x1f\x7f]", value):
            return f"'''\n{value}'''"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _checked(entry: dict[str, Any]) -> Step:
    step = Step().changed(**entry)
    own = screen(step.page).settings.fields()
    for name in step.settings:
        if name in Step.fields() and name not in own:
            raise FieldError(name, "it belongs to the step: move it above [steps.settings]")
    opening = step.scenario()
    if opening.uses_upload or (opening.pinned and opening.pinned.uses_upload):
        raise ValueError("a course cannot hold an upload")
    return step


def _parse(text: str) -> tuple[str, list[dict[str, Any]]]:
    if len(text) > MOST_BYTES:
        raise ValueError(f"a course is at most {MOST_BYTES // 1000} kB")
    try:
        saved = tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(_not_toml(text, str(error))) from None
    if saved.pop("lrcore_course", None) not in range(1, VERSION + 1):
        raise ValueError(f"a course begins with “lrcore_course = {VERSION}”, or 1")
    title = str(saved.pop("title", "My course"))[:120]
    entries = saved.get("steps", [])
    if isinstance(entries, list) and all(isinstance(each, dict) for each in entries):
        saved.pop("steps", None)
    for stray in saved:
        key = re.search(rf"(?m)^[ \[]*{re.escape(stray)}\b", text)
        line = line_of(text, key.start() if key else 0)
        raise ValueError(f"line {line}: “{stray}” is in no step; {_BRACKETS}")
    if len(entries) > MOST_STEPS:
        raise ValueError(f"a course has at most {MOST_STEPS} steps")
    return title, entries


def _not_toml(text: str, error: str) -> str:
    if unclosed := _UNCLOSED.search(text):
        return f"line {line_of(text, unclosed.start())}: the {unclosed[1]} is never closed"
    named = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(named[1]) - 1] if named else ""
    hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, f"{error} {line}")]
    return "; ".join([f"this is not valid TOML: {error}", *hints[:1]])
