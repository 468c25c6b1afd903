"""What this browser tab has uploaded, offered as a data source on the other pages.

It lives in the tab's own state: never in a shared cache, on disk or in a link. It goes when the tab
closes, when it is replaced or forgotten, or after an hour without use on any page.
"""

import time
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

if TYPE_CHECKING:
    import numpy as np

    from lrcore.tables import Dataset

IDLE_SECONDS = 3600


class OwnScores(NamedTuple):
    name: str
    scores: "np.ndarray"
    labels: "np.ndarray"  # column indices, −1 where unknown
    groups: "np.ndarray | None"
    classes: list[str]


def offer(table: "Dataset | None" = None, scores: OwnScores | None = None) -> None:
    """Replace what is on offer; with no arguments, withdraw it."""
    state = st.session_state
    if table is not state.get("own.table") or scores is not state.get("own.scores"):
        state.pop("own.caches", None)
    state["own.table"], state["own.scores"] = table, scores


def table() -> "Dataset | None":
    return st.session_state.get("own.table")


def scores() -> OwnScores | None:
    return st.session_state.get("own.scores")


def required_table() -> "Dataset":
    if (found := table()) is None:
        raise ValueError("this tab has no table of yours: upload one under Your data")
    return found


def caches() -> dict[Any, Any]:
    """Results worked out from the upload. They go when it goes, and asking for them is a use."""
    touch()
    return st.session_state.setdefault("own.caches", {})


def hide_table_downloads() -> None:
    """The download button of `st.dataframe` would write a user's formulas as they are."""
    st.html("<style>[data-testid=stElementToolbar] {display: none}</style>")


def touch() -> None:
    st.session_state["own.used"] = time.time()


def hold(slot: str, file: Any) -> None:
    """Keep one upload a slot. Streamlit would keep every earlier one until the tab closes."""
    held, context = st.session_state.setdefault("own.files", {}), get_script_run_ctx()
    if context and held.get(slot):
        context.uploaded_file_mgr.remove_file(context.session_id, held[slot])  # type: ignore[attr-defined]
    held[slot] = file and file.file_id


def forget() -> None:
    """Drop the files, and all that was worked out from them."""
    offer()
    hold("first", None)
    hold("second", None)
    st.session_state["desk"] = st.session_state["own.used"] = None


def reset_uploader() -> None:
    """An uploader can be emptied only by giving it a new key."""
    st.session_state["own.uploader"] = st.session_state.get("own.uploader", 0) + 1


def uploader_key() -> str:
    return f"upload.{st.session_state.get('own.uploader', 0)}"


@st.fragment(run_every=300)
def expire() -> None:
    """Forget an idle upload. Every page calls this, and it repeats while the tab is left open."""
    used = st.session_state.get("own.used")
    if used and time.time() > used + IDLE_SECONDS:
        forget()
        reset_uploader()
        st.rerun()
