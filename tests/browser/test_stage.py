"""The stage, on every page that people drag."""

import io

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from tests.pages.kit.test_courses import COURSE

from benchmarks.browser import serve, settle
from tests.browser import actions as do

LIVE = ["/decisions", "/correction", "/tournaments", "/forests"]
DRAGS = [
    ("/", "Temperature"),
    ("/correction", "Mean of class i"),
    ("/correction", "Prior of class i"),
    ("/tournaments", "Test point"),
    ("/forests", "Edges k"),
]
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('.lr-screen *')]
    .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim()))
    .map((e) => parseFloat(getComputedStyle(e).fontSize)))"""


def serious(page):
    found = Axe().run(page, context=".lr-board").response["violations"]
    return [each for each in found if each["impact"] in ("serious", "critical")]


@pytest.mark.parametrize("path", LIVE)
def test_charts_fill_the_first_screen_beside_a_formula_and_a_verdict(visit, path):
    page = visit(path)
    boxes = [each.bounding_box() for each in page.locator(".lr-stage .lr-chart").all()]
    assert sum(box["width"] * box["height"] for box in boxes) >= 0.55 * 1280 * 720
    bar = page.locator(".lr-bar").bounding_box()
    assert bar["y"] + bar["height"] <= 720
    side = page.locator(".lr-side")
    assert side.evaluate("(e) => e.scrollHeight <= e.clientHeight")
    assert side.locator(".lr-formula math").count() and side.locator(".lr-verdict").count()
    assert side.locator(".lr-slider, .lr-menu-look, .lr-button").count() <= 6
    assert page.evaluate(SMALLEST_TEXT) >= 14
    assert not page.evaluate("window.Plotly"), "the first screen must not wait for Plotly"
    assert not serious(page)


@pytest.mark.parametrize("path", ["/", *LIVE, "/claims", "/forests?source=glass&tool=pin"])
def test_a_dark_phone_has_no_serious_finding_and_no_sideways_scroll(visit, path):
    page = visit(path, color_scheme="dark", viewport={"width": 390, "height": 740})
    assert page.get_by_test_id("stMain").evaluate("(e) => e.scrollWidth <= e.clientWidth")
    assert not serious(page)


@pytest.mark.parametrize(("path", "name"), DRAGS)
def test_the_picture_and_the_numbers_change_before_release(visit, path, name):
    page = visit(path)
    before = do.picture(page), page.locator(".lr-side").inner_text()
    do.hold(page, do.slider(page, name), 70)
    assert do.picture(page) != before[0]
    assert page.locator(".lr-side").inner_text() != before[1]
    page.mouse.up()


@pytest.mark.parametrize(("path", "name"), [DRAGS[1], DRAGS[3]])
def test_handles_move_by_keyboard_and_by_touch(visit, path, name):
    page = visit(path, has_touch=True)
    seen = [do.picture(page)]
    for _ in range(3):
        do.slider(page, name).press("Shift+ArrowRight")
    settle(page)
    seen.append(do.picture(page))
    x, y = do.centre(do.slider(page, name))
    touch = page.context.new_cdp_session(page)
    for kind, points in [("Start", [(x, y)]), ("Move", [(x - 60, y - 90)]), ("End", [])]:
        at = [{"x": a, "y": b} for a, b in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
    settle(page)
    assert len({*seen, do.picture(page)}) == 3


def test_a_tap_on_the_map_moves_the_point(visit):
    page = visit("/tournaments", has_touch=True)
    x, y = do.centre(do.slider(page, "Test point"))
    page.touchscreen.tap(x + 45, y + 45)
    settle(page)
    assert do.centre(do.slider(page, "Test point")) == pytest.approx((x + 45, y + 45), abs=2)


def test_a_link_gives_the_same_picture_on_a_freshly_started_server(visit, server):
    page = visit("/correction")
    do.hold(page, do.slider(page, "Mean of class i"), 60)
    do.release(page)
    with serve() as fresh:
        other = visit(page.url.removeprefix(server), origin=fresh.url)
        assert (do.picture(other), do.verdict(other)) == (do.picture(page), do.verdict(page))
        other.goto("about:blank")


def test_a_tab_keeps_its_own_setting_between_pages_and_no_other_sees_it(visit):
    first = visit("/correction")
    before = do.verdict(first)
    do.slider(first, "Prior of class i").fill("0.2")
    do.rest(first)
    moved, link = do.verdict(first), first.url
    assert do.verdict(visit("/correction")) == before != moved
    for title in ("Forests", "Correction", "Correction"):
        do.navigate(first, title)
    assert (do.verdict(first), first.url) == (moved, link)


def test_back_returns_from_a_view_and_a_reload_adds_no_history(visit):
    page = visit("/tournaments")
    length = page.evaluate("history.length")
    page.reload()
    do.rest(page)
    assert page.evaluate("history.length") == length
    do.button(page, "The experiments").click()
    page.wait_for_selector("[data-view=experiment]")
    page.go_back()
    do.slider(page, "Test point").wait_for()


def test_choosing_a_shorter_example_ends_play(visit):
    page = visit("/forests?source=random&dim=40&k=25")
    do.item(page, "k").get_by_role("button", name="Play").click()
    page.get_by_label("Classes", exact=True).select_option(index=0)
    do.rest(page)
    assert not do.button(page, "Pause").count()
    k = do.slider(page, "Edges k").input_value()
    assert do.verdict(visit(f"/forests?k={k}")) == do.verdict(page)


def test_typed_text_outlasts_its_refusal_and_another_tool(visit):
    page = visit("/correction?v=2&tool=type")
    page.get_by_label("Covariance of class i").fill("1 2\n2 l")
    do.button(page, "Use these classes").click()
    page.get_by_text("row 2 holds something that is not a number").wait_for()
    for tool in ("Symbols", "Type the classes"):
        do.button(page, tool).click()
        settle(page)
    assert page.get_by_label("Covariance of class i").input_value() == "1 2\n2 l"


def test_a_chart_enlarges_loses_a_layer_and_exports(visit):
    page = visit("/")
    chart = do.item(page, "temperatures")
    height = chart.bounding_box()["height"]
    chart.get_by_role("button", name="Enlarge").click()
    assert chart.bounding_box()["height"] > height
    page.keyboard.press("Escape")
    chart.locator("summary").click()
    chart.get_by_label("Well patients").uncheck()
    chart.locator("summary").click()
    do.rest(page)
    assert "well patients" not in do.picture(page) and "Well+patients" in page.url
    svg = do.export(page, "temperatures", "SVG").decode()
    assert "Is this patient ill?" in svg and ">ill patients" in svg and "well patients" not in svg
    assert do.export(page, "temperatures", "PNG").startswith(b"\x89PNG")
    numbers = pd.read_csv(io.BytesIO(do.export(page, "temperatures", "CSV")))
    assert list(numbers) == ["temperature", "density, ill", "density, well"]


def test_a_course_is_opened_kept_and_presented_across_pages(visit):
    page = visit("/correction?v=2&tool=course")
    do.open_file(page, "Open a course", "course.toml", COURSE.encode())
    page.get_by_role("heading", name="A fever").wait_for()
    do.rest(page)
    page.reload()
    settle(page)
    assert page.get_by_text("Most likely.").is_hidden()
    page.keyboard.press("p")
    assert page.locator(".lr-bar").is_hidden() and page.get_by_test_id("stHeader").is_hidden()
    assert page.evaluate(SMALLEST_TEXT) >= 17
    before = do.verdict(page)
    do.hold(page, do.slider(page, "Temperature"), -150)
    do.release(page)
    assert do.verdict(page) != before
    page.keyboard.press("ArrowRight")
    assert page.get_by_text("Most likely.").is_visible()
    for key, title in [
        ("ArrowRight", "Two edges"),
        ("PageUp", "A fever"),
        ("PageDown", "A fever"),
        ("PageDown", "Two edges"),
    ]:
        page.keyboard.press(key)
        page.get_by_role("heading", name=title).wait_for()
    page.keyboard.press("Escape")
    page.get_by_test_id("stHeader").locator("[aria-current=page]", has_text="Forests").wait_for()
    settle(page)
    assert do.slider(page, "Edges k").input_value() == "2"
