"""On a laptop, a large screen and a phone, all that is offered can be reached."""

import json

import pytest

from benchmarks.browser import settle
from pages.boards import PATHS
from pages.boards.frame.course_files import lessons
from tests.browser import actions as do

SIZES = [(1280, 720), (1920, 1080), (390, 740)]
IS_INSIDE = """(element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left > -1 && top > -1 && right < innerWidth + 1 && bottom < innerHeight + 1;
}"""
# What is wrong with each menu, handle and axis of the charts. A wide first screen must not scroll.
CHART_FAULTS = f"""async () => {{
    const isInside = {IS_INSIDE};
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const faults = [];
    for (const chart of document.querySelectorAll(".lr-chart")) {{
        const fault = (what) => faults.push(`${{chart.dataset.item}}: ${{what}}`);
        const mayScroll = innerWidth < 820 || chart.closest(".lr-below");
        if (mayScroll) chart.scrollIntoView({{ block: "center" }});
        const menu = chart.querySelector(".lr-menu");
        menu.open = true;
        while (!menu.querySelector("button")) await frame();  // its toggle event may come late
        await frame();
        if (![...menu.querySelectorAll("div, input, button")].every(isInside)) fault("menu");
        menu.open = false;
        for (const knob of chart.querySelectorAll(".lr-handle")) {{
            if (!isInside(knob)) fault(knob.title);
        }}
        for (const ticks of chart.querySelectorAll(".lr-ticks-across, .lr-ticks-up")) {{
            if (ticks.children.length === 1) fault("one tick");
        }}
    }}
    return faults;
}}"""
# For each edge: what a click on it sends, and the place on it that is farthest from any other.
EDGES = """(paths) => {
    const along = (path, share) => path.getPointAtLength(share * path.getTotalLength())
        .matrixTransform(path.getScreenCTM());
    const dots = paths.map((path) => Array.from({ length: 201 }, (_, n) => along(path, n / 200)));
    return paths.map((path, own) => {
        const others = dots.filter((_, index) => index !== own).flat();
        const gap = ({ x, y }) => Math.min(...others.map((at) => Math.hypot(x - at.x, y - at.y)));
        const best = dots[own].slice(80, 121).reduce((a, b) => (gap(a) > gap(b) ? a : b));
        return { sends: JSON.parse(path.dataset.event), x: best.x, y: best.y, gap: gap(best) };
    });
}"""


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_everything_is_within_reach(visit, width, height):
    page = visit("/", viewport={"width": width, "height": height}, reduced_motion="reduce")
    for view in PATHS.keys() - {"your_data"}:
        do.go(page, f"view={view}")
        assert not page.evaluate(CHART_FAULTS), view
    check_drawers(page)
    check_neighbouring_edges(page)
    check_steps(page)


def check_drawers(page):
    do.go(page, "view=correction")
    for tool in page.locator('.lr-bar [data-item^="tool-"]').all():
        tool.click()
        settle(page)
        drawer = page.locator(".lr-drawer")
        assert drawer.evaluate(IS_INSIDE), tool.inner_text()
        assert drawer.evaluate("(e) => e.scrollWidth <= e.clientWidth"), tool.inner_text()


def check_neighbouring_edges(page):
    """Both classes' forests hold some edges, which then run side by side."""
    sent = []
    page.expose_function("noteSent", sent.append)
    page.evaluate("""() => {
        const { send } = WebSocket.prototype;
        WebSocket.prototype.send = function (message) {
            if (typeof message === "string") noteSent(message);
            send.call(this, message);
        };
    }""")
    for closest in range(2):
        do.go(page, "view=forests")
        chart = page.locator(".lr-chart:has([data-event])").first
        chart.scroll_into_view_if_needed()
        edges = chart.locator(".lr-shapes [data-event]").evaluate_all(EDGES)
        edge = sorted(edges, key=lambda each: each["gap"])[closest]
        assert edge["gap"] < 10
        page.mouse.click(edge["x"], edge["y"])
        settle(page)
        events = [event for text in sent for event in json.loads(text).get("events", ())]
        assert [event for event in events if event[0] == "edge"][-1] == edge["sends"]


def check_steps(page):
    """Start, then Next from one page to another, each pressed from the foot of the page."""
    steps = lessons().steps
    crossing = next(n for n in range(1, len(steps)) if PATHS[steps[n].page] != PATHS[steps[0].page])
    do.go(page, "view=welcome")
    do.button(page, "Start").click()
    check_landed(page, steps[0].title)
    page.get_by_label("Lesson").select_option(index=crossing)  # the one before, after Free play
    do.rest(page)
    page.locator(".lr-bar").scroll_into_view_if_needed()
    assert do.item(page, "next").evaluate(IS_INSIDE)
    do.item(page, "next").click()
    check_landed(page, steps[crossing].title)


def check_landed(page, title):
    do.rest(page)
    settle(page)
    assert page.get_by_role("heading", name=title).evaluate(IS_INSIDE)
    assert title in page.locator(":focus").inner_text()
    assert do.item(page, "lesson-card").evaluate("(e) => e === document.activeElement")
    assert do.item(page, "next").evaluate(IS_INSIDE)


def test_escape_closes_one_thing_at_a_time_and_focus_never_falls_to_the_body(visit):
    page = visit("/correction?v=2&prior=7")

    def is_focused_within():
        return page.locator(".lr-board :focus").count() == 1

    assert page.locator(".lr-notices").is_visible()
    page.keyboard.press("Escape")
    assert page.locator(".lr-notices").is_hidden()
    page.locator(".lr-menu summary").first.click()
    page.get_by_label("Size").focus()
    page.keyboard.press("Escape")
    assert not page.locator(".lr-menu[open]").count() and is_focused_within()
    for label in ("Pin and compare", "Pin as A", "Unpin", "Present"):
        do.button(page, label).click()
        settle(page)
        assert is_focused_within(), label
    page.keyboard.press("Escape")
    assert page.locator(".lr-bar").is_visible() and is_focused_within()


def test_a_finger_alone_presents_goes_on_and_leaves(visit):
    page = visit("/decisions", viewport={"width": 390, "height": 740}, has_touch=True)
    do.button(page, "Present").tap()
    seen = set()
    for _ in range(2):
        do.item(page, "next").tap()
        settle(page)
        seen.add(do.item(page, "lesson-card").inner_text())
    assert len(seen) == 2
    do.button(page, "Stop presenting").tap()
    assert do.button(page, "Present").is_visible()


def test_an_edit_in_an_enlarged_forest_is_seen(visit):
    page = visit("/forests")
    chart = page.locator(".lr-chart:has([data-event])").first
    chart.get_by_role("button", name="Enlarge").click()
    settle(page)
    edges = page.locator(".lr-large .lr-shapes [data-event]")
    first, *others = edges.evaluate_all(EDGES)
    page.mouse.click(first["x"], first["y"])
    settle(page)
    left = [edge["sends"] for edge in edges.evaluate_all(EDGES)]
    assert sorted(left) == sorted(edge["sends"] for edge in others)


def test_typing_a_steps_title_keeps_the_focus(visit):
    page = visit("/?v=2&view=home&tool=course")
    do.button(page, "Add this view as a step").click()
    title = page.get_by_label("Step title")
    title.fill("")
    for letter in "Mine":
        page.keyboard.type(letter)
        settle(page)
    assert title.input_value() == "Mine"
