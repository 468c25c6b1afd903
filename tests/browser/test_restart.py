"""A tab whose server goes away, or cannot be reached."""

from playwright.sync_api import expect

from benchmarks.browser import free_port, serve, settle
from lrcore.samples import SAMPLES
from tests.browser import actions as do

PATIENCE = 120_000


def test_a_tab_says_that_its_server_has_gone_and_goes_on_with_the_next(browser):
    port = free_port()
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        sign = page.locator(".lr-connection")
        with serve(port=port) as first:
            page.goto(f"{first.url}/your_data")
            page.get_by_label("Upload a table").set_input_files(SAMPLES["zoo"].path)
            do.button(page, "Forget").wait_for(timeout=PATIENCE)
            do.navigate(page, "Correction")
            page.evaluate("window.isSamePage = true")
            before = do.verdict(page)
            expect(sign).to_be_hidden()
        expect(sign).to_contain_text("out of date")
        do.slider(page, "Prior of class i").fill("0.2")
        assert do.verdict(page) == before

        with serve(port=port):
            expect(sign).to_be_hidden(timeout=PATIENCE)
            expect(page.locator(".lr-notices")).to_contain_text("open your file again")
            do.rest(page)
            assert page.evaluate("isSamePage") and "prior=0.2" in page.url
            assert do.verdict(page) != before
            do.navigate(page, "Your data")
            page.get_by_label("Upload a table").set_input_files(SAMPLES["zoo"].path)
            do.button(page, "Forget").wait_for(timeout=PATIENCE)


def test_a_socket_that_is_not_passed_is_named_and_tried_again(browser, server):
    is_passed = False

    def proxy(socket):
        socket.connect_to_server() if is_passed else socket.close()

    with browser.new_page() as page:
        page.route_web_socket("**/lrcore-socket", proxy)
        page.goto(f"{server}/decisions")
        sign = page.locator(".lr-connection")
        expect(sign).to_contain_text("/lrcore-socket", timeout=PATIENCE)
        expect(sign).to_be_in_viewport()
        is_passed = True
        settle(page)
        expect(sign).to_be_hidden()
