"""The README and docs/: their examples run, their links resolve and their functions exist."""

import doctest
import re
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote, urlsplit

import pytest

import lrcore

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)

each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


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


@each_page
def test_examples_give_the_output_shown(page, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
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


def test_every_function_named_in_the_methods_exists():
    names = re.findall(r"`([a-z_]+(?:\.\w+)+)[`(]", prose(DOCS / "methods.md"))
    assert names
    assert not [name for name in names if not exists(name)]


def test_the_library_page_covers_every_public_name():
    text = prose(DOCS / "library.md")
    assert not [name for name in lrcore.__all__ if not re.search(rf"`{name}[`(]", text)]
