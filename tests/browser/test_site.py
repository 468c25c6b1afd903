"""The published site, from a sub-path of a plain file server."""

import io
import os
import subprocess
import sys
from urllib.parse import urlsplit

import networkx as nx
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from tests.pages.kit.test_courses import COURSE

from benchmarks.browser import settle
from benchmarks.site import file_server, python_ready
from lrcore.samples import APP_FOLDER
from pages.boards import PAGES
from pages.boards.frame.course_files import lessons
from pages.site.publish import gzipped_size
from tests.browser import actions as do
from tests.browser.published import DRAGS, PATH, needed, serving
from tests.pages.tab import Tab

ON_A_TABLE = '[[steps]]\ntitle = "</script> Glass"\npage = "forests"\nsettings.source = "glass"\n'


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    with serving(tmp_path_factory) as url:
        yield url


@pytest.fixture(scope="module")
def running(browser, origin):
    """One page for many tests, since Python takes seconds to start."""
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(str(error)))
        own = (origin + PATH, "data:", "blob:")
        page.on("request", lambda x: x.url.startswith(own) or faults.append(x.url))
        page.on("response", lambda x: x.status < 400 or faults.append(x.url))
        page.goto(origin + PATH)
        python_ready(page)
        yield page, faults


@pytest.fixture
def go(running):
    """Open a link in that page. The test fails on an error, or a request to another origin."""
    page, faults = running

    def open_link(link, wait=True):
        page.evaluate("(link) => history.pushState(null, '', `?${link}`)", link)
        page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
        if wait:
            settle(page)
        return page

    faults.clear()
    yield open_link
    assert not faults


def drag(handle, across):
    """Without waiting for an answer."""
    (x, y), mouse = do.centre(handle), handle.page.mouse
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + across, y, steps=3)
    mouse.up()


def assert_native(page):
    """The page shows what this Python gives for its address: the verdict, and each chart's data."""
    tab = Tab(urlsplit(page.url).query)
    text = "(html) => new DOMParser().parseFromString(html, 'text/html').body.textContent"
    assert do.item(page, "verdict").text_content() == page.evaluate(text, tab.html("verdict"))
    assert not page.locator(".lr-notices").text_content() and not tab.notices
    charts = [name for name in tab.regions["stage"] if tab.items[name]["kind"] == "Chart"]
    assert charts
    for name in charts:
        ours, theirs = do.export(page, name, "CSV"), tab.export(name)
        frames = (pd.read_csv(io.BytesIO(content)) for content in (ours, theirs))
        pd.testing.assert_frame_equal(*frames, rtol=1e-9, atol=1e-11)


