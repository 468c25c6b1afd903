"""One action after another on /correction."""

from html import unescape

import numpy as np
import pytest

from lrcore import samples
from lrcore.tables import dataset, read_table
from pages.boards.kit.cache import Upload
from tests.pages.tab import Tab


def handles(tab):
    return {each["name"]: [each["x"], each["y"]] for each in tab.items["grips"]["handles"]}


def first_mean(tab):
    return float(tab.export("classes").decode().splitlines()[1].split(",")[2])


@pytest.mark.parametrize("link", ["view=correction", "v=2&view=correction&source=random"])
def test_a_dragged_model_moves_alone_and_then_stays_while_a_class_moves(link):
    tab = Tab(link)
    before = handles(tab)
    after = handles(tab.send("model-i0", [-3, 1]).send("j0", [2, 2]))
    assert after["model-i0"] == [-3, 1] and after["j0"] == [2, 2]
    for name in ("i0", "i1", "model-j0", "model-j2"):
        assert after[name] == pytest.approx(before[name])
    assert handles(tab.send("model", "exact").send("model", "hand")) == after


def test_exact_models_are_moved_aside_to_be_picked_up():
    tab = Tab("view=correction").send("source", "It hurts: exact models").send("model", "hand")
    assert handles(tab)["model-j0"][0] > handles(tab)["j0"][0] + 0.5


def test_dragged_models_give_way_to_classes_of_another_size():
    for event, value in (("typed", ["0", "1", "1", "2"]), ("source", "random")):
        tab = Tab("view=correction").send("model-j1", [4, 0]).send(event, value)
        assert tab.scenario.model == "shifted" and not tab.notices
    tab = Tab("view=correction").send("model-j1", [4, 0])
    assert tab.send("typed", ["0 0", "1 0;0 1", "1 1", "2 0;0 1"]).scenario.model == "hand"


@pytest.mark.parametrize(
    ("event", "value"),
    [("i0", "far"), ("i0", [1]), ("i0", None), ("i0", {}), ("source", ["a"]), ("rounds", 11)],
)
def test_a_bad_event_changes_nothing(event, value):
    tab = Tab("view=correction")
    link = tab.link
    assert "Nothing was changed" in tab.send(event, value).notices[0] and tab.link == link


def test_a_table_with_categories_and_gaps_names_the_columns_used(tmp_path):
    sizes = np.random.default_rng(0).normal(size=(60, 2)).round(3)
    rows = [
        f"{a + n % 2},{b if n % 10 else ''},{'rgb'[n % 3]},{'yn'[n % 2]}"
        for n, (a, b) in enumerate(sizes)
    ]
    (path := tmp_path / "own.csv").write_text("\n".join(["<i>tall,wide,colour,kind", *rows]))
    tab = Tab("view=correction", Upload("own.csv", dataset(read_table(path), "kind")))
    said = tab.send("source", "own").html("columns")
    assert "<i>" not in said and "6 gaps" in said
    assert "used: '<i>tall', 'wide'." in unescape(said) and ": 'colour'." in unescape(said)
    assert "Gaussians fitted" in tab.html("fitted") and "grips" not in tab.items
    assert first_mean(tab) == pytest.approx(sizes[1::2, 0].mean() + 1)  # class "n" comes first
    link = tab.link
    for event, value in (("i0", [0, 0]), ("model", "hand")):  # its numbers stay out of the link
        assert tab.send(event, value).notices and tab.link == link
    assert tab.send("first", 1).scenario.second == 0


def test_a_table_of_categories_alone_counts_each_as_0_or_1():
    data = samples.dataset("house_votes")
    tab = Tab("view=correction", Upload("votes.csv", data)).send("source", "own")
    assert "commonest value" in tab.html("columns") and not tab.notices
    votes = data.features.iloc[:, 0]
    share = (votes[data.labels == tab.scenario.first].dropna() == votes.mode()[0]).mean()
    assert first_mean(tab) == pytest.approx(share)


def test_an_old_full_link_to_the_fourth_lesson_has_the_card_for_its_true_labels():
    pair = '{"mean_p":[-1],"cov_p":[[1]],"mean_q":[1],"cov_q":[[1]]}'
    opened = Tab(f"v=1&view=correction&lesson=4&pair={pair}").scenario
    assert (opened.lesson, opened.estimate) == ("True labels are cheating", "true-labels")
    assert Tab("view=correction&lesson=4").scenario.lesson == "Wrong models can gain"
