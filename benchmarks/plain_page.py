"""The baselines for the dashboard: apps made of Streamlit's own widgets, on its own settings."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from pages.boards import screen
from pages.boards.frame.places import go
from pages.boards.frame.state import State
from pages.boards.kit import cache
from pages.boards.kit.figures import Trace
from pages.boards.kit.items import Chart

ONE_CHART = """import streamlit as st
st.plotly_chart({"data": [{"y": [1, 3, 2]}]})
"""


@contextmanager
def written(source: str) -> Iterator[Path]:
    """An app in a folder of its own, where the dashboard's settings do not apply."""
    with tempfile.TemporaryDirectory() as folder:
        app = Path(folder) / "plain.py"
        app.write_text(source, "utf-8")
        yield app


def stepping(links: Sequence[str]) -> str:
    """An app whose slider steps through the figures of these settings."""
    return f"""import sys
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from benchmarks.plain_page import show
show({list(links)!r})
"""


def show(links: Sequence[str]) -> None:
    """Only the first screen's charts, and like the dashboard's first answer, no slow parts."""
    st.set_page_config(layout="wide")
    now = go(State(), links[st.slider("Step", 0, len(links) - 1)]).scenario
    with cache.answering(cache.Request(patience=0)):
        board = screen(now.view).board(now)
    columns = st.columns(2)
    charts = [x for x in board.stage if isinstance(x, Chart) and x.figure["data"]]
    for place, chart in enumerate(charts):
        frame = getattr(now, chart.scrub, 0)
        shown = (x for x in chart.figure["data"] if x.get("legendgroup") not in now.hidden)
        data = [_for_plotly(_at_frame(trace, frame)) for trace in shown]
        figure = {"data": data, "layout": chart.figure["layout"] | {"height": chart.height}}
        columns[place % 2].plotly_chart(figure, key=chart.name)


def _for_plotly(trace: Trace) -> Trace:
    listed = {name: list(x) for name, x in trace.items() if isinstance(x, range)}
    return trace | listed | {"customdata": None, "meta": None}


def _at_frame(trace: Trace, frame: int) -> Trace:
    if "pieces" not in trace.get("meta", {}):
        return trace
    pieces = [x for x in trace["meta"]["pieces"] if x.start <= frame < (x.stop or frame + 1)]
    x = [value for piece in pieces for value in (*piece.x, None)]
    y = [value for piece in pieces for value in (*piece.y, None)]
    text = [piece.text for piece in pieces for _ in range(len(piece.x) + 1)]
    return trace | {"x": x, "y": y, "text": text}
