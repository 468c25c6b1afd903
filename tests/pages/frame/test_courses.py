import html
import json
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pages.boards.frame.course_files import read_course, write_course
from pages.boards.frame.courses import Course, Step
from pages.boards.frame.mistakes import open_course
from pages.boards.kit.markup import markdown
from tests.pages.tab import Tab

COURSE = """\
lrcore_course = 1
title = "Week 3"

[[steps]]
title = "A test"
page = "decisions"
note = "The ratio $p/q$ is **large**."
question = "Is the patient ill?"
answer = "Most likely."
controls = []
layers = ["This patient"]
settings = { reading = 70 }

[[steps]]
title = "Two edges"
page = "forests"
controls = ["k"]
settings = { k = 2 }
"""


def opened(text, stored=None):
    return Tab("view=home", stored=stored).send("course-open", text)


def steps(tab):
    return read_course(tab.stored["course"]).steps


def titles(tab):
    return [step.title for step in steps(tab)]


def add(tab, title):
    return tab.send("tool", "course").press("course-add").slide("course-title", title)


def layers(tab):
    charts = [item for item in tab.items.values() if item["kind"] == "Chart"]
    found = {trace.get("legendgroup") for chart in charts for trace in chart["figure"]["data"]}
    return found - {"", None, *tab.scenario.hidden}


def test_a_step_sets_its_page_and_shows_only_its_controls_and_layers():
    tab = opened(COURSE.replace("controls = []", "controls = []\nhandles = []"))
    assert (tab.scenario.reading, layers(tab)) == (70, {"This patient"})
    assert all(each["fixed"] for item in tab.items.values() for each in item.get("handles", ()))
    assert "<math" in tab.html("lesson-card") and "<strong>large" in tab.html("lesson-card")
    assert tab.html("question").index("<details>") < tab.html("question").index("Most likely")
    tab.press("next")
    assert (tab.scenario.view, tab.scenario.k) == ("forests", 2)
    controls = [name for name in tab.regions["side"] if "label" in tab.items[name]]
    assert controls == ["k", "previous", "reset", "next"]
    assert tab.items["next"]["disabled"]
    assert tab.send("k", 5).press("reset").scenario.k == 2
    assert tab.press("previous").scenario.reading == 70


def test_what_a_step_leaves_gets_the_room_and_keeps_its_frame():
    step = '[[steps]]\ntitle = "Few"\npage = "decisions"\nhide = ["roc", "cost", "verdict"]\n'
    tab = opened(COURSE.replace('["k"]', "[]") + step)
    assert "k" in tab.press("next").regions["unseen"]
    assert not {"roc", "roc-handles", "verdict"} & set(tab.press("next").items)
    assert not {"roc", "cost", "."} & set(tab.ask()["grid"].replace('"', " ").split())


@pytest.mark.parametrize("stacked", [False, True])
def test_any_number_of_charts_each_get_a_rectangle_of_the_stage(stacked):
    charts = ("classes", "divergences", "error", "terms", "by-round")
    shows = [(*charts[:count], "prior") for count in range(1, 6)]
    made = (Step(str(len(x)), page="correction", show=x, stacked=stacked) for x in shows)
    tab = opened(write_course(Course("All", tuple(made))))
    for show in shows:
        rows = tab.send("lesson", str(len(show))).ask()["grid"].split('"')[1::2]
        cells = np.array([row.split() for row in rows])
        assert set(cells.flat) == set(show)
        for name in show:
            taken = cells == name
            assert taken.sum() == taken.any(0).sum() * taken.any(1).sum()


@pytest.mark.parametrize("view", ["decisions", "correction", "game", "forests"])
def test_any_chart_of_a_page_can_fill_a_step(view):
    charts = [name for name, x in Tab(f"view={view}").items.items() if x["kind"] == "Chart"]
    course = Course("All", tuple(Step(name, page=view, show=(name,)) for name in charts))
    tab = opened(write_course(course))
    assert "mistakes" not in tab.items
    for name in charts:
        stage = tab.send("lesson", name).regions["stage"]
        assert [each for each in stage if tab.items[each]["kind"] != "Handles"] == [name]


def test_an_untouched_step_follows_its_course_and_a_touched_one_keeps_its_setting():
    tab = opened(COURSE).press("next").send("tool", "")
    named, touched = tab.link, tab.send("k", 3).link
    assert named == "v=2&view=forests&lesson=Two+edges"
    republished = {"course": COURSE.replace("k = 2", "k = 7")}
    assert [Tab(link, stored=republished).scenario.k for link in (named, touched)] == [7, 3]
    assert "No open course has the step" in Tab(named).notices[0]
    shared = tab.press("reset").send("tool", "share").items["address"]["text"]
    assert Tab(shared).scenario.k == 2


def test_a_change_from_a_tool_ends_the_step():
    tab = opened(COURSE).send("typed", ["0", "1", "2", "1"])
    assert "lesson-card" not in tab.items and "Threshold" in layers(tab)


