"""`lrcore publish`: gather the runtime, our own code, and the answers that are made ahead."""

import gzip
import html
import json
import shutil
import sys
import tempfile
from importlib import metadata, resources
from pathlib import Path
from string import Template
from typing import Any

import lrcore
from lrcore import digits
from lrcore.samples import APP_FOLDER, SAMPLES
from pages.boards import PAGES
from pages.boards.frame.course_files import LESSONS
from pages.boards.frame.mistakes import open_course
from pages.site import folder as folders
from pages.site.runtime import HERE, bundle, compile_modules, licence, run, runtime

_PRELOADED = ["stage", "session", "chart", "controls", "handles", "paint", "plotly", "dom"]


def publish(folder: Path, course: Path | None = None) -> str:
    """Write the site, and say what was written. A `course` takes the built-in lessons' place."""
    folders.check(folder)
    lessons = _read(course) if course else LESSONS.read_text("utf-8")
    kept, name = runtime(), folders.new_name()
    with tempfile.TemporaryDirectory() as work:
        app, made = Path(work, "app"), Path(work, "site")
        files = made / name
        shutil.copytree(kept / "site", files)
        _copy_app(app, lessons)
        ready = _make_ready(app, files)
        compile_modules(kept / "pyodide", app)
        bundle(files / "lrcore", app, app.rglob("*"))
        _copy_assets(files)
        (made / folders.INDEX).write_text(_index(name, ready, course is not None), "utf-8")
        size = gzipped_size(made)
        folders.install(made, name, folder)
    lines = [f"Wrote {folder / folders.INDEX} and {name}/ beside it, {size / 1e6:.1f} MB gzipped."]
    lines += [f"The step “{x}” needs a table: it points to the dashboard." for x in ready["away"]]
    look = "python -m http.server --bind 127.0.0.1"
    return "\n".join([*lines, f"Put the folder on any web server. To try it, run in it: {look}"])


def gzipped_size(folder: Path) -> int:
    return sum(len(gzip.compress(x.read_bytes(), 6)) for x in folder.rglob("*") if x.is_file())


def _read(path: Path) -> str:
    text, course = open_course(path)
    if not course.steps:
        raise ValueError(f"{path}: the course has no steps")
    return text


def _copy_app(app: Path, lessons: str) -> None:
    """What runs in the worker, laid out as in a checkout."""
    left_out = shutil.ignore_patterns("__pycache__", ".*", "_app", "analysis", "your_data")
    shutil.copytree(Path(lrcore.__file__).parent, app / "lrcore", ignore=left_out)
    shutil.copytree(LESSONS.parent, app / "pages/boards", ignore=left_out)
    (app / LESSONS.relative_to(HERE.parent.parent)).write_text(lessons, "utf-8")
    for source, target in [
        (HERE.parent / "__init__.py", "pages"),
        *((HERE / name, "pages/site") for name in ("__init__.py", "ready.py", "worker.py")),
        (HERE / "your_data.py", "pages/boards"),
        (SAMPLES["vowel"].path, "sample_data"),
        (digits.PATH, "sample_data"),
    ]:
        (app / target).mkdir(exist_ok=True)
        shutil.copy(source, app / target)


def _make_ready(app: Path, files: Path) -> dict[str, Any]:
    """In a process of its own, which sees the copy with its course and nothing of ours."""
    start = "import sys; sys.path.insert(0, ''); from pages.site.ready import main; main()"
    command = [sys.executable, "-B", "-c", start]
    return json.loads(run("drawing the pages and the steps", *command, files, folder=app))


def _copy_assets(files: Path) -> None:
    for path in (HERE.parent / "assets").iterdir():
        shutil.copyfile(path, files / path.name)
    plotly = resources.files("plotly") / "package_data" / "plotly.min.js"
    (files / "plotly.min.js").write_bytes(plotly.read_bytes())
    with (files / "licences.txt").open("a", encoding="utf-8") as licences:
        for name in ("lrcore", "plotly"):
            found = [x for x in metadata.files(name) or [] if x.name.startswith("LICENSE")]
            licences.writelines(licence(name, path.read_text("utf-8")) for path in found)
        credit = (APP_FOLDER / "sample_data/README.md").read_text("utf-8")
        licences.write(licence("Of the sample data, this site holds vowel.csv and digits.npz", credit))


def _index(name: str, ready: dict[str, Any], on_course: bool) -> str:
    given = {"links": ready["links"], "steps": ready["steps"], "first": on_course * ready["first"]}
    views = {page.title: list(page.views) for page in PAGES.values()}
    return Template((HERE / folders.INDEX).read_text("utf-8")).substitute(
        files=name,
        title=html.escape(ready["title"] if on_course else "lrcore"),
        preloads="".join(f'<link rel="modulepreload" href="{name}/{x}.js">' for x in _PRELOADED),
        pages="".join(
            f'<a href="?view={each[0]}" data-views="{" ".join(each)}">{title}</a>'
            for title, each in views.items()
        ),
        ready=json.dumps(given).replace("<", "\\u003c"),
    )
