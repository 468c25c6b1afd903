"""From a student's moves to the lecturer's table."""

import json
from pathlib import Path

import pytest

from pages.boards.frame.marking import mark
from tests.pages.tab import Tab

COURSE = """\
lrcore_course = 2
title = "Homework"

[[steps]]
title = "Make it hurt"
page = "correction"
controls = []
handles = ["i1"]
goal = { reading = "Pr(err), corrected", above = "Pr(err), plain", by = 0.01 }
settings = { pair = { mean_p = [-1], cov_p = [[1]], mean_q = [1], cov_q = [[1]] }, model = "exact" }

[[steps]]
title = "Your own classes"
page = "correction"
own_seed = true
controls = ["shift"]
goal = [{ reading = "Pr(err), plain", above = 0.3 }, { reading = "Pr(err), plain", below = 0.5 }]
settings = { source = "random", shift = 0 }

[[steps]]
title = "A choice"
page = "home"
question = "Which?"
choices = ["This", "That"]
correct = "That"
answer = "Because."

[[steps]]
title = "A number"
page = "home"
question = "How many per cent?"
correct = 15.9
within = 0.1

[[steps]]
title = "In your words"
page = "home"
question = "Why?"
"""
COLUMNS = ["1. Make it hurt", "2. Your own classes", "3. A choice", "4. A number"]


def student():
    return Tab("view=home").send("course-open", COURSE).send("tool", "")


def is_met(tab):
    return "lr-met" in tab.html("goal")


def shift_until_met(tab):
    assert any(is_met(tab.slide("shift", stop)) for stop in tab.items["shift"]["stops"])


def hand_in(tab):
    return json.loads(tab.send("tool", "work").export("work-save"))


@pytest.fixture(scope="module")
def perfect():
    tab = student().slide("i1", [2, 0]).slide("i1", [7, 0])
    shift_until_met(tab.press("next").send("work-name", "Student One"))
    tab.press("next").press("reply-1").press("next").send("work-reply", "16 %")
    tab.press("next").slide("work-reply", "=1+1 <b>")
    return json.dumps(hand_in(tab))


@pytest.fixture
def marked(tmp_path):
    def run(*texts):
        paths = [tmp_path / f"{number}.json" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "course.toml").write_text(COURSE)
        return mark(tmp_path / "course.toml", paths)

    return run


def points(marks):
    return [marks.columns[name][0] for name in COLUMNS]


def test_a_goal_ticks_itself_when_it_is_met_and_stays_ticked():
    tab = student()
    assert not is_met(tab) and not is_met(tab.slide("i1", [1.1, 0]))
    assert is_met(tab.slide("i1", [7, 0])) and len(tab.scenario.moves) == 1
    assert "earlier" not in tab.html("goal") and "met earlier" in tab.press("reset").html("goal")
    assert is_met(Tab(tab.link, stored=tab.stored))
    assert "Mine, 1. Make it hurt ✓" in dict(tab.items["lesson"]["options"]).values()


def test_a_setting_from_elsewhere_does_not_meet_a_goal():
    tab = student()
    hurting = Tab("view=home").send("lesson", "Exact models need no help").scenario
    tab.send("go", hurting.changed(lesson="Make it hurt").to_link())
    assert not is_met(tab) and not is_met(tab.slide("i1", [1.1, 0]))
    assert "goal" not in tab.send("prior", 0.1).items and "work" not in tab.stored


def test_each_name_has_its_own_seed_however_it_is_typed():
    tab = student().press("next")
    assert "name first" in tab.html("goal")
    seeds = [tab.send("work-name", name).scenario.seed for name in ("A b", " a  B", "A c")]
    assert seeds[0] == seeds[1] != seeds[2]
    assert Tab(tab.link, stored=tab.stored).scenario.seed == seeds[2]


