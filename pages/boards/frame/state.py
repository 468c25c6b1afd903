"""All that a tab holds. The browser sends it, as text, with each request: no host keeps any."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

import msgspec
from msgspec import structs

from pages.boards.frame import hand_ins
from pages.boards.frame.course_files import lessons, read_course
from pages.boards.frame.courses import Course, Step
from pages.boards.frame.hand_ins import HandIn
from pages.boards.kit import cache
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import Record


def _readable(text: str) -> str:
    if text:
        read_course(text)
    return text


class Stored(Record, frozen=True):
    """What the browser keeps between visits, for all its tabs."""

    course: Annotated[str, _readable] = ""  # the user's own, as its file
    undo: str | None = None  # that course before its steps last changed
    shelf: tuple[str, ...] = ()  # the courses that others have replaced
    work: dict[str, HandIn] = msgspec.field(default_factory=dict)  # by the course's title


@dataclass(frozen=True)
class State:
    scenario: Scenario = field(default_factory=Scenario)
    stored: Stored = field(default_factory=Stored)
    kept: Mapping[str, str] = field(default_factory=dict)  # each view's last link, the latest last
    upload: cache.Upload = cache.NO_UPLOAD
    notices: tuple[str, ...] = ()

    @property
    def own(self) -> Course:
        return read_course(self.stored.course) if self.stored.course else Course()

    def course_of(self, title: str) -> Course:
        """The course that holds a step; for free play, the one to start on."""
        is_own = self.own.find(title) if title else self.own.steps
        return self.own if is_own else lessons()

    def find(self, title: str) -> Step | None:
        return self.course_of(title).find(title)

    def work_on(self, course: Course) -> HandIn:
        return self.stored.work.get(course.title) or HandIn(hand_ins.VERSION, course.title)

    def opening(self, step: Step) -> Scenario:
        return self.work_on(self.course_of(step.title)).opening(step)

    @property
    def course(self) -> Course:
        return self.course_of(self.scenario.lesson)

    @property
    def step(self) -> Step | None:
        """The one on show."""
        step = self.find(self.scenario.lesson)
        return step if step and step.page == self.scenario.view else None

    @property
    def work(self) -> HandIn:
        return self.work_on(self.course)

    def showing(self, scenario: Scenario, *notices: str) -> "State":
        scenario = structs.replace(scenario, upload=self.upload)
        return replace(self, scenario=scenario, notices=self.notices + notices)

    def storing(self, **changes: object) -> "State":
        return replace(self, stored=structs.replace(self.stored, **changes))

    def with_work(self, work: HandIn) -> "State":
        return self.storing(work=self.stored.work | {work.course: work})
