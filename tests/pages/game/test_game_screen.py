import csv
import io
import re

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from lrcore import kl_correction, play
from pages.boards.game import SCREEN
from pages.boards.game.settings import BRACKETS, plane, point
from pages.boards.game.words import verdict
from tests.pages.tab import Tab

OPENING = "v=2&view=game"


def handles(tab):
    return {each["name"]: [each["x"], each["y"]] for each in tab.items["handles"]["handles"]}


def reach(tab):
    return tab.items["map"]["figure"]["layout"]["xaxis"]["range"][1]


def rows(tab, name):
    return list(csv.DictReader(io.StringIO(tab.export(name).decode("utf-8-sig"))))


def numbers(html):
    return [float(x.replace("−", "-")) for x in re.findall(r"<b>(−?[\d.]+)%?</b>", html)]


def test_it_opens_inside_one_cycle_that_is_large_enough_to_see():
    tab = Tab(OPENING)
    beats = {(row["winner"], row["loser"]) for row in rows(tab, "graph")}
    assert beats == {("A", "B"), ("B", "C"), ("C", "A")}
    assert np.mean([row["outright winner"] == "none" for row in rows(tab, "map")]) > 0.02
    assert "A, B and C form" in tab.html("verdict")
    assert {tab.send("order", n).html("match")[-11] for n in range(12)} == set("ABC")


def test_the_formula_is_the_score_of_the_match_just_played():
    tab = Tab(f"{OPENING}&classes=5&point=[0.7,-0.4]")
    game = plane(tab.scenario.world)
    for played, match in enumerate(rows(tab, "bracket"), start=1):
        names = match["winner"], match["loser"]
        p, q = (game.classes[game.names.index(name)] for name in names)
        ratio = np.subtract(
            *(stats.multivariate_normal.logpdf([0.7, -0.4], c.mean, c.cov) for c in (p, q))
        )
        html = tab.send("played", played).html("formula")
        score, plain, correction = numbers(html)
        assert " beats ".join(names) in html and score == pytest.approx(plain - correction)
        assert [plain, correction] == pytest.approx([ratio, kl_correction(p, q)], abs=0.011)


@pytest.mark.parametrize("strategy", BRACKETS)
def test_every_bracket_steps_to_the_winner_of_the_library(strategy):
    for classes, order in [(3, 0), (6, 4), (30, 0)]:
        tab = Tab(f"view=game&classes={classes}&order={order}&strategy={strategy}")
        game = plane(tab.scenario.world)
        scores = game.at(point(tab.scenario)).scores
        winner = play([scores], game.D, strategy, game.order(order)).winners[0]
        assert tab.html("match").endswith(f"<b>{game.names[winner]} wins.</b>")
        frames = [len(tab.items[name]["html"]) for name in ("match", "formula")]
        assert (
            frames == [len(rows(tab, "bracket")) + 1] * 2 == [len(tab.items["played"]["stops"])] * 2
        )


@pytest.mark.parametrize("strategy", BRACKETS)
def test_words_bracket_and_graph_name_one_winner_among_thirty_classes(strategy):
    tab, outsiders = Tab(f"{OPENING}&classes=30&strategy={strategy}").press("next-cycle"), 0
    for order in (1, 2, 3):
        now = tab.send("order", order).scenario
        game = plane(now.world)
        row = game.at(now.point)
        winner = play([row.scores], game.D, strategy, game.order(order)).winners[0]
        wins = f"{game.names[winner]} wins"
        (crown,) = tab.items["bracket"]["figure"]["data"][-1]["meta"]["pieces"]
        assert wins in crown and f" {wins}" in tab.html("verdict") and wins in tab.html("match")
        if winner not in row.top_cycle:
            outsiders += 1
            assert "possible" not in tab.html("verdict") and "Yet" in tab.html("verdict")
    assert outsiders or strategy != "skip"


def test_the_map_of_gains_agrees_with_the_readings_and_its_sweeps_are_absolute():
    now = Tab(OPENING).scenario
    for name, sweep in SCREEN.sweeps(now).items():
        there = sweep.apply(sweep.values[2])
        *_, plain, corrected = SCREEN.readings(there)
        assert SCREEN.gain.saved(there) == plain.value - corrected.value
        if sweep.at is not None:
            again = SCREEN.sweeps(there)[name]
            assert again.at == pytest.approx(sweep.values[2])
            assert again.apply(sweep.values[4]) == sweep.apply(sweep.values[4])


def test_skip_and_break_say_what_follows_a_cycle():
    """In the order B, A, C each newcomer wins, and C would lose to B."""
    tab = Tab(OPENING)
    order = next(n for n in range(50) if plane(tab.scenario.world).order(n).tolist() == [1, 0, 2])
    tab.send("order", order).send("strategy", "skip")
    assert "closes a cycle: take the likeliest" in tab.html("match")
    weakest = "ABC"[plane(tab.scenario.world).at(point(tab.scenario)).scores.argmin()]
    closing = tab.send("strategy", "break").items["match"]["html"][2]
    assert f"closes a cycle: drop {weakest}" in closing


