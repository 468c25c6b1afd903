"""Uploads and downloads in a real browser, one after another in one tab."""

import io
import re

import openpyxl
import pandas as pd
from playwright.sync_api import expect

from tests.browser import actions as do
from tests.pages.your_data.tables import HOSTILE, as_csv, loans, noisy


def upload(page, frame, name="mine.csv", slot="first"):
    file = {"name": name, "mimeType": "text/csv", "buffer": as_csv(frame)}
    page.locator(f"[class*=st-key-upload-{slot}] input").set_input_files(file)
    expect(page.locator(f".st-key-name-{slot}")).to_have_text(name, timeout=60_000)
    do.rest(page)


def click(page, name):
    page.get_by_role("button", name=re.compile(f"^{name}")).first.click()
    do.rest(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    do.rest(page)


def predictions(page):
    if not do.item(page, "csv").count():
        click(page, "Download and export")
    return pd.read_csv(io.BytesIO(do.download(page, do.item(page, "csv"))))


def test_a_threshold_reaches_the_second_file_and_not_the_next_table(visit):
    page = visit("/your_data")
    upload(page, loans())
    opening = do.verdict(page)
    click(page, "Threshold")
    do.hold(page, do.slider(page, "Threshold line"), -240)
    missed = do.item(page, "outcomes").get_by_text("missed").text_content()
    do.release(page)
    rows = predictions(page)
    count = ((rows["class"] == "bad") & (rows["prediction"] == "good")).sum()
    assert missed.endswith(f" {count} missed")
    click(page, "Label a second file")
    upload(page, loans(80, 1).drop(columns="class"), "new.csv", "second")
    page.keyboard.press("Escape")
    rows = predictions(page)
    assert len(rows) == 80 and rows["probability"].min() < 0.5
    assert page.url.endswith("/your_data")
    assert "mine.csv" not in visit("/your_data").content()

    for title in ("Home", "Your data"):
        do.navigate(page, title)
    assert predictions(page).equals(rows)
    click(page, "Label a second file")
    page.locator(".st-key-forget-second button").click()
    expect(do.item(page, "second")).to_have_count(0)
    upload(page, loans(80, 1), "new.csv", "second")
    page.keyboard.press("Escape")
    upload(page, loans(), "again.csv")
    assert do.verdict(page) == opening and len(predictions(page)) == 300
    click(page, "Forget")
    expect(page.get_by_text("A table of features")).to_be_visible()


def test_a_reload_keeps_the_upload_and_its_choices_for_that_tab_alone(visit):
    page = visit("/your_data")
    upload(page, loans(120).assign(site=[1, 2, 3, 4] * 30))
    assert "on new groups" in do.verdict(page)
    click(page, "No groups")
    expect(page.locator(".lr-verdict").first).to_contain_text("on new rows")
    page.get_by_role("textbox", name="or").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator(".lr-verdict").first).to_contain_text("at these costs")
    before = do.verdict(page)
    with page.expect_popup() as opened:  # It starts with a copy of the tab's session storage.
        page.evaluate("open(location.href)")
    expect(opened.value.get_by_text("A table of features")).to_be_visible(timeout=60_000)
    page.reload()
    expect(page.locator(".st-key-name-first")).to_have_text("mine.csv", timeout=60_000)
    do.rest(page)
    assert do.verdict(page) == before
    upload(page, loans(40), "next.csv")
    expect(do.item(page, "notes")).to_contain_text("next.csv: 40 rows")


