"""What people stored with a release keeps its numbers. Never rewrite the files in saved/."""

import json
import re
from pathlib import Path

import pytest

from pages.boards import screen
from tests.pages.tab import Tab

SAVED = Path(__file__).parent / "saved"
NUMBER = re.compile(r"-?\d+\.\d+(?:e-?\d+)?")


def saved(name):
    return json.loads((SAVED / f"{name}.json").read_text("utf-8"))


def short(each):
    return each["link"][:60]


def assert_reads(scenario, then):
    readings = screen(scenario.view).readings
    now = {each.name: each.value for each in readings(scenario)} if then else {}
    assert {name: now[name] for name in then} == pytest.approx(then, rel=1e-9, abs=1e-12)


EXPORTS = saved("format-1-exports") + saved("format-2-exports")


@pytest.mark.parametrize("export", [each for each in EXPORTS if "script" in each], ids=short)
def test_an_exported_script_prints_what_it_did(export, capsys):
    exec("\n".join(export["script"]), {})
    now, then = capsys.readouterr().out.strip(), "\n".join(export["prints"])
    assert NUMBER.sub("#", now) == NUMBER.sub("#", then)
    numbers = [[float(each) for each in NUMBER.findall(text)] for text in (now, then)]
    assert numbers[0] == pytest.approx(numbers[1], rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("export", saved("format-2-exports"), ids=short)
def test_links_and_files_of_format_2_open_whole(export):
    linked = Tab(export["link"].partition("?")[2])
    opened = Tab("view=home").send("open", export["file"])
    assert not linked.notices + opened.notices
    assert linked.scenario == opened.scenario
    assert_reads(linked.scenario, export["readings"])
    assert_reads(linked.scenario.pinned or linked.scenario, export["pinned"])


@pytest.mark.parametrize(("title", "step"), saved("format-2-steps").items())
def test_the_address_of_a_released_step_keeps_its_numbers(title, step):
    tab = Tab(step["link"].partition("?")[2])
    assert not tab.notices
    assert_reads(tab.scenario, step["readings"])
    assert "lesson-card" in Tab("view=home").send("lesson", title).items


@pytest.mark.parametrize(
    ("course", "steps"),
    [
        ("course-1-saved", saved("course-1-saved-readings")),
        ("course-1-lessons", {k: v["readings"] for k, v in saved("format-2-steps").items()}),
    ],
    ids=["saved by the page", "written by hand"],
)
def test_a_course_of_format_1_opens_whole(course, steps):
    tab = Tab("view=home").send("course-open", (SAVED / f"{course}.toml").read_text("utf-8"))
    assert not tab.notices
    for title, readings in steps.items():
        assert not tab.send("lesson", title).notices
        assert_reads(tab.scenario, readings)
