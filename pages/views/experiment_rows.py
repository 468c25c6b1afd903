"""The experiment row by row: pick a row and see the tournament among its top contenders."""

import numpy as np
import streamlit as st

from lrcore.experiment.rejection import RowFacts
from lrcore.experiment.runs import Experiment
from pages.ui import live, own_data
from pages.ui.experiment_runs import Runner
from pages.ui.figures.game import graph
from pages.ui.state import Setting
from pages.ui.text import in_html
from pages.views.experiment_settings import ExperimentScenario

MOST_ROWS, CONTENDERS = 2000, 7
KINDS = {
    "fixed": "The plain answer was wrong and the corrected one is right.",
    "broken": "The plain answer was right and the corrected one is wrong.",
    "cyclic": "No class beats all the others, so the order of play matters.",
    "still wrong": "Both answers are wrong.",
}


def show(setting: Setting[ExperimentScenario], runner: Runner) -> None:
    facts = runner.result("Looking at each row.", Experiment.facts)
    kinds = facts.kinds()
    left, right = st.columns(2, gap="medium")
    left.radio(
        "Rows",
        kinds,
        format_func=lambda kind: f"{kind.capitalize()} ({len(kinds[kind]):,})",
        horizontal=True,
        label_visibility="collapsed",
        **setting.bind("kind"),
    )
    kind = setting.value.kind
    rows = kinds[kind][:MOST_ROWS]
    if not len(rows):
        left.info(f"No row is {kind} here. Try another kind of row, or a wider gate.")
        return
    cut = f" The first {MOST_ROWS:,} are listed." if len(rows) < len(kinds[kind]) else ""
    left.caption(f"{KINDS[kind]}{cut} Click a row to see its game.")
    place = int(np.argmax(rows == setting.value.row))
    with left:
        _list(setting, runner, facts, rows, place)
    with right:
        live.charts("experiment.row-board", _game(runner, facts, int(rows[place])))


def _list(
    setting: Setting[ExperimentScenario],
    runner: Runner,
    facts: RowFacts,
    rows: np.ndarray,
    place: int,
) -> None:
    key, names = setting.key("list"), np.array([*runner.task.classes, "unknown"])

    def pick() -> None:
        selection = st.session_state[key]["selection"]
        for clicked in [cell[0] for cell in selection["cells"]] or selection["rows"]:
            setting.update(row=int(rows[clicked]))

    st.session_state[key] = {"selection": {"rows": [place], "cells": []}}
    own_data.hide_table_downloads()
    st.dataframe(
        {
            "Row": rows + 1,
            "Truth": names[facts.labels[rows]],
            "Plain": names[facts.plain[rows]],
            "Corrected": names[facts.winners[rows]],
            "Top cycle": facts.top_cycle[rows],
            "Confidence": facts.confidence[rows].round(2),
        },
        hide_index=True,
        height=min(35 * len(rows) + 38, 353),
        key=key,
        on_select=pick,
        selection_mode=["single-row-required", "single-cell"],
    )


def _game(runner: Runner, facts: RowFacts, row: int) -> list[live.Item]:
    classes, game = runner.largest.row_game(row, CONTENDERS)
    names = [runner.task.classes[each] for each in classes]
    winner = int(np.argmax(classes == facts.winners[row]))
    cycles = [list(cycle) for cycle in game.example_cycles(1, winner)]
    picture = graph(game.beats, game.flipped, cycles, names, winner, game.margins)

    def name(index: int) -> str:
        return f"<b>{in_html(runner.task.classes[index])}</b>" if index >= 0 else "unknown"

    story = (
        f"The truth is {name(facts.labels[row])}. The plain answer is {name(facts.plain[row])}; "
        f"the corrected tournament picks {name(facts.winners[row])}."
    )
    title = runner.titled(f"Row {row + 1:,}: its top contenders")
    return [
        live.Chart("row", title, picture, 12, 350, about="Arrows point at the winner."),
        live.Note("story", story, look="verdict"),
    ]
