"""Putting a site in its folder: whole or not at all, and over nothing but our own files.

A site is index.html and subfolders, each of which changes its name whenever its content changes.
So replacing index.html switches from the old site to the new at once, no browser's cache can mix
the two, and what has not changed is neither written nor fetched again.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

INDEX = "index.html"
PREFIX = "lrcore-"  # of every subfolder
_RECORD = "written.json"  # the `digests` of a site, in a subfolder that no other site shares


def digests(site: Path) -> dict[str, str]:
    """Of each file that could be ours, by its path in the site."""
    return {
        path.relative_to(site).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted([site / INDEX, *site.glob(f"{PREFIX}*/*")])
        if path.is_file()
    }


def check(folder: Path) -> dict[str, str]:
    """The `digests` of the files that we wrote there and nobody has changed."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file, not a folder")
    found = digests(folder)
    ours: dict[str, str] = {}
    for record in folder.glob(f"{PREFIX}*/{_RECORD}"):
        with suppress(ValueError):  # a run was ended as it wrote the record
            written = json.loads(record.read_bytes())
            ours |= dict(found.items() & written.items())
        ours[record.relative_to(folder).as_posix()] = ""
    has_others = any(not path.name.startswith((".", PREFIX)) for path in folder.glob("*"))
    if has_others and not ours:
        raise ValueError(f"{folder} holds files that lrcore did not write: name a new folder")
    if INDEX in found and INDEX not in ours:
        raise ValueError(f"{folder / INDEX} has been edited: move it away, or name a new folder")
    return ours


def install(made: Path, own: str, folder: Path) -> None:
    """Copy the site in `made`, whose subfolder `own` is new. Others' files stay where they are."""
    wanted = digests(made)
    ours = check(folder)
    # The record comes first, so that the next run knows whatever this one may leave behind.
    (folder / own).mkdir(parents=True)
    (folder / own / _RECORD).write_text(json.dumps(wanted))
    for name, digest in wanted.items():
        if name != INDEX and ours.get(name) != digest:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(made / name, folder / name)
    draft = shutil.copyfile(made / INDEX, folder / own / INDEX)
    draft.replace(folder / INDEX)
    for name in ours.keys() - wanted.keys():
        (folder / name).unlink()
        with suppress(OSError):  # it is not empty
            (folder / name).parent.rmdir()
