import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

from lrcore import samples
from lrcore.experiment import Experiment
from lrcore.experiment.runs import GATES
from lrcore.experiment_scenario import ExperimentScenario
from lrcore.significance import compare
from pages.boards.experiment import words
from pages.boards.kit.cache import Upload
from tests.pages.tab import Tab
from tests.pages.your_data import tables

HERE = "v=2&view=experiment"
SAVED = json.loads((Path(__file__).parents[2] / "saved/format-1-exports.json").read_text("utf-8"))


def upload(scores, labels, groups=None, classes=None):
    names = classes or [f"c{n}" for n in range(len(scores[0]))]
    return Upload("mine.csv", scores=(np.array(scores, float), np.array(labels), groups, names))


def exported(tab, name):
    return list(csv.DictReader(tab.export(name).decode("utf-8-sig").splitlines()))


def test_it_opens_on_the_papers_procedure_with_ours_beside_it():
    tab, task = Tab("view=experiment"), ExperimentScenario().task()
    assert not tab.scenario.per_group and tab.scenario.gate == 1
    paper, ours = (Experiment(task, 11, x).run("Sequential").comparison for x in (False, True))
    assert paper.groups == 15
    for result, name in ((paper, "the paper&#x27;s"), (ours, "ours")):
        assert f"<b>{result.after.value:.2%}</b><small>{name}" in tab.html("verdict")
    whole, *speakers = (float(row["change in points, Ours"]) for row in exported(tab, "changes"))
    assert whole == pytest.approx(100 * (ours.after.value - ours.before.value))
    assert len(speakers) == 15 and np.mean(speakers) == pytest.approx(whole)
    before, fixed, broken, after = map(int, re.findall(r"<b>(\d+)</b>", tab.html("formula")))
    assert (before - fixed + broken, after / 990) == (after, paper.after.value)


@pytest.mark.parametrize("saved", [each for each in SAVED if "view=experiment" in each["link"]])
def test_a_released_link_shows_what_its_script_printed(saved, capsys):
    tab = Tab(saved["link"].partition("?")[2]).send("section", "errors").send("tool", "share")
    assert not tab.notices
    exec(tab.items["script"]["text"], {})
    assert capsys.readouterr().out.splitlines() == saved["prints"]
    scope = words.SCOPES[tab.scenario.per_group]
    rows = exported(tab, "strategies")
    plain, *shown = (float(row["error"]) for row in rows if row["correction"] in ("", scope))
    assert [f"{plain:.2%} {x:.2%}" for x in shown] == [
        " ".join(line.split()[-2:]) for line in saved["prints"]
    ]


def test_a_short_released_link_keeps_its_defaults():
    scenario = Tab("view=experiment&section=rows").scenario
    assert scenario.per_group and scenario.gate == 2


@pytest.mark.parametrize("source", ["vowels", "digits", "words", "gaussians"])
def test_every_section_draws_exports_and_says_when_it_is_simulated(source):
    tab = Tab(f"{HERE}&source={source}&vocabulary=75&classes=5&kind=fixed")
    simulated = source in ("words", "gaussians")
    assert ("not evidence" in tab.html("about")) == simulated
    for section in words.SECTIONS:
        tab.send("section", section)
        assert not tab.notices and tab.html("verdict") != words.PENDING
        for name in tab.regions["stage"] + tab.regions["below"]:
            assert exported(tab, name)
            if tab.items[name]["kind"] == "Chart":
                assert ("simulated" in tab.items[name]["title"]) == simulated


def test_tournaments_are_tested_against_sequential():
    experiment = Experiment(ExperimentScenario().task(), 11, per_group=True)
    test = experiment.compare(*(experiment.run(x).winners for x in ("Sequential", "Tree")))
    here, *published = exported(Tab(f"{HERE}&per_group=true"), "table-2")
    assert [float(here[x]) for x in ("Tree", "Tree: p")] == [test.after.value, test.p_paired]
    assert published[-1]["Task"] == "Published, 600 words" and not published[-1]["Tree"]
    assert float(published[-1]["RAND1000"]) == pytest.approx(0.059144)


def test_one_action_after_another():
    tab = Tab(f"{HERE}&classes=4").send("gate-step", 0)
    assert tab.html("verdict").count("leaves the error as it is") == 2
    tab.send("source", "gaussians").send("gate-step", len(GATES) - 1).send("tool", "Simulation")
    first = tab.send("classes", 5).html("verdict")
    assert "5 classes" in tab.html("about") and tab.scenario.gate is None
    assert tab.press("reseed").html("verdict") != first == tab.send("seed", 0).html("verdict")
    assert tab.send("gate-step", 99).notices and tab.scenario.gate is None
    assert "nothing is uploaded" in tab.send("source", "own").notices[0]


def test_a_chosen_row_is_the_one_drawn():
    tab = Tab(f"{HERE}&section=rows&kind=broken")
    listed = exported(tab, "row")
    assert all(row["Truth"] == row["Plain"] != row["Corrected"] for row in listed)
    tab.send("row", tab.items["row"]["values"][3])
    assert tab.items["contenders"]["title"].startswith(f"Row {listed[3]['Row']}:")
    flipped = [x["loser"] for x in exported(tab, "contenders") if x["flipped"] == "True"]
    assert listed[3]["Plain"] in flipped
    assert "No row is broken" in tab.send("gate-step", 0).html("verdict")


