"""The published site, from a sub-path of a plain file server."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import networkx as nx
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.browser import settle
from benchmarks.site import Quiet, file_server, gzipped_size, python_ready
from lrcore.samples import APP_FOLDER
from pages.boards import PAGES
from pages.boards.frame.course_files import lessons
from tests.browser import actions as do
from tests.browser.published import DRAGS, PATH, web_root
from tests.pages.frame.test_courses import COURSE
from tests.pages.tab import Tab

ON_A_TABLE = '[[steps]]\ntitle = "</script> Glass"\npage = "forests"\nsettings.source = "glass"\n'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return web_root(tmp_path_factory)


@pytest.fixture(scope="module")
def origin(root):
    with file_server(root) as url:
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


def test_it_is_small_and_holds_its_licences(root):
    assert gzipped_size(root) <= 16e6
    licences = next(root.rglob("licences.txt")).read_text("utf-8")
    for name in (
        "Mozilla",
        "numpy-",
        "msgspec-",
        "Plotly",
        "OPEN FONT",
        "Deterding",
        "maths-licence",
    ):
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
    assert "Wider means of larger determinant" in do.item(page, "claims").inner_text()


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
    assert do.item(page, "address").locator("pre").inner_text() == page.url.replace(
        "&tool=share", ""
    )
    go("v=2&view=game&tool=course")
    do.button(page, "Add this view as a step").click()
    do.item(page, "course-note").locator("textarea").fill("**Bold** $x^2$")
    do.item(page, "lesson-card").locator("msup").wait_for()
    assert b"$x^2$" in do.download(page, do.button(page, "Save course"))
    assert "Mine, 1." in do.item(go("view=forests"), "lesson").text_content()
    page.evaluate("localStorage.clear(), dispatchEvent(new Event('storage'))")


def test_what_needs_a_table_is_not_offered_and_its_link_points_to_the_dashboard(go):
    page = go("view=forests")
    assert "Zoo" not in page.get_by_label("Classes", exact=True).text_content()
    assert "Your data" not in page.locator("nav").inner_text()
    assert "full dashboard" in go("v=2&view=forests&source=zoo").locator(".lr-notices").inner_text()
    assert "full dashboard" in go("view=your_data").locator(".lr-stage").inner_text()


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
                do.button(page, "Next").click()
        page.goto(origin + PATH)  # forget the steps: each page would open on its last
        for each in [each for path, each in PAGES.items() if path != "your_data"]:
            page.locator("nav").get_by_role("link", name=each.title).click()
            page.wait_for_selector(f"[data-view={next(iter(each.views))}]")
            assert page.locator("nav [aria-current]").inner_text() == each.title
        page.go_back()
        page.go_back()
        page.wait_for_selector("[data-view=forests]")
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


def test_when_python_fails_to_load_it_says_so_and_the_steps_go_on(browser, origin):
    steps = lessons().steps
    number = next(
        n for n, step in enumerate(steps) if step.page == "forests" and "k" in (step.controls or ())
    )
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.context.route("**/*.wasm.packed", lambda route: route.fulfill(status=503))
        page.goto(f"{origin}{PATH}?v=2&view=forests&lesson={steps[number].title}")
        expect(page.locator("#python")).to_contain_text("did not load")
        do.slider(page, "Edges k").press("ArrowRight")
        expect(page.locator(".lr-connection")).to_contain_text("did not load")
        do.button(page, "Next").click()
        page.get_by_role("heading", name=steps[number + 1].title, exact=True).wait_for()
        expect(page.locator(".lr-connection")).to_be_hidden()


def test_a_site_that_cannot_start_gives_the_cause(browser, root):
    class AsText(Quiet):
        extensions_map = Quiet.extensions_map | {".js": "text/plain"}

    with file_server(root, AsText) as url, browser.new_page() as page:
        page.goto(url + PATH)
        expect(page.locator("main")).to_contain_text(".js files as text/plain")
        page.goto((root / PATH.strip("/") / "index.html").as_uri())
        expect(page.locator("main")).to_contain_text("opened as a file")


@pytest.fixture
def installed(tmp_path):
    """Runs Python with lrcore as its wheel installs it, and with output in a Windows code page."""

    def python(*arguments, folder=tmp_path):
        settings = {"PYTHONPATH": str(tmp_path / "installed"), "PYTHONIOENCODING": "cp437"}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True)
        assert not done.returncode, done.stderr
        return done.stdout.decode("cp437")

    python(
        "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}", folder=APP_FOLDER
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "installed", "zip")
    held = Path(python("-c", "from lrcore.samples import APP_FOLDER; print(APP_FOLDER)").strip())
    assert held.is_relative_to(tmp_path)
    for path in [*APP_FOLDER.glob("pages/**/*.*"), *APP_FOLDER.glob("sample_data/*.*")]:
        assert path.suffix == ".pyc" or (held / path.relative_to(APP_FOLDER)).exists()
    return python


def test_a_wheel_publishes_a_course_again_under_a_warm_cache(browser, root, installed, tmp_path):
    sent = {}  # the bytes of each file

    class Caching(Quiet):
        """As GitHub Pages does: all is fresh for ten minutes, and then changed."""

        def end_headers(self):
            self.send_header("Cache-Control", "max-age=600" if "index" in self.path else "no-cache")
            super().end_headers()

        def send_head(self):
            del self.headers["If-Modified-Since"]
            return super().send_head()

        def copyfile(self, source, target):
            sent[self.path] = target.write(source.read())

    shutil.copytree(root / PATH.strip("/"), tmp_path / "site")
    (tmp_path / "course.toml").write_text(COURSE + ON_A_TABLE, "utf-8")
    with file_server(tmp_path, Caching) as url, browser.new_context() as student:
        address = f"{url}/site/index.html"
        left_open = student.new_page()
        left_open.goto(address)
        python_ready(left_open)
        assert 5e6 < sum(sent.values()) <= 9.5e6
        left_open.locator("nav").get_by_role("link", name="Tournaments").click()
        do.rest(left_open)

        said = installed("-m", "lrcore", "publish", "site", "--course", "course.toml")
        assert "Glass" in said and "needs a table" in said
        before = do.verdict(left_open)
        drag(do.slider(left_open, "Mean of class B"), 60)
        do.rest(left_open)
        assert do.verdict(left_open) != before and left_open.title() == "lrcore"
        assert do.export(left_open, "graph", "PNG").startswith(b"\x89PNG")

        sent.clear()
        page = student.new_page()
        page.goto(address)
        expect(do.item(page, "lesson-card")).to_contain_text("A test", timeout=120_000)
        assert page.title() == "Week 3"
        do.button(page, "Next").click()
        do.slider(page, "Edges k").fill("3")
        page.wait_for_url("**k=3**", timeout=120_000)
        assert sum(size for path, size in sent.items() if "runtime" in path) == 0
        do.button(page, "Next").click()
        do.item(page, "lesson-card").get_by_text("full dashboard").wait_for()

        left_open.locator("nav").get_by_role("link", name="Decisions").click()
        expect(left_open).to_have_title("Week 3", timeout=120_000)
        left_open.wait_for_selector("[data-view=decisions]")
