"""What people do on a stage, and what they see there."""

from benchmarks.browser import settle


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def item(page, name):
    return page.locator(f'[data-item="{name}"]')


def centre(control):
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def picture(page):
    """What is drawn on the stage."""
    return page.locator(".lr-stage .lr-plot > svg").evaluate_all(
        "(all) => all.map((svg) => svg.innerHTML.replace(/lr-hatch-\\d+/g, '')).join()"
    )


def verdict(page):
    return page.locator(".lr-verdict").first.inner_text()


def hold(page, control, across, down=-10):
    x, y = centre(control)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + across, y + down, steps=4)
    page.wait_for_timeout(50)
    page.wait_for_selector(".lr-board:not([data-busy=now])", state="attached")


def release(page):
    page.mouse.up()
    rest(page)


def rest(page):
    """Also wait for the address, which is written a few times a second, and for Streamlit."""
    settle(page)
    if not page.evaluate("isAtRest()"):
        page.wait_for_function("isAtRest()")
        settle(page)


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def export(page, chart, kind):
    menu = item(page, chart).locator("summary")
    menu.click()
    content = download(page, item(page, chart).get_by_role("button", name=f"{kind} of"))
    menu.click()
    return content


def open_file(page, label, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.get_by_label(label).set_input_files(file)


def go(page, query):
    """Follow a link on the stage, which is many times quicker than loading the page anew."""
    follow = """(board, query) => {
        const link = board.appendChild(document.createElement("a"));
        link.dataset.go = query;
        link.click();
        link.remove();
    }"""
    page.locator(".lr-board").evaluate(follow, query)
    rest(page)


def navigate(page, title):
    page.get_by_test_id("stHeader").get_by_role("link", name=title).click()
    page.get_by_test_id("stHeader").locator("[aria-current=page]", has_text=title).wait_for()
    rest(page)
