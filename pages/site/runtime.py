"""Python for a browser: pinned, fetched by npm and pip, compiled ahead, and kept for next time."""

import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).parent
PYODIDE, FONT = "pyodide@314.0.8", "source-sans@3.52.0"
_WHEELS = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "--only-binary=:all:"]
_RECIPE = ["runtime.py", "runtime.txt", "compile.mjs"]
_UNUSED = {
    "libraries": "*-info/[!M]* bin **/tests **/*.pyi **/*_tests.*.so numpy/f2py "
    "numpy/testing numpy/*/include numpy/*/lib numpy/*/_examples numpy/linalg/lapack_lite.*",
    "standard": "_pyrepl multiprocessing unittest wsgiref xmlrpc pdb.py pydoc.py doctest.py "
    "mailbox.py optparse.py pickletools.py imaplib.py plistlib.py encodings/mac* encodings/iso* "
    "encodings/cp[!4]*",
}
_NOTICE = f"""{PYODIDE}, unchanged but for compiling its standard library, is under the Mozilla
Public License 2.0, https://mozilla.org/MPL/2.0/. Its source: https://github.com/pyodide/pyodide.
It holds CPython, © 2001 Python Software Foundation, whose licence is that of typing_extensions."""


def runtime() -> Path:
    """A folder with `pyodide`, as npm gives it, and `site`, the files that every site holds."""
    _need("node")
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    recipe = hashlib.sha256(b"".join((HERE / name).read_bytes() for name in _RECIPE))
    kept = Path(home or Path.home() / ".cache") / "lrcore" / f"runtime-{recipe.hexdigest()[:12]}"
    if not kept.is_dir():
        _need("npm")
        if not find_spec("pip"):
            raise ValueError("publishing needs pip: run “python -m ensurepip” first")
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
    contents = {
        x.relative_to(root).as_posix(): x.read_bytes() for x in sorted(files) if x.is_file()
    }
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
    site, source = work / "built" / "site", work / "source"
    site.mkdir(parents=True)
    pyodide, font = _from_npm(PYODIDE, work).rename(site.parent / "pyodide"), _from_npm(FONT, work)
    libraries, standard = source / "libraries", source / "standard"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", *_WHEELS]
    pip += ["--ignore-requires-python", f"--target={libraries}"]
    run("fetching the libraries with pip", *pip, "--requirement", HERE / "runtime.txt")

    texts = [licence(PYODIDE, _NOTICE), licence(FONT, (font / "LICENSE.md").read_text("utf-8"))]
    for path in sorted(libraries.glob("*.dist-info/**/*LICENSE*")):
        texts.append(licence(path.relative_to(libraries).as_posix(), path.read_text("utf-8")))
    (site / "licences.txt").write_text("".join(texts), "utf-8")

    shutil.unpack_archive(pyodide / "python_stdlib.zip", standard)
    for pattern in (f"{part}/{x}" for part, unused in _UNUSED.items() for x in unused.split()):
        for path in list(source.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    compile_modules(pyodide, source)
    with zipfile.ZipFile(work / "python_stdlib.zip", "w") as archive:
        for path in sorted(standard.rglob("*")):
            archive.write(path, path.relative_to(standard))
    exports = set(libraries.glob("networkx/**/*"))
    bundle(site / "exports", libraries, exports)
    bundle(site / "libraries", libraries, set(libraries.rglob("*")) - exports)
    for path in (work / "python_stdlib.zip", *pyodide.glob("*.wasm"), *pyodide.glob("*lock.json")):
        _pack(site / path.name, path.read_bytes())
    for name in ("pyodide", "pyodide.asm"):
        shutil.copyfile(pyodide / f"{name}.mjs", site / f"{name}.js")  # any server knows .js
    for style in ("Upright", "Italic"):
        shutil.copyfile(font / f"WOFF2/VF/SourceSans3VF-{style}.ttf.woff2", site / f"{style}.woff2")
    return site.parent


def _from_npm(package: str, work: Path) -> Path:
    command = [_need("npm"), "pack", "--ignore-scripts", package]
    packed = run(f"fetching {package} with npm", *command, folder=work).split()[-1]
    with tarfile.open(work / packed) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in 3.11.4
        archive.extractall(work / package)
    return work / package / "package"
