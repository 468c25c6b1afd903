"""The first screen, a phone's width, both themes, and axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe

PAGES = ["/correction", "/tournaments", "/forests"]
CONTROLS = "input[type=range], [role=combobox], [role=radiogroup], .lr-board button, summary"


@pytest.mark.parametrize("path", PAGES)
def test_the_first_screen_has_the_picture_and_at_most_six_controls(visit, path):
    page = visit(path)
    boxes = [each.bounding_box() for each in page.get_by_test_id("stMain").locator(CONTROLS).all()]
    assert 3 <= sum(box["y"] < 768 for box in boxes if box) <= 6
    picture = page.locator(".lr-stage").first.bounding_box()
    assert picture["y"] + picture["height"] <= 768


@pytest.mark.parametrize("path", [*PAGES, "/forests?source=glass&lesson=1"])
def test_a_dark_phone_has_no_serious_finding_and_no_sideways_scroll(visit, path):
    phone = {"viewport": {"width": 375, "height": 740}, "reduced_motion": "reduce"}
    page = visit(path, color_scheme="dark", **phone)
    page.get_by_text("Export these charts").click()
    assert page.get_by_test_id("stMain").evaluate("(e) => e.scrollWidth <= e.clientWidth")
    found = Axe().run(page, context=".lr-board").response["violations"]
    assert not [each for each in found if each["impact"] in ("serious", "critical")]


def test_charts_follow_a_change_of_theme(visit):
    page = visit("/correction", color_scheme="light")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(
        "getComputedStyle(document.querySelector('.xtick text')).fill === 'rgb(236, 239, 244)'"
    )
    found = Axe().run(page, context=".lr-board").response["violations"]
    assert not [each for each in found if each["impact"] in ("serious", "critical")]


def test_home_leads_to_each_page(visit):
    page = visit("/", charts=False)
    links = page.get_by_test_id("stMain").get_by_role("link")
    targets = [link.get_attribute("href").rsplit("/")[-1] for link in links.all()]
    assert targets == ["correction", "tournaments", "forests", "your_data"]
