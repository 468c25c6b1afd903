import csv
import io
import re

import numpy as np
import pytest
from scipy.stats import norm

from pages.boards.decisions import SCREEN
from tests.pages.tab import Tab


def numbers(tab):
    return {each.name: each.value for each in SCREEN.readings(tab.scenario)}


def table(tab, name):
    head, *rows = csv.reader(io.StringIO(tab.export(name).decode("utf-8-sig")))
    return dict(zip(head, zip(*rows, strict=True), strict=True))


def handles(tab):
    held = (item["handles"] for item in tab.items.values() if item["kind"] == "Handles")
    return {each["name"]: each for some in held for each in some}


def test_the_opening_numbers_are_the_closed_forms():
    tab = Tab("view=decisions")
    cut = 52 + 5 * np.log(0.8 / (0.2 * 3))
    assert handles(tab)["cut0"]["x"] == pytest.approx(cut)
    found = numbers(tab)
    assert found["Missed"] == pytest.approx(norm.cdf(cut, 62, 10), rel=1e-9)
    assert found["False alarms"] == pytest.approx(norm.sf(cut, 42, 10), rel=1e-9)
    assert table(tab, "outcomes")["called ill"] == ("161", "101")
    odds = re.findall("<b>(.*? : .*?)</b>", tab.html("formula").replace("<b></b>", ""))
    assert odds == ["1 : 4", "25 : 1", "6.1 : 1"]  # e^3.2 at x = 68
    roc = {name: np.array(cells, float) for name, cells in table(tab, "roc").items()}
    assert roc["share found"] == pytest.approx(norm.sf(roc["threshold"], 2, 2), abs=1e-9)


@pytest.mark.parametrize("link", ["", "&source=random&dim=50&model=shifted"])
def test_dragging_any_picture_moves_the_one_threshold(link):
    tab = Tab(f"v=2&view=decisions{link}")
    assert numbers(tab.send("miss-edge", [0.3, 0]))["Missed"] == pytest.approx(0.3, abs=2e-3)
    assert numbers(tab.send("alarm-edge", [0.6, 0]))["False alarms"] == pytest.approx(0.4, abs=2e-3)
    found, shown = numbers(tab.send("cost-point", [1.5, 0])), handles(tab)
    assert found["Threshold"] == 1.5 and tab.items["rule"]["value"] == "hand"
    assert shown["roc-point"]["y"] == pytest.approx(1 - shown["miss-edge"]["x"])
    for name in ("cut0", "roc-point"):
        tab.send("rule", "bayes").send(name, [shown[name]["x"], shown[name]["y"]])
        assert numbers(tab)["Threshold"] == pytest.approx(1.5, abs=0.02)
    tab.send("rule", "neyman-pearson").send("level", 0.1)
    assert numbers(tab)["False alarms"] == pytest.approx(0.1, rel=1e-8)


def test_many_readings_fall_under_both_bounds():
    tab = Tab("view=decisions").send("section", "many").send("prior", 0.5)
    found = {name: np.array(cells, float) for name, cells in table(tab, "decay").items()}
    assert found["exact"] == pytest.approx(norm.sf(np.sqrt(found["readings"])), rel=1e-8)
    tab.send("spread-i", [85, 0]).send("prior", 0.9)
    found = {name: np.array(cells, float) for name, cells in table(tab, "decay").items()}
    assert (found["exact"] < found["Chernoff bound"]).all()
    assert (found["Chernoff bound"] < found["Bhattacharyya bound"]).all()


def test_any_sequence_has_a_picture_and_a_script_that_prints_its_numbers(capsys):
    rng, tab = np.random.default_rng(0), Tab("view=decisions").press("tool-Classes and models")
    for _ in range(60):
        name = rng.choice([*tab.regions["side"], *tab.regions["drawer"], *handles(tab)])
        spec = tab.items.get(name, {"kind": "Handle"})
        if spec["kind"] == "Note":
            continue
        choices = spec.get("stops") or [value for value, _ in spec.get("options", [])]
        if spec["kind"] == "Handle":
            choices = [[handles(tab)[name]["x"] * rng.uniform(0.5, 1.5), rng.random()]]
        tab.send(name, choices[rng.integers(len(choices))]) if choices else tab.press(name)
        assert not tab.notices and "nan" not in tab.html("verdict") + tab.html("formula")
        exec(SCREEN.script(tab.scenario), {})
        printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
        assert printed[:3] == pytest.approx(list(numbers(tab).values())[:3])


@pytest.mark.parametrize("section", ["one", "many"])
@pytest.mark.parametrize("rule", ["bayes", "neyman-pearson"])
@pytest.mark.parametrize(
    "boxes", [["0", "1", "0", "1"], ["1000", "1", "0", "4"], ["0", "9", "0", "1"]]
)
def test_equal_far_and_nested_classes_are_drawn(section, rule, boxes):
    tab = Tab(f"v=2&view=decisions&section={section}&rule={rule}").send("typed", boxes)
    assert not tab.notices
    assert all(np.isfinite([each["x"], each["y"]]).all() for each in handles(tab).values())
