"""Streamlit's widgets for a tab's files. What they choose is kept with the file, not by them."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from lrcore import samples
from lrcore.tables import Note
from pages.boards.your_data.job import OPTIONS, Job
from pages.shell import inbox, tabs, uploads
from pages.shell.socket import KEY
from pages.shell.uploads import File

_LOADER = """
const upload = await import(new URL("lrcore-assets/upload.js", document.baseURI));
export default upload.mount;
"""
_GUESS = "Work it out"
_SEPARATORS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Space"}
_ENCODINGS = ("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "shift_jis", "gb18030", "euc_kr")


def _tab() -> tabs.Tab:
    return tabs.tab(tabs.token())


def uploader(slot: str, label: str) -> None:
    """It sends its file to the tab's inbox, and then has the page run again."""
    data = {"label": label, "slot": slot, "key": KEY, "tab": tabs.token()}
    mount = st.components.v2.component("lrcore_upload", js=_LOADER, isolate_styles=False)
    mount(
        key=f"upload-{slot}", data=data | {"most": inbox.most_bytes()}, on_sent_change=lambda: None
    )


def sample(primary: bool) -> None:
    def take() -> None:
        uploads.hold(_tab(), "first", uploads.sample_file(st.session_state["sample"]))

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


def _file(key: str) -> File:
    """For callbacks, which Streamlit keeps for as long as the session, so they hold no file.

    One that has gone is stood in for by an empty one.
    """
    found = (file for file in _tab().files.values() if file and file.key == key)
    return next(found, File("", b""))


def _bound(file: File, option: str, shown: Any) -> dict[str, Any]:
    """The arguments that show a choice in a widget, and report a change of it."""
    owner = file.key
    key = f"{option}-{owner}"
    st.session_state[key] = shown

    def report() -> None:
        value = st.session_state[key]
        _file(owner).choose(option, None if value == "" else value)

    return {"key": key, "on_change": report}


def one(file: File, option: str, titles: Mapping[str, str], **more: Any) -> None:
    """A select box, in which the option "" stands for None."""
    value = file.taken(option) or ""
    bound = _bound(file, option, value if value in titles else None)
    st.selectbox(OPTIONS[option], list(titles), format_func=titles.__getitem__, **bound, **more)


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
    """The choice that the reader could not make, with the likely answers."""
    assert file.asked
    option, answers = file.asked
    owner = file.key
    key = f"asked-{option}-{owner}"
    st.session_state[key] = None
    st.text(f"{OPTIONS[option]}:")
    st.selectbox(
        f"Likely answers for {OPTIONS[option]}",
        answers,
        format_func=lambda answer: str(answer or "None"),
        key=key,
        on_change=lambda: _file(owner).answer(option, st.session_state[key]),
        placeholder="Choose one to go on",
        label_visibility="collapsed",
        width=240,
    )


def guess(file: File, note: Note) -> None:
    """What was guessed, and the way to take it back."""
    owner, option = file.key, str(note.option)
    st.text(str(note))
    label = {"holds": "They are features", "group": "No groups"}.get(option, "Not that one")
    st.button(label, f"undo-{option}", type="tertiary", on_click=lambda: _file(owner).undo(option))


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
        """It waits for a result that is not ready. Streamlit gives it no way to refuse."""
        job = tabs.tab(name).upload
        if isinstance(job, Job) and job.analysed() and job.to_label:
            return job.predictions(*job.shown or (job.result, False), ".csv")
        return b"There are no predictions. The page says why.\n"

    st.download_button("Download CSV", write, "predictions.csv", on_click="ignore")
