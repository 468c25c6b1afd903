"""The published site, written once a run, and what is dragged on each page."""

import fcntl
import os
import shutil

import pytest

from pages.site.publish import publish

PATH = "/courses/week-3/"
DRAGS = {
    "home": "Temperature",
    "decisions": "Mean of class i",
    "correction": "Mean of class i",
    "game": "Mean of class B",
    "forests": "Edges k",
    "digits": "Edges k",
}


def needed(program):
    if not shutil.which(program):
        stop = pytest.fail if os.environ.get("LRCORE_NO_SKIP") else pytest.skip
        stop(f"this test needs {program} on PATH")
    return shutil.which(program)


def web_root(tmp_path_factory):
    """A folder with the site at `PATH`. Workers that run side by side share it."""
    needed("node")
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    site = shared / "www" / PATH.strip("/")
    with (shared / "publishing").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (site / "index.html").exists():
            publish(site)
    return shared / "www"
