"""The answers that a site holds ready made. This runs in the site's copy of the code."""

import hashlib
import json
import pickle
import sys
from pathlib import Path

from pages.boards import PATHS, screen
from pages.boards.frame.answer import Question, answer
from pages.boards.frame.course_files import LESSONS, lessons, write_course
from pages.boards.frame.courses import Course, Step
from pages.boards.kit import cache
from pages.site.worker import CONSTANTS

_ABSENT = ["scipy", "pandas", "sklearn", "pyarrow", "networkx"]  # the last comes only for exports
_AWAY = (
    "**This step is on a table, which only the full dashboard can read:** run `lrcore` to see it. "
    "Shown here is the page's opening example."
)


def main() -> None:
    """Write each answer in the folder named, and print where to find them, as JSON."""
    sys.modules.update(dict.fromkeys(_ABSENT))  # type: ignore[arg-type]
    folder, course = Path(sys.argv[1]), lessons()
    steps = [_for_a_site(step) for step in course.steps]
    away = [new.title for new, old in zip(steps, course.steps, strict=True) if new is not old]
    LESSONS.write_text(write_course(Course(course.title, tuple(steps))), "utf-8")
    lessons.cache_clear()
    files: dict[str, str] = {}  # by link

    def keep(asked: Question) -> str:
        """Keep the answer with all its slow parts, and give its link."""
        while (told := json.loads(text := answer(asked)))["waiting"]:
            asked.patient = True
        if told["notices"]:
            raise SystemExit(f"at {asked.link or asked.events[0][1]}: {' '.join(told['notices'])}")
        name = files[told["link"]] = f"{hashlib.sha256(text).hexdigest()[:12]}.json"
        (folder / name).write_bytes(text)
        return told["link"]

    for view in PATHS:
        files[f"view={view}"] = files[keep(Question(link=f"view={view}"))]
    links = {step.title: keep(Question(events=[("lesson", step.title)])) for step in steps}
    CONSTANTS.write_bytes(pickle.dumps(cache.constants(), protocol=5))
    first = next(iter(links.values()), "")
    found = {"links": files, "steps": {title: files[link] for title, link in links.items()}}
    print(json.dumps(found | {"first": first, "title": course.title, "away": away}))


def _for_a_site(step: Step) -> Step:
    """A step that cannot be drawn in a browser keeps its place, and says so."""
    try:
        screen(step.page).board(step.scenario())
    except ModuleNotFoundError:
        return Step(title=step.title, page=step.page, note=_AWAY)
    return step
