"""Imports go one way: hosts → boards → lrcore, and the core needs none of the rest."""

import ast
import subprocess
import sys

import networkx as nx
import pytest

from lrcore.samples import APP_FOLDER

CORE = "helpers classes ratio_test correction offsets examples"
CORE += " tournament one_row plane_game forests"
EXPERIMENTS = "experiment experiment_scenario hmm words sources significance digits"
OWN_DATA = "rescoring samples splits tables cli"
HEAVY = ["streamlit", "starlette", "scipy", "pandas", "sklearn", "pyarrow", "plotly"]


def imports(folder):
    """(module, what it imports), each as a list of names, wherever in the module it does so."""
    for path in (APP_FOLDER / folder).rglob("*.py"):
        module = list(path.relative_to(APP_FOLDER).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((module, f"{prefix}{each.name}".split(".")) for each in node.names)


def test_every_part_of_lrcore_has_its_place():
    parts = {path.stem for path in (APP_FOLDER / "lrcore").glob("[a-z]*")} - {"py"}
    assert parts == set(f"{CORE} {EXPERIMENTS} {OWN_DATA}".split())


def test_the_core_imports_only_the_core():
    beyond = [["lrcore", part] for part in f"{EXPERIMENTS} {OWN_DATA}".split()]
    core = [(module, name) for module, name in imports("lrcore") if module[1] in CORE.split()]
    assert not [(module, name) for module, name in core if name[:2] in beyond]


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("lrcore", ["pages", "plotly", "starlette", "contourpy"]),
        ("lrcore/tables/files", ["lrcore.tables.learning", "lrcore.tables.analysis"]),
        ("lrcore/tables/learning", ["lrcore.tables.analysis"]),
        ("pages/boards", ["streamlit", "starlette", "pages.shell", "pages.site"]),
        ("pages", ["benchmarks", "tests"]),
    ],
)
def test_imports_go_one_way(folder, barred):
    barred = [name.split(".") for name in barred]
    found = list(imports(folder))
    assert found
    assert not [(module, name) for module, name in found for x in barred if name[: len(x)] == x]


def test_no_two_modules_or_packages_need_each_other():
    """Each import is an arrow between the two neighbours, in one folder, that it leads across."""
    arrows = nx.DiGraph()
    for module, name in [*imports("lrcore"), *imports("pages")]:
        depth = next((n for n, (a, b) in enumerate(zip(module, name, strict=False)) if a != b), 0)
        target = APP_FOLDER.joinpath(*name[: depth + 1])
        if not (target.is_dir() or target.with_suffix(".py").is_file()):
            name = [*name[:depth], "__init__"]
        if depth and module[depth:] != name[depth:] and module != ["lrcore", "__init__"]:
            arrows.add_edge(".".join(module[: depth + 1]), ".".join(name[: depth + 1]))
    assert not [part for part in nx.strongly_connected_components(arrows) if len(part) > 1]


def test_generated_classes_are_drawn_without_a_host_or_a_heavy_library():
    script = f"""
import sys
sys.modules.update(dict.fromkeys({HEAVY}))
from pages.boards import PATHS, screen
from tests.pages.tab import Tab

for view in PATHS:
    screen(view)
for view in ("home", "decisions", "correction", "game", "forests"):
    for tool in ("", "sweep", "share"):
        tab = Tab(f"v=2&view={{view}}&tool={{tool}}")
        assert tab.regions["stage"] and not tab.notices, (view, tab.notices)
assert "full dashboard" in Tab("view=forests").send("source", "glass").notices[0]
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=APP_FOLDER, capture_output=True)
    assert not done.returncode, done.stderr.decode()
