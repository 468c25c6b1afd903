"""The Your data page, without a browser."""

import asyncio
import time
from importlib import import_module

import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit.testing.v1 import AppTest

from lrcore import samples
from lrcore.analysis.scores import rescore_table
from pages.ui import own_data
from pages.views import desk

TABLE = b"id;size;colour;kind\n" + b"".join(
    f"{i};{i % 2 * 9 + i % 7},5;{'red' if i % 3 else 'blue'};{'007' if i % 2 else 'NA'}\n".encode()
    for i in range(30)
)


@pytest.fixture
def page(open_page):
    return open_page("your_data")


def upload(page, content, name="mine.csv", slot=0):
    page.file_uploader[slot].set_value((name, content, "text/csv")).run()
    assert not page.exception
    return page


def box(page, label):
    return next(box for box in page.selectbox if box.label == label)


def test_a_table_of_features_is_compared_offered_and_used_on_a_second_file(page):
    upload(page, TABLE)
    assert (page.radio[0].value, box(page, "Class to predict").value) == ("features", "kind")
    assert "identifiers or free text: 'id'" in page.text[0].value
    offered = page.session_state["own.table"]
    assert (list(offered.features), offered.classes) == (["size", "colour"], ["007", "NA"])
    upload(page, b"colour,size\nred,1.5\nred,14.5\n", slot=1)
    assert page.dataframe[-1].value["prediction"].tolist() == ["NA", "007"]
    assert page.session_state["own.table"] is offered
    upload(page, b"colour,weight\nred,1.5\n", slot=1)
    assert "lacks the columns 'size'" in page.error[0].value


def test_scores_give_what_the_library_gives(page):
    sample = samples.SCORES["simulated_scores"]
    upload(page, sample.path.read_bytes())
    expected = rescore_table(sample.path, sample.target, sample.group).predictions()
    assert page.radio[0].value == "scores"
    assert page.dataframe[0].value["prediction"].equals(expected["prediction"][: desk.PREVIEW_ROWS])
    box(page, "True class").set_value("").run()
    box(page, "Method").set_value("kl").run()
    assert "Nothing checks" in page.warning[0].value


def test_a_sample_replaces_the_upload(page):
    upload(page, TABLE)
    box(page, "Or try a sample").set_value("vowel_scores").run()
    assert page.session_state["own.table"] is None
    assert page.session_state["own.scores"].scores.shape == (990, 11)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"%PDF-1.7", "not a table"), (b"x,class\n1,a\n2,a\n", "only one class")],
)
def test_a_bad_file_gets_a_message_and_withdraws_the_last_one(page, content, cause):
    upload(upload(page, TABLE), content)
    assert cause in page.error[0].value
    assert page.session_state["own.table"] is None


def test_a_wrong_choice_can_be_undone(page):
    box(upload(page, TABLE), "Class to predict").set_value("id").run()
    assert "looks continuous" in page.error[0].value
    assert not box(page, "Class to predict").set_value("kind").run().error


def test_a_large_upload_is_not_spooled_to_disk(monkeypatch):
    import_module("pages.ui.server")

    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
        yield bytes(2**21) + b"\r\n--b--\r\n"

    monkeypatch.delattr("tempfile.TemporaryFile")
    parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=b"}), body())
    with asyncio.run(parser.parse())["f"].file as file:
        assert len(file.read()) == 2**21


def test_an_upload_stays_in_its_tab_and_expires_on_any_page(page, open_page):
    upload(page, TABLE)
    assert not page.query_params
    assert not open_page("your_data").radio
    held = {key: page.session_state[key] for key in ("desk", "own.table")}
    elsewhere = AppTest.from_string("from pages.ui import shell; shell.prepare()")
    for key, value in (held | {"own.used": time.time() - own_data.IDLE_SECONDS + 60}).items():
        elsewhere.session_state[key] = value
    assert elsewhere.run().session_state["desk"] is held["desk"]
    elsewhere.session_state["own.used"] -= 61
    page = elsewhere.run()
    assert (page.session_state["desk"], page.session_state["own.table"]) == (None, None)


@pytest.mark.parametrize(
    ("name", "query"),
    [("correction", {}), ("forests", {}), ("tournaments", {"view": "experiment"})],
)
def test_use_on_another_page_keeps_an_upload_alive(open_page, name, query):
    state = {"own.table": samples.dataset("breast_cancer"), "own.used": 1}
    assert open_page(name, state, source="own", **query).session_state["own.used"] > 1
