"""Clicking and pointing at the edges of /forests, with a real mouse."""

import json

import pytest

from benchmarks.browser import settle
from tests.browser import actions as do

MIDDLE = """(line) => {
    const point = line.getPointAtLength(line.getTotalLength() / 2);
    const { x, y } = point.matrixTransform(line.getScreenCTM());
    return [x, y];
}"""


def line(page, *edge):
    event = json.dumps(["edge", edge], separators=(",", ":"))
    return page.locator(f"[data-event='{event}']")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1920, 1080), (390, 844)])
def test_each_of_two_neighbouring_edges_takes_its_own_click(visit, width, height):
    for own, other in ("ij", "ji"):
        page = visit("/forests", viewport={"width": width, "height": height})
        line(page, own, 9, 11).scroll_into_view_if_needed()
        page.mouse.click(*line(page, own, 9, 11).evaluate(MIDDLE))
        line(page, own, 9, 11).wait_for(state="detached")
        settle(page)
        assert line(page, other, 9, 11).count() == 1


def test_pointing_at_an_edge_shows_it(visit):
    page = visit("/forests")
    page.mouse.move(*line(page, "j", 8, 11).evaluate(MIDDLE))
    do.item(page, "psi").get_by_text("0.664").wait_for()
    assert "9 – 12" in do.item(page, "edge").text_content()


def test_an_image_holds_the_edges_on_show_and_whole_names(visit):
    page = visit("/forests?source=breast_cancer&k=2")
    two = do.export(page, "graph-chow-liu", "SVG").decode()
    do.go(page, "v=2&view=forests&source=breast_cancer&k=5")
    five = do.export(page, "graph-chow-liu", "SVG").decode()
    assert five.count("<path") - two.count("<path") == 2 * 3
    assert ">mean fractal dimension<" in five
