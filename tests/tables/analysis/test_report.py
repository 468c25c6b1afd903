"""What a user takes away: the HTML report and the script."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from lrcore import classify_table, read_table, rescore_table

ODD = "<img src=x>'\"&\\"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


@pytest.fixture(params=[classify_table, rescore_table])
def result(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, y = np.random.default_rng(0), np.random.default_rng(1).integers(0, 2, 100)
    frame = pd.DataFrame(rng.normal(np.eye(2)[y]), columns=[ODD, "b"])
    frame.assign(y=np.take([ODD, "b"], y)).to_csv("it's.csv", sep="~", index=False)
    made = request.param(read_table("it's.csv", separator="~"), "y", costs={ODD: 3})
    return made.with_threshold(ODD, 0.4)


def test_the_report_keeps_text_as_text_and_fetches_nothing(result):
    page = Page(result.report())
    assert "img" not in page.tags and page.tags.count("script") == 1
    assert page.links == ["data:,"]
    assert {result.script(), *result.verdict()} <= set(page.text)
    assert {f"The cost of missing a row: {ODD!r} 3, any other 1."} <= set(page.text)


def test_the_script_gives_the_same_result(result, capsys):
    exec(result.script(), {})
    assert capsys.readouterr().out == f"{result}\n"


def test_the_script_of_a_data_frames_result_takes_that_frame(result):
    frame = result.table.frame(numeric=[ODD, "b"])
    made = rescore_table(frame, "y", decisions="recalibrated")
    exec(made.script(), ran := {"table": frame})
    assert ran["result"].summary() == made.summary()
