"""What publishing refuses, and what it leaves alone. tests/browser looks at the site itself."""

import shutil
import tomllib

import pytest
from tests.pages.kit.test_courses import COURSE

from lrcore.cli import main
from lrcore.samples import APP_FOLDER
from pages.site import folder as folders


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def install(tmp_path):
    """Put a tiny site in tmp_path/site, and give its subfolder."""

    def put(text):
        name = folders.new_name()
        (made := tmp_path / name).joinpath(name).mkdir(parents=True)
        for path in (made / "index.html", made / name / "site.js", made / name / "site.css"):
            path.write_text(text)
        folders.install(made, name, tmp_path / "site")
        return tmp_path / "site" / name

    return put


def test_a_second_site_replaces_the_first_and_leaves_a_users_files(install, tmp_path):
    first, site = install("one"), tmp_path / "site"
    second = install("two")
    assert not first.exists()
    for path in (site / "CNAME", second / "notes.txt", second / "site.css"):
        path.write_text("mine")
    third = install("three")
    left = {name: text for name, text in contents(site).items() if third.name not in name}
    mine = ["CNAME", f"{second.name}/notes.txt", f"{second.name}/site.css"]
    assert left == dict.fromkeys(mine, "mine") | {"index.html": "three"}


def test_an_edited_index_is_kept(install, tmp_path):
    install("one")
    (tmp_path / "site/index.html").write_text("mine")
    before = contents(tmp_path / "site")
    with pytest.raises(ValueError, match="has been edited"):
        install("two")
    assert contents(tmp_path / "site") == before


def test_a_failure_half_way_leaves_the_old_site_whole(install, tmp_path, monkeypatch):
    install("one")
    before, copy = contents(tmp_path / "site"), shutil.copyfile

    def full(source, target, **more):
        if str(source).endswith("index.html"):
            raise OSError("no space left")
        return copy(source, target, **more)

    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(OSError, match="no space"):
        install("two")
    assert contents(tmp_path / "site") == before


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
        (COURSE.encode("utf-16"), "utf-8"),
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
