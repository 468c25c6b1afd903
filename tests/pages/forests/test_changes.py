"""One action after another on /forests, with generated classes and with uploads."""

import json
import random

import numpy as np
import pytest

from lrcore import tables
from pages.boards.kit.cache import Upload
from tests.pages.tab import Tab

START = "v=2&view=forests"


def upload(tmp_path, classes, columns):
    """Numbers with gaps, and a last column of categories."""
    rng = np.random.default_rng(len(classes))
    lines = [",".join([*columns, "kind"])]
    for row in range(40 * len(classes)):
        label = row % len(classes)
        cells = [f"{x:.3f}" * (rng.random() > 0.1) for x in rng.normal(label, 2, len(columns) - 1)]
        lines.append(",".join([*cells, rng.choice(["red", "green", "blue"]), classes[label]]))
    file = tmp_path / "mine.csv"
    file.write_text("\n".join(lines))
    return Upload(file.name, tables.dataset(tables.read_table(file), "kind"))


def test_a_click_takes_one_forests_edge_out_and_another_puts_it_back():
    tab = Tab(START)
    trace = next(x for x in tab.items["graph-discriminative"]["figure"]["data"] if x["name"])
    event, edge = trace["meta"]["event"], trace["meta"]["pieces"][0][-1]
    assert list(map(len, tab.send(event, edge).scenario.hand)) == [3, 4]
    assert "discriminative forests err less" in tab.html("verdict")
    assert "the two tie" in tab.send(event, edge).html("verdict")
    assert tab.press("clear").scenario.hand == ((), ())


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1 3", "1 – 3 would close a loop"),
        *((x, "from 1 to 12") for x in ("0 2", "2 13", "4 4", "x")),
    ],
)
def test_an_impossible_edge_changes_nothing(typed, cause):
    tab = Tab(START + "&k=0").send("typed-edge", "1 2").send("typed-edge", "3,2")
    before = tab.scenario
    assert cause in tab.send("typed-edge", typed).notices[0]
    assert tab.scenario == before


def test_pointing_opens_the_edge_but_leaves_a_chosen_panel_and_outlasts_fewer_variables():
    tab = Tab(START + "&source=random").send("pointed", ["j", 2, 11])
    assert tab.items["edge"]["about"] == "3 – 12"
    assert "12" not in tab.send("dim", 4).items["edge"]["about"]
    assert "divergence" in tab.send("panel", "divergence").send("pointed", ["i", 0, 1]).items


def test_a_second_click_on_a_node_lets_it_go():
    tab = Tab(START)
    assert tab.scenario == tab.send("variable", 3).send("variable", 3).scenario


def test_hand_made_forests_outlast_other_settings_but_not_other_classes():
    tab = Tab(START + "&source=random&k=0").send("typed-edge", "1 2").send("typed-edge", "3 12")
    verdict = tab.html("verdict")
    assert "With 1 edge " in tab.send("dim", 5).html("verdict")
    assert "graph-hand" not in tab.send("samples", 40).items
    tab.send("samples", 5000).send("dim", 12).send("method", "joint").send("method", "hand")
    assert tab.html("verdict") == verdict
    now = tab.send("source", "trees").scenario
    assert (now.hand, now.method) == (((), ()), "discriminative")


def test_choosing_the_other_class_swaps_them():
    tab = Tab(START + "&source=glass&first=0&second=2").send("first", 2)
    assert (tab.scenario.first, tab.scenario.second, tab.notices) == (2, 0, [])


def test_typed_classes_are_drawn_and_can_be_gone_back_to():
    tab = Tab(START).send("typed", ["0 0", "1 .8\n.8 1", "0 0", "1 -.8\n-.8 1"])
    assert f"{np.arccos(0.8) / np.pi:.2%}" in (verdict := tab.html("verdict"))
    assert tab.send("source", "trees").send("source", "given").html("verdict") == verdict
    assert "two variables" in tab.send("typed", ["0", "1", "1", "1"]).notices[0]


def test_an_upload_with_categories_and_gaps_then_a_second_then_none(tmp_path):
    names = ["<b>height</b>", "=width", "variable", "colour"]
    tab = Tab(START, upload(tmp_path, ["a", "b", "c", "<i>d"], names)).send("source", "own")
    tab.send("first", 3).send("step", 2).send("pin")
    assert not tab.notices
    assert tab.items["graph-chow-liu"]["figure"]["data"][-1]["text"] == names
    assert "<b>height" not in json.dumps(tab.items["candidate"])
    assert tab.export("class-i").decode().count(",") == 5 * 4
    assert not tab.send("pointed", ["i", 0, 3]).notices
    assert "<b>height" not in tab.html("psi") + tab.html("equation-3")

    tab.upload = upload(tmp_path, ["yes", "no"], ["weight", "age", "hue"])
    assert "A was dropped" in tab.refresh().notices[0]
    assert tab.items["graph-chow-liu"]["figure"]["data"][-1]["text"] == ["weight", "age", "hue"]

    tab.upload = None
    assert "upload one" in tab.refresh().notices[0]
    assert "own" not in dict(tab.items["source"]["options"])


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_the_controls_leaves_a_screen_that_its_link_gives_again(seed):
    rng, tab = random.Random(seed), Tab(START + "&source=random&dim=6")
    for _ in range(14):
        shown = [tab.items[x] for region in ("side", "stage", "below") for x in tab.regions[region]]
        control = rng.choice([x for x in shown if x["kind"] in ("Choice", "Slider")])
        values = list(dict(control["options"])) if "options" in control else control["stops"][:15]
        assert not tab.send(control["name"], rng.choice(values)).notices
    assert Tab(tab.link).items == tab.items
