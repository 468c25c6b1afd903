"""One browser tab's file, its choices and its latest result of each kind."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from lrcore import samples
from pages.ui import own_data
from pages.ui.long_work import progress_bar
from pages.ui.text import in_markdown

if TYPE_CHECKING:
    import pandas as pd

    from lrcore.batches import Progress
    from lrcore.tables import Table

HOLDS = {"features": "Features, to learn from", "scores": "A model's scores, to correct"}
PREVIEW_ROWS = 200
_MOST_EXCEL_CELLS = 2_000_000  # A workbook is built in memory, a cell at a time.
_MARKS = ["prediction", "confidence", "cycle"]


@dataclass
class Desk:
    name: str
    sample: str | None = None
    table: Table | None = None
    problem: str = ""
    choices: dict[str, Any] = field(default_factory=dict)
    results: dict[str, tuple[object, Any]] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # fresh widgets for each file

    def choice(
        self,
        name: str,
        label: str,
        titles: Mapping[Any, str],
        widget: Callable[..., Any] = st.selectbox,
        **more: Any,
    ) -> Any:
        """A widget that keeps its value while the user visits other pages."""
        options = list(titles)
        index = options.index(self.choices[name]) if self.choices.get(name) in titles else 0
        key = f"{name}.{self.key}"
        self.choices[name] = widget(label, options, index, titles.get, key=key, **more)
        return self.choices[name]

    def column(self, name: str, label: str, help: str, none: str = "") -> str | None:
        """The choice of a column, or of `none`."""
        names = self.table.columns if self.table else ()
        titles = ({"": none} if none else {}) | {name: name for name in names}
        return self.choice(name, label, titles, help=help) or None

    def result(self, name: str, settings: object, work: Callable[[Progress], Any]) -> Any:
        """`work`'s result, computed again only when `settings` change."""
        bar = st.empty()  # Always there, so that what follows keeps its place and its state.
        if name not in self.results or self.results[name][0] != settings:
            self.results.pop(name, None)
            try:
                self.results[name] = settings, work(progress_bar(bar, "Working."))
            finally:
                bar.empty()
        return self.results[name][1]

    def analysis(self, function: Callable[..., Any], *settings: Any) -> Any:
        """`function(table, *settings)`. Only a sample's result is shared between tabs."""

        def work(progress: Progress) -> Any:
            own_data.offer()
            if self.sample:
                return _of_sample(function, function.__name__, self.sample, settings)
            return function(self.table, *settings, progress=progress)

        return self.result("analysis", (function, settings), work)


@st.cache_resource(max_entries=32, show_spinner="Trying each method on held-out rows…")
def _of_sample(_function: Callable[..., Any], name: str, sample: str, settings: tuple) -> Any:
    return _function(samples.load(sample), *settings)


def pick() -> Desk | None:
    """The uploader and the samples. Returns what the tab now holds."""
    current: Desk | None = st.session_state.get("desk")
    key = own_data.uploader_key()
    st.file_uploader(
        "Upload CSV, TSV, xlsx or Parquet",
        key=key,
        on_change=lambda: open_upload(st.session_state[key]),
        help="Only this browser tab sees the file. It is never written to disk or into a link, "
        "and is dropped when the tab closes or after an hour without use.",
    )
    st.session_state["sample"] = current and current.sample
    st.selectbox(
        "Or try a sample",
        list(samples.SAMPLES),
        index=None,
        format_func=lambda name: samples.SAMPLES[name].title,
        key="sample",
        on_change=lambda: open_sample(st.session_state["sample"]),
        placeholder="Choose a sample",
    )
    if current:
        own_data.touch()
        if not current.sample and st.session_state[key] is None:  # Back from another page.
            st.button(f"Forget {in_markdown(current.name)}", on_click=open_sample, args=[None])
    return current


def open_sample(name: str | None) -> None:
    """Replace the tab's file with a sample, or with nothing."""
    own_data.forget()
    own_data.reset_uploader()
    if name is not None:
        st.session_state["desk"] = _read(Desk(f"{name}.csv", name), samples.SAMPLES[name].path)


def open_upload(file: Any) -> None:
    own_data.forget()
    if file is not None:
        own_data.hold("first", file)
        own_data.touch()
        with st.spinner("Reading the file…"):
            st.session_state["desk"] = _read(Desk(file.name), file.getvalue())


def _read(desk: Desk, source: Any) -> Desk:
    from lrcore import tables
    from lrcore.analysis.scores import guess_label, looks_like_scores

    try:
        table = tables.read_table(source, desk.name)
        tables.roles.need_columns(table)
        label, scores = guess_label(table), looks_like_scores(table)
        target = label or tables.guess_target(table)
        desk.table = table
        desk.choices = {
            "holds": "scores" if scores else "features",
            "target": target,
            "label": label,
            "group": tables.guess_group(table, [target]),
        }
    except ValueError as error:
        desk.problem = str(error)
    return desk


def refuse(cause: str) -> None:
    st.error(f"**No result yet:** {in_markdown(cause)}")


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        st.text("\n".join(f"• {note}" for note in notes), width="stretch")


def preview(frame: pd.DataFrame, first: Sequence[str] = ()) -> None:
    names = [*first, *(name for name in frame if name not in first)][:60]
    st.dataframe(frame[names].head(PREVIEW_ROWS), hide_index=True, height=250)


def show_predictions(frame: pd.DataFrame, key: str) -> None:
    """Download buttons and the first rows."""
    from lrcore.tables import to_bytes

    with st.container(horizontal=True, vertical_alignment="center"):
        for suffix, label in ((".xlsx", "Download for Excel"), (".csv", "Download CSV")):
            st.download_button(
                label,
                partial(to_bytes, frame, suffix),
                f"predictions{suffix}",
                key=f"{key}{suffix}",
                on_click="ignore",
                disabled=suffix == ".xlsx" and frame.size > _MOST_EXCEL_CELLS,
            )
        st.caption(f"Every row, in its order: {len(frame):,}. The first are shown below.")
    preview(frame, _MARKS)
    st.caption(
        "**confidence** ranks the rows, so check the lowest first; it is not a probability. "
        "**cycle** marks a row where no class beats all the others."
    )
