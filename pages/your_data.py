"""/your_data: widgets for the files, what was guessed of them, then the board with the result."""

import streamlit as st

from lrcore.rescoring import SUMMARIES
from pages import ASSETS
from pages.boards.your_data.job import Job
from pages.shell import live, tabs, uploads, widgets

HOLDS = {"features": "Features, to learn from", "scores": "A model's scores, to correct"}
METHODS = {"": "auto: only what is shown to help"} | {m: f"{m}: {x}" for m, x in SUMMARIES.items()}

st.html(ASSETS / "your_data.css")
tab = tabs.tab(tabs.token())
uploads.prepare(tab)
first, second = tab.files.get("first"), tab.files.get("second")
job = tab.upload

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="files"):
    widgets.uploader("first", "Upload a table")
    widgets.sample(primary=not first)
    if first:
        widgets.held("first", first)
    if first and first.table is not None:
        scores = first.taken("holds") == "scores"
        st.text("True class")
        none = "No labels" if scores else ""
        widgets.column(
            first, "target", none, label_visibility="collapsed", width=150, placeholder="Which?"
        )
        with st.popover("Columns"):
            widgets.one(first, "holds", HOLDS)
            about = "A speaker, patient or site. Its rows are held out and corrected together."
            widgets.column(first, "group", "No groups", help=about)
            if scores:
                widgets.columns(first, "scores", "Those that the labels name")
                widgets.one(first, "method", METHODS)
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
                if second.asked:
                    widgets.question(second)
                with st.expander("How it is read"):
                    widgets.reading(second)
            st.caption("It needs the same features. “Download and export” then holds its rows.")
    if isinstance(job, Job) and job.is_large:
        widgets.large_download()

guesses = first.roles.guesses if first and first.roles else []
if first and (first.asked or guesses):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="guesses"):
        if first.asked:
            widgets.question(first)
        for guess in guesses:
            if guess.option not in first.choices:
                widgets.guess(first, guess)

live.show("your_data")
