"""A table of features: confirm its columns, compare the classifiers, label a second file."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import live, own_data
from pages.ui.figures import your_data as figures
from pages.ui.text import in_html, in_markdown
from pages.views import desk

if TYPE_CHECKING:
    from lrcore.analysis.features import Classified
    from lrcore.tables import Table


def show(
    current: desk.Desk, table: Table, controls: DeltaGenerator, results: DeltaGenerator
) -> None:
    from lrcore.analysis.features import classify_table

    with controls:
        target = current.column("target", "Class to predict", "The column of true classes.")
        group = current.column(
            "group",
            "Group",
            "A speaker, patient or site. Its rows are held out together, so the error is that on "
            "a new group, and they are corrected together.",
            none="No groups",
        )
        kinds = _kinds(current, table, [target, group])
    with results:
        result: Classified = current.analysis(classify_table, target, group, kinds)
        own_data.offer(table=result.data)
        _comparison(result)
        desk.show_notes(result.notes)
        st.caption("This table is now a data source on Correction, Tournaments and Forests too.")
        st.subheader("Predictions", anchor=False)
        _predictions(current, result)


def _kinds(current: desk.Desk, table: Table, taken: list[str | None]) -> dict[str, str]:
    """The kinds that the user has changed from the guesses."""
    import pandas as pd

    from lrcore.tables.roles import KINDS, guess_kind

    guessed = current.result(
        "guessed", None, lambda _: {name: guess_kind(c) for name, c in table.columns.items()}
    )
    names = [name for name in guessed if name not in taken]
    changed = current.choices.setdefault("kinds", {})
    key = f"kinds.{current.key}.{hash(tuple(taken))}"
    if key not in st.session_state:  # The editor's data must stay the same while it is shown.
        current.choices["shown kinds"] = [changed.get(name, guessed[name]) for name in names]
    with st.expander("Check the kind of each column"):
        edited = st.data_editor(
            pd.DataFrame({"column": names, "kind": current.choices["shown kinds"]}),
            key=key,
            hide_index=True,
            disabled=["column"],
            column_config={"kind": st.column_config.SelectboxColumn(options=KINDS, required=True)},
        )
        st.caption("Double-click a kind to change it. Identifiers are left out.")
    changed.update(zip(names, edited["kind"], strict=True))
    return {name: changed[name] for name in names if changed[name] != guessed[name]}


def _comparison(result: Classified) -> None:
    data = result.data
    st.caption(
        f"{in_markdown(data.name)}: {len(data.labels):,} labelled rows, "
        f"{data.features.shape[1]:,} features, {len(data.classes):,} classes"
    )
    first, *rest = map(in_html, result.verdict())
    chart = live.Chart(
        "errors",
        "Errors on held-out rows: shorter is better",
        figures.models(result),
        span=12,
        height=290,
        about=f"{result.folds}-fold cross-validation, with 95% intervals over rows. Naive Bayes "
        "treats the features as independent; trees and forests link pairs of them.",
    )
    verdict = live.Note("verdict", f"<b>{first}</b> {' '.join(rest)}", look="verdict")
    live.charts("own_features", [verdict, chart])


def _predictions(current: desk.Desk, result: Classified) -> None:
    key = f"second.{current.key}"

    def keep() -> None:
        file = st.session_state[key]
        own_data.hold("second", file)
        current.choices["second"] = file and (file.name, file.getvalue())

    st.file_uploader("Label a second file with the same features", key=key, on_change=keep)
    second = current.choices.get("second")
    if not second:
        st.caption("Until then, these are the table's own rows, each predicted while held out.")
        frame = current.result("predictions", result, lambda _: result.held_out())
    else:
        try:
            frame, notes = current.result(
                "predictions", (result, second), lambda _: result.predict(second[1])
            )
        except ValueError as error:
            desk.refuse(f"{second[0]}: {error}")
            return
        st.caption(f"The rows of {in_markdown(second[0])}, labelled by {result.model}.")
        desk.show_notes(notes)
    desk.show_predictions(frame, "features")
