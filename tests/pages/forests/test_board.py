"""What /forests shows, against the core and against its own words."""

import csv
import io
import json
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lrcore import (
    error_probability,
    examples,
    forest_path,
    kl_divergence,
    samples,
    splits,
    table_path,
)
from pages.boards.forests import SCREEN, study
from pages.boards.forests.study import TITLES
from pages.boards.kit.text import number, shortened
from pages.shell import tabs, uploads
from tests.pages.tab import Tab, open_file

SAVED = Path(__file__).parents[2] / "saved"
EXPORTS = json.loads((SAVED / "format-1-exports.json").read_text("utf-8"))
TYPED = "&source=given&pair=" + json.dumps(
    {"mean_p": [0, 0], "cov_p": [[1, 0], [0, 1]], "mean_q": [0, 0], "cov_q": [[1, 0], [0, 1]]}
)


def opened(query=""):
    tab = Tab("v=2&view=forests&" + query)
    assert not tab.notices
    return tab


def columns(tab, name):
    head, *rows = csv.reader(io.StringIO(tab.export(name).decode("utf-8-sig")))
    return dict(zip(head, zip(*rows, strict=True), strict=True))


def numbers(tab, name, column):
    return np.array(columns(tab, name)[column], dtype=float)


def readings(tab):
    return {each.name: each.value for each in SCREEN.readings(tab.scenario)}


def bold(html):
    """The numbers of a formula."""
    return [float(x.replace("−", "-")) for x in re.findall(r"<b>([−\d.]+)</b>", html)]


def drawn_edges(tab, name, k):
    """(side, s, t) of each line of a graph at frame k."""
    traces = (x for x in tab.items[name]["figure"]["data"] if "Forest" in x["legendgroup"])
    pieces = (piece for trace in traces for piece in trace["meta"]["pieces"])
    return {tuple(value) for _, _, start, _, _, value in pieces if start <= k}


@pytest.mark.parametrize("saved", [x for x in EXPORTS if x["link"].startswith("/forests")])
def test_a_released_link_keeps_its_numbers(saved):
    tab = Tab("view=forests&" + saved["link"].partition("?")[2])
    assert not tab.notices
    same = {name: readings(tab)[name] for name in saved["readings"]}
    assert same == pytest.approx(saved["readings"], rel=1e-9, abs=1e-12)


def test_a_released_link_and_file_keep_their_pin():
    link, expected = json.loads((SAVED / "format-1-links.json").read_text("utf-8"))["forests"]
    now, notices = open_file((SAVED / "format-1-forests.json").read_text("utf-8"))
    assert (Tab(link).scenario, notices) == (now, [])
    values = [
        each.value
        for setting in (now, now.pinned)
        for each in SCREEN.readings(setting)
        if each.name in [f"{x}, {TITLES[y]}" for x in ("Ĵ", "Pr(err)") for y in setting.compared]
    ]
    assert values == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("source", examples.FOREST_EXAMPLES)
@pytest.mark.parametrize("method", ["joint", "least-error"])
def test_every_frame_of_the_graph_and_the_curves_is_the_cores(source, method):
    tab = opened(f"source={source}&method={method}&panel=divergence")
    path = forest_path(*examples.FOREST_EXAMPLES[source].make(), method)
    title = tab.items[f"graph-{method}"]["title"]
    assert ("ours" in title) == (method == "least-error")
    assert numbers(tab, "error", f"error, {title}") == pytest.approx(path.error[:])
    assert numbers(tab, "divergence", f"Ĵ/J, {title}") == pytest.approx(
        path.j_divergence / path.true_j
    )
    for k in range(path.p.dim):
        edges = {(side, *e) for side, f in zip("ij", path.edges(k), strict=True) for e in f}
        assert drawn_edges(tab, f"graph-{method}", k) == edges
        assert f"<b>{number(path.j_divergence[k])}</b>" in tab.items["formula"]["html"][k]


