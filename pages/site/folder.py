"""Putting a site in its folder: whole or not at all, and over nothing but our own files.

A site is index.html and one subfolder with a new name each time. So replacing index.html switches
from the old site to the new at once, and no browser's cache can mix the two.
"""

import hashlib
import json
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

INDEX = "index.html"
_RECORD = "written.json"  # in the subfolder: the digest of each file, by its path in the site


def new_name() -> str:
    return f"lrcore-{secrets.token_hex(4)}"


def check(folder: Path) -> set[Path]:
    """The files that we wrote there and nobody has changed. A ValueError if it is not ours."""
    if not folder.exists():
        return set()
    if not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    ours = set()
    for record in folder.glob(f"lrcore-*/{_RECORD}"):
        with suppress(ValueError):
            digests = json.loads(record.read_bytes())
            found = _digests(folder, record.parent).items()
            ours |= {record, *(folder / name for name, x in found if digests.get(name) == x)}
    if not ours and any(folder.iterdir()):
        raise ValueError(f"{folder} holds files that lrcore did not write: name a new folder")
    if (folder / INDEX).exists() and folder / INDEX not in ours:
        raise ValueError(f"{folder / INDEX} has been edited: move it away, or name a new folder")
    return ours


def install(made: Path, name: str, folder: Path) -> None:
    """Copy the site in `made`, whose subfolder is `name`. Others' files stay where they are."""
    (made / name / _RECORD).write_text(json.dumps(_digests(made, made / name)))
    old = check(folder) - {folder / INDEX}
    try:
        shutil.copytree(made / name, folder / name)
        Path(shutil.copyfile(made / INDEX, folder / name / INDEX)).replace(folder / INDEX)
    except BaseException:
        shutil.rmtree(folder / name, ignore_errors=True)
        raise
    for path in old:
        path.unlink()
    for parent in sorted({path.parent for path in old}, reverse=True):
        with suppress(OSError):  # it holds somebody's own file
            parent.rmdir()


def _digests(folder: Path, inner: Path) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in (folder / INDEX, *inner.rglob("*"))
        if path.is_file()
    }
