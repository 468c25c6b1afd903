"""The live component, on the three pages that people drag."""

import io

import pandas as pd
import pytest

from benchmarks.browser import serve, settle

DRAGS = [
    ("/correction", "Mean of class i", "classes"),
    ("/correction?lesson=0", "Prior of class i", "error"),
    ("/tournaments", "Test point", "graph"),
    ("/forests", "Edges k", "graph-chow-liu"),
]


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def centre(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def picture(page, chart):
    """What is drawn, without the handles."""
    return page.locator(f'[data-chart="{chart}"] .lr-pieces').evaluate(
        """(svg) => [...svg.querySelectorAll("svg > path")].filter((path) => !path.style.display)
            .map((path) => path.getAttribute("d") + path.getAttribute("transform")).join()"""
    )


def verdict(page):
    return page.locator(".lr-verdict").first.inner_text()


def drag(page, name, by):
    x, y = centre(slider(page, name))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + by, y - 10, steps=4)
    settle(page)


def release(page):
    page.mouse.up()
    settle(page)
    page.wait_for_timeout(450)  # the address is written a few times a second
    settle(page)


@pytest.mark.parametrize(("path", "name", "chart"), DRAGS)
def test_the_picture_and_the_numbers_change_before_release(visit, path, name, chart):
    page = visit(path)
    plot = page.locator(f'[data-chart="{chart}"] .main-svg').first.element_handle()
    before = picture(page, chart), verdict(page)
    drag(page, name, 120)
    assert picture(page, chart) != before[0]
    assert verdict(page) != before[1]
    assert plot.evaluate("(svg) => svg.isConnected"), "the chart was remounted, so it flickers"
    page.mouse.up()


def test_links_give_the_same_picture_on_a_freshly_started_server(visit, server):
    for path, name, chart in (DRAGS[0], *DRAGS[2:]):
        page = visit(path)
        drag(page, name, 90)
        release(page)
        with serve() as fresh:
            other = visit(page.url.removeprefix(server), origin=fresh.url)
            assert other.get_by_role("link", name="Your data").is_visible()
            assert (picture(other, chart), verdict(other)) == (picture(page, chart), verdict(page))
            other.goto("about:blank")


def test_one_tab_never_sees_another_and_keeps_its_own_between_pages(visit):
    first, second = visit("/correction"), visit("/correction")
    before = verdict(second)
    drag(first, "Spread of class j", -30)
    release(first)
    moved = verdict(first)
    assert first.get_by_role("combobox", name="Classes").input_value() == "Set by hand"
    second.reload()
    second.wait_for_selector(".lr-verdict")
    assert verdict(second) == before != moved
    first.get_by_role("link", name="Forests").click()
    slider(first, "Edges k").wait_for()
    first.get_by_role("link", name="Correction").click()
    slider(first, "Mean of class i").wait_for()
    assert verdict(first) == moved


@pytest.mark.parametrize(("path", "name", "chart"), [DRAGS[0], DRAGS[2]])
def test_handles_move_by_keyboard_and_by_touch(visit, path, name, chart):
    page = visit(path, has_touch=True)
    seen = [picture(page, chart)]
    for _ in range(3):
        slider(page, name).press("Shift+ArrowRight")
    settle(page)
    seen.append(picture(page, chart))
    x, y = centre(slider(page, name))
    touch = page.context.new_cdp_session(page)
    for kind, points in [("Start", [(x, y)]), ("Move", [(x - 60, y - 90)]), ("End", [])]:
        at = [{"x": a, "y": b} for a, b in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
    settle(page)
    assert len({*seen, picture(page, chart)}) == 3


def test_play_and_step_through_matches_and_through_kruskal(visit):
    page = visit("/tournaments?played=0")
    page.get_by_role("button", name="Step forward").click()
    page.get_by_text("Match 1:").wait_for()
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_text("Match 3:").wait_for()
    page.get_by_role("button", name="Pause").click()

    page = visit("/forests?forest=0&step=6")
    page.get_by_text("Kruskal, step by step").click()
    page.get_by_role("button", name="Step forward").click()
    page.get_by_text("would close a loop").wait_for()


def test_the_lesson_button_moves_on(visit):
    page = visit("/forests?lesson=1")
    page.get_by_role("button", name="Next lesson").click()
    page.get_by_text("Who finds the block that differs?").wait_for()
    settle(page)
    assert page.get_by_role("combobox", name="Lesson").input_value().startswith("2.")


def test_a_pinned_setting_is_compared_live(visit):
    page = visit("/correction")
    page.get_by_text("Pin and compare").click()
    page.get_by_role("button", name="Pin as A").click()
    difference = page.get_by_role("row", name="B − A")
    assert "+0.00 points" in difference.inner_text()
    slider(page, "Shift of the models").press("End")
    settle(page)
    assert difference.inner_text().count("+0.00 points") == 1  # only Bayes is as it was


def test_charts_export_as_svg_png_and_csv(visit):
    page = visit("/forests")
    page.get_by_text("Export these charts").click()

    def fetch(name):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).first.click()
        return download.value.path().read_bytes()

    assert b">12</text>" in fetch("SVG of Chow-Liu")
    assert fetch("PNG of Exact error").startswith(b"\x89PNG")
    numbers = pd.read_csv(io.BytesIO(fetch("CSV of Exact error")), encoding="utf-8-sig")
    curve = numbers[numbers.series == "Discriminative"].set_index("x").y
    assert f"{curve[4]:.2%}" in verdict(page)


def test_a_scenario_saves_to_a_file_and_opens_from_it(visit):
    page = visit("/forests?source=trees&k=7")
    page.get_by_text("Link and file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save scenario").click()
    saved = {"name": "a.json", "mimeType": "application/json"}
    other = visit("/forests")
    other.get_by_text("Link and file").click()
    other.locator("input[type=file]").set_input_files(
        saved | {"buffer": download.value.path().read_bytes()}
    )
    other.get_by_text("at k = 7").wait_for()
    assert verdict(other) == verdict(page)


def test_an_action_on_the_board_applies_once(visit):
    page = visit("/forests?k=2")
    page.get_by_text("Pin and compare").click()
    page.get_by_role("button", name="Pin as A").click()
    slider(page, "Edges k").fill("8")
    page.wait_for_timeout(300)
    settle(page)
    page.get_by_role("button", name="Go back to A").click()
    settle(page)
    assert slider(page, "Edges k").input_value() == "2"
