import html
import re

import numpy as np

from pages.boards.frame import goals
from pages.boards.frame.course_files import lessons
from tests.pages.tab import Tab

STEPS = lessons().steps


class Student(Tab):
    """A tab on one step, which uses only what is offered and remembers each verdict."""

    def __init__(self, step):
        super().__init__("view=home")
        self.step, self.read = step, []
        self.move("lesson", step.title)

    def move(self, name, value):
        offered = (*(self.step.controls or ()), *(self.step.handles or ()))
        assert name in ("lesson", "work-name", "go", *offered)
        self.send(name, value)
        assert not self.notices and "lesson-card" in self.items
        self.read.append(self.verdict)
        return self.scenario

    def stops(self, name, every=1):
        """The setting at the stops of a slider."""
        return (self.move(name, stop) for stop in self.items[name]["stops"][::every])

    def drag(self, name, places):
        """The setting at each place of a handle."""
        handle = self.handles[name]
        return (self.move(name, [*place, handle["y"]][:2]) for place in np.c_[places].tolist())

    @property
    def handles(self):
        shown = (each for item in self.items.values() for each in item.get("handles", ()))
        return {each["name"]: each for each in shown if not each["fixed"]}

    def text(self, name):
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", self.html(name))).split())

    @property
    def verdict(self):
        return self.text("verdict") if "verdict" in self.items else ""

    @property
    def readings(self):
        return {name: each.value for name, each in goals.readings(self.scenario).items()}

    @property
    def has_met_goal(self):
        return "lr-met" in self.html("goal")
