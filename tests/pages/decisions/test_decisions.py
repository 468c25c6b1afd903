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
    assert numbers(tab.send("miss-edge", [0.14, 0]))["Missed"] == pytest.approx(0.3, abs=2e-3)
    assert numbers(tab.send("alarm-edge", [0.32, 0]))["False alarms"] == pytest.approx(
        0.4, abs=2e-3
    )
    found, shown = numbers(tab.send("cost-point", [1.5, 0])), handles(tab)
    assert found["Threshold"] == 1.5 and tab.items["rule"]["value"] == "hand"
    assert shown["roc-point"]["y"] == pytest.approx(shown["miss-edge"]["x"] / 0.2)
    for name in ("cut0", "roc-point"):
        tab.send("rule", "bayes").send(name, [shown[name]["x"], shown[name]["y"]])
        assert numbers(tab)["Threshold"] == pytest.approx(1.5, abs=0.02)
    tab.send("rule", "neyman-pearson").send("level", 0.1)
    assert numbers(tab)["False alarms"] == pytest.approx(0.1, rel=1e-8)


def test_many_readings_fall_under_both_bounds():
    tab = Tab("view=decisions").send("section", "many").send("prior", 0.5)
    found = {name: np.array(cells, float) for name, cells in table(tab, "decay").items()}
    assert found["Exact"] == pytest.approx(norm.sf(np.sqrt(found["readings"])), rel=1e-8)
    tab.send("spread-i", [85, 0]).send("prior", 0.9)
    found = {name: np.array(cells, float) for name, cells in table(tab, "decay").items()}
    assert (found["Exact"] < found["Chernoff bound"]).all()
    assert (found["Chernoff bound"] < found["Bhattacharyya bound"]).all()


def test_any_sequence_has_a_picture_and_a_script_that_prints_its_numbers(capsys):
    rng, tab = np.random.default_rng(0), Tab("view=decisions").press("tool-Classes and models")
    for _ in range(40):
        name = rng.choice([*tab.regions["side"], *tab.regions["drawer"], *handles(tab)])
        spec = tab.items.get(name, {"kind": "Handle"})
        if spec["kind"] == "Note":
            continue
        choices = spec.get("stops") or [value for value, _ in spec.get("options", [])]
        if spec["kind"] == "Handle":
            choices = [[handles(tab)[name]["x"] * rng.uniform(0.5, 1.5), rng.random()]]
        tab.send(name, choices[rng.integers(len(choices))]) if choices else tab.press(name)
        assert not tab.notices and "nan" not in tab.html("verdict") + tab.html("formula")
        assert_script_prints_the_screen(tab, capsys)


def test_the_script_of_four_typed_variables_runs(capsys):
    boxes = [
        "0 0 0 0",
        "1 0 0 0;0 2 0 0;0 0 1 0;0 0 0 3",
        "1 0 1 0",
        "2 1 0 0;1 2 0 0;0 0 1 0;0 0 0 1",
    ]
    assert_script_prints_the_screen(Tab("view=decisions").send("typed", boxes), capsys)


def assert_script_prints_the_screen(tab, capsys):
    exec(SCREEN.script(tab.scenario), {})
    printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert printed[:5] == pytest.approx(list(numbers(tab).values()))
    if "outcomes" in tab.items:
        assert printed[5:7] == list(map(float, table(tab, "outcomes")["called ill"]))


def written(tab, chart):
    return " ".join(
        x for trace in tab.items[chart]["figure"]["data"] for x in trace.get("text", ())
    )


@pytest.mark.parametrize(
    "event", [("rule", "bayes"), ("rule", "neyman-pearson"), ("cut0", [-9, 0])]
)
def test_many_readings_tell_one_error_in_the_formula_the_verdict_and_the_chart(event):
    tab = Tab("v=2&view=decisions&section=many&observations=9").send(*event)
    error = f"{numbers(tab)['Either mistake']:.2%}"
    assert error in tab.html("formula") and f"<b>{error}" in tab.html("verdict")
    assert error in written(tab, "decay")


def test_the_threshold_and_the_reading_are_written_and_the_odds_are_those_of_that_reading():
    tab = Tab("view=decisions").send("patient", [60.04, 0])
    assert "threshold at 53.4" in written(tab, "classes") and "60.0" in written(tab, "classes")
    assert "1.60" in tab.html("verdict") and "0.29" in tab.html("verdict")


def test_each_bar_is_as_long_as_its_class_is_common_and_the_ill_are_on_the_left():
    tab = Tab("view=decisions")
    bars = [x for x in tab.items["outcomes"]["figure"]["data"] if x.get("fill")]
    assert [bars[1]["x"][1], bars[3]["x"][1]] == pytest.approx([0.2, 0.8])
    for mean in (62, 20):
        shown = handles(tab.send("mean-i", [mean, 0]))
        left, _ = tab.items["classes"]["figure"]["layout"]["xaxis"]["range"]
        assert abs(shown["mean-i"]["x"] - left) < abs(shown["mean-j"]["x"] - left)


def test_with_equal_costs_the_gain_is_the_error_saved_against_guessing_the_commoner_class():
    tab = Tab("view=decisions").send("miss_cost", 1)
    assert SCREEN.gain.saved(tab.scenario) == pytest.approx(0.2 - numbers(tab)["Either mistake"])
    assert SCREEN.gain.saved(tab.send("cut0", [30, 0]).scenario) < 0


@pytest.mark.parametrize("section", ["one", "many"])
@pytest.mark.parametrize("rule", ["bayes", "neyman-pearson"])
@pytest.mark.parametrize(
    "boxes", [["0", "1", "0", "1"], ["1000", "1", "0", "4"], ["0", "9", "0", "1"]]
)
def test_equal_far_and_nested_classes_are_drawn(section, rule, boxes):
    tab = Tab(f"v=2&view=decisions&section={section}&rule={rule}").send("typed", boxes)
    assert not tab.notices
    assert all(np.isfinite([each["x"], each["y"]]).all() for each in handles(tab).values())
