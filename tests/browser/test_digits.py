"""/digits by mouse, finger and keyboard: its pad, and its edges."""

from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.oracles.handwriting import STYLES, written


def pad(page):
    return page.get_by_role("application", name="Draw a digit")


def reading(page):
    return page.locator('[data-item="reading"]')


def places(page, digit):
    """Each stroke's places in the window, small and in a corner of the pad."""
    box = pad(page).bounding_box()
    corner = complex(box["x"] + 10, box["y"] + 10)
    strokes = written(STYLES[digit][0], box["width"] / 2, corner)
    return [[(at.real, at.imag) for at in stroke[::2]] for stroke in strokes]


def test_a_drawing_is_read_as_it_is_made_and_lasts_in_the_link(visit):
    page = visit("/digits?v=2&section=draw")
    for stroke in places(page, 7):
        page.mouse.up()
        page.mouse.move(*stroke[0])
        page.mouse.down()
        for place in stroke:
            page.mouse.move(*place)
    expect(reading(page)).to_contain_text("Read as 7 It")  # with the pen still down
    page.mouse.up()
    page.wait_for_timeout(400)  # the address follows a drag at intervals
    page.reload()
    expect(reading(page)).to_contain_text("Read as 7 It", timeout=30_000)

    page.get_by_role("button", name="Clear the pad").click()
    expect(reading(page)).to_contain_text("Draw on the pad")
    expect(page.locator('[data-item="sum"]')).to_be_hidden()  # a blank has nothing to add up
    for key in ["ArrowUp"] * 3 + ["Space"] + ["ArrowDown"] * 6 + ["Space"]:
        pad(page).press(key)
    expect(reading(page)).to_contain_text("Read as 1 It")
    expect(page.locator('[data-item="sum"]')).to_be_visible()
    settle(page)
    page.go_back()  # undoes the stroke
    expect(reading(page)).to_contain_text("Draw on the pad")


def test_a_finger_draws_and_does_not_scroll(visit):
    page = visit("/digits?v=2&section=draw", has_touch=True, viewport={"width": 390, "height": 700})
    pad(page).scroll_into_view_if_needed()
    before = pad(page).bounding_box()
    touch = page.context.new_cdp_session(page)
    [stroke] = places(page, 6)
    for number, (x, y) in enumerate(stroke):
        kind = "touchMove" if number else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(reading(page)).to_contain_text("Read as 6 It")
    assert pad(page).bounding_box() == before
    evidence, slider = (
        page.locator(f'[data-item="{x}"]').bounding_box() for x in ("evidence", "k")
    )
    assert before["y"] < evidence["y"] < slider["y"]


def test_the_first_tap_after_a_quick_stroke_counts(visit):
    page = visit("/digits?v=2&section=draw", has_touch=True, viewport={"width": 390, "height": 700})
    touch = page.context.new_cdp_session(page)
    box = pad(page).bounding_box()
    for step in range(8):
        kind = "touchMove" if step else "touchStart"
        place = {"x": box["x"] + 100, "y": box["y"] + 20 + 35 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(reading(page)).to_contain_text("Read as 1 It", timeout=30_000)
    page.get_by_role("button", name="Clear the pad").tap()
    expect(reading(page)).to_contain_text("Draw on the pad")


def test_pointing_at_an_edge_shows_its_table(visit):
    page = visit("/digits?v=2&k=1")
    table = page.locator('[data-item="edge-table"]')
    before = table.inner_text()
    chart = page.locator('[data-item="chow-liu-forests"]')
    chart.get_by_role("application").press("ArrowRight")
    expect(table).not_to_have_text(before, use_inner_text=True)
