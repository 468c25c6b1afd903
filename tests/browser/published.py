"""The published site, written once a run, and what is dragged on each page."""

import os
import shutil

import pytest

from benchmarks.site import file_server
from pages.site.publish import publish

PATH = "/courses/week-3/"
DRAGS = {
    "home": "Temperature",
    "decisions": "Mean of class i",
    "correction": "Mean of class i",
    "game": "Mean of class B",
    "forests": "Edges k",
}


def needed(program):
    if not shutil.which(program):
        stop = pytest.fail if os.environ.get("LRCORE_NO_SKIP") else pytest.skip
        stop(f"this test needs {program} on PATH")
    return shutil.which(program)


def serving(tmp_path_factory):
    needed("node")
    root = tmp_path_factory.getbasetemp() / "www"
    if not root.exists():
        publish(root / PATH.strip("/"))
    return file_server(root)
