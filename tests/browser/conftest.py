import os

import pytest

from benchmarks import browser as driver


@pytest.fixture(scope="session")
def browser():
    if not driver.CHROMIUM:
        if os.environ.get("LRCORE_NO_SKIP"):
            pytest.fail("browser tests may not be skipped, and there is no chromium on PATH")
        pytest.skip("browser tests need chromium on PATH")
    with driver.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with driver.serve() as started:
        yield started.url


@pytest.fixture
def visit(browser, server):
    """Open a path in a new browser profile.

    The test fails on a traceback, a console error, or a request to another origin.
    """
    pages, faults = [], []

    def open_path(path, origin=server, **profile):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}} | profile)
        pages.append(page)

        def logged(message):
            # On a deep link, Streamlit itself probes for its endpoints under the page's path.
            if message.type == "error" and "/_stcore/" not in message.location["url"]:
                faults.append(message.text)

        def requested(request):
            if not request.url.startswith((origin, "data:", "blob:")):
                faults.append(request.url)

        page.on("console", logged)
        page.on("request", requested)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(origin + path)
        driver.settle(page)
        return page

    yield open_path
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    assert not faults