@pytest.mark.parametrize(
    "query",
    [
        *(f"source={name}" for name in examples.FOREST_EXAMPLES),
        *(f"source=random&dim={2 + 2 * seed}&seed={seed}&method=joint" for seed in range(5)),
        "source=trees&method=least-error",
        "method=hand&hand=[[[7,8]],[[7,10]]]",
        TYPED,
    ],
)
def test_no_verdict_contradicts_its_numbers(query):
    for html in opened(query).items["verdict"]["html"]:
        tiles = re.findall(r"<b>([\d.]+)%</b><small>(.*?)</small>", html)
        (first, first_name), (second, second_name) = tiles[:2]
        assert ("tie" in re.findall(r"\w+", html)) == (first == second)
        if winner := re.search(r"<b>([\w-]+)[\w -]* forests err less", html):
            lower = first_name if float(first) < float(second) else second_name
            assert lower.lower().startswith(winner[1].lower())


def test_the_papers_methods_come_first_and_ours_after():
    tab = opened()
    told = tab.ask(events=[("source", "random"), ("dim", 23), ("seed", 901)])
    assert told["waiting"]
    assert tab.items["graph-discriminative"]["figure"]["data"]
    assert "Least-error" not in json.dumps(tab.items["error"])
    assert "Least-error (ours)" in json.dumps(tab.refresh().items["error"])


def test_a_drag_shows_the_exact_errors_at_this_k_and_keeps_the_first_screen():
    tab = opened("source=random&k=17&seed=902")
    before = dict(tab.regions)
    tab.ask(events=[("dim", 60)], moving="dim")
    assert [tab.regions[x] for x in ("side", "stage")] == [before["side"], before["stage"]]
    assert f"{forest_path(*examples.random_pair(60, 902)).error[17]:.2%}" in tab.html("verdict")


def test_letting_go_of_a_drag_tests_on_every_held_out_row():
    tab = opened("source=random&samples=40")
    tab.ask(events=[("dim", 31)], moving="dim")
    assert "on 400 rows" in tab.items["error"]["about"]
    tab.ask()
    assert "on 3,000 rows" in tab.items["error"]["about"]


@pytest.mark.parametrize(
    "query", ["", "source=random&dim=3", "source=glass", "source=random&dim=3&method=hand"]
)
def test_the_first_screen_has_at_most_six_controls(query):
    tab = opened(query)
    first_screen = tab.regions["side"] + tab.regions["stage"]
    assert sum("label" in tab.items[name] for name in first_screen) <= 6


def test_the_boundary_has_class_i_on_the_left():
    left, right = opened("panel=boundary").items["boundary"]["figure"]["layout"]["xaxis"]["range"]
    assert left > 0 > right  # a positive log-ratio says i


def test_the_last_column_of_a_map_is_the_true_classes():
    tab = opened("source=two&k=1&samples=10&tool=sweep&against=Edges+k")
    assert tab.items["swept"]["figure"]["layout"]["xaxis"]["ticktext"][-1] == "∞"
    assert tab.send("swept-point", [99, 1]).scenario.study.is_exact
    assert numbers(tab, "swept", SCREEN.gain.name)[-1] == SCREEN.gain.saved(tab.scenario)


def test_both_graphs_put_each_variable_in_the_same_place():
    tab = opened("method=least-error")
    nodes = [tab.items[f"graph-{x}"]["figure"]["data"][-1] for x in ("chow-liu", "least-error")]
    assert nodes[0] == nodes[1] == opened("k=9").items["graph-chow-liu"]["figure"]["data"][-1]


