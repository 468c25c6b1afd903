import gc
import io
import time
import weakref

import numpy as np
import pandas as pd
import pytest

from lrcore.helpers.scripts import script
from pages.shell import tabs, uploads
from tests.pages.tab import Tab
from tests.pages.your_data.tables import Page, as_csv, loans, noisy


def test_another_table_inherits_nothing():
    page = Page(loans(100)).send("miss-cost", 5).send("threshold", 0.3).send("section", "rows")
    page.send("row", 95).send("value", 1).hold(loans(20, 1), "second")
    other = noisy(list("xyz"), list("abc"), 90)
    assert page.hold(other).items == Page(other).items
    assert not page.notices and "second" not in page.items and len(page.download()) == 90
    assert "welcome" in page.hold(None).items


def test_a_second_file_leaves_the_settings_and_outlasts_a_change_of_roles():
    page = Page(loans(60)).send("miss-cost", 5)
    stamp = page.upload.stamp
    page.hold(loans(20, 1).drop(columns="age"), "second", "new.csv")
    assert "lacks the columns &#x27;age&#x27;" in page.html("second")
    assert (page.rerun().upload.stamp, page.scenario.costs) == (stamp, (("bad", 5),))
    assert "csv" not in page.send("tool", "Download and export").items
    assert len(page.choose("ignore", ["age"]).download()) == 20 and page.upload.stamp != stamp
    assert len(page.hold(None, "second").download()) == 60


def test_costs_and_a_threshold_outlast_a_change_of_columns_or_class():
    page = Page(loans(60)).send("miss-cost", 5).send("threshold", 0.3)
    expected = page.table("confusion")
    assert page.send("focus", 1).table("confusion").equals(expected)
    page.send("focus", 0).choose("ignore", ["age"])
    assert page.items["miss-cost"]["value"] == 5 and "0.3 up" in page.html("notes")
    page.choose("target", "home")
    assert page.items["clear"]["disabled"] and not page.notices
    assert page.choose("ignore", []).choose("target", "class").table("confusion").equals(expected)


def test_each_guess_is_told_and_can_be_taken_back():
    page = Page(noisy(list("ab"), list("ab"), 90).assign(site=[1, 2, 3] * 30))
    file = page.tab.files["first"]
    assert [guess.option for guess in file.roles.guesses] == ["holds", "target", "group"]
    file.undo("holds")
    assert page.rerun().upload.table.group == "site"
    assert list(page.choose("ignore", ["site"]).upload.table.features) == ["a", "b"]
    file.undo("group")
    assert list(page.choose("ignore", []).upload.table.features) == ["a", "b", "site"]
    file.undo("target")
    assert page.rerun().upload.table is None and file.asked == ("target", ["label"])
    file.answer("target", "label")
    assert "confusion" in page.rerun().items and not file.roles.guesses


@pytest.mark.parametrize("holds", ["features", "scores"])
def test_other_pages_scripts_read_the_file_as_this_one_did(holds, tmp_path, monkeypatch):
    frame = noisy(list("abc"), list("abc"), 60).assign(spare=1.5 * np.arange(60) % 7)
    content = as_csv(frame).replace(b",", b"~")
    page = Page(content).choose("separator", "~").choose("holds", holds)
    job = page.choose("ignore", ["spare"]).upload
    (tmp_path / "mine.csv").write_bytes(content)
    monkeypatch.chdir(tmp_path)
    exec(script(*job.reading), ran := {})
    read = ran["scores"] if holds == "scores" else ran["data"].features
    np.testing.assert_array_equal(read, frame[list("abc")])
    assert job.row_numbers.tolist() == list(range(2, 62))


def test_questions_are_asked_and_their_answers_used():
    with pd.ExcelWriter(book := io.BytesIO()) as sheets:
        loans(60).to_excel(sheets, sheet_name="May", index=False)
        june = loans(80).rename(columns={"class": "risk"})
        june[["home", "debt", "risk"]].to_excel(sheets, sheet_name="June", index=False)
    page = Page(book.getvalue())
    file = page.tab.files["first"]
    assert file.asked == ("sheet", ["May", "June"]) and "“Sheet”" in page.html("verdict")
    assert page.choose("sheet", "June").upload.table is None and file.asked[0] == "target"
    assert page.choose("target", "risk").table("confusion").filter(like="called").values.sum() == 80
    assert page.choose("sheet", "May").upload.table.target == "class"


def test_the_overrides_reach_the_reader():
    content = as_csv(loans(40)[["debt", "class"]]).replace(b",", b"|").replace(b".", b",")
    page = Page(content).choose("separator", ";")
    assert "No result yet" in page.html("verdict")
    page.choose("separator", "|").choose("decimal", ",")
    assert page.upload.table.features["debt"].tolist() == loans(40)["debt"].tolist()
    assert len(page.choose("header", 0).upload.source) == 41


def test_one_of_two_models_scores_is_chosen_and_offered_to_the_experiment():
    frame = noisy(["new a", "new b"], ["a", "b"]).assign(**{"old a": -1.5, "old b": -2.5})
    frame[["old a", "old b"]] = frame[["new b", "new a"]].to_numpy()
    page = Page(frame)
    option, answers = page.tab.files["first"].asked
    scores, *_, classes = page.choose(option, answers[:1]).upload.scores
    assert (scores == frame[["new a", "new b"]]).all(axis=None) and classes == ["a", "b"]


def test_one_probability_beside_labels_is_asked_about_and_any_other_number_a_feature():
    frame = loans(60)[["debt", "class"]]
    assert Page(frame).upload.table is not None
    page = Page(frame.assign(debt=1 / (1 + 2.0 ** -frame["debt"])))
    assert page.tab.files["first"].asked == ("holds", ["features", "scores"])
    assert page.choose("holds", "scores").upload.scores[3] == ["bad", "good"]


def test_tabs_share_a_samples_result_until_one_changes_its_columns():
    pages = Page(), Page()
    for page in pages:
        uploads.hold(page.tab, "first", uploads.sample_file("house_votes"))
    first, second = (page.rerun().upload.result for page in pages)
    assert first is second
    fewer = pages[1].choose("ignore", ["crime"]).upload.result
    assert {*first.data.features} - {*fewer.data.features} == {"crime"}
    assert pages[0].refresh().upload.result is first


def test_the_other_pages_take_a_table_with_categories_and_gaps():
    upload = Page(loans(60)).upload
    for view in ("correction", "forests"):
        tab = Tab(f"v=2&view={view}", upload).send("source", "own")
        assert tab.scenario.uses_upload and not tab.notices


def test_a_closed_tabs_table_is_freed_with_no_help_from_the_collector():
    gc.disable()
    try:
        page = Page(loans(60)).hold(loans(20, 1), "second")
        for section in ("threshold", "rows", "features"):
            page.send("section", section)
        job = page.upload
        held = [weakref.ref(x) for x in (job.source, job.second.table, job.table.features)]
        tabs.tab("closed").__dict__.update(vars(page.tab))
        del page, job
        tabs.expire(time.monotonic() + tabs.CLOSED_SECONDS + 1)
        assert [each() for each in held] == [None] * 3
    finally:
        gc.enable()
