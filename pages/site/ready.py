"""The answers that a site holds ready made. This runs in the site's copy of the code."""

import gzip
import hashlib
import json
import pickle
import sys
from pathlib import Path

import msgspec

from pages.boards import PATHS, screen
from pages.boards.frame.answer import Question, answer
from pages.boards.frame.course_files import LESSONS, lessons, write_course
from pages.boards.frame.courses import Course, Step
from pages.boards.kit import cache
from pages.site.worker import CONSTANTS

ABSENT = ["scipy", "pandas", "sklearn", "pyarrow", "networkx"]  # the last comes only for exports
_AWAY = (
    "**This step is on a table, which only the full dashboard can read:** run `lrcore` to see it. "
    "Shown here is the page's opening example."
)


class Ready(msgspec.Struct):
    """Where a site finds each answer."""

    title: str
    links: dict[str, str] = {}  # the file for each link
    steps: dict[str, str] = {}  # the link for each step's title
    first: str = ""  # the link that the site opens on
    away: list[str] = []  # the steps that a browser cannot draw


def main() -> None:
    """Write each answer in the folder named, and print a `Ready` as JSON."""
    sys.modules.update(dict.fromkeys(ABSENT))  # type: ignore[arg-type]
    course = lessons()
    ready = Ready(course.title, away=[step.title for step in course.steps if _needs_more(step)])
    steps = tuple(
        Step(step.title, step.chapter, step.page, _AWAY) if step.title in ready.away else step
        for step in course.steps
    )
    LESSONS.write_text(write_course(Course(course.title, steps)), "utf-8")
    lessons.cache_clear()

    def keep(asked: Question) -> str:
        """Keep the answer with all its slow parts, and give its link."""
        while (told := json.loads(text := answer(asked)))["waiting"]:
            asked.patient = True
        if told["notices"]:
            raise SystemExit(f"at {told['link']}: {' '.join(told['notices'])}")
        name = hashlib.sha256(text).hexdigest()[:12]
        Path(sys.argv[1], f"{name}.packed").write_bytes(gzip.compress(text))
        ready.links[told["link"]] = name
        return told["link"]

    for view in PATHS:
        opening = f"view={view}"
        ready.links[opening] = ready.links[keep(Question(link=opening))]
    for step in steps:
        ready.steps[step.title] = keep(Question(events=[("lesson", step.title)]))
    ready.first = ready.steps[steps[0].title]
    constants = dict(filter(_can_be_pickled, cache.constants().items()))
    CONSTANTS.write_bytes(pickle.dumps(constants, protocol=5))
    sys.stdout.buffer.write(msgspec.json.encode(ready))


def _can_be_pickled(value: object) -> bool:
    """A result that holds a function cannot, and the browser works it out again."""
    try:
        pickle.dumps(value)
    except (pickle.PicklingError, AttributeError):
        return False
    return True


def _needs_more(step: Step) -> bool:
    """Whether it needs a library that a site lacks. It then keeps its place, and says so."""
    try:
        screen(step.page).board(step.scenario())
    except ModuleNotFoundError:
        return True
    return False