def test_the_candidates_have_three_weights_and_the_best_is_the_joint_procedures_next():
    tab = opened("source=trees&method=joint&k=0&panel=candidates")
    path = forest_path(*examples.FOREST_EXAMPLES["trees"].make(), "joint")
    shown = columns(tab, "candidates")
    for_i, for_j, both = (np.array(x, dtype=float) for x in list(shown.values())[1:])
    assert both == pytest.approx(for_i + for_j)
    assert (np.diff(np.max([for_i, for_j, both], axis=0)) <= 0).all()
    tab.send("candidates", tab.items["candidates"]["values"][0])
    assert tab.scenario.hand == tuple(map(tuple, path.edges(1)))


@pytest.mark.parametrize("query", ["source=trees", "source=binary"])
def test_what_crosses_the_boundary_is_the_error(query):
    tab = opened(query + "&panel=boundary&k=4")
    says_i = numbers(tab, "boundary", "log-ratio from") >= 0
    for title in ("Discriminative", "Least-error (ours)"):
        of_i, of_j = (numbers(tab, "boundary", f"share of class {x}, {title}") for x in "ij")
        error = numbers(tab, "error", f"error, {title}")[4]
        assert (of_i[~says_i].sum() + of_j[says_i].sum()) / 2 == pytest.approx(error, abs=1e-3)


@pytest.mark.parametrize(("source", "holds"), [("block", True), ("lopsided", False)])
def test_the_j_bounds_are_written_out_and_the_upper_fails_on_a_lopsided_table(source, holds):
    tab = opened(f"source={source}&hidden=[]")
    names = ("lower J bound on the Bayes error", "Bayes error", "upper J bound on the Bayes error")
    lower, bayes, upper = (numbers(tab, "error", name)[0] for name in names)
    assert lower < bayes
    assert (bayes < upper) == holds
    assert f"{upper:.1%}" in json.dumps(tab.items["error"])
    assert f"{bayes:.2%}" in tab.html("verdict")


def test_the_joint_pass_is_set_against_the_larger_j_of_two_passes():
    tab = opened("source=trees&method=joint&panel=divergence")
    largest = forest_path(*examples.FOREST_EXAMPLES["trees"].make())
    assert readings(tab)["Ĵ, Joint"] < readings(tab)["Ĵ, Discriminative"]
    assert number(largest.j_divergence[4]) in tab.html("verdict")
    shares = numbers(tab, "divergence", "Ĵ/J, Discriminative")
    assert shares == pytest.approx(largest.j_divergence / largest.true_j)


@pytest.mark.parametrize("query", ["dim=5", "dim=8", "dim=6&samples=30"])
@pytest.mark.parametrize("method", ["discriminative", "joint"])
def test_every_loop_that_kruskal_refuses_is_in_the_picture(query, method):
    loops = 0
    for seed, forest in product(range(1 if "samples" in query else 4), range(4)):
        tab = opened(f"source=random&{query}&method={method}&seed={seed}&forest={forest}")
        traces = tab.items["kruskal"]["figure"]["data"]
        nodes = np.column_stack([traces[-2]["x"], traces[-2]["y"]])
        for step, said in enumerate(tab.items["candidate"]["html"]):
            if "close a loop" in said:
                loops += 1
                lines = lines_at([x for x in traces if x["name"]], step, nodes)
                (loop,) = nx.cycle_basis(lines)
                lit = lines_at(traces[:2], step, nodes)
                assert set(loop) == set(lit) >= {int(x) - 1 for x in re.findall(r"\d+", said)[:2]}
    assert loops


def lines_at(traces, frame, nodes):
    """The graph that these traces draw in one frame, read from where their lines end."""
    graph = nx.Graph()
    for trace in traces:
        for x, y, start, stop, *_ in trace["meta"]["pieces"]:
            if start <= frame < (stop or np.inf):
                ends = np.column_stack([x, y])[[0, -1], None]
                graph.add_edge(*np.linalg.norm(ends - nodes, axis=2).argmin(axis=1))
    return graph