def test_it_is_small_and_holds_its_licences(origin, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "www"
    assert gzipped_size(folder) <= 16e6
    licences = next(folder.rglob("licences.txt")).read_text("utf-8")
    for name in ("Mozilla", "numpy-", "msgspec-", "Plotly", "OPEN FONT", "Deterding"):
        assert name in licences


@pytest.mark.parametrize(("view", "name"), DRAGS.items())
def test_a_drag_gives_the_native_cores_numbers(go, view, name):
    page = go(f"view={view}")
    before = do.picture(page)
    do.hold(page, do.slider(page, name), 70)
    assert do.picture(page) != before
    do.release(page)
    assert_native(page)


@pytest.mark.parametrize("link", ["view=experiment&seed=1", "v=2&view=forests&samples=100&k=7"])
def test_work_on_rows_gives_the_native_cores_numbers(go, link):
    assert_native(go(link))


def test_a_claim_is_chosen_with_no_work_left_to_do(go):
    page = go("view=claims")
    claims = do.verdict(page)
    do.item(page, "claims").get_by_role("link").first.click()
    page.wait_for_selector(".lr-board:not([data-busy=now])")
    assert "so far" not in claims and do.verdict(page) == claims
    assert do.item(page, "evidence").locator("h2").inner_text() in (
        do.item(page, "claims").get_by_role("link").first.inner_text()
    )


def test_long_work_shows_progress_and_stops(go):
    page = go("v=2&view=experiment&source=words&vocabulary=600", wait=False)
    do.button(page, "Stop").click(timeout=120_000)
    do.button(page, "Start again").click()
    do.button(page, "Stop").wait_for(timeout=120_000)
    assert_native(go("v=2&view=home&reading=39"))


def test_work_that_reports_no_progress_gives_way_and_can_be_done_again(go):
    page = go("v=2&view=forests&source=random&dim=60", wait=False)
    with page.expect_event("requestfailed", timeout=120_000) as ticket:  # the worker finds it gone
        page.wait_for_selector("[data-view=forests][data-busy=later]", timeout=120_000)
        for k in range(5, 11):
            page.wait_for_timeout(250)
            do.slider(page, "Edges k").fill(str(k))
    assert ticket.value.url.startswith("blob:")
    do.rest(page)
    assert_native(page)


def test_exports_and_a_visitors_own_course(go):
    page = go("v=2&view=game&tool=share")
    assert not page.evaluate("window.Plotly")
    assert b"<svg" in do.export(page, "graph", "SVG")
    assert do.export(page, "graph", "PNG").startswith(b"\x89PNG")
    graph = do.download(page, do.button(page, "Graph as GraphML"))
    assert nx.parse_graphml(graph).number_of_edges() > 0
    assert do.item(page, "address").locator("pre").inner_text() == page.url
    do.button(page, "My course").click()
    page.get_by_label("Step title").fill("Mine")
    do.item(page, "course-add").locator("textarea").nth(1).fill("**Bold** $x^2$")
    do.button(page, "Add this view to my course").click()
    do.item(page, "lesson-card").locator("msup").wait_for()
    assert b'title = "Mine"' in do.download(page, do.button(page, "Save course"))
    assert "Mine, 1." in do.item(go("view=forests"), "lesson").text_content()


def test_what_needs_a_table_points_to_the_dashboard(go):
    page = go("view=forests")
    before = do.verdict(page)
    page.get_by_label("Classes", exact=True).select_option(label="Zoo: 101 named animals, 7 types")
    settle(page)
    assert "full dashboard" in page.locator(".lr-notices").inner_text()
    assert do.verdict(page) == before
    assert "full dashboard" in go("view=your_data").locator(".lr-stage").inner_text()
    assert not page.locator("input[type=file]").count()


def test_links_work_in_both_directions(go, visit):
    board = visit("/correction")
    do.hold(board, do.slider(board, "Mean of class i"), 50)
    do.release(board)
    page = go(urlsplit(board.url).query)
    assert do.verdict(page) == do.verdict(board)
    do.slider(page, "Prior of class i").fill("0.2")
    do.rest(page)
    assert do.verdict(board) != do.verdict(page)
    assert do.verdict(visit(f"/correction?{urlsplit(page.url).query}")) == do.verdict(page)


def test_before_python_is_up_steps_and_pages_work_and_a_drag_is_kept(browser, origin):
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        held = []
        page.context.route("**/lrcore.packed", lambda route: held.append(route))
        page.goto(origin + PATH)
        do.button(page, "Start").click()
        for number, step in enumerate(lessons().steps, start=1):
            page.get_by_role("heading", name=step.title, exact=True).wait_for()
            if number < len(lessons().steps):
                do.button(page, "Next lesson").click()
        page.goto(origin + PATH)  # forget the steps: each page would open on its last
        for each in PAGES.values():
            page.locator("nav").get_by_role("link", name=each.title).click()
            page.wait_for_selector(f"[data-view={next(iter(each.views))}]")
            assert page.locator("nav [aria-current]").inner_text() == each.title
        page.go_back()
        page.go_back()
        do.slider(page, "Edges k").wait_for()
        before = do.picture(page)
        do.slider(page, "Edges k").fill("2")
        assert do.picture(page) != before
        page.locator("nav").get_by_role("link", name="Correction").click()
        x, _ = do.centre(do.slider(page, "Mean of class i"))
        before = do.verdict(page)
        drag(do.slider(page, "Mean of class i"), -60)
        assert "Loading Python" in page.locator("#python").inner_text()

        held[-1].continue_()
        python_ready(page)
        do.rest(page)
        assert do.verdict(page) != before and not page.locator("#python").inner_text()
        assert do.centre(do.slider(page, "Mean of class i"))[0] < x - 30


def test_it_is_dragged_inside_another_sites_page(browser, origin, tmp_path):
    frame = f'<iframe src="{origin}{PATH}index.html?view=home" width="1200" height="650">'
    (tmp_path / "index.html").write_text(frame)
    with file_server(tmp_path) as other, browser.new_page() as page:
        page.goto(other)
        inner = page.frames[1]
        before = do.verdict(inner)
        python_ready(inner)
        drag(do.slider(inner, "Temperature"), 90)
        settle(inner)
        assert do.verdict(inner) != before


def test_a_dark_phone_has_no_serious_finding_and_no_sideways_scroll(visit, origin):
    profile = {"color_scheme": "dark", "viewport": {"width": 390, "height": 740}}
    page = visit(f"{PATH}?view=correction", origin=origin, **profile)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    found = Axe().run(page).response["violations"]
    assert not [each for each in found if each["impact"] in ("serious", "critical")]


def test_a_wheel_publishes_a_course_that_opens_on_its_first_step(visit, tmp_path):
    needed("node")
    (tmp_path / "course.toml").write_text(COURSE + ON_A_TABLE, "utf-8")

    def python(*arguments):
        settings = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return done.stdout

    python("-m", "pip", "wheel", "--no-deps", APP_FOLDER)
    python("-m", "pip", "install", "--no-deps", "--target=installed", *tmp_path.glob("*.whl"))
    assert "installed" in python("-c", "import lrcore.samples as s; print(s.APP_FOLDER)")
    said = python("-m", "lrcore", "publish", "site", "--course", "course.toml")
    assert "Glass” needs a table" in said

    with file_server(tmp_path) as url:
        page = visit("/site/", origin=url)
        assert page.title() == "Week 3" and "A fever" in do.item(page, "lesson-card").inner_text()
        do.button(page, "Next lesson").click()
        do.slider(page, "Edges k").fill("3")
        do.rest(page)
        assert "k=3" in page.url and "Step 2 of 3" in do.item(page, "lesson-card").inner_text()
        do.button(page, "Next lesson").click()
        do.item(page, "lesson-card").get_by_text("full dashboard").wait_for()
        page.goto("about:blank")