def test_views_are_added_reordered_saved_and_opened_again():
    tab = Tab("v=2&view=game&classes=7&gate=null").send("pin").send("strength", 0.5)
    seven = add(tab, "Seven").scenario
    add(tab.send("go", "v=2&view=forests&k=6"), "Six")
    assert titles(tab) == ["Seven", "Six"]
    assert titles(tab.press("course-earlier")) == ["Six", "Seven"]
    tab.slide("course-note", r"Half a formula: $\frac{$").send("k", 3).press("course-update")
    assert "line" in tab.html("mistakes")
    tab.slide("course-note", r"It's $\nu \neq \theta$").slide("course-title", "Three")
    assert "mistakes" not in tab.items
    other = opened(tab.export("course-save").decode())
    assert (other.scenario.lesson, other.scenario.k) == ("Three", 3)
    assert steps(other)[0].note == r"It's $\nu \neq \theta$"
    assert other.press("next").scenario == seven and seven.pinned.strength == 1
    assert titles(tab.press("course-remove")) == ["Seven"]
    assert titles(tab.press("course-undo")) == ["Three", "Seven"]


@pytest.mark.parametrize("view", ["decisions", "forests"])
def test_every_box_of_a_step_switches_what_it_names(view):
    tab = add(Tab(f"view={view}"), "Mine")

    def ticked(group):
        return {name: on for name, _, on in tab.items[group]["boxes"]}

    for group in ("course-handle", "course-control", "course-chart"):
        for name, was_on in ticked(group).items():
            assert ticked(tab.send(group, name).notices or group)[name] != was_on, name
            assert ticked(tab.send(group, name).notices or group)[name] == was_on, name
    assert "mistakes" not in tab.items


def test_a_step_with_every_control_shows_those_of_another_model():
    tab = add(Tab("view=correction"), "Mine").send("course-control", "prior")
    assert "samples" in tab.send("model", "fitted").items and "prior" not in tab.regions["side"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("'\"\\\n\r\tn$é\x7f\x00 #"), max_size=12))
def test_any_note_is_saved_as_it_was_typed(note):
    text = write_course(Course(note, (Step("One", page="home", note=note),)))
    assert (read_course(text).title, read_course(text).steps[0].note) == (note, note)


SECOND = '[[steps]]\ntitle = "Two edges"'
UNREADABLE = [
    ("k = 2", "k = -2", "line 18, in step 2, “Two edges”: for “k”, it must be a whole number"),
    ("k = 2", "kay = 2", "line 18, in step 2, “Two edges”: for “kay”, there is no such name"),
    ("k = 2", "self = 2", "for “self”, there is no such name; the names are seed, "),
    ("k = 2", 'source = "own"', "a course cannot hold an upload"),
    ('"forests"', '"woods"', "line 16, in step 2, “Two edges”: for “page”, it must be one of"),
    ('"forests"', '"forests', "line 16"),
    ("Two edges", "A test", "line 15, in step 2, “A test”: an earlier step has the same title"),
    ('title = "Two edges"', "", "line 14, in step 2: for “title”, a step needs one"),
    ('["k"]', '"k"', "line 17, in step 2, “Two edges”: for “controls”, expected a list"),
    ("controls = []", "control = []", "line 10, in step 1, “A test”: for “control”, there is no"),
    (SECOND, 'title = "Two edges"', "line 14, column 20); is a [[steps]] line missing"),
    (SECOND, SECOND.replace("[[steps]]", "[steps]"), "line 14, column 7); a step begins with"),
    ('"Most likely."', '"""Most likely.', 'line 9: the """ is never closed'),
    ("settings = { k = 2 }", "[steps.settings]\nk = 2\nnote = 'x'", "line 20, in step 2"),
    ("$p/q$", r"$\hat p$", "single quotes"),
    (
        '"Most likely."',
        "'It's likely.'",
        "line 9, column 14); put text with an apostrophe in three",
    ),
    ('"Most likely."', "“Most likely.”", "line 9, column 10); use straight quotes"),
    ('"Most likely."', '"Most\nlikely."', "line 9, column 15); close the quotes"),
    ('"Most likely."', "Most likely.", "line 9, column 10); text needs quotes"),
    (SECOND, SECOND.replace("steps", "step"), "line 14: “step” is in no step"),
    ("course = 1", "course = 3", "lrcore_course = 2"),
    ("Week 3", "x" * 400_000, "at most 300 kB"),
    ("controls = []", "choices = ['a', 'b']\ncorrect = 'c'", "line 11, in step 1"),
    ("controls = []", "goal = { reading = 'x' }", "one of “below” and “above”"),
]
if sys.version_info < (3, 15):  # whose TOML lets a table in braces take several lines
    UNREADABLE.append(("k = 2", "k = 2,\ndim = 3", "on one line"))


