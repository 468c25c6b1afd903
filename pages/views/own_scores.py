"""A table of scores: confirm the label and the group, and download corrected predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import live, own_data
from pages.ui.figures import your_data as figures
from pages.ui.text import in_html, in_markdown
from pages.views import desk

if TYPE_CHECKING:
    from lrcore.analysis.scores import RescoredTable
    from lrcore.tables import Table


def show(
    current: desk.Desk, table: Table, controls: DeltaGenerator, results: DeltaGenerator
) -> None:
    from lrcore.analysis.scores import rescore_table
    from lrcore.rescoring.methods import RESCORERS

    methods = {"auto": "auto: only what is shown to help"}
    methods |= {name: f"{name}: {rescorer.summary}" for name, rescorer in RESCORERS.items()}
    with controls:
        label = current.column(
            "label",
            "True class",
            "Spelled as the score columns are. It may be partly empty.",
            none="No labels",
        )
        group = current.column(
            "group", "Group", "A speaker, device or site: rows that share a bias.", none="No groups"
        )
    with controls, st.expander("Method and columns"):
        method = current.choice(
            "method",
            "Method",
            methods,
            help="Auto tries the others on the labelled rows, and keeps the plain prediction "
            "unless the gain is beyond chance.",
        )
        current.choices["ignore"] = ignore = st.multiselect(
            "Other columns that are not scores",
            list(table.columns),
            current.choices.get("ignore"),
            key=f"ignore.{current.key}",
            placeholder="Text and identifiers are left out already",
        )
    with results:
        result: RescoredTable = current.analysis(rescore_table, label, group, method, ignore)
        own = own_data.OwnScores(
            table.name, result.scores, result.labels, result.groups, result.classes
        )
        own_data.offer(scores=current.result("offered", result, lambda _: own))
        _outcome(result, unchecked=method not in ("auto", "plain"))
        desk.show_notes(result.notes)
        if result.outcome.candidates:
            with st.expander("What each method does"):
                st.markdown("\n".join(f"- **{m}**: {r.summary}" for m, r in RESCORERS.items()))
        st.caption("These scores are now a data source for the experiment on Tournaments too.")
        st.subheader("Predictions", anchor=False)
        desk.show_predictions(
            current.result("predictions", result, lambda _: result.predictions()), "scores"
        )


def _outcome(result: RescoredTable, unchecked: bool) -> None:
    outcome, labelled = result.outcome, int((result.labels >= 0).sum())
    st.caption(
        f"{in_markdown(result.table.name)}: {len(result.table):,} rows ({labelled:,} labelled), "
        f"{len(result.classes):,} classes"
    )
    if unchecked and not labelled:
        st.warning("Nothing checks this method here. It does harm where groups share no bias.")
    first, *rest = map(in_html, result.verdict())
    items: list[live.Item] = [
        live.Note("verdict", f"<b>{first}</b> {' '.join(rest)}", look="verdict")
    ]
    if labelled:
        items.append(
            live.Chart(
                "errors",
                "Error before and after",
                figures.before_and_after(outcome, labelled),
                span=5,
                height=290,
                about="Held out, with 95% intervals.",
            )
        )
    if outcome.candidates:
        about = "On the rows that made the choice, which flatters the best."
        other = "tried", "What auto tried", figures.candidates(outcome)
    else:
        about = "The commonest classes. A bias shows as a class that is predicted too often."
        other = "counts", "Predictions of each class", figures.class_counts(result)
    items.append(live.Chart(*other, span=7 if labelled else 12, height=290, about=about))
    live.charts("own_scores", items)
