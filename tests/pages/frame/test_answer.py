"""What holds on every screen, one action after another."""

import csv
import io
import os
import shutil
import subprocess

import numpy as np
import pytest

from lrcore import samples
from pages.boards import PATHS, screen
from pages.boards.frame.course_files import lessons
from pages.boards.kit.cache import Upload
from pages.boards.kit.exports import as_csv, as_latex
from pages.boards.kit.text import number, percent, percents
from tests.pages.tab import Tab

VIEWS = [view for view in PATHS if view != "your_data"]


def kinds(tab, *wanted):
    return [name for name, item in tab.items.items() if item["kind"] in wanted]


@pytest.mark.parametrize("view", VIEWS)
def test_every_tool_opens_and_every_chart_and_file_exports(view):
    tab = Tab(f"view={view}")
    titles = [tab.items[name]["title"] for name in kinds(tab, "Chart")]
    assert len(set(titles)) == len(titles)
    for name in kinds(tab, "Chart", "Table"):
        head, *rows = csv.reader(io.StringIO(tab.export(name).decode("utf-8-sig")))
        assert rows and all(head[1:]) and not {"x", "y"} <= set(head), name
        latex = tab.export(name, "tex")
        assert latex.count(b"\\\\\n") == 1 + len(rows)
        assert latex.isascii() and b"(U+" not in latex, name
    for tool in [name for name in tab.regions["bar"] if name.startswith("tool-")]:
        assert tab.press(tool).regions["drawer"] and "refusal" not in tab.items
        assert all(tab.export(name) for name in kinds(tab, "Download"))
        assert not tab.notices


def test_a_pin_outlasts_lessons_on_this_page_and_on_others():
    tab = Tab("v=2&view=forests&k=2&tool=pin").press("pin").send("k", 8)
    for step in (lessons().steps[0], lessons().steps[-1], lessons().find("Few rows overfit")):
        tab.send("lesson", step.title)
    assert tab.send("back").scenario.k == 2
    assert {cells[2] for _, cells in tab.items["comparison"]["columns"][1:]} <= {
        "0.000",
        "+0.00 points",
        "0",
    }
    _, *rows = csv.reader(io.StringIO(tab.send("k", 5).export("comparison").decode("utf-8-sig")))
    a, b, gap = (np.array(row[1:], dtype=float) for row in rows)
    assert gap.any() and gap == pytest.approx(b - a)


@pytest.mark.parametrize("view", ["correction", "game", "forests"])
def test_a_lesson_in_a_link_brings_its_setting(view):
    for place, title in enumerate(screen(view).settings.lessons_1, start=1):
        chosen = Tab("view=home").send("lesson", title)
        assert "lesson-card" in chosen.items and chosen.scenario.view == view
        assert Tab(f"view={view}&lesson={place}").link == chosen.link


def test_a_file_opens_on_its_own_page_whatever_was_done_since():
    tab = Tab("v=2&view=forests&k=7&tool=share")
    saved = tab.export("save").decode()
    link = tab.send("tool", "").link
    tab.send("k", 1).send("go", "view=correction").send("prior", 0.2)
    assert tab.send("open", saved).link == link


def test_typed_classes_replace_dragged_ones_and_a_typo_changes_nothing():
    tab = Tab("view=correction")
    handle = next(h for n in kinds(tab, "Handles") for h in tab.items[n]["handles"])
    dragged = tab.send(handle["name"], [-2.5, 1]).link
    notice = tab.send("typed", ["0 0", "1 2\n2 1", "1 0", "1 0\n0 1"]).notices[0]
    assert "class i, the covariance is not positive definite" in notice and tab.link == dragged
    tab.send("typed", ["0 0", "2 1\n1 2", "1 0", "1 0\n0 1"])
    assert tab.scenario.pair.mean_p == (0, 0) and not tab.notices


@pytest.mark.parametrize("view", ["correction", "forests"])
def test_a_second_table_or_none_leaves_valid_classes_and_drops_the_pin(view):
    tab = Tab(f"view={view}", Upload("glass.csv", samples.dataset("glass")))
    tab.send("go", f"v=2&view={view}&source=own").send("first", 4).send("pin")
    assert tab.scenario.pinned.uses_upload and not tab.notices
    tab.upload = Upload("cancer.csv", samples.dataset("breast_cancer"))
    (notice,) = tab.refresh().notices
    assert "A was dropped" in notice and tab.scenario.uses_upload
    assert {tab.scenario.first, tab.scenario.second} == {0, 1}
    tab.upload = None
    assert "opening example" in tab.refresh().notices[0]
    assert tab.scenario == screen(view).settings()


def test_users_text_stays_text_in_exports():
    columns = {"=name": ["=1+1", "-x", "50% & \\input{a}"], "value": [-1.5, float("nan"), 2]}
    assert as_csv(columns).splitlines()[:3] == ["\ufeff'=name,value", "'=1+1,-1.5", "'-x,"]
    assert r"50\% \& \textbackslash{}input\{a\} & 2 \\" in as_latex(columns)
    assert as_csv({"name": ["＝1+1", "\tx"]}).splitlines()[1:] == ["'＝1+1", "'\tx"]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") or os.environ.get("LRCORE_NO_SKIP")), reason="needs pdflatex"
)
def test_a_latex_table_compiles_whatever_it_holds(tmp_path):
    cells = ["α* λ Ω ψ(i)", "D̂ᵢⱼ Ĵ", "2×10⁻⁷ ≠ 0 °C", "* [a] “b” ½ é ç", "雨 $\\end{x}\n~^"]
    table = as_latex({"[name]": cells, "x": range(len(cells))})
    assert table.isascii() and r"\^{D}\textsubscript{i}" in table
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "table.tex").write_text(start + table + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "table.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert not done.returncode, done.stdout


def test_numbers_keep_their_unit_and_show_their_difference():
    assert [percent(x) for x in (0.25, 1.2e-4, 5.4e-6, 2e-9)] == [
        "25.00%",
        "0.012%",
        "0.00054%",
        "2.0×10⁻⁷%",
    ]
    assert percents(0.01, 0.01002) == ["1.000%", "1.002%"]
    assert [number(x) for x in (-0.5, 0, -2.5e7)] == ["−0.500", "0.000", "−2.5×10⁷"]