@pytest.mark.parametrize(("old", "new", "cause"), UNREADABLE, ids=lambda text: text[:20])
def test_a_bad_file_names_its_line_and_loses_nothing(old, new, cause):
    tab = add(Tab("view=home"), "Mine")
    before = tab.link, dict(tab.stored)
    assert cause in tab.send("course-open", COURSE.replace(old, new)).notices[0]
    assert (tab.link, tab.stored) == before


MISTAKEN = [
    ("$p/q$", "$p^$", "line 7, in step 1, “A test”: for “note”, the formula"),
    ("$p/q$", r"$\theta$", "line 7: put text with a backslash in single quotes"),
    ("$p/q$", r"$p \neq q$", "line 7: put text with a backslash"),
    ("$p/q$", r"$\nu$", "line 7: put text with a backslash"),
    ("Most", "caf\ufffd", "line 9: a letter cannot be read; save the file as UTF-8"),
    ('question = "Is the patient ill?"', "", "an answer needs one"),
    ('["k"]', '["pair"]', "line 17, in step 2, “Two edges”: for “controls”, this view has no"),
    ("This patient", "Patient", "this view has no “Patient”; it has “"),
    ("controls = []", "show = ['rock']", "line 10, in step 1, “A test”: for “show”"),
    ("controls = []", "handles = ['mean']", "for “handles”, this view has no “mean”"),
    ("controls = []", "goal = { reading = 'Luck', below = 1 }", "this view has no “Luck”"),
    ("controls = []", "goal = { reading = 'Missed', above = 30 }", "errors are fractions"),
    ("controls = []", "goal = { reading = 'Missed', above = 0 }", "before anything is moved"),
    (
        "layers",
        "handles = []\ngoal = { reading = 'Missed', below = 0.1 }\nlayers",
        "nothing to move",
    ),
    ("controls = []", "within = 1", "line 10, in step 1, “A test”: for “within”"),
    ("settings = {", "show = ['swept']\nsettings = { sweep = 'Prior',", "has no “Prior”; it has"),
]


@pytest.mark.parametrize(("old", "new", "cause"), MISTAKEN, ids=lambda text: text[:20])
def test_a_mistake_is_listed_on_the_page_and_refused_by_commands(old, new, cause, tmp_path):
    text = COURSE.replace(old, new)
    assert cause in html.unescape(opened(text).html("mistakes"))
    (tmp_path / "course.toml").write_bytes(text.replace("\ufffd", "é").encode("cp1252"))
    with pytest.raises(ValueError) as refusal:
        open_course(tmp_path / "course.toml")
    assert cause in str(refusal.value)


def test_every_course_that_another_replaced_comes_back_even_after_a_reload():
    tab = add(Tab("view=home"), "Mine")
    tab.send("course-open", "\ufeff" + COURSE.replace("\n", "\r\n"))
    assert titles(tab) == ["A test", "Two edges"] and "mistakes" not in tab.items
    tab = Tab(tab.link, stored=tab.stored)
    assert titles(tab.press("course-undo")) == ["Mine"]
    tab.send("course-open", COURSE).press("course-remove")
    tab.send("course-open", COURSE.replace("Week 3", "Week 4"))
    shelf = {title: place for place, title in tab.items["course-shelf"]["options"]}
    assert titles(tab.send("course-shelf", shelf["My course (1 step)"])) == ["Mine"]


def test_a_title_in_use_is_refused():
    tab = add(add(Tab("view=home"), "One"), "Two")
    for title in ("One", "Evidence is a ratio"):
        assert "has that title" in tab.slide("course-title", title).notices[0]
    assert titles(tab) == ["One", "Two"]


@pytest.mark.parametrize(
    "note",
    [
        "<img src=x onerror=alert(1)> <script>alert(1)</script>",
        "![a](http://127.0.0.1/a.png) [b](javascript:alert(1))",
        r"$\text{<img src=x>} \text{&lt;img src=x&gt;}$",
        r"$\href{http://127.0.0.1/}{x} \style{background:url(a.png)}{x}$",
        "$$x^2$$ (label)",
    ],
)
def test_a_note_is_never_html_and_never_fetches(note):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markdown(note))
    assert all(tag in ("p", "a", "div", "span") or tag.startswith("m") for tag, _ in found)
    assert not [a for tag, a in found if a.keys() & {"src", "style", "onerror"}]
    assert all(tag == "a" and a["href"].startswith("http") for tag, a in found if "href" in a)


def test_a_course_of_format_1_keeps_its_settings():
    """Never rewrite these files. A step leaves out its defaults, so they may not change."""
    saved = Path(__file__).parents[2] / "saved"
    steps = read_course((saved / "course-1.toml").read_text("utf-8")).steps
    then = json.loads((saved / "course-1-settings.json").read_text("utf-8"))
    for step, saved_then in zip(steps, then, strict=True):
        assert saved_then.items() <= json.loads(step.scenario().to_json())["settings"].items()
