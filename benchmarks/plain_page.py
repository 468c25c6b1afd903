"""The baseline for the live component: a page's own figures, behind Streamlit's own widgets."""

from typing import Any

import numpy as np
import streamlit as st

from lrcore.scenarios import CorrectionScenario, ForestScenario, GameScenario
from pages.ui import live
from pages.ui.figures.base import Trace
from pages.views import correction, forest_board, game_board

_PAGES: dict[str, Any] = {
    "correction": (CorrectionScenario, correction),
    "tournaments": (GameScenario, game_board),
    "forests": (ForestScenario, forest_board),
}


def show() -> None:
    st.set_page_config(layout="wide")
    st.title("Plain widgets")
    kind, view = _PAGES[st.query_params["page"]]
    field, scenario = st.query_params["field"], kind.from_link(st.query_params.to_dict()).scenario
    if "stops" not in st.session_state:
        st.session_state.stops = next(i.stops for i in view.items(scenario) if i.name == field)
    low, second, *_, high = st.session_state.stops
    value = st.slider(field, low, high, getattr(scenario, field), round(second - low, 6))
    items = view.items(scenario.changed(**{field: value}))
    frame = next((i.value for i in items if isinstance(i, live.Slider) and i.scrub), 0)
    columns = st.columns(2)
    for place, chart in enumerate(i for i in items if isinstance(i, live.Chart)):
        data = [_at_frame(trace, frame) for trace in chart.figure["data"]]
        layout = chart.figure["layout"] | {"height": chart.height}
        columns[place % 2].plotly_chart({"data": data, "layout": layout}, key=chart.name)


def _at_frame(trace: Trace, frame: float) -> Trace:
    if "meta" not in trace:
        return trace
    pieces = [p for p in trace["meta"]["pieces"] if p["start"] <= frame < (p["stop"] or np.inf)]
    x, y = ([v for piece in pieces for v in (*piece[axis], None)] for axis in "xy")
    text = [piece["text"] for piece in pieces for _ in range(len(piece["x"]) + 1)]
    return trace | {"x": x, "y": y, "text": text, "meta": None}
