"""Uploads and downloads in a real browser."""

import io

import numpy as np
import openpyxl
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import settle
from lrcore import samples

# Each would show as markup, or run in a spreadsheet, if it did not stay text.
CLASSES = ["![x](/picture.png)", "<img src=x onerror=alert(1)>", "<b>bold</b>", "=1+1", "007"]


def upload(page, frame, name="mine.csv"):
    file = {"name": name, "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    page.wait_for_selector(".lr-plot .main-svg", timeout=120_000)
    settle(page)


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    settle(page)


def choose(page, label, option):
    page.get_by_test_id("stSelectbox").filter(has_text=label).first.locator("input").click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def shown_as_text(page, *texts):
    main = page.get_by_test_id("stMain")
    for text in texts:
        expect(main).to_contain_text(text, timeout=60_000)
    assert main.locator("img, em, a[href*=picture]").count() == 0
    assert main.get_by_text("bold", exact=True).count() == 0


def experiment_on_upload(page):
    go(page, "Tournaments")
    page.get_by_role("radio", name="The paper's experiments").click()
    settle(page)
    choose(page, "Data", "Your data")
    shown_as_text(page, "200 rows, 5 classes")
    page.get_by_text("Row by row").click()
    page.get_by_text("Still wrong").click()
    shown_as_text(page, "The truth is", *CLASSES)
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Download as CSV")).to_be_hidden()


def noisy(columns):
    """Five overlapping classes, each high in its own column."""
    truth = np.arange(200) % 5
    values = np.eye(5)[truth] + np.random.default_rng(0).normal(size=(200, 5))
    return pd.DataFrame(values, columns=columns).assign(label=np.take(CLASSES, truth))


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return io.BytesIO(started.value.path().read_bytes())


def test_text_stays_text_on_the_page_and_in_downloads(visit):
    page = visit("/your_data", charts=False)
    scores = [[-0.5 - (i != j) for j in range(5)] for i in range(5)] * 4
    upload(page, pd.DataFrame(scores, columns=CLASSES).assign(**{"**note**": "=A1"}), "*a*.csv")
    main = page.get_by_test_id("stMain")
    assert main.locator("img, em").count() == 0
    assert main.locator(".xtick").all_text_contents() == CLASSES
    assert "'**note**'" in main.inner_text()
    sheet = openpyxl.load_workbook(download(page, "Download for Excel")).active
    assert [cell.value for cell in sheet["G"]] == ["prediction", *CLASSES * 4]
    assert "f" not in {cell.data_type for row in sheet for cell in row}
    frame = pd.read_csv(download(page, "Download CSV"), dtype=str)
    assert frame["prediction"][3:5].tolist() == ["'=1+1", "007"]
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Download as CSV")).to_be_hidden()


def test_an_upload_survives_a_visit_elsewhere_and_no_other_tab_sees_it(visit):
    page = visit("/your_data", charts=False)
    upload(page, pd.read_csv(samples.FEATURES["house_votes"].path).iloc[:80, -5:])
    verdict = page.get_by_text("Expect about").inner_text()
    assert page.url.endswith("/your_data")
    assert "mine.csv" not in visit("/your_data", charts=False).content()
    for name in ("Home", "Your data"):
        go(page, name)
    expect(page.get_by_text("Expect about")).to_have_text(verdict, timeout=60_000)
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("A table of features")).to_be_visible(timeout=60_000)


def test_a_table_is_a_source_on_the_other_pages(visit):
    page, columns = (
        visit("/your_data", charts=False),
        ["![c](/picture)", "<b>bold</b>.", "*c*", "=cmd", "%{x}"],
    )
    upload(page, noisy(columns))
    go(page, "Correction")
    choose(page, "Classes", "Your table")
    choose(page, "Class j", CLASSES[2])
    shown_as_text(page)
    go(page, "Forests")
    choose(page, "Classes", "Your table")
    choose(page, "Class q", CLASSES[2])
    shown_as_text(page, *columns)
    experiment_on_upload(page)


def test_scores_are_a_source_for_the_experiment(visit):
    page = visit("/your_data", charts=False)
    upload(page, noisy(CLASSES))
    experiment_on_upload(page)
