"""/tournaments: one game at a point of the plane, or the paper's experiments on many rows."""

from importlib import import_module

import streamlit as st

from lrcore.scenarios import GameScenario
from pages.ui import lessons
from pages.ui.state import Setting

VIEWS = {"game": "One game", "experiment": "The paper's experiments"}

linked = st.query_params.get("view", "game")
st.session_state.setdefault("tournaments.view", linked if linked in VIEWS else "game")
with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
    st.title("Tournaments and cycles", anchor=False)
    view = st.segmented_control(
        "View",
        VIEWS,
        format_func=VIEWS.__getitem__,
        required=True,
        key="tournaments.view",
        persist_state="session",
    )
    if view == "game":
        lessons.picker(Setting(GameScenario))
import_module(f"pages.views.{view}").show()
