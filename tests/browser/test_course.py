"""A course's whole life: written in one browser, worked in another, and marked."""

import csv

from benchmarks.browser import settle
from lrcore import cli
from tests.browser import actions as do

NOTE = r"It's $p \neq q$."
BY_HAND = """
[[steps]]
title = 'Catch them'
page = 'decisions'
controls = ['miss_cost']
goal = { reading = 'Missed', below = 0.1 }
question = 'Who pays?'
choices = ['The ill', 'The well']
correct = 'The well'
answer = 'More of them are alarmed.'
"""


def press(page, name):
    do.button(page, name).click()
    do.rest(page)


def type_in(page, label, text):
    """Python answers each letter before the next, as it does for a person."""
    page.get_by_role("textbox", name=label).select_text()
    page.keyboard.type(text[0])
    settle(page)
    page.keyboard.type(text[1:])
    do.rest(page)


def write(page):
    press(page, "Add this view as a step")
    type_in(page, "Step title", "Look first")
    type_in(page, "Note", NOTE)
    type_in(page, "Question", "What do you see?")
    page.get_by_role("checkbox", name="Expected cost").uncheck()
    do.rest(page)
    page.reload()
    do.rest(page)
    assert page.get_by_role("textbox", name="Note").input_value() == NOTE
    return do.download(page, do.button(page, "Save course")).decode()


def test_a_course_is_written_worked_and_marked(visit, tmp_path):
    course = tmp_path / "course.toml"
    course.write_text(write(visit("/decisions?v=2&tool=course")) + BY_HAND, "utf-8")

    page = visit("/decisions?v=2&tool=course")
    do.open_file(page, "Open a course", course.name, course.read_bytes())
    do.item(page, "lesson-card").locator("math").wait_for()
    press(page, "My course")
    assert not do.item(page, "cost").count()
    type_in(page, "Your answer", "Two curves")
    press(page, "Next")
    do.hold(page, do.slider(page, "Cost of a miss"), 40, 0)
    do.release(page)
    assert "Goal met" in do.item(page, "goal").inner_text()

    answer = page.get_by_text("More of them")
    assert not answer.is_visible()
    press(page, "Present")
    page.keyboard.press("PageDown")
    assert answer.is_visible()
    page.keyboard.press("Escape")
    press(page, "The ill")

    press(page, "My work")
    page.get_by_label("Your name").fill("Zoë")
    hand_in, marks = tmp_path / "hand-in.json", tmp_path / "marks.csv"
    hand_in.write_bytes(do.download(page, do.button(page, "Save my hand-in")))
    cli.main(["mark", str(course), str(hand_in), "--output", str(marks)])
    (row,) = csv.DictReader(marks.read_text("utf-8-sig").splitlines())
    assert row == {
        "student": "Zoë",
        "file": str(hand_in),
        "points": "1",
        "out of": "2",
        "1. Look first": "Two curves",
        "2. Catch them": "1",
        "2. Catch them (reply)": "0",
    }


def test_a_tab_cannot_undo_what_another_added(browser, server):
    with browser.new_context() as profile:
        first, second = profile.new_page(), profile.new_page()
        for page in (first, second):
            page.goto(f"{server}/decisions?v=2&tool=course")
            do.rest(page)
            press(page, "Add this view as a step")
        do.item(first, "lesson-card").get_by_text("Step 1 of 2").wait_for()
        assert do.button(first, "Undo").is_disabled()
        press(second, "Undo")
        do.item(first, "lesson-card").get_by_text("Step 1 of 1").wait_for()
