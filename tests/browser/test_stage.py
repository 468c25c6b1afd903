"""The stage, on every page that people drag."""

import io

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.browser import serve, settle
from pages.boards import PATHS
from tests.browser import actions as do
from tests.pages.frame.test_courses import COURSE

LIVE = ["decisions", "correction", "game", "forests", "digits"]
DRAGS = [
    ("home", "Temperature"),
    ("correction", "Mean of class i"),
    ("correction", "Prior of class i"),
    ("game", "Test point"),
    ("forests", "Edges k"),
]
# Pairs of texts in an SVG whose letters meet, and texts that leave it. A text's box is taller than
# its letters by about a fifth at each end.
TOUCHING = """(svg) => {
    const host = document.body.appendChild(document.createElement("div"));
    host.innerHTML = svg;
    const frame = host.firstChild.getBoundingClientRect();
    const texts = [...host.querySelectorAll("text")].filter((text) => text.textContent);
    const boxes = texts.map((text) => {
        const { left, right, top, bottom, width, height } = text.getBoundingClientRect();
        const spare = Math.min(width, height) / 5;
        return { words: text.textContent, left: left + spare, right: right - spare,
            top: top + spare, bottom: bottom - spare };
    });
    host.remove();
    const meet = (a, b) => a.left < b.right && b.left < a.right
        && a.top < b.bottom && b.top < a.bottom;
    const leaves = (a) => a.left < frame.left || a.right > frame.right || a.top < frame.top
        || a.bottom > frame.bottom;
    return boxes.flatMap((a, index) => [...(leaves(a) ? [a.words] : []),
        ...boxes.slice(0, index).filter((b) => meet(a, b)).map((b) => [a.words, b.words])]);
}"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('.lr-screen *')]
    .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim()))
    .map((e) => parseFloat(getComputedStyle(e).fontSize)))"""


def serious(page):
    found = Axe().run(page, context=".lr-board").response["violations"]
    return [each for each in found if each["impact"] in ("serious", "critical")]


def test_charts_fill_each_first_screen_beside_a_verdict(visit):
    page = visit("/")
    assert not serious(page)
    for view in LIVE:
        do.go(page, f"view={view}")
        boxes = [each.bounding_box() for each in page.locator(".lr-stage .lr-chart").all()]
        assert sum(box["width"] * box["height"] for box in boxes) >= 0.57 * 1280 * 720, view
        side = page.locator(".lr-side")
        assert side.evaluate("(e) => e.scrollHeight <= e.clientHeight"), view
        assert side.locator(".lr-verdict").count(), view
        assert side.locator(".lr-slider, .lr-menu-look, .lr-button").count() <= 6, view
        assert page.evaluate(SMALLEST_TEXT) >= 14, view
        assert not page.evaluate("window.Plotly"), "a first screen must not wait for Plotly"
        assert not serious(page), view


def test_a_dark_phone_has_no_serious_finding_and_no_sideways_scroll(visit):
    page = visit("/", color_scheme="dark", viewport={"width": 390, "height": 740})
    views = [view for view in PATHS if view != "your_data"]
    for view in (*views, "forests&source=glass&tool=pin"):
        do.go(page, f"view={view}")
        assert page.get_by_test_id("stMain").evaluate("(e) => e.scrollWidth <= e.clientWidth"), view
        assert not serious(page), view


def test_home_moves_until_paused_and_is_still_for_those_who_ask(visit):
    page = visit("/", reduced_motion="reduce")
    still = do.picture(page)
    do.rest(page)
    assert do.picture(page) == still
    for play in page.locator(".lr-stage .lr-play").all():
        before = do.picture(page)
        play.click()
        do.rest(page)
        play.click()
        assert do.picture(page) != before
    paused = do.picture(page)
    do.rest(page)
    assert do.picture(page) == paused
    page.emulate_media(reduced_motion="no-preference")
    do.go(page, "view=home")
    do.go(page, "view=welcome")
    assert page.get_by_role("button", name="Pause").count() == 3


def test_maths_is_set_in_the_font_that_ships(visit):
    page = visit("/?view=home")
    fonts = "async () => [...await document.fonts.ready].map((f) => f.family + f.status).join()"
    assert "lrcore mathsloaded" in page.evaluate(fonts).replace('"', "")


