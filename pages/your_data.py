"""/your_data: one row of widgets for the files, then the board with the result."""

import streamlit as st

from lrcore.rescoring import SUMMARIES
from pages.boards.your_data.job import Job
from pages.shell import live, tabs, uploads, widgets
from pages.shell.server import ASSETS

HOLDS = {"features": "Features, to learn from", "scores": "A model's scores, to correct"}
METHODS = {"": "auto: only what is shown to help"} | {m: f"{m}: {x}" for m, x in SUMMARIES.items()}

st.html(ASSETS / "your_data.css")
tab = tabs.tab(tabs.token())
uploads.prepare(tab)
first, second, job = tab.files.get("first"), tab.files.get("second"), tab.upload

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="files"):
    widgets.uploader("first", "Upload a table")
    widgets.sample(primary=not first)
    if first:
        widgets.held("first", first)
        widgets.question(first)
    if first and first.table is not None:
        scores = first.choices.get("holds") == "scores"
        st.text("True class")
        none = "No labels" * scores
        widgets.column(
            first, "target", none, label_visibility="collapsed", width=150, placeholder="Which?"
        )
        with st.popover("Columns"):
            widgets.one(first, "holds", HOLDS, "The columns hold")
            about = "A speaker, patient or site. Its rows are held out and corrected together."
            widgets.column(first, "group", "No groups", help=about)
            if scores:
                widgets.columns(first, "scores", "Those that the labels name")
                widgets.one(first, "method", METHODS, "Method")
            else:
                widgets.switch(first, "any-order")
                widgets.columns(first, "number", "Those that look like numbers")
                widgets.columns(first, "category", "Text whose values repeat")
            widgets.columns(first, "ignore", "Identifiers are left out already")
    if first:
        with st.popover("Reading"):
            widgets.reading(first)
    if second or (job and job.table is not None):
        with st.popover("Label a second file", key="second"):
            widgets.uploader("second", "Upload a second file")
            if second:
                with st.container(horizontal=True, vertical_alignment="center"):
                    widgets.held("second", second)
                widgets.question(second)
                with st.expander("How it is read"):
                    widgets.reading(second)
            st.caption("It needs the same features. “Download and export” then holds its rows.")
    if isinstance(job, Job) and job.is_large:
        widgets.large_download()

live.show("your_data")