@pytest.mark.parametrize("query", ["k=2", "source=trees&method=joint&k=5", "source=glass&k=3"])
def test_a_forests_csv_and_matrix_hold_the_edges_on_show(query):
    tab = opened(query + "&panel=adjacency")
    for method in tab.scenario.compared:
        drawn = drawn_edges(tab, f"graph-{method}", tab.scenario.k)
        names, *matrix = columns(tab, f"adjacency-{method}").values()
        matrix = np.array(matrix, dtype=int).T
        ones = {("i", s, t) for s, t in np.argwhere(matrix == 1)}
        assert ones | {("j", s, t) for t, s in np.argwhere(matrix == -1)} == drawn
        _, first, second, _ = columns(tab, f"graph-{method}").values()
        assert sorted(zip(first, second, strict=True)) == sorted(
            (names[s], names[t]) for _, s, t in drawn
        )
    left = columns(tab.send("layer", "Forest of class j"), "graph-chow-liu")["forest"]
    assert len(set(left)) == 1


@pytest.mark.parametrize(("whose", "s", "t"), [("i", 7, 9), ("j", 8, 10), ("i", 0, 1)])
def test_pointing_at_an_edge_gives_its_weight_as_two_means_of_its_evidence(whose, s, t):
    tab = opened().send("pointed", [whose, s, t])
    classes = examples.FOREST_EXAMPLES["block"].make()
    own, other = (x.cov[np.ix_([s, t], [s, t])] for x in classes[:: 1 if whose == "i" else -1])
    z, weights = np.polynomial.hermite_e.hermegauss(3)  # exact for a quadratic
    grid, mass = np.array(list(product(z, z))), np.outer(weights, weights).ravel() / (2 * np.pi)
    means = []
    for cov in (own, other):
        x = grid @ np.linalg.cholesky(cov).T
        joined = stats.multivariate_normal(cov=own).logpdf(x)
        means.append(mass @ (joined - stats.norm.logpdf(x).sum(axis=1)))
    assert bold(tab.html("psi")) == pytest.approx([means[0] - means[1], *means], abs=5e-4)
    if whose == "i":
        assert bold(tab.html("equation-3")) == pytest.approx([means[0]], abs=5e-4)


@pytest.mark.parametrize("query", ["source=two", "source=two&samples=200", "source=binary"])
def test_without_its_edge_a_pair_keeps_its_values_and_loses_its_dependence(query):
    whose, *shown = columns(opened(query + '&panel=edge&pointed=["i",0,1]'), "edge").values()
    x, y, unpaired = np.array(shown, dtype=float)[:, np.equal(whose, "i")]
    assert sorted(y) == sorted(unpaired)
    assert abs(np.corrcoef(x, unpaired)[0, 1]) < 0.25 < abs(np.corrcoef(x, y)[0, 1])


def test_equation_2_gives_how_much_nearer_the_edges_bring_chow_lius_forest():
    path = forest_path(*examples.FOREST_EXAMPLES["block"].make(), "chow-liu")
    none, four = (kl_divergence(path.p, path.models(k)[0]) for k in (0, 4))
    assert bold(opened().html("equation-2")) == pytest.approx([none - four], abs=5e-4)


def test_only_edges_that_add_to_j_are_offered_next():
    for k, offered in [(0, True), (4, False)]:
        assert bool(opened(f"panel=candidates&k={k}").items["candidates"]["values"]) == offered


def test_with_rows_this_draw_comes_first_and_the_verdict_is_on_the_mean_of_many():
    tab = opened("source=redundant&k=5")
    tab.ask(events=[("samples", 30)])
    assert "In this draw" in tab.html("verdict")
    classes = examples.FOREST_EXAMPLES["redundant"].make()
    draws = [splits.sampled_split(*classes, 30, seed) for seed in range(study.DRAWS)]
    before, after = (
        np.array([table_path(*split, method, "gaussian").held_out.error for split in draws])
        for method in ("chow-liu", "discriminative")
    )
    verdict = tab.refresh().html("verdict")
    assert f"in {np.sum(after[:, 5] < before[:, 5])} of {study.DRAWS} draws" in verdict
    assert "hurts on average" in verdict
    assert f"<b>{after[:, 5].mean():.2%}</b>" in verdict
    assert numbers(tab, "error", "Discriminative, mean") == pytest.approx(after.mean(axis=0))
    assert SCREEN.gain.saved(tab.scenario) == pytest.approx(np.mean(before - after, axis=0)[5])
    tab.press("reseed")
    assert numbers(tab, "error", "error, Discriminative") == pytest.approx(after[1])
    assert numbers(tab, "error", "Discriminative, mean") == pytest.approx(after.mean(axis=0))


