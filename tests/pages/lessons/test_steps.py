"""What holds for every step of the built-in course."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pages.boards import screen
from pages.boards.frame.course_files import LESSONS, lessons, write_course
from pages.boards.frame.mistakes import open_course
from tests.pages.lessons.student import STEPS, Student
from tests.pages.tab import Tab


def test_the_file_has_no_mistake_and_ends_on_the_digits():
    _, course = open_course(LESSONS)
    assert write_course(course) == write_course(lessons())
    assert sum(bool(step.goal) for step in STEPS) >= 8
    assert all(step.goal or step.question for step in STEPS)
    assert STEPS[0].chapter and STEPS[-1].page == "digits"


def test_the_lessons_that_format_1_numbered_keep_their_titles_and_pages():
    views = {step.page for step in STEPS}
    released = {title: view for view in views for title in screen(view).settings.lessons_1}
    assert len(released) == 14
    assert released.items() <= {step.title: step.page for step in STEPS}.items()


def moves(student):
    """One use of each control, handle and click on the step's first screen."""
    for name in student.step.controls or ():
        item = student.items[name]
        match item["kind"]:
            case "Slider":
                yield name, item["stops"][len(item["stops"]) // 2]
            case "Choice":
                yield name, item["options"][-1][0]
            case "Button":
                yield item["event"] or name, item["value"]
            case "Pad":
                yield name, [[2050, 8050]]
    for name, handle in student.handles.items():
        yield name, [handle["x"] + 0.3, handle["y"] + 0.2]
    for item in student.items.values():
        for trace in item.get("figure", {}).get("data", ()):
            meta = trace.get("meta", {})
            values = [*trace.get("customdata", ()), *(x[-1] for x in meta.get("pieces", ()))]
            if meta.get("event") and values:
                yield meta["event"], values[0]


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.title)
def test_a_step_keeps_its_parts_whatever_is_moved_and_leaves_nothing_behind(step):
    student = Student(step)
    opening, parts = student.link, student.regions
    assert step.page == "claims" or not parts["below"], "details offer more changes"
    assert {*step.show, *(step.controls or ())} <= {*parts["side"], *parts["stage"]}
    for name, value in dict(moves(student)).items():
        student.move(name, value)
        assert student.regions == parts, name
    student.send("lesson", "")
    fresh = Tab(student.scenario.reset("hidden").to_link(), stored=student.stored)
    assert student.items == fresh.items
    assert student.send("lesson", step.title).link == opening


def test_from_a_claims_evidence_the_arrows_go_on_with_the_course():
    step = lessons().find("What holds, and when")
    student = Student(step)
    link = re.search(r'data-go=\\"([^"]*cited=[^"]*)\\"', json.dumps(student.items))[1]
    student.send("go", html.unescape(link))
    assert student.items["previous"]["value"] == step.title
    assert student.items["next"]["value"] == STEPS[STEPS.index(step) + 1].title
    assert "cited" in student.items and "cited" not in student.send("seed", 4).items


def test_every_step_runs_without_the_libraries_that_a_published_site_lacks():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "scipy", "sklearn", "streamlit"]))
from tests.pages.lessons.student import STEPS, Student

for step in STEPS:
    Student(step)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
