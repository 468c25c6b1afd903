"""What publishing refuses, and what it leaves alone. tests/browser looks at the site itself."""

import os
import shutil
import sys
import tomllib
from itertools import count

import pytest

from lrcore.cli import main
from lrcore.samples import APP_FOLDER
from pages.site import folder as folders
from pages.site.runtime import run
from tests.pages.frame.test_courses import COURSE


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def install(tmp_path):
    """Put a tiny site in tmp_path/site, and give the subfolder that is its own."""
    numbers = count()

    def put(text, runtime="lrcore-runtime-1"):
        own = f"lrcore-course-{next(numbers)}"
        made = tmp_path / own
        files = dict.fromkeys(["index.html", f"{own}/site.js", f"{own}/site.css"], text)
        for name, content in (files | {f"{runtime}/python": runtime}).items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).write_text(content)
        folders.install(made, own, tmp_path / "site")
        return tmp_path / "site" / own

    return put


def test_a_runtime_is_written_once_and_goes_with_its_last_site(install, tmp_path):
    python = install("one").parent / "lrcore-runtime-1/python"
    os.utime(python, (0, 0))
    install("two")
    assert python.stat().st_mtime == 0
    install("three", "lrcore-runtime-2")
    assert not python.parent.exists()


def test_a_folder_that_holds_only_a_repository_is_taken(install, tmp_path):
    (tmp_path / "site/.git").mkdir(parents=True)
    (tmp_path / "site/.git/HEAD").write_text("mine")
    install("one")
    assert {".git/HEAD": "mine", "index.html": "one"}.items() < contents(tmp_path / "site").items()


def test_a_second_site_replaces_the_first_and_leaves_a_users_files(install, tmp_path):
    first, site = install("one"), tmp_path / "site"
    second = install("two")
    assert not first.exists()
    for path in (site / "CNAME", second / "notes.txt", second / "site.css"):
        path.write_text("mine")
    third = install("three")
    left = {name: text for name, text in contents(site).items() if third.name not in name}
    mine = ["CNAME", f"{second.name}/notes.txt", f"{second.name}/site.css"]
    assert left == dict.fromkeys(mine, "mine") | {
        "index.html": "three",
        "lrcore-runtime-1/python": "lrcore-runtime-1",
    }


def test_an_edited_index_is_kept(install, tmp_path):
    install("one")
    (tmp_path / "site/index.html").write_text("mine")
    before = contents(tmp_path / "site")
    with pytest.raises(ValueError, match="has been edited"):
        install("two")
    assert contents(tmp_path / "site") == before


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("copied", range(3))
def test_an_interrupted_run_harms_no_site_and_the_next_clears_it_away(
    install, tmp_path, monkeypatch, is_first, copied
):
    if not is_first:
        install("one")
    before = contents(tmp_path / "site")
    copy, calls = shutil.copyfile, count()

    def interrupted(source, target):
        if next(calls) == copied:
            raise KeyboardInterrupt
        return copy(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", interrupted)
        install("two")
    assert before.items() <= contents(tmp_path / "site").items()
    last = install("three")
    left = {path.name for path in last.parent.iterdir()}
    assert left == {"index.html", "lrcore-runtime-1", last.name}


@pytest.mark.parametrize(("target", "why"), [(".", "did not write"), ("index.html", "is a file")])
def test_what_lrcore_did_not_write_is_refused(tmp_path, capsys, target, why):
    (tmp_path / "index.html").write_text("mine")
    assert main(["publish", str(tmp_path / target)]) == 2
    assert why in capsys.readouterr().err
    assert contents(tmp_path) == {"index.html": "mine"}


@pytest.mark.parametrize(
    ("course", "why"),
    [
        (COURSE.replace("k = 2", "k = -2").encode(), "step 2, “Two edges”"),
        (COURSE.replace('["k"]', '["edges"]').encode(), "step 2, “Two edges”"),
        (b"lrcore_course = 1", "no steps"),
        (COURSE.replace("A test", "Café").encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_course_is_named_and_nothing_is_written(tmp_path, capsys, course, why):
    (tmp_path / "week.toml").write_bytes(course)
    assert main(["publish", str(tmp_path / "site"), "--course", str(tmp_path / "week.toml")]) == 2
    assert why in (said := capsys.readouterr().err) and "week.toml" in said
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("tool", ["node", "npm"])
def test_a_missing_tool_is_named(tmp_path, capsys, monkeypatch, tool):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda name: None if name == tool else name)
    assert main(["publish", str(tmp_path / "site")]) == 2
    assert f"needs {tool}," in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_a_site_has_the_dashboards_colours():
    theme = tomllib.loads((APP_FOLDER / ".streamlit/config.toml").read_text("utf-8"))["theme"]
    halves = (APP_FOLDER / "pages/assets/site.css").read_text("utf-8").split("scheme: dark)")
    for mode, css in zip(("light", "dark"), halves, strict=True):
        for name, colour in theme[mode].items():
            words = "".join(f"-{x.lower()}" if x.isupper() else x for x in name)
            assert f"--st-{words}: {colour};" in css


def test_nothing_that_a_page_offers_needs_a_library_that_a_site_lacks():
    walk = "from tests.pages.site.offers import refusals; print(refusals())"
    assert run("trying every offer", sys.executable, "-c", walk, folder=APP_FOLDER) == "[]\n"