def test_a_bracket_played_to_its_end_stays_whole():
    tab = Tab(OPENING).send("played", 1).send("played", 2).send("classes", 9)
    assert tab.items["played"]["value"] == 8
    assert tab.send("played", 7).send("classes", 4).items["played"]["value"] == 3


def test_the_point_stays_where_it_is_and_on_the_map():
    tab = Tab("view=game&classes=16")
    found = handles(tab)["point"]
    assert handles(tab.send("gate", 1.0))["point"] == found
    far = reach(tab)
    corner = [far + 1e-5, -far]
    assert reach(tab.send("point", corner)) == far
    for event in [("classes", 12), ("gate", None), ("classes", 3), ("seed", "5"), ("strength", 0)]:
        assert handles(tab.send(*event))["point"] == corner and reach(tab) >= corner[0]
    assert reach(tab) == reach(tab.send("point", [0, 0]))
    assert [None, "Every pair"] in tab.items["gate"]["options"]


def test_drags_move_only_what_is_held():
    tab = Tab(f"{OPENING}&classes=5&model=shifted")
    far, before = reach(tab), handles(tab)
    for name, to in [
        ("mean-4", [-1, 0.5]),
        ("shape-1", [0.2, 1]),
        ("shape-2", [-1, 0.9]),
        ("shift", [0, 0]),
    ]:
        assert handles(tab.send(name, to))[name] == pytest.approx(to) and reach(tab) == far
    assert all(handles(tab)[name] == before[name] for name in ("point", "mean-0", "mean-3"))
    after = handles(tab)
    assert handles(tab.send("classes", 3).send("classes", 5)) == after == handles(Tab(tab.link))
    assert not tab.send("shape-1", [-3, 0.5]).notices
    assert handles(tab.send("model", "exact").press("pinwheel")) == handles(Tab(OPENING))


def test_next_cycle_visits_cycles_and_says_when_there_is_none():
    tab, seen = Tab("view=game&classes=9"), set()
    for _ in range(4):
        now = tab.press("next-cycle").scenario
        assert plane(now.world).at(now.point).triangles
        seen.add(now.point)
    assert len(seen) == 4
    assert "no cycle" in tab.send("strength", 0).press("next-cycle").notices[0]


def test_the_correction_costs_with_right_models_and_helps_with_shifted_ones():
    tab = Tab(OPENING)
    _, plain, corrected = numbers(tab.html("verdict"))
    assert corrected > plain and "can only cost" in tab.html("verdict")
    _, plain, corrected = numbers(tab.send("model", "shifted").html("verdict"))
    assert corrected < 0.75 * plain and "helps" in tab.html("verdict")


def test_the_verdict_never_contradicts_its_errors():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(40):
        now = SCREEN.settings(
            seed=int(rng.integers(99)),
            classes=int(rng.integers(3, 7)),
            placed=(),
            strength=rng.choice([0, 0.05, 0.1, 1, 3]),
            model=str(rng.choice(["exact", "shifted"])),
        )
        game = plane(now.world)
        html = verdict(now, game.at(now.point), 0)
        gain = np.subtract(*numbers(html)[1:])
        holds = {"only cost": gain <= 0, "chance": gain > 0, "helps": gain > 0, "hurts": gain < 0}
        holds |= {"changes little": abs(gain) < 0.51, "No pair": gain == 0}
        (said,) = (words for words in holds if words in html)
        assert holds[said]
        seen.add(said)
    assert len(seen) == 6


def test_every_winner_has_a_named_bar_among_thirty_classes():
    tab = Tab("view=game&classes=30")
    game = plane(tab.scenario.world)
    ever = set(np.compress(game.at(point(tab.scenario)).histogram(), game.names))
    written = tab.items["winners"]["figure"]["data"][-1]["text"]
    assert {each.split()[0] for each in written} == ever
    assert {row["class"] for row in rows(tab, "winners")} == ever


def test_a_drag_keeps_every_item_in_place():
    tab = Tab(f"{OPENING}&classes=30&model=shifted")
    regions = tab.regions
    tab.ask(events=[("mean-7", [1, 1])], moving="mean-7")
    assert tab.regions == regions and "helps" not in tab.html("verdict")


@pytest.mark.parametrize("link", [OPENING, "view=game&classes=7&strategy=break&gate=2"])
@pytest.mark.parametrize("model", ["exact", "shifted"])
def test_the_script_and_the_files_give_what_is_on_screen(link, model, capsys):
    tab = Tab(link).send("model", model).send("mean-2", [-1, 0.3]).send("tool", "share")
    exec(SCREEN.script(tab.scenario), {})
    *printed, winner = (line.split()[-1] for line in capsys.readouterr().out.splitlines())
    assert list(map(float, printed)) == pytest.approx(
        [x.value for x in SCREEN.readings(tab.scenario)]
    )
    assert f"{winner} wins" in tab.html("match")
    graph = nx.parse_graphml(tab.export("graph-file").decode())
    assert set(graph.edges) == {(row["loser"], row["winner"]) for row in rows(tab, "graph")}
    assert len(rows(tab, "samples-file")) == 500 * tab.scenario.classes
