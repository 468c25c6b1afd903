"""/digits, through a tab: its pictures, words, exports and script tell one story."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from lrcore import digits
from pages.boards.digits import SCREEN
from pages.boards.digits.settings import KS, MOST_POINTS, SECTIONS
from pages.boards.kit.text import percent
from pages.boards.kit.theme import P, tint
from tests.oracles.handwriting import STYLES, written
from tests.pages.tab import Tab


def opened(query=""):
    tab = Tab(f"v=2&view=digits&{query}")
    assert not tab.notices
    return tab


def readings(tab):
    return {each.name: each.value for each in SCREEN.readings(tab.scenario)}


def table(tab, name):
    return pd.read_csv(io.BytesIO(tab.export(name)))


def on_pad(digit, size=80, corner=10 + 10j):
    strokes = written(STYLES[digit][0], size, corner)
    return [(100 * x.imag.round() + x.real.round()).astype(int).tolist() for x in strokes]


def shown(trace, k):
    """The pieces of a trace that the browser draws at k."""
    pieces = trace.get("meta", {}).get("pieces", [])
    return [piece for piece in pieces if piece[2] <= k < (piece[3] or np.inf)]


def traces(tab, name):
    return tab.items[name]["figure"]["data"]


@pytest.fixture(scope="module")
def opening():
    return opened()


def test_moving_k_changes_nothing_but_its_slider(opening):
    moved = opened().slide("k", 5)
    assert [name for name, spec in moved.items.items() if spec != opening.items[name]] == ["k"]


@pytest.mark.parametrize("k", [0, 5, 20, 195])
def test_curves_gallery_and_verdict_agree(opening, k):
    tab, curves = opened(f"k={k}"), table(opening, "error").set_index("k")
    for title in ("Chow-Liu", "Discriminative"):
        error = readings(tab)[f"Pr(err), {title}"]
        [marks] = [trace for trace in traces(tab, "wrong") if trace.get("name") == title]
        [(across, *_)] = shown(marks, k)
        assert len(across) / 340 == pytest.approx(error) == curves.loc[k, f"error, {title}"]
        assert percent(error, 1) in tab.html("verdict")
    for chart in ("chow-liu-forests", "second-forests"):
        lines = [trace for trace in traces(tab, chart) if trace.get("mode") == "lines"]
        assert sum(len(shown(trace, k)) for trace in lines) == (table(tab, chart).k <= k).sum()


def test_discriminative_edges_crowd_where_the_nine_closes(opening):
    def share_at_the_top(chart):
        edges = table(opening, chart).query("k <= 15")
        return np.mean(edges[["pixel", "other pixel"]] // 14 < 7)

    assert share_at_the_top("second-forests") > 0.75 > share_at_the_top("chow-liu-forests")


def test_pointing_at_an_edge_counts_its_two_pixels_in_each_class():
    tab = opened()
    lines = next(x for x in traces(tab, "chow-liu-forests") if x.get("mode") == "lines")
    s, t = edge = shown(lines, 3)[-1][-1]
    counted = table(tab.send("pointed", edge), "edge-table")
    ink, labels = digits.split(classes=(4, 9))[0]
    pixels = digits.pooled(ink)
    expected = pd.crosstab(labels, [pixels[:, t], pixels[:, s]], normalize="index")
    assert counted.iloc[:, 1:].to_numpy() == pytest.approx(expected.to_numpy())


def test_any_pair_can_be_chosen_and_choosing_the_other_digit_swaps_them():
    tab = opened().send("first", 9)
    assert tab.scenario.classes == (9, 4)
    tab.send("first", 0).send("second", 1).send("method", "least-error")
    assert not tab.notices
    assert readings(tab)["Pr(err), Least-error (ours)"] < 0.02


@pytest.mark.parametrize("query", ["k=0&row=3", "k=20&row=10", "k=195&strokes=[[2050,8050]]"])
def test_the_evidence_adds_up_to_the_log_ratio(query):
    tab = opened(f"section=draw&{query}")
    total = readings(tab)["Log-ratio over its rival"]
    assert table(tab, "evidence").evidence.sum() == pytest.approx(total, abs=1e-4)
    assert f"{total:+.1f}" in tab.html("sum")


def test_evidence_for_the_digit_read_is_blue_and_first_in_the_key():
    tab = opened("section=draw&row=3")
    pixels = traces(tab, "evidence")[0]
    assert pixels["colorbar"]["ticktext"][0] == f"for {readings(tab)['Digit read']}"
    assert pixels["colorscale"][0][1] == tint(P.colour, 1)
    for_it = table(tab, "evidence").evidence[:196]
    assert np.ravel(pixels["z"]) == pytest.approx(-for_it, abs=1e-3)


@pytest.mark.parametrize("row", [1, 125])
def test_the_matches_that_the_digit_read_wins_stand_out(row):
    tab = opened(f"section=ten&row={row}")
    wins = traces(tab, "matches")[-1]
    ends = np.array([wins["x"], wins["y"]], dtype=float).T.reshape(-1, 3, 2)[:, :2]
    joined = np.rint(10 * np.arctan2(ends[..., 0], ends[..., 1]) / (2 * np.pi)) % 10
    won = table(tab, "matches").query(f"winner == {readings(tab)['Digit read']}")
    assert joined.tolist() == won[["winner", "loser"]].to_numpy().tolist()


def test_a_drawing_outlasts_other_actions_and_its_link():
    tab = opened("section=draw").slide("strokes", on_pad(3, 30, 60 + 5j))
    tab.slide("k", 50).send("section", "pen").send("section", "ten")
    assert readings(Tab(tab.link))["Digit read"] == 3
    assert "<b>3</b>" in tab.html("reading")
    assert not tab.slide("row", 8).items["strokes"]["strokes"]
    before = np.sum(tab.items["strokes"]["ink"])
    assert np.sum(tab.slide("strokes", on_pad(1)).items["strokes"]["ink"]) == before > 0
    assert "Draw on the pad" in tab.press("clear").html("reading")


@pytest.mark.parametrize("strokes", [[[]], [[10_000]], [[5] * (MOST_POINTS + 1)], "ink"])
def test_an_impossible_drawing_is_refused(strokes):
    tab = opened("section=draw").slide("strokes", strokes)
    assert tab.notices and not tab.scenario.strokes


def test_each_digit_of_the_gallery_opens_on_a_cycle():
    tab = opened("section=ten")
    gallery = table(tab, "cyclic")
    assert len(gallery) == readings(tab)["No outright winner"] > 0
    assert gallery.wrong.mean() == readings(tab)["Pr(err), no outright winner"]
    pictures = [trace for trace in traces(tab, "cyclic") if trace["type"] == "heatmap"]
    for trace, listed in zip(pictures, gallery.itertuples(), strict=True):
        found = readings(tab.send(trace["meta"]["event"], trace["customdata"][0]))
        assert found["Digits in the top cycle"] >= 3
        assert (found["Digit read"] != listed.digit) == listed.wrong
        assert "no digit wins outright" in tab.html("reading")
        marker = traces(tab, "cyclic")[-1]
        assert marker["x"][0] < trace["x"][0] < trace["x"][-1] < marker["x"][1]
        assert marker["y"][0] < trace["y"][0] < trace["y"][-1] < marker["y"][2]
    assert table(tab.slide("k", 0), "cyclic").empty


@pytest.mark.parametrize(
    ("query", "helps"),
    [
        ("thicker=2", True),
        ("thicker=3", True),
        ("thicker=0", False),
        ("thicker=0&slant=0.3", False),
    ],
)
def test_the_pen_says_where_the_correction_helps(query, helps):
    tab = opened(f"section=pen&{query}")
    verdict, found = tab.html("verdict"), readings(tab)
    assert ("correction helps" in verdict) == helps
    fixed, broken = map(int, re.search(r"fixes (\d+) digits and breaks (\d+)", verdict).groups())
    assert (fixed - broken) / 1700 == pytest.approx(SCREEN.gain.saved(tab.scenario))
    assert table(tab, "steals").iloc[:, 1:].sum().sum() == round(1700 * found["Pr(err), plain"])
    for name, count in (("fixed", fixed), ("broken", broken)):
        listed = table(tab, name)
        assert (listed["misread as"] != listed.digit).all()
        assert f"{len(listed)} of {count}," in tab.items[name]["about"]


@pytest.mark.parametrize(
    "query",
    [
        "first=3&second=8&k=7&seed=2",
        f"section=draw&strokes={on_pad(5)}",
        "section=ten&row=5&strokes=[[2030,2070]]",
        "section=pen&thicker=1&slant=-0.2",
    ],
)
def test_the_script_prints_the_numbers_of_the_screen(query, capsys):
    tab = opened(query)
    exec(SCREEN.script(tab.scenario), {})
    printed = dict(line.lower().rsplit(" ", 1) for line in capsys.readouterr().out.splitlines())
    for name, value in readings(tab).items():
        assert float(printed[name.lower()]) == pytest.approx(value)


@pytest.mark.parametrize("section", SECTIONS)
def test_every_chart_and_table_exports(section):
    tab = opened(f"section={section}")
    for name, spec in list(tab.items.items()):
        if spec["kind"] in ("Chart", "Table"):
            assert len(table(tab, name)) and tab.export(name, "tex").isascii()


def test_a_k_between_the_stops_opens_on_the_one_below():
    assert opened("k=33").items["k"]["value"] == 30 in KS


@pytest.mark.parametrize("section", ["two", "ten", "pen"])
def test_sections_with_errors_can_be_swept_and_compared_with_another(section):
    tab = opened("section=ten&k=0").send("pin").send("section", section).slide("k", 5)
    assert tab.regions["drawer"] and "refusal" not in tab.items
    tab.send("pin", False).send("tool", "sweep")
    assert any(tab.items[name]["kind"] == "Chart" for name in tab.regions["drawer"])
    assert not tab.notices