def test_a_link_cannot_ask_for_unbounded_work():
    notices = " ".join(Tab(f"{HERE}&vocabulary=60000&classes=5000&gate=0.123").notices)
    assert all(name in notices for name in ("vocabulary", "classes", "gate"))


@pytest.mark.parametrize(
    "own",
    [
        upload([[0]], [0]),
        upload([[1, 0], [0, 1], [-np.inf, -np.inf]], [0, 0, -1], np.array([0, 1, 1])),
        upload([[1, 0], [0, 1], [2, 0]], [0, -1, -1], np.array([0, 1, 2])),
        upload([[0, 0, 0]] * 3, [0, 1, 2]),
    ],
)
def test_the_smallest_uploads(own):
    tab = Tab(HERE, own).send("source", "own").send("per_group", True).send("kind", "still wrong")
    for section in words.SECTIONS:
        tab.send("section", section)
        assert not tab.notices and not re.search("nan|No result", tab.html("verdict"))


def test_each_tab_sees_its_own_upload_as_text():
    for label, error in ((0, ">0.00%"), (1, ">100.00%")):
        assert error in Tab(f"{HERE}&source=own", upload([[1, 0]], [label])).html("verdict")
    own = upload([[1, 0]], [1], classes=["<img src=x>", "b"])
    tab = Tab(f"{HERE}&source=own&section=rows&kind=still+wrong", own)
    assert "&lt;img" in tab.html("verdict") and "<img" not in tab.html("verdict")
    tab.upload = None
    assert tab.refresh().notices and tab.scenario.source == "vowels"


@pytest.mark.parametrize(("name", "error"), [("vowel", "53.33%"), ("zoo", "%"), ("soybean", "%")])
def test_any_uploaded_table_is_scored(name, error):
    tab = Tab(f"{HERE}&source=own&gate=0", Upload("a.csv", samples.dataset(name)))
    assert f"{error}</b><small>plain error" in tab.html("verdict") and not tab.notices


def test_work_that_is_not_done_is_never_called_under_way():
    """The page alone knows whether the user has pressed Stop."""
    tab = Tab(HERE)
    assert tab.ask(events=[("source", "words"), ("vocabulary", 600)])["waiting"]
    assert "orking" not in json.dumps(tab.items)
    assert "vocabulary" in tab.regions["side"]


def test_figure_1_leaves_out_levels_of_a_handful_of_rows():
    tab = Tab(f"{HERE}&section=cycles")
    facts = Experiment(ExperimentScenario().task(), 11).facts()
    every = [step.rows for step in facts.error_by(facts.top_cycle)]
    assert [int(row["rows"]) for row in exported(tab, "lengths")] == every[:2] != every
    wrong = (facts.winners != facts.labels)[facts.top_cycle > 1]
    assert f"{len(wrong)} cyclic rows, <b>{wrong.mean():.1%}" in tab.html("verdict")


@pytest.mark.parametrize("seed", range(40))
def test_a_verdict_follows_its_numbers(seed):
    rng = np.random.default_rng(seed)
    wrong = rng.random((2, 400)) < rng.choice([0.2, 0.22, 0.4], (2, 1))
    result = compare(*wrong, np.arange(400) % rng.choice([1, 4, 20]))
    said, gain = words.errors_verdict({False: result}, "speaker"), result.fixed - result.broken
    assert ("helps" in said) == (gain > 0 and result.p_paired < 0.05)
    assert ("hurts" in said) == (gain < 0 and result.p_paired < 0.05)
    assert ("too few" in said) == (result.groups == 4)


@pytest.mark.parametrize("holds", ["features", "scores"])
def test_an_uploads_rows_and_script_are_those_of_its_file(holds, tmp_path, monkeypatch, capsys):
    if holds == "features":
        table = tables.loans().rename(columns={"class": "label"})
    else:
        table = tables.noisy(["score_a", "score_b", "score_c"], list("abc"))
    table.loc[:4, "label"] = None
    content = b"A title\n\n" + tables.as_csv(table)
    page = tables.Page(content)
    tab = Tab(f"{HERE}&source=own&section=rows&kind=still+wrong", page.upload)
    assert (page.upload.scores is not None) == (holds == "scores")

    lines, listed = content.decode().splitlines(), exported(tab, "row")
    assert listed and all(lines[int(x["Row"]) - 1].endswith(x["Truth"]) for x in listed)
    assert f"In row {listed[0]['Row']} " in tab.html("verdict")

    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_bytes(content)
    exec(tab.send("section", "errors").send("tool", "share").items["script"]["text"], {})
    errors = capsys.readouterr().out.split()[2:4]
    assert errors == re.findall(r"<b>([\d.]+%)", tab.html("verdict"))


@pytest.mark.parametrize("section", ["cycles", "rounds"])
def test_a_script_prints_the_numbers_of_its_section(section, capsys):
    tab = Tab(f"{HERE}&gate=2&section={section}&tool=share")
    exec(tab.items["script"]["text"], {})
    printed = capsys.readouterr().out.partition("Break")[2]
    tiles = re.findall(r"<b>([\d.%]+)</b><small>", tab.html("verdict"))
    assert len(tiles) == 3 and all(each in printed for each in tiles)
