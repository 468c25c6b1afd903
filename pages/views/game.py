"""The "One game" view of /tournaments, in screen order."""

from functools import partial

import streamlit as st

from lrcore.scenarios import KNOCKOUTS, GameScenario
from lrcore.tournament.strategies import STRATEGIES
from pages.ui import downloads, lessons, share, symbols, what_if, widgets
from pages.ui.state import Setting
from pages.views import game_board as view


def show() -> None:
    setting = Setting(GameScenario)
    now = setting.value
    setting.show_notices()
    setting.show_board(view.items, lessons.advancing(view.changed))
    widgets.tools(
        setting,
        {
            "Bracket, gate and seed": lambda: _settings(setting),
            "Pin and compare": lambda: what_if.pin(setting),
            "Sweep": lambda: what_if.sweep(setting, view.sweeps(now), view.readings),
            "Symbols": lambda: widgets.glossary(symbols.GAME),
            "Graph, samples and Python": lambda: _exports(now),
            "Link and file": lambda: share.show(setting),
        },
    )


def _settings(setting: Setting[GameScenario]) -> None:
    gates = [None, *sorted({0.5, 1.0, 2.0, 4.0, 8.0, setting.value.gate or 1.0})]
    titles = {gate: f"{gate:g}× the usual nearest" if gate else "Every pair" for gate in gates}
    with st.container(horizontal=True):
        widgets.choose(setting, "strategy", "Bracket", {n: STRATEGIES[n].title for n in KNOCKOUTS})
        widgets.choose(setting, "gate", "Gate: which pairs are corrected", titles)
        widgets.seed(setting)


def _exports(now: GameScenario) -> None:
    game = view.game(now)
    row = game.at(view.point(now))
    samples = partial(downloads.samples_csv, game.classes, game.names, now.seed)
    files: widgets.Files = {
        "Graph as GraphML": ("game.graphml", lambda: downloads.graphml(row.graph(game.names))),
        "Samples as CSV": ("samples.csv", samples),
    }
    widgets.exports(view.script(now), files)
