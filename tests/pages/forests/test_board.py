"""What /forests shows, against the core and against its own words."""

import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from lrcore import error_probability, examples, forest_path, samples, splits, table_path
from pages.boards.forests import SCREEN
from pages.boards.kit.text import number, shortened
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


def drawn_edges(tab, name, k):
    """(side, s, t) of each line of a graph at frame k."""
    traces = (x for x in tab.items[name]["figure"]["data"] if "Forest" in x["legendgroup"])
    pieces = (piece for trace in traces for piece in trace["meta"]["pieces"])
    return {tuple(value) for _, _, start, _, _, value in pieces if start <= k}


@pytest.mark.parametrize("saved", [x for x in EXPORTS if x["link"].startswith("/forests")])
def test_a_released_link_keeps_its_numbers(saved):
    tab = Tab("view=forests&" + saved["link"].partition("?")[2])
    assert not tab.notices
    readings = {each.name: each.value for each in SCREEN.readings(tab.scenario)}
    assert list(readings) == list(saved["readings"])
    assert readings == pytest.approx(saved["readings"], rel=1e-9, abs=1e-12)


def test_a_released_link_and_file_keep_their_pin():
    link, expected = json.loads((SAVED / "format-1-links.json").read_text("utf-8"))["forests"]
    now, notices = open_file((SAVED / "format-1-forests.json").read_text("utf-8"))
    assert (Tab(link).scenario, notices) == (now, [])
    values = [each.value for setting in (now, now.pinned) for each in SCREEN.readings(setting)]
    assert values == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("source", examples.FOREST_EXAMPLES)
@pytest.mark.parametrize("method", ["joint", "least-error"])
def test_every_frame_of_the_graph_and_the_curves_is_the_cores(source, method):
    tab = opened(f"source={source}&method={method}")
    path = forest_path(*examples.FOREST_EXAMPLES[source].make(), method)
    title = tab.items[f"graph-{method}"]["title"]
    assert ("ours" in title) == (method == "least-error")
    assert numbers(tab, "error", f"error, {title}") == pytest.approx(path.error[:])
    assert numbers(tab, "divergence", f"Ĵ, {title}") == pytest.approx(path.j_divergence)
    for k in range(path.p.dim):
        edges = {(side, *e) for side, f in zip("ij", path.edges(k), strict=True) for e in f}
        assert drawn_edges(tab, f"graph-{method}", k) == edges
        assert f"<b>{number(path.j_divergence[k])}</b>" in tab.items["formula"]["html"][k]


@pytest.mark.parametrize(
    "query",
    [
        *(f"source={name}" for name in examples.FOREST_EXAMPLES),
        *(f"source=random&dim={2 + 3 * seed}&seed={seed}&method=joint" for seed in range(5)),
        "source=trees&method=least-error",
        "source=trees&samples=10",
        "source=glass",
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


def test_the_j_bounds_are_for_the_bayes_test_and_the_upper_for_gaussians_only():
    gaussian, discrete = (columns(opened(f"source={x}"), "error") for x in ("block", "binary"))
    lower, upper = (f"{end} J bound on the Bayes error" for end in ("lower", "upper"))
    assert float(gaussian[lower][0]) < float(gaussian["Bayes error"][0]) < float(gaussian[upper][0])
    assert float(discrete[lower][0]) < float(discrete["Bayes error"][0])
    assert upper not in discrete


def test_kruskals_steps_accept_just_the_edges_that_the_forest_holds():
    tab = opened("source=breast_cancer&method=joint")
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
    assert f"chose k\u00a0=\u00a0{path.chosen_k}." in tab.html("verdict")
    *terms, total = numbers(tab, "terms", "log-odds of i")
    assert [sum(terms), total] == pytest.approx([path.held_out.log_odds[6, 11]] * 2, abs=1e-3)
    wrong = sum(numbers(tab, "confusion", x)[1] for x in ("i called j", "j called i"))
    assert wrong == path.held_out.wrong[6].sum()
    assert numbers(tab, "boosting", "held-out error") == pytest.approx(
        path.boosting().held_out.error
    )
    roc = columns(tab, "roc")
    assert list(roc) == ["method", "k", "share of j called i", "share of i called i"]


def test_speakers_are_the_units_of_chance():
    """Five held-out speakers can never make a difference significant."""
    verdicts = opened("source=vowel&first=0&second=1&samples=20").items["verdict"]["html"]
    assert not any("err less" in html for html in verdicts)


@pytest.mark.parametrize(
    "query",
    [
        "method=least-error",
        "source=random&dim=7&seed=3&method=joint&k=50",
        "source=binary&samples=60",
        "source=zoo&second=3",
        "source=trees&method=hand&hand=[[[1,2]],[[0,5],[1,6]]]",
        TYPED,
    ],
)
def test_the_script_prints_the_numbers_on_screen(query, capsys):
    tab = opened(query + "&tool=share")
    exec(tab.items["script"]["text"], {})
    printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    readings = [each.value for each in SCREEN.readings(tab.scenario)]
    assert printed[::2] + printed[1::2] == pytest.approx(readings)
    assert f"{printed[-1]:.2%}" in tab.html("verdict")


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


def test_generated_classes_need_no_heavy_library():
    code = (
        "import sys; from tests.pages.tab import Tab, open_file\n"
        "tab = Tab('v=2&view=forests&panel=boundary&tool=share').send('source', 'binary')\n"
        "assert not tab.send('source', 'random').notices\n"
        "assert not {'pandas', 'scipy', 'sklearn', 'streamlit', 'networkx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=SAVED.parents[1])
