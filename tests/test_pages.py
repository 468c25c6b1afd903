"""The three live pages without a browser."""

import ast
import io
import re
from contextlib import redirect_stdout

import networkx as nx
import numpy as np
import orjson
import plotly.graph_objects as go
import pytest

from lrcore import examples, samples
from lrcore.samples import APP_FOLDER
from lrcore.scenarios import CorrectionScenario, ForestScenario, GameScenario, Pair
from pages.ui import downloads, live
from pages.ui.figures.base import table
from pages.views import (
    correction,
    correction_words,
    forest_board,
    forest_study,
    forest_words,
    game_board,
)

TYPED = Pair.values(*examples.random_pair(4))
SCENARIOS = [
    *((correction, CorrectionScenario(**f)) for f in examples.CORRECTION_EXAMPLES.values()),
    (correction, CorrectionScenario(source="random", dim=7, model="fitted")),
    (game_board, GameScenario(strategy="tree", gate=2, pinned=GameScenario())),
    *((forest_board, ForestScenario(source=s)) for s in [*examples.FOREST_EXAMPLES, "random"]),
    *((forest_board, ForestScenario(source=s, method="joint")) for s in samples.FEATURES),
    (forest_board, ForestScenario(source="given", pair=TYPED, samples=40)),
]
each_scenario = pytest.mark.parametrize(("view", "scenario"), SCENARIOS, ids=range(len(SCENARIOS)))


@each_scenario
def test_every_figure_is_valid_plotly_and_exports_its_numbers(view, scenario):
    charts = [item for item in view.items(scenario) if isinstance(item, live.Chart)]
    assert len(charts) >= 4
    for chart in charts:
        assert go.Figure(orjson.loads(chart.encoded[1])["figure"]).data
        assert {"series", "x", "y"} <= set(table(chart.figure))


@each_scenario
def test_every_slider_works_at_both_ends(view, scenario):
    for slider in (item for item in view.items(scenario) if isinstance(item, live.Slider)):
        for end in (slider.stops[0], slider.stops[-1]):
            items = view.items(view.changed(scenario, {slider.name: end}))
            assert next(item.value for item in items if item.name == slider.name) == end
            notes = "".join(str(item.html) for item in items if isinstance(item, live.Note))
            assert not re.search(r"\b(nan|inf)\b", notes)


@each_scenario
def test_the_copied_script_prints_the_numbers_on_screen(view, scenario):
    if view is correction:
        script = correction_words.script(scenario, view.study(scenario))
    elif view is forest_board:
        script = forest_words.script(scenario, forest_study.study(scenario))
    else:
        script = view.script(scenario)
    with redirect_stdout(io.StringIO()) as printed:
        exec(script, {})
    lines = [line for line in printed.getvalue().splitlines() if not line.startswith("Winner")]
    numbers = sorted(float(line.split()[-1]) for line in lines)
    assert numbers == pytest.approx(sorted(each.value for each in view.readings(scenario)))


@pytest.mark.parametrize(
    ("example", "says"),
    [
        ("It helps: a shifted population", "helps here"),
        ("It helps, in one dimension", "helps here"),
        ("It hurts: exact models", "hurts here.*exact"),
        ("No correction: equal covariances", "No correction"),
    ],
)
def test_the_presets_get_the_verdict_that_they_promise(example, says):
    items = correction.items(CorrectionScenario(**examples.CORRECTION_EXAMPLES[example]))
    assert re.search(says, next(item.html for item in items if item.name == "verdict"))


@pytest.mark.parametrize("unit", [1e-12, 1e12])
@pytest.mark.parametrize("gap", [0, 1e6])
def test_identical_and_remote_classes_in_any_units_still_draw(unit, gap):
    cov = (unit**2 * np.eye(2)).tolist()
    pair = {"mean_p": [0, 0], "cov_p": cov, "mean_q": [gap * unit, 0], "cov_q": cov}
    assert correction.items(CorrectionScenario(pair=pair))
    assert forest_board.items(ForestScenario(source="given", pair=pair))


def test_moving_k_recomputes_nothing():
    first, second = (forest_board.items(ForestScenario(k=k)) for k in (1, 9))
    assert all(a is b for a, b in zip(first, second, strict=True) if isinstance(a, live.Chart))


def test_the_game_opens_on_a_cycle_and_the_button_visits_others():
    scenario, visited = GameScenario(), set()
    for _ in range(4):
        visited.add(at := game_board.point(scenario))
        assert game_board.game(scenario).at(at).triangles
        scenario = game_board.changed(scenario, {"next": True})
    assert len(visited) == 4


def test_graphml_holds_the_forests_at_k():
    found = forest_study.study(ForestScenario())
    graph = nx.parse_graphml(downloads.forests_graphml(found.paths[1], 2, found.names))
    in_p = {frozenset(ends) for *ends, data in graph.edges(data=True) if "weight_p" in data}
    assert in_p == {frozenset(str(v + 1) for v in edge) for edge in found.paths[1].edges(2)[0]}


@pytest.mark.parametrize("page", ["correction", "tournaments", "forests"])
def test_every_tool_and_lesson_opens(open_page, page):
    app = open_page(page)
    for tool in app.pills[0].options:
        assert not app.pills[0].set_value(tool).run().exception
        if tool == "Sweep":
            for parameter in app.selectbox[-1].options:
                assert not app.selectbox[-1].set_value(parameter).run().exception
        assert not app.warning
    for lesson in next(box for box in app.selectbox if box.label == "Lesson").options:
        next(box for box in app.selectbox if box.label == "Lesson").set_value(lesson).run()
        assert not app.exception and not app.warning


def test_an_impossible_matrix_gets_a_message_and_keeps_what_was_typed(open_page):
    app = open_page("correction")
    app.pills[0].set_value("Type the classes").run()
    app.text_area[1].set_value("1 2\n2 1")
    app.button[0].click().run()
    assert "Class i: the covariance is not positive definite" in app.error[0].value
    assert app.text_area[1].value == "1 2\n2 1"
    app.text_area[1].set_value("2 1\n1 2")
    app.button[0].click().run()
    assert not app.error and app.session_state["correction"].pair.cov_p == ((2, 1), (1, 2))


def test_a_bad_link_shows_a_notice_and_a_link_to_an_upload_explains_itself(open_page):
    assert "“dim” is back at its default" in open_page("forests", dim="1e9").warning[0].value
    app = open_page("forests", source="own")
    assert "upload one under Your data" in app.warning[0].value
    assert not app.button[0].click().run().warning


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("lrcore", ("pages", "plotly", "streamlit")),
        ("pages/ui", ("pages.views",)),
        ("pages/ui/figures", ("streamlit", "pages.ui.live")),
        ("pages", ("scipy", "sklearn", "benchmarks")),
    ],
)
def test_imports_go_one_way(folder, barred):
    for path in (APP_FOLDER / folder).rglob("*.py"):
        if path.name == "dashboard.py":  # the launcher
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert not any((prefix + each.name).startswith(barred) for each in node.names), path
