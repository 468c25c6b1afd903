"""The dashboard: one file a screen. Pages hold no maths."""

from importlib import resources
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")


def assets() -> dict[str, Path]:
    """The files that a host gives the browser, by name."""
    plotly = Path(str(resources.files("plotly")), "package_data", "plotly.min.js")
    return {path.name: path for path in [*ASSETS.iterdir(), plotly]}
