"""Streamlit's widgets for a tab's files. What they choose is kept with the file, not by them."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from lrcore import samples
from pages.boards.your_data.job import OPTIONS
from pages.shell import tabs, uploads
from pages.shell.uploads import File

_GUESS = "Work it out"
_SEPARATORS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Space"}
_ENCODINGS = ("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "shift_jis", "gb18030", "euc_kr")


def _tab() -> tabs.Tab:
    return tabs.tab(tabs.token())


def uploader(slot: str, label: str) -> None:
    """It hands its file to the tab and is then empty again, which takes a new key."""
    key = f"upload-{slot}-{st.session_state.setdefault('uploads', 0)}"

    def take() -> None:
        sent, context = st.session_state[key], get_script_run_ctx()
        st.session_state["uploads"] += 1
        if context and hasattr(sent, "getvalue"):
            uploads.hold(_tab(), slot, File(sent.name, sent.getvalue()))
            context.uploaded_file_mgr.remove_file(context.session_id, sent.file_id)  # type: ignore[attr-defined]
            sent.close()

    st.file_uploader(label, key=key, on_change=take, label_visibility="collapsed")


def sample(primary: bool) -> None:
    def take() -> None:
        st.session_state["uploads"] += 1  # clears a refused file
        path = samples.SAMPLES[st.session_state["sample"]].path
        uploads.hold(_tab(), "first", File(path.name, path.read_bytes()))

    st.menu_button(
        "Try a sample",
        samples.SAMPLES,
        key="sample",
        on_click=take,
        type="primary" if primary else "secondary",
        format_func=lambda name: samples.SAMPLES[name].title,
    )


def held(slot: str, file: File) -> None:
    """The file's name, and the way to be rid of it."""
    with st.container(width="content", key=f"name-{slot}"):
        st.text(file.name)
    st.button("Forget", f"forget-{slot}", on_click=lambda: uploads.hold(_tab(), slot, None))


def _bound(
    file: File, option: str, shown: Any, wrap: Callable[[Any], Any] | None = None
) -> dict[str, Any]:
    """The arguments that show a choice in a widget, and report a change of it.

    Streamlit keeps the callback for as long as the session, so it must not hold the file.
    """
    owner, key = file.key, f"{option}-{file.key}{'-asked' * bool(wrap)}"
    st.session_state[key] = shown

    def report() -> None:
        value = st.session_state[key]
        for each in _tab().files.values():
            if each and each.key == owner:
                each.choose(option, wrap(value) if wrap else None if value == "" else value)

    return {"key": key, "on_change": report}


def one(file: File, option: str, titles: Mapping[str, str], label: str = "", **more: Any) -> None:
    """A select box, in which the option "" stands for None."""
    value = file.choices.get(option) or ""
    bound = _bound(file, option, value if value in titles else None)
    st.selectbox(
        label or OPTIONS[option], list(titles), format_func=titles.__getitem__, **bound, **more
    )


def column(file: File, option: str, none: str = "", **more: Any) -> None:
    names = file.table.columns if file.table is not None else ()
    one(file, option, ({"": none} if none else {}) | {name: name for name in names}, **more)


def columns(file: File, option: str, placeholder: str) -> None:
    chosen = file.choices.get(option, [])
    names = dict.fromkeys([*(file.table.columns if file.table is not None else ()), *chosen])
    bound = _bound(file, option, chosen)
    st.multiselect(OPTIONS[option], names, placeholder=placeholder, **bound)


def switch(file: File, option: str) -> None:
    st.checkbox(OPTIONS[option], **_bound(file, option, file.choices.get(option, False)))


def question(file: File) -> None:
    """The choice that the reader could not make. The box for the true class is there already."""
    if file.asked and file.asked[0] != "target":
        option, answers = file.asked
        label = OPTIONS[option]
        bound = _bound(file, option, None, (lambda x: [x]) if option == "scores" else str)
        st.selectbox(
            label,
            answers,
            placeholder=f"{label}?",
            label_visibility="collapsed",
            width=200,
            **bound,
        )


def reading(file: File) -> None:
    """The overrides of how a file is read."""
    if file.table is not None and len(file.table.sheets) > 1:
        one(file, "sheet", {"": _GUESS} | {name: name for name in file.table.sheets})
    bound = _bound(file, "header", file.choices.get("header"))
    about = "Counted from 1; 0 for none."
    st.number_input(OPTIONS["header"], 0, value=None, placeholder=_GUESS, help=about, **bound)
    one(file, "separator", {"": _GUESS} | _SEPARATORS)
    one(file, "decimal", {"": _GUESS, ".": "Point: 2.5", ",": "Comma: 2,5"})
    one(file, "encoding", {"": _GUESS} | {name: name for name in _ENCODINGS})


def large_download() -> None:
    """Predictions that are too many for the board's own buttons."""
    name = tabs.token()

    def write() -> bytes:
        predictions = getattr(tabs.tab(name).upload, "predictions", None)
        if predictions is None:
            raise ValueError("there is no result yet")
        return predictions(".csv")

    st.download_button("Download CSV", write, "predictions.csv", on_click="ignore")
