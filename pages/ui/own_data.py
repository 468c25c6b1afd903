"""What this browser tab has uploaded, offered as a data source on the other pages.

It lives in the tab's own state: never in a shared cache, on disk or in a link.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st

if TYPE_CHECKING:
    import numpy as np

    from lrcore.tables import Dataset


class OwnScores(NamedTuple):
    name: str
    scores: "np.ndarray"
    labels: "np.ndarray"  # column indices, −1 where unknown
    groups: "np.ndarray | None"
    classes: list[str]


def offer(table: "Dataset | None" = None, scores: OwnScores | None = None) -> None:
    """Replace what is on offer; with no arguments, withdraw it."""
    if table is not st.session_state.get("own.table"):
        caches().clear()
    st.session_state["own.table"], st.session_state["own.scores"] = table, scores


def table() -> "Dataset | None":
    return st.session_state.get("own.table")


def scores() -> OwnScores | None:
    return st.session_state.get("own.scores")


def required_table() -> "Dataset":
    if (found := table()) is None:
        raise ValueError("this tab has no table of yours: upload one under Your data")
    return found


def caches() -> dict[Any, Any]:
    """Results worked out from the table. They go when it goes."""
    return st.session_state.setdefault("own.caches", {})