def test_text_stays_text_on_the_page_and_in_downloads(visit, tmp_path):
    def shown_as_text(*texts):
        for text in texts:
            expect(page.locator("body")).to_contain_text(text)
        assert page.locator("body :is(img, em, .katex, a[href=b])").count() == 0
        assert page.get_by_text("bold", exact=True).count() == 0

    page, columns = visit("/your_data"), ["![c](d)", "<img>", "*c*", "=cmd", "$y$"]
    upload(page, noisy(columns, HOSTILE), "*a* ![b](c) $x$.csv")
    shown_as_text(*HOSTILE)
    for section in ("Rows", "Features"):
        click(page, section)
        shown_as_text(*columns)
    click(page, "Columns")
    choose(page, "Leave out", "*c*")
    shown_as_text("Left out as constant or unwanted: '*c*'")
    page.mouse.click(*do.centre(do.item(page, "title")), click_count=2)
    assert "'=1+1" in predictions(page)["prediction"].tolist()
    sheet = openpyxl.load_workbook(io.BytesIO(do.download(page, do.item(page, "xlsx")))).active
    assert "=1+1" in [cell.value for cell in sheet["H"]]
    assert "f" not in {cell.data_type for row in sheet for cell in row}

    (report := tmp_path / "report.html").write_bytes(do.download(page, do.item(page, "report")))
    page = page.context.browser.new_page()
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator("figure .main-svg").first).to_be_visible()
    expect(page.locator("figure").first).to_contain_text("<b>bold</b>")
    shown_as_text(*HOSTILE)
    assert [url for url in fetched if not url.startswith("data:")] == [report.as_uri()]
    page.close()


def test_questions_overrides_and_samples_follow_one_another(visit):
    page = visit("/your_data")
    upload(page, loans()[["home", "debt", "class"]].rename(columns={"class": "risk"}))
    assert "no column stands out" in do.verdict(page)
    choose(page, "Likely answers", "risk")
    assert "of bad found" in do.verdict(page)
    click(page, "Reading")
    choose(page, "Separator", "Semicolon")
    assert "No result yet" in do.verdict(page)
    page.keyboard.press("Escape")
    scores = noisy(["new a", "new b"], ["a", "b"])
    upload(page, scores.assign(**{"old a": scores["new b"], "old b": scores["new a"]}), "two.csv")
    choose(page, "Likely answers", "new *")
    assert "The error on labelled rows" in do.verdict(page)
    click(page, "Try a sample")
    page.get_by_text("Zoo:").click()
    expect(do.item(page, "notes")).to_contain_text("zoo.csv: 101 rows", timeout=60_000)


def test_stop_ends_with_its_table_which_is_offered_elsewhere_before_it_is_analysed(visit):
    page = visit("/your_data")
    file = {"name": "long.csv", "mimeType": "text/csv", "buffer": as_csv(loans(60_000))}
    page.locator("input[type=file]").set_input_files(file)
    do.item(page, "preview").wait_for()
    do.button(page, "Stop").click(timeout=60_000)
    upload(page, loans(40))
    assert "errors on new rows" in do.verdict(page)
    page.locator("input[type=file]").first.set_input_files(file)
    do.item(page, "preview").wait_for()
    do.navigate(page, "Forests")
    expect(do.item(page, "source")).to_contain_text("Your table")


def test_a_file_over_the_limit_says_so_in_sight(visit, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(257 << 20)
    page = visit("/your_data")
    page.locator("input[type=file]").set_input_files(file.name)
    assert page.get_by_role("alert").filter(has_text="256").bounding_box()["width"] > 100


def test_the_inbox_takes_no_file_without_the_key(visit, server):
    headers = {"lrcore-tab": "any", "lrcore-slot": "first", "lrcore-key": "wrong"}
    sent = visit("/your_data").request.post(f"{server}/lrcore-inbox", data=b"a,b", headers=headers)
    assert sent.status == 403


def test_many_predictions_are_downloaded_from_the_top_row(visit):
    page, names = visit("/your_data"), [f"c{n}" for n in range(50)]
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": as_csv(noisy(names, names, 40_000))}
    page.locator("input[type=file]").set_input_files(file)
    do.button(page, "Download CSV").wait_for(timeout=60_000)
    at_once = do.download(page, do.button(page, "Download CSV"))  # The result need not be ready.
    assert at_once.count(b"\n") == 40_001
    do.rest(page)
    click(page, "Threshold")
    do.slider(page, "Threshold").press("Home")
    do.rest(page)
    name = do.item(page, "focus").locator("option:checked").text_content()
    alarms = do.item(page, "outcomes").get_by_text("false alarms").text_content()
    rows = pd.read_csv(io.BytesIO(do.download(page, do.button(page, "Download CSV"))))
    wrongly = (rows["prediction"] == name) & (rows["label"] != name)
    assert alarms.startswith(f"{wrongly.sum():,} false alarms")
