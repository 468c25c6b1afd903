"""Python for a browser: pinned, fetched by npm and pip, compiled ahead, and kept for next time."""

import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).parent
PYODIDE = "pyodide@314.0.8"
FONT = "source-sans@3.52.0"
_PYODIDE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "compiled.zip",
]
_WHEELS = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "--only-binary=:all:"]
_RECIPE = ["runtime.py", "runtime.txt", "unused.txt", "compile.mjs"]
# These are imported, and then never used: one adds help texts, and the other fetches addresses.
_EMPTIED = ["libraries/numpy/_core/_add_newdocs.py", "standard/urllib/request.py"]
_NOTICE = f"""{PYODIDE}, unchanged but for compiling its standard library, is under the Mozilla
Public License 2.0, https://mozilla.org/MPL/2.0/. Its source: https://github.com/pyodide/pyodide.
It holds CPython, © 2001 Python Software Foundation, whose licence is that of typing_extensions."""


def runtime() -> Path:
    """A folder with `pyodide` as npm gives it, and `python` and `stage` for a site to copy."""
    _need("node")
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    recipe = hashlib.sha256(b"".join((HERE / name).read_bytes() for name in _RECIPE))
    kept = Path(home or Path.home() / ".cache") / "lrcore" / f"runtime-{recipe.hexdigest()[:12]}"
    if not kept.is_dir():
        _need("npm")
        print("Fetching and compiling Python for the browser, once…", file=sys.stderr)
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as work:
            built = _build(Path(work))
            if not kept.is_dir():  # another run may have finished first
                built.rename(kept)
    return kept


def compile_modules(pyodide: Path, folder: Path) -> None:
    run("compiling for the browser", _need("node"), HERE / "compile.mjs", pyodide, folder)


def bundle(target: Path, root: Path, files: Iterable[Path]) -> None:
    """A line of JSON with each file's name and size, then their bytes; worker.js unpacks it."""
    paths = sorted(filter(Path.is_file, files))
    contents = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    sizes = json.dumps([(name, len(content)) for name, content in contents.items()])
    _pack(target, b"".join([sizes.encode(), b"\n", *contents.values()]))


def licence(name: str, text: str) -> str:
    return f"{'=' * 80}\n{name}\n\n{text.strip()}\n\n"


def run(task: str, *command: str | Path, folder: Path | None = None) -> str:
    """What a program prints. If it fails, a ValueError has its last words."""
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise ValueError("\n".join([f"{task} failed:", *done.stderr.strip().splitlines()[-6:]]))
    return done.stdout


def _pack(target: Path, content: bytes) -> None:
    """Gzipped, but not named so: servers differ in what they do with a .gz."""
    Path(f"{target}.packed").write_bytes(gzip.compress(content, mtime=0))


def _need(tool: str) -> str:
    if path := shutil.which(tool):
        return path
    raise ValueError(f"publishing needs {tool}, which was not found: install Node.js 20 or later")


def _build(work: Path) -> Path:
    built = work / "built"
    for part in ("python", "stage"):
        (built / part).mkdir(parents=True)
    pyodide = _from_npm(PYODIDE, work).rename(built / "pyodide")
    source = work / "source"
    shutil.unpack_archive(pyodide / "python_stdlib.zip", source / "standard")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", *_WHEELS]
    pip += ["--ignore-requires-python", f"--target={source / 'libraries'}"]
    run("fetching the libraries with pip", *pip, "--requirement", HERE / "runtime.txt")
    _write_stage(built / "stage", _from_npm(FONT, work), source / "libraries")
    _remove_unused(source)
    compile_modules(pyodide, source)
    _write_python(built / "python", pyodide, source)
    return built


def _write_stage(stage: Path, font: Path, libraries: Path) -> None:
    for style in ("Upright", "Italic"):
        shutil.copyfile(
            font / f"WOFF2/VF/SourceSans3VF-{style}.ttf.woff2", stage / f"{style}.woff2"
        )
    texts = [licence(PYODIDE, _NOTICE), licence(FONT, (font / "LICENSE.md").read_text("utf-8"))]
    for path in sorted(libraries.glob("*.dist-info/**/*LICENSE*")):
        texts.append(licence(path.relative_to(libraries).as_posix(), path.read_text("utf-8")))
    (stage / "licences.txt").write_text("".join(texts), "utf-8")


def _remove_unused(source: Path) -> None:
    for pattern in re.findall(r"^\w.*", (HERE / "unused.txt").read_text(), re.MULTILINE):
        for path in list(source.glob(pattern)):
            remove = shutil.rmtree if path.is_dir() else os.unlink
            remove(path)
    for name in _EMPTIED:
        (source / name).write_text("")


def _write_python(python: Path, pyodide: Path, source: Path) -> None:
    standard = source / "standard"
    with zipfile.ZipFile(pyodide / "compiled.zip", "w") as archive:
        for path in sorted(standard.rglob("*")):
            archive.write(path, path.relative_to(standard))
    for name in _PYODIDE_FILES:
        _pack(python / name, (pyodide / name).read_bytes())
    libraries = source / "libraries"
    exports = set(libraries.glob("networkx/**/*"))
    bundle(python / "exports", libraries, exports)
    bundle(python / "libraries", libraries, set(libraries.rglob("*")) - exports)


def _from_npm(package: str, work: Path) -> Path:
    command = [_need("npm"), "pack", "--ignore-scripts", package]
    packed = run(f"fetching {package} with npm", *command, folder=work).split()[-1]
    with tarfile.open(work / packed) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in 3.11.4
        archive.extractall(work / package)
    return work / package / "package"