def test_kruskals_steps_accept_just_the_edges_that_the_forest_holds():
    tab = opened("source=breast_cancer&method=joint&k=29")
    for forest, name in ((2, "i: benign"), (3, "j: malignant")):
        steps, graph = columns(tab.send("forest", forest), "kruskal"), columns(tab, "graph-joint")
        pairs = zip(steps["candidate"], steps["verdict"], strict=True)
        held = zip(graph["forest"], graph["variable s"], graph["variable t"], strict=True)
        accepted = [pair for pair, verdict in pairs if verdict == "accepted"]
        assert accepted == [f"{s} – {t}" for whose, s, t in held if whose == name][: len(accepted)]
        assert sum("accepted" in x for x in tab.items["candidate"]["html"]) == len(accepted) > 5


def test_a_table_states_the_chosen_k_and_explains_a_row():
    tab = opened("source=breast_cancer&k=6&row=11")
    path = table_path(*splits.table_split(samples.dataset("breast_cancer"), 0, 1, 5000))
    assert f"chose k\u00a0=\u00a0{path.chosen_k}" in tab.html("verdict")
    *terms, total = numbers(tab, "terms", "log-odds of i")
    assert [sum(terms), total] == pytest.approx([path.held_out.log_odds[6, 11]] * 2, abs=1e-3)
    assert numbers(tab, "boosting", "error, Held out") == pytest.approx(
        path.boosting().held_out.error
    )
    x, y = (numbers(tab, "roc", f"share of {x} called i, Discriminative") for x in "ji")
    assert np.trapezoid(y, x) == pytest.approx(path.held_out.auc(6), abs=0.01)


def test_speakers_are_the_units_of_chance():
    """Five held-out speakers can never make a difference significant."""
    verdicts = opened("source=vowel&first=0&second=1&samples=20").items["verdict"]["html"]
    assert all("may be chance" in html for html in verdicts)


@pytest.mark.parametrize(
    "query",
    [
        "method=least-error",
        "source=random&dim=7&seed=3&method=joint&k=50",
        "source=random&dim=3&seed=31&method=joint&samples=60",
        "source=zoo&second=3",
        "source=trees&method=hand&hand=[[[1,2]],[[0,5],[1,6]]]",
        TYPED,
    ],
)
def test_the_script_prints_the_numbers_on_screen(query, capsys):
    assert_script_agrees(opened(query + "&tool=share"), capsys)


def assert_script_agrees(tab, capsys):
    exec(tab.items["script"]["text"], {})
    called = {"J": "Ĵ", "Pr(err)": "Pr(err)", "mean Pr(err)": "Mean Pr(err)"}
    lines = re.findall(r"(?m)^(\S+) (.+) (\S+)$", capsys.readouterr().out)
    printed = {f"{called[what]}, {TITLES[method]}": float(x) for method, what, x in lines}
    on_screen = readings(tab)
    del on_screen["Edges used"]
    assert printed == pytest.approx(on_screen)
    assert f"{printed[f'Pr(err), {TITLES[tab.scenario.compared[1]]}']:.2%}" in tab.html("verdict")


