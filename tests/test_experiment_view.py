import numpy as np
import pytest

from lrcore import samples
from lrcore.experiment.runs import Experiment
from lrcore.significance import compare
from pages.ui import live, paper_tables
from pages.ui.figures.base import table
from pages.ui.long_work import Memo
from pages.ui.own_data import OwnScores
from pages.views.experiment_settings import ExperimentScenario

SECTIONS = ["errors", "cycles", "rounds", "rows"]


@pytest.fixture
def view(open_page, monkeypatch):
    """The page, and the notes and charts that it last showed, by name."""
    shown = {}
    monkeypatch.setattr(live, "charts", lambda _, items: shown.update({i.name: i for i in items}))
    return lambda state=None, **query: (
        open_page("tournaments", state, view="experiment", **query),
        shown,
    )


def upload(scores, labels, groups=None, classes=None):
    names = classes or [f"c{n}" for n in range(len(scores[0]))]
    return {
        "own.scores": OwnScores(
            "mine.csv", np.array(scores, float), np.array(labels), groups, names
        )
    }


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("source", ["vowels", "words", "gaussians"])
def test_every_section_draws_and_says_when_it_is_simulated(view, source, section):
    app, shown = view(source=source, section=section, vocabulary="75", kind="fixed")
    charts = [item for item in shown.values() if isinstance(item, live.Chart)]
    assert charts and not app.warning and not app.info
    for chart in charts:
        assert ("simulated" in chart.title) == (source != "vowels")
        assert chart.encoded and len(table(chart.figure))


def test_the_script_prints_the_numbers_on_screen(view, capsys):
    app, shown = view(source="gaussians", seed="3", gate="null", per_group="false", shift="0.2")
    exec(app.code[0].value)
    printed = {line.split()[1]: line.split()[-2:] for line in capsys.readouterr().out.splitlines()}
    assert "from {} to {}.".format(*printed["Sequential"]) in shown["verdict"].html
    for name in ("RAND1", "RAND500", "RAND1000", "World", "Tree"):
        assert f"<b>{printed[name][1]}</b>" in shown["table-2"].html
    assert "7.39%" in shown["table-1"].html and "another corpus" in shown["table-1"].html


def test_controls_change_the_result(view):
    app, shown = view()
    assert "helps" in shown["verdict"].html
    app.select_slider(key="experiment.gate").set_value("0×").run()
    assert "changes nothing" in shown["verdict"].html


def test_a_linked_row_is_the_one_drawn(view):
    facts = Experiment(ExperimentScenario().task(), 11, per_group=True, gate=2).facts()
    row = facts.kinds()["broken"][3]
    app, shown = view(section="rows", kind="broken", row=str(row))
    assert shown["row"].title.startswith(f"Row {row + 1}:")
    listed = app.dataframe[0].value
    assert (listed["Truth"] == listed["Plain"]).all() and (
        listed["Truth"] != listed["Corrected"]
    ).all()


def test_a_link_cannot_ask_for_unbounded_work(view):
    app, _ = view(vocabulary="60000", classes="5000", gate="0.123")
    assert all(name in app.warning[0].value for name in ("vocabulary", "classes", "gate"))


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize(
    "state",
    [
        upload([[0]], [0]),
        upload([[1, 0], [0, 1], [-np.inf, -np.inf]], [0, 0, -1], np.array([0, 1, 1])),
        upload([[0, 0, 0]] * 3, [0, 1, 2]),
    ],
)
def test_the_smallest_uploads(view, state, section):
    app, shown = view(state, source="own", section=section)
    assert app.info if section == "rows" else "nan" not in shown["verdict"].html


def test_each_tab_sees_its_own_upload_as_text(view):
    for label, expected in ((0, "0.00%"), (1, "100.00%")):
        _, shown = view(upload([[1, 0]], [label]), source="own")
        assert f"stays {expected}" in shown["verdict"].html
    state = upload([[1, 0]], [1], classes=["<img src=x>", "b"])
    view(state, source="own", section="rows", kind="still wrong")
    assert "&lt;img" in shown["story"].html
    # Plotly reads markup. The pieces under "meta" are drawn without it, as plain text.
    figure = shown["row"].figure
    for_plotly = str(figure | {"data": [trace | {"meta": None} for trace in figure["data"]]})
    assert "&lt;img" in for_plotly and "<img" not in for_plotly


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({}, "nothing is uploaded"),
        (upload([[1, 0]], [-1]), "need a label"),
        ({"own.table": samples.dataset("house_votes")}, "columns of numbers"),
    ],
)
def test_data_that_cannot_be_used_gets_a_reason(view, state, message):
    app, _ = view(state, source="own")
    assert message in app.info[0].value


def test_verdicts_follow_the_evidence():
    rows = np.arange(200)
    assert "helps" in paper_tables.correction_verdict(compare(rows < 40, rows < 20))
    assert "hurts" in paper_tables.correction_verdict(compare(rows < 20, rows < 40))
    assert "No clear" in paper_tables.correction_verdict(compare(rows < 22, rows < 20))


def test_the_memo_is_bounded_and_forgets_abandoned_work():
    memo, done = Memo(2), []
    for key in "abacab":
        memo.get(key, lambda key=key: done.append(key))
    assert done == list("abcb")
    with pytest.raises(ZeroDivisionError):
        memo.get("d", lambda: 1 / 0)
    assert memo.get("d", lambda: 5) == 5
