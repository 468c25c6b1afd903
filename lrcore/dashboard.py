"""Start the dashboard, or publish its pages, from wherever the package is installed."""

import sys
from importlib import import_module
from pathlib import Path

from lrcore.samples import APP_FOLDER


def serve(host: str = "127.0.0.1", port: int | None = None, browser: bool = True) -> None:
    """Run until interrupted. With no port, take 8501 or the next free one."""
    from streamlit.web import cli

    options = [f"--server.address={host}", f"--server.headless={not browser}"]
    if host not in ("0.0.0.0", "::"):
        options.append(f"--browser.serverAddress={host}")
    if port is not None:
        options.append(f"--server.port={port}")
    cli.main(["run", str(APP_FOLDER / "app.py"), *options], prog_name="streamlit")


def publish(folder: Path, course: Path | None = None) -> str:
    """Write the static site, and say what was written."""
    sys.path.insert(0, str(APP_FOLDER))
    return import_module("pages.site.publish").publish(folder, course)
