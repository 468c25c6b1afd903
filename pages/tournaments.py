"""/tournaments: one game at a point of the plane, or the paper's experiments on many rows."""

from importlib import import_module

import streamlit as st

VIEWS = {"game": "One game", "experiment": "The paper's experiments"}

linked = st.query_params.get("view", "game")
st.session_state.setdefault("tournaments.view", linked if linked in VIEWS else "game")
title, switch = st.columns([3, 2], vertical_alignment="center")
title.title("Tournaments and cycles", anchor=False)
view = switch.container(horizontal_alignment="right").segmented_control(
    "View",
    VIEWS,
    format_func=VIEWS.__getitem__,
    required=True,
    key="tournaments.view",
    label_visibility="collapsed",
    persist_state="session",
)
import_module(f"pages.views.{view}").show()
