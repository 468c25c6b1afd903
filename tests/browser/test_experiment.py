from playwright.sync_api import expect

from benchmarks.browser import settle

VIEW = "/tournaments?view=experiment"


def test_a_control_changes_the_verdict_and_the_link_restores_it(visit):
    page = visit(VIEW)
    verdict = page.locator(".lr-verdict")
    expect(verdict).to_contain_text("The correction helps here")
    expect(page.locator("[data-chart=strategies]")).to_be_in_viewport(ratio=1)
    before = verdict.inner_text()
    page.get_by_role("slider", name="Gate").press("ArrowLeft")
    expect(verdict).not_to_have_text(before, timeout=60_000)
    page.wait_for_url("**gate=1.5**")
    again = visit("/tournaments?" + page.url.split("?")[1])
    expect(again.locator(".lr-verdict")).to_have_text(verdict.inner_text())


def test_clicking_a_row_shows_its_graph(visit):
    page = visit(f"{VIEW}&section=rows&kind=fixed")
    title, seen = page.locator("[data-chart=row] figcaption b"), []
    for x, y in ((200, 125), (15, 195), (200, 125)):  # a cell, a row's marker, the cell again
        seen.append(title.inner_text())
        page.get_by_test_id("stDataFrame").click(position={"x": x, "y": y})
        expect(title).not_to_have_text(seen[-1], timeout=30_000)
        settle(page)
    expect(title).to_have_text(seen[1])


def test_long_work_shows_progress_and_a_control_abandons_it(visit):
    page = visit(f"{VIEW}&vocabulary=600&gate=null")
    page.get_by_role("combobox", name="Data").click()
    page.get_by_role("option", name="Word task (simulated)").click()
    expect(page.get_by_role("progressbar")).to_be_visible(timeout=30_000)
    page.get_by_role("combobox", name="Data").click()
    page.get_by_role("option", name="Gaussian classes (simulated)").click()
    expect(page.get_by_text("Here: Gaussian classes").first).to_be_visible(timeout=30_000)
    expect(page.get_by_role("progressbar")).to_have_count(0)
