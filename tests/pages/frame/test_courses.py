import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from pages.boards.frame.course_files import read_course
from pages.boards.kit.markup import markdown
from tests.pages.tab import Tab

COURSE = """\
lrcore_course = 1
title = "Week 3"

[[steps]]
title = "A fever"
page = "home"
note = "The ratio $p/q$ is **large**."
question = "Is the patient ill?"
answer = "Most likely."
controls = []
layers = ["Ill patients"]
settings = { reading = 39 }

[[steps]]
title = "Two edges"
page = "forests"
controls = ["k"]
settings = { k = 2 }
"""


def titles(tab):
    return [step.title for step in read_course(tab.course).steps]


def add(tab, title, controls=""):
    return tab.send("lesson", "").send("course-add", [title, "A note", "", "", controls, ""])


def test_a_step_sets_its_page_and_shows_only_its_controls_and_layers():
    tab = Tab("view=home").send("course-open", COURSE)
    assert (tab.scenario.reading, tab.scenario.hidden) == (39, ("Well patients",))
    assert "start" not in tab.items
    card = tab.html("lesson-card")
    assert "<math" in card and "<strong>large</strong>" in card
    assert card.index("<details>") < card.index("Most likely")
    tab.press("next")
    assert (tab.scenario.view, tab.scenario.k) == ("forests", 2)
    assert [n for n in tab.regions["side"] if "label" in tab.items[n]] == ["k"]
    assert tab.items["next"]["disabled"]
    assert tab.press("previous").scenario.reading == 39


def test_what_a_step_leaves_gets_the_room_and_keeps_its_frame():
    step = '[[steps]]\ntitle = "Few"\npage = "decisions"\nhide = ["roc", "cost", "verdict"]\n'
    tab = Tab("view=home").send("course-open", COURSE.replace('["k"]', "[]") + step)
    assert "k" in tab.press("next").regions["unseen"]
    assert not {"roc", "roc-handles", "verdict"} & set(tab.press("next").items)
    assert tab.ask()["grid"].split() == ['"classes"', "1.1fr", '"outcomes"', "1fr", "/", "3fr"]


def test_views_are_added_reordered_saved_and_opened_again():
    tab = add(Tab("v=2&view=game&classes=7&gate=null&tool=course"), "Seven", "Classes")
    seven = tab.scenario
    add(tab.send("go", "v=2&view=forests&k=6&tool=course"), "Six")
    assert titles(tab) == ["Seven", "Six"]
    assert titles(tab.press("course-earlier")) == ["Six", "Seven"]
    tab.send("k", 3).send("course-update", ["Three", "", "", "", "Edges k", "verdict"])
    other = Tab("view=home").send("course-open", tab.export("course-save").decode())
    assert (other.scenario.lesson, other.scenario.k) == ("Three", 3)
    assert other.press("next").scenario == seven.changed(tool="")
    assert titles(tab.press("course-remove")) == ["Seven"]
    assert titles(tab.press("course-undo")) == ["Three", "Seven"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("k = 2", "k = -2", "step 2, “Two edges”: for “k”, input should be greater"),
        ("k = 2", "kay = 2", "step 2, “Two edges”: for “kay”, there is no such setting"),
        ("k = 2", 'source = "own"', "step 2, “Two edges”: a course cannot hold an upload"),
        ('"forests"', '"woods"', "step 2, “Two edges”: the page must be one of"),
        ('"forests"', '"forests', "step 2: this is not valid TOML"),
        ("Two edges", "A fever", "step 2, “A fever”: an earlier step has the same title"),
        ('title = "Two edges"', "", "step 2: for “title”, field required"),
        ("$p/q$", "$p^$", "step 1, “A fever”: the formula"),
        ('answer = "Most likely."', "", "step 1, “A fever”: a question needs an answer"),
        (
            '["k"]',
            '["kay"]',
            "step 2, “Two edges”: this view has no control “kay”; it has source, ",
        ),
        ("Ill patients", "Ill", "step 1, “A fever”: this view has no layer “Ill”"),
        ("$p/q$", r"$\theta$", "step 1, “A fever”: put text with a backslash in single quotes"),
        ("$p/q$", r"$\hat p$", "single quotes"),
        ("course = 1", "course = 2", "lrcore_course = 1"),
        ("Week 3", "x" * 400_000, "at most 300 kB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_its_step_and_loses_nothing(old, new, cause):
    tab = add(Tab("v=2&view=home&reading=36"), "Mine")
    before = tab.link, tab.course
    assert cause in tab.send("course-open", COURSE.replace(old, new)).notices[0]
    assert (tab.link, tab.course) == before


def test_a_file_from_notepad_opens_and_the_course_that_it_replaced_comes_back():
    tab = add(Tab("v=2&view=home&tool=course"), "Mine")
    tab.send("course-open", "\ufeff" + COURSE.replace("\n", "\r\n"))
    assert titles(tab) == ["A fever", "Two edges"]
    assert titles(tab.press("course-undo")) == ["Mine"]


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
    for step, settings in zip(steps, then, strict=True):
        assert settings.items() <= step.scenario().settings().items()