def test_graphml_names_k_and_the_classes():
    tab = opened("source=breast_cancer&k=3&tool=share")
    assert tab.items["chow-liu-file"]["filename"] == "chow-liu-k3.graphml"
    graph = nx.parse_graphml(tab.export("chow-liu-file").decode())
    named = {"method": "Chow-Liu", "k": 3, "class_p": "i: benign", "class_q": "j: malignant"}
    assert graph.graph.items() >= named.items()
    assert [len(nx.get_edge_attributes(graph, f"weight_{x}")) for x in "pq"] == [3, 3]


def test_each_sweep_draws():
    tab = opened("source=random&dim=5&k=2&tool=sweep")
    for name in SCREEN.sweeps(tab.scenario):
        assert len(columns(tab.send("sweep", name), "swept")) == 3
    errors = numbers(tab.send("sweep", "Edges k"), "swept", "Pr(err), Chow-Liu")
    assert errors == pytest.approx(forest_path(*examples.random_pair(5), "chow-liu").error[:])


def test_forests_made_by_hand_are_scored_exactly():
    tab = opened("source=trees&k=0").send("variable", 1).send("variable", 2)
    tab.send("into", "j").send("typed-edge", "6 – 1")
    assert (tab.scenario.hand, tab.scenario.k) == ((((1, 2),), ((1, 2), (0, 5))), 2)
    p, q = examples.FOREST_EXAMPLES["trees"].make()
    models = []
    for each, edges in zip((p, q), tab.scenario.hand, strict=True):
        cov = np.diag(each.cov.diagonal())
        for s, t in edges:
            cov[s, t] = cov[t, s] = each.cov[s, t]
        models.append(type(p)(each.mean, cov))
    assert f"<b>{error_probability(p, q, models):.2%}</b><small>yours" in tab.html("verdict")
    assert Tab(tab.link).html("verdict") == tab.html("verdict")
    assert readings(tab)["Edges used"] == 2


@pytest.mark.parametrize(
    "names",
    [
        [
            f"Concentration in the blood sample of {x} (mg per litre)"
            for x in ("iron", "zinc", "tin")
        ],
        [f"questionnaire_item_number_{n:03}" for n in range(30)],
        [f"sensor reading {a} of the upstream gauge, {b}" for a in "AB" for b in ("min", "max")],
        ["short", "x" * 40, "x" * 41],
    ],
)
def test_long_names_can_be_told_apart(names):
    short = shortened(names, 16)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 20


def test_all_that_is_offered_works_without_the_libraries_that_a_site_lacks():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "scipy", "sklearn", "streamlit", "networkx"]))
from pages.boards.forests import study
from tests.pages.tab import Tab

study.DRAWS = 2
tab = Tab("v=2&view=forests&tool=share")
for source, _ in tab.send("dim", 3).items["source"]["options"]:
    for panel, _ in tab.send("source", source).items["panel"]["options"]:
        assert not tab.notices + tab.send("panel", panel).notices, (source, panel)
assert not tab.send("samples", 20).notices
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=SAVED.parents[1])


def test_the_script_reads_an_upload_as_the_page_did(tmp_path, monkeypatch, capsys):
    """With a column left out, and numbers taken as categories."""
    rng = np.random.default_rng(0)
    kind = np.arange(90) % 2
    table = {"leak": kind + rng.normal(0, 0.4, 90), "grade": rng.integers(0, 3, 90) + kind}
    table |= {"size": rng.normal(kind, 2), "kind": np.array(["oak", "elm"])[kind]}
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(table).to_csv("it's.csv", index=False)
    choices = {"holds": "features", "target": "kind", "ignore": ["leak"], "category": ["grade"]}
    shell = tabs.Tab()
    uploads.hold(shell, "first", uploads.File("it's.csv", Path("it's.csv").read_bytes(), choices))
    uploads.prepare(shell)
    tab = Tab("v=2&view=forests&tool=share", shell.upload).send("source", "own")
    assert tab.items["graph-chow-liu"]["figure"]["data"][-1]["text"] == ["grade", "size"]
    assert_script_agrees(tab, capsys)