def test_the_picture_and_the_numbers_change_before_release(visit):
    page = visit("/?view=home")
    for view, name in DRAGS:
        do.go(page, f"view={view}")
        before = do.picture(page), page.locator(".lr-side").inner_text()
        do.hold(page, do.slider(page, name), 70)
        assert do.picture(page) != before[0], name
        assert page.locator(".lr-side").inner_text() != before[1], name
        page.mouse.up()


def test_handles_move_by_keyboard_and_by_touch(visit):
    page = visit("/correction", has_touch=True)
    touch = page.context.new_cdp_session(page)
    for view, name in (DRAGS[1], DRAGS[3]):
        do.go(page, f"view={view}")
        seen = [do.picture(page)]
        for _ in range(3):
            do.slider(page, name).press("Shift+ArrowRight")
        settle(page)
        seen.append(do.picture(page))
        x, y = do.centre(do.slider(page, name))
        for kind, points in [("Start", [(x, y)]), ("Move", [(x - 60, y - 90)]), ("End", [])]:
            at = [{"x": a, "y": b} for a, b in points]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
        settle(page)
        assert len({*seen, do.picture(page)}) == 3, name


def test_pointing_at_an_edge_tells_of_it_and_leaves_the_history_alone(visit):
    page = visit("/digits")
    length = page.evaluate("history.length")
    chart = do.item(page, "second-forests")
    told = set()
    for _ in range(3):
        chart.get_by_role("application").press("ArrowRight")
        settle(page)
        told.add((chart.locator(".lr-tip").inner_text(), page.locator(".lr-side").inner_text()))
    assert [len(set(each)) for each in zip(*told, strict=True)] == [3, 3]
    assert page.evaluate("history.length") == length


def test_exported_images_have_no_text_that_touches_or_is_cut_off(visit):
    page = visit("/correction")
    for name in page.locator(".lr-chart").evaluate_all("(all) => all.map((e) => e.dataset.item)"):
        chart = do.item(page, name)
        chart.locator("summary").click()
        chart.get_by_label("Size").select_option("Paper, one column")
        svg = do.download(page, chart.get_by_role("button", name="SVG of")).decode()
        page.keyboard.press("Escape")
        assert not page.evaluate(TOUCHING, svg), name


def test_any_axis_has_two_ticks_that_read_as_their_values(visit):
    page = visit("/?view=home")
    ticks = """async ([ends, log, width]) => {
        const { scales, paintAxes } = await import("./lrcore-assets/axes.js");
        const xaxis = log ? { type: "log", range: ends.map(Math.log10) } : { range: ends };
        const layout = { xaxis, yaxis: xaxis };
        const host = document.createElement("div");
        const where = scales(layout, width, width / 2, { size: 14, family: "sans-serif" });
        host.innerHTML = `<svg>${paintAxes(layout, where)}</svg>`;
        const texts = (axis) => [...axis.children].map((tick) => tick.textContent);
        return [...host.querySelectorAll("g")].map(texts);
    }"""
    for ends in ([0.3, 4.5], [1.1, 1.9], [9, 0.2], [0.0011, 900], [21, 49]):
        for log in (False, True):
            for width in (200, 900):
                for texts in page.evaluate(ticks, [ends, log, width]):
                    values = [float(text) for text in texts]
                    assert len(values) >= 2, (ends, log, width)
                    assert values in (sorted(set(values)), sorted(set(values), reverse=True))
                    assert min(ends) <= min(values) < max(values) <= max(ends)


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
    page = visit("/?view=home")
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
    page.get_by_role("heading", name="A test").wait_for()
    do.rest(page)
    page.reload()
    settle(page)
    assert page.get_by_text("Most likely.").is_hidden()
    page.keyboard.press("p")
    assert page.locator(".lr-bar").is_hidden() and page.get_by_test_id("stHeader").is_hidden()
    assert page.evaluate(SMALLEST_TEXT) >= 17
    before = do.verdict(page)
    do.hold(page, page.locator(".lr-handle").first, -150)
    do.release(page)
    assert do.verdict(page) != before
    page.keyboard.press("ArrowRight")
    assert page.get_by_text("Most likely.").is_visible()
    for key, title in [
        ("ArrowRight", "Two edges"),
        ("PageUp", "A test"),
        ("PageDown", "A test"),
        ("PageDown", "Two edges"),
    ]:
        page.keyboard.press(key)
        page.get_by_role("heading", name=title).wait_for()
    page.keyboard.press("Escape")
    page.get_by_test_id("stHeader").locator("[aria-current=page]", has_text="Forests").wait_for()
    settle(page)
    assert do.slider(page, "Edges k").input_value() == "2"