def test_the_answer_waits_for_a_reply_and_the_first_reply_stands():
    tab = student().send("lesson", "A choice")
    before, _, folded = tab.html("question").partition("<details><summary hidden>")
    assert "Because" not in before and "Because" in folded
    revealed = tab.press("reply-0").html("question")
    assert "✗" in revealed and "Because" in revealed and "<details" not in revealed
    assert tab.send("work-reply", "That").html("question") == revealed
    assert "Mine, 3. A choice ✗" in dict(tab.items["lesson"]["options"]).values()
    assert "reply-1" in tab.send("tool", "work").press("work-again").items
    assert "not a number" in tab.press("next").send("work-reply", "15,9").notices[0]


def test_a_hand_in_needs_a_name_and_goes_on_in_another_browser(perfect):
    tab = student().send("tool", "work")
    assert "your name" in tab.refresh(file=("work-save", "")).notices[0]
    assert is_met(tab.send("work-open", perfect)) and hand_in(tab) == json.loads(perfect)


def test_marking_finds_what_the_student_saw(perfect, marked):
    marks = marked(perfect)
    assert (points(marks), marks.problems) == ([1, 1, 1, 1], [])
    assert (marks.columns["points"], marks.columns["out of"]) == ([4], [4])
    assert marks.columns["5. In your words"] == ["=1+1 <b>"]
    assert "Pr(err)" not in perfect


@pytest.mark.parametrize(
    "moves",
    [
        [["i1", "[1.1,0]"]],
        [["j1", "[9,0]"]],
        [["pair", '{"mean_p":[-1],"cov_p":[[16]],"mean_q":[1],"cov_q":[[1]]}']],
        [["i1", "[7,0]"], ["prior", "0.5"]],
        [["i1", "null"]],
        [["i1", "[1e999,0]"]],
    ],
    ids=["short of it", "another handle", "typed classes", "another control", "null", "infinite"],
)
def test_edited_moves_earn_nothing(perfect, marked, moves):
    edited = json.loads(perfect)
    edited["steps"]["Make it hurt"]["moves"] = moves
    marks = marked(json.dumps(edited))
    assert points(marks) == [0, 1, 1, 1] and "step 1 earns nothing" in marks.problems[0]


def test_a_reply_that_is_not_among_the_choices_is_named(perfect, marked):
    marks = marked(perfect.replace('"That"', '"that"'))
    assert points(marks) == [1, 1, 0, 1] and "'that' is not among" in marks.problems[0]


def test_a_copy_under_another_name_loses_the_steps_with_a_seed(perfect, marked):
    assert points(marked(perfect.replace("Student One", "Student Two"))) == [1, 0, 1, 1]


def test_a_bad_file_is_named_and_the_rest_are_marked(perfect, marked):
    bad = [
        "",
        "[" * 50_000,
        perfect.replace("Homework", "Another"),
        perfect.replace('"lrcore_hand_in": 1', '"lrcore_hand_in": 2'),
        perfect.replace('"reply"', '"met": true, "reply"'),
        perfect.replace("One", "Öne").encode("cp1252"),
    ]
    marks = marked(*bad, "\ufeff" + perfect, perfect)
    assert marks.columns["points"] == [4, 4]
    *refusals, twice = marks.problems
    for number, refusal in zip(range(len(bad)), refusals, strict=True):
        assert f"{number}.json: not marked" in refusal
    assert "same student's name" in twice
    with pytest.raises(ValueError, match=r"(?s)no hand-in could be marked.*0.json"):
        marked(*bad)


def test_a_saved_course_of_format_2_and_its_hand_in_keep_their_marks():
    """Never rewrite these files. The hand-in was saved by a browser, with each kind of move."""
    saved = Path(__file__).parents[2] / "saved"
    marks = mark(saved / "course-2.toml", [saved / "hand-in-1.json"])
    _, _, *row = (cell for (cell,) in marks.columns.values())
    assert row == [9, 10, 1, 0, 1, 1, 1, 1, 1, 1, 1, '=1+1, "when"\nit fails', 1]
    assert not marks.problems
