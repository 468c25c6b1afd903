"""`lrcore publish`: gather the runtime, our own code, and the answers that are made ahead.

A site has three subfolders, as they change at different rates: Python with its libraries, the
stage that draws, and the course with the code of the boards.
"""

import hashlib
import html
import json
import secrets
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from string import Template

import msgspec

import lrcore
from lrcore import digits
from lrcore.samples import APP_FOLDER, SAMPLES
from pages import ASSETS, assets
from pages.boards import PAGES
from pages.boards.frame.course_files import LESSONS
from pages.boards.frame.mistakes import open_course
from pages.site import folder as folders
from pages.site.ready import Ready
from pages.site.runtime import HERE, bundle, compile_modules, licence, run, runtime

_DASHBOARD_ONLY = {"dashboard.js", "upload.js", "page.css", "your_data.css"}
_NEED_PANDAS = ["analysis", "cli", "files", "your_data"]  # folders of lrcore and of the boards


def publish(folder: Path, course: Path | None = None) -> str:
    """Write the site, and say what was written. A `course` takes the built-in lessons' place."""
    folders.check(folder)
    lessons = _read(course) if course else LESSONS.read_text("utf-8")
    kept = runtime()
    with tempfile.TemporaryDirectory() as work:
        app = Path(work, "app")
        made = Path(work, "site")
        python = shutil.copytree(kept / "python", made / f"{folders.PREFIX}{kept.name}")
        stage = _write_stage(kept, made)
        own = made / f"{folders.PREFIX}course-{secrets.token_hex(4)}"
        own.mkdir()
        _copy_app(app, lessons)
        ready = _make_ready(app, own)
        compile_modules(kept / "pyodide", app)
        bundle(own / "lrcore", app, app.rglob("*"))
        if not course:
            ready = msgspec.structs.replace(ready, title="lrcore", first="")
        (made / folders.INDEX).write_text(_index(ready, python, stage, own), "utf-8")
        folders.install(made, own.name, folder)
    return "\n".join(
        [
            f"Wrote {folder / folders.INDEX}, and three folders beside it.",
            *(
                f"The step “{name}” needs a table: it points to the dashboard."
                for name in ready.away
            ),
            "Put the folder on any web server. To try it, run in it: "
            "python -m http.server --bind 127.0.0.1",
        ]
    )


def _read(path: Path) -> str:
    text, course = open_course(path)
    if not course.steps:
        raise ValueError(f"{path}: the course has no steps")
    return text


def _write_stage(kept: Path, made: Path) -> Path:
    """The scripts, styles, fonts and licences, in a folder named after its content."""
    stage = shutil.copytree(kept / "stage", made / f"{folders.PREFIX}stage")
    for name, path in assets().items():
        if name not in _DASHBOARD_ONLY:
            shutil.copyfile(path, stage / name)
    texts = {path.stem: path.read_text("utf-8") for path in sorted(ASSETS.glob("*-licence.txt"))}
    for name in ("lrcore", "plotly"):
        files = metadata.files(name) or []
        texts[name] = "".join(x.read_text("utf-8") for x in files if x.name.startswith("LICENSE"))
    credit = (APP_FOLDER / "sample_data/README.md").read_text("utf-8")
    texts["Of the sample data, this site holds vowel.csv and digits.npz"] = credit
    with (stage / "licences.txt").open("a", encoding="utf-8") as licences:
        licences.writelines(licence(name, text) for name, text in texts.items())
    digest = hashlib.sha256(json.dumps(folders.digests(made)).encode()).hexdigest()
    return stage.rename(f"{stage}-{digest[:12]}")


def _copy_app(app: Path, lessons: str) -> None:
    """What runs in the worker, laid out as in a checkout."""
    left_out = shutil.ignore_patterns("__pycache__", ".*", "_app", *_NEED_PANDAS)
    shutil.copytree(Path(lrcore.__file__).parent, app / "lrcore", ignore=left_out)
    boards = shutil.copytree(LESSONS.parent, app / "pages/boards", ignore=left_out)
    (boards / LESSONS.name).write_text(lessons, "utf-8")
    files = {
        "pages": [HERE.parent / "__init__.py"],
        "pages/site": [HERE / "ready.py", HERE / "worker.py"],
        "pages/boards": [HERE / "your_data.py"],
        "sample_data": [SAMPLES["vowel"].path, digits.PATH],
    }
    for target, sources in files.items():
        (app / target).mkdir(exist_ok=True)
        for source in sources:
            shutil.copy(source, app / target)


def _make_ready(app: Path, answers: Path) -> Ready:
    """In a process of its own, which sees the copy with its course and nothing of ours."""
    start = "import sys; sys.path.insert(0, ''); from pages.site.ready import main; main()"
    command = [sys.executable, "-B", "-X", "utf8", "-c", start]
    printed = run("drawing the pages and the steps", *command, answers, folder=app)
    return msgspec.json.decode(printed, type=Ready)


def _index(ready: Ready, python: Path, stage: Path, own: Path) -> str:
    given = msgspec.to_builtins(ready) | {"folders": {"python": python.name, "course": own.name}}
    relations = {".js": 'rel="modulepreload"', ".css": 'rel="preload" as="style"'}
    preloads = [
        f'<link {relations[path.suffix]} href="{stage.name}/{path.name}">'
        for path in sorted(stage.iterdir())
        if path.suffix in relations and path.name not in ("worker.js", "plotly.min.js")
    ]
    tabs = [
        f'<a href="?view={next(iter(views))}" data-views="{" ".join(views)}">{title}</a>'
        for path, (title, views) in PAGES.items()
        if path not in _NEED_PANDAS
    ]
    return Template((HERE / folders.INDEX).read_text("utf-8")).substitute(
        version=own.name,
        stage=stage.name,
        title=html.escape(ready.title),
        watch=(HERE / "watch.js").read_text("utf-8"),
        preloads="\n".join(preloads),
        pages="".join(tabs),
        ready=json.dumps(given).replace("<", "\\u003c"),
    )
