"""Imports go one way: hosts → boards → lrcore, and the papers' maths needs none of the rest."""

import ast
import subprocess
import sys

import pytest

from lrcore.samples import APP_FOLDER

BEYOND_THE_PAPERS = ["learning", "rescoring", "experiment", "tables", "analysis", "cli"]
PAPERS = ["gaussian", "discrete", "families", "error", "quadratic", "ratio_test", "offsets"]
PAPERS += ["correction", "one_row", "tournament", "forests"]
HEAVY = ["streamlit", "starlette", "scipy", "pandas", "sklearn", "pyarrow", "plotly"]


@pytest.mark.parametrize(
    ("part", "barred"),
    [
        ("lrcore", ["pages", "plotly", "streamlit", "starlette", "contourpy"]),
        *((f"lrcore/{part}", [f"lrcore.{x}" for x in BEYOND_THE_PAPERS]) for part in PAPERS),
        ("pages/boards", ["streamlit", "starlette", "pages.shell", "pages.site"]),
        ("pages", ["benchmarks", "tests"]),
    ],
)
def test_imports_go_one_way(part, barred):
    paths = [*(APP_FOLDER / part).rglob("*.py"), *APP_FOLDER.glob(f"{part}.py")]
    assert paths
    for path in set(paths) - {APP_FOLDER / "lrcore/dashboard.py"}:  # the launcher
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = [f"{prefix}{each.name}." for each in node.names]
                assert not [n for n in names for x in barred if n.startswith(f"{x}.")], path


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
