"""The README and docs/: their examples run, and whatever they name exists."""

import doctest
import json
import re
import shlex
import sys
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pytest

import lrcore
from lrcore.cli import main
from pages.boards import PAGES, PATHS, Page
from pages.boards.frame.course_files import read_course
from tests.pages.tab import Tab

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]

each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def blocks(language):
    found = [x for page in MANUAL for x in FENCE.findall(page.read_text("utf-8"))]
    return [code for kind, code in found if kind == language]


def lines(language, start):
    return [x for code in blocks(language) for x in code.splitlines() if x.startswith(start)]


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def failures(text, name):
    """Run a page's blocks as one session: `python` must not raise, and `pycon` must match."""
    session, report = {}, []
    for block in FENCE.finditer(text):
        language, code = block.groups()
        line = text.count("\n", 0, block.start(2))
        if language == "python":
            exec(compile("\n" * line + code, name, "exec"), session)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, {}, name, name, line)
            test.globs = session
            doctest.DocTestRunner(verbose=False).run(test, out=report.append, clear_globs=False)
    return "".join(report)


def exists(name):
    try:
        resolve_name(f"lrcore.{name}")
    except (ImportError, AttributeError):
        return False
    return True


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)


@each_page
def test_examples_give_the_output_shown(page, in_a_clone):
    report = failures(page.read_text("utf-8"), page.name)
    assert not report, report


def test_a_wrong_output_is_caught():
    page = "```python\nx = 1\n```\n\n```pycon\n>>> x + 1\n{}\n```\n"
    assert not failures(page.format(2), "page")
    assert "line 6" in failures(page.format(3), "page")


@each_page
def test_relative_links_resolve(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    broken = []
    for link in re.findall(r'(?:\]\(|(?:src|href)=")([^\s)"]+)', text):
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and url.fragment not in anchors(target)):
            broken.append(link)
    assert not broken


@pytest.mark.parametrize("page", ["library.md", "methods.md"])
def test_every_name_in_a_module_exists(page):
    names = re.findall(r"`([a-z_]+(?:\.\w+)+)[`(]", prose(DOCS / page))
    members = ("met.", "bank.", "task.", "model_.")
    assert names
    assert not [name for name in names if not name.startswith(members) and not exists(name)]


def test_every_path_in_the_architecture_exists():
    pattern = r"(?:`(\w+)` in )?`((?:lrcore|pages|tests)/[\w/.]*)`"
    found = re.findall(pattern, prose(DOCS / "architecture.md"))
    assert found
    for name, path in found:
        assert "gap" in path or (ROOT / path).exists(), path  # the guide's own screen
        assert not name or name in (ROOT / path).read_text("utf-8"), name


def test_the_library_page_covers_every_public_name():
    text = prose(DOCS / "library.md")
    assert not [name for name in lrcore.__all__ if not re.search(rf"`{name}[`(]", text)]


def test_the_commands_page_has_each_option_and_no_other(capsys):
    for command in ([], ["classify"], ["rescore"], ["publish"]):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
    real = set(OPTION.findall(capsys.readouterr().out))
    assert set(OPTION.findall(prose(DOCS / "commands.md"))) == real
    elsewhere = [*lines("sh", "lrcore"), prose(ROOT / "README.md"), prose(ROOT / "CHANGELOG.md")]
    assert set(OPTION.findall(" ".join(elsewhere))) <= real


@pytest.mark.parametrize("line", [x for x in lines("sh", "lrcore") if "sample_data/" in x])
def test_commands_on_the_samples_run(line, in_a_clone):
    assert main(shlex.split(line)[1:]) == 0


@pytest.mark.parametrize("link", lines("text", "/"))
def test_example_links_open_as_written(link):
    url = urlsplit(link)
    asked = {"view": next(iter(PAGES[url.path[1:]].views))} | dict(parse_qsl(url.query))
    tab = Tab(urlencode(asked))
    assert not tab.notices
    assert asked.items() <= dict(parse_qsl(tab.link)).items()


def test_the_example_scenario_opens_as_written():
    (text,) = blocks("json")
    tab = Tab("view=home").send("open", text)
    assert not tab.notices
    assert json.loads(text)["settings"].items() <= tab.scenario.settings().items()


def test_the_example_course_opens_at_each_step():
    (text,) = blocks("toml")
    tab = Tab("view=home").send("course-open", text)
    assert not tab.notices
    for step in read_course(text).steps:
        assert not tab.send("lesson", step.title).notices
        assert step.title in tab.html("lesson-card")


def test_the_example_screen_answers(monkeypatch):
    (code,) = [each for each in blocks("python") if "SCREEN" in each]
    module = ModuleType("pages.boards.gap")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(PAGES, "gap", Page("The gap", {"gap": ""}))
    monkeypatch.setitem(PATHS, "gap", "gap")
    exec(code, vars(module))
    tab = Tab("view=gap").send("gap", 4)
    assert not tab.notices
    assert b"\n0.0,0.02275" in tab.export("error")  # the normal tail beyond 2
