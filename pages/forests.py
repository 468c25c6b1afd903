"""/forests: Chow-Liu against discriminative forests, edge by edge."""

from functools import partial

import streamlit as st

from lrcore import samples
from lrcore.examples import FOREST_EXAMPLES
from lrcore.gaussian import Gaussian
from lrcore.scenarios import ForestScenario
from lrcore.splits import MOST_COLUMNS, closest_pair
from pages.ui import downloads, lessons, live, own_data, share, symbols, what_if, widgets
from pages.ui.figures.forest_curves import TITLES
from pages.ui.state import Setting
from pages.views import forest_board as view
from pages.views import forest_words as words
from pages.views.forest_study import has_table, readings, study, table

METHODS = {"discriminative": "Discriminative: the best Ĵ", "joint": "Joint: the slides' procedure"}


def show() -> None:
    setting = Setting(ForestScenario)
    now = setting.value
    with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
        st.title("Forests", anchor=False)
        choose_source(setting)
        widgets.choose(setting, "method", "Against Chow-Liu", METHODS)
        lessons.picker(setting)
    with st.container(key="notices"):
        if has_table(now):
            widgets.class_pair(setting, table(now).classes, "pq")
            if table(now).features.shape[1] > MOST_COLUMNS:
                st.caption(f"This page follows the first {MOST_COLUMNS} feature columns only.")
        setting.show_notices()

    setting.show_board(view.items, lessons.advancing(view.changed))
    classes = study(now).classes
    typed = classes if classes and isinstance(classes[0], Gaussian) else None
    widgets.tools(
        setting,
        {
            "Kruskal, step by step": lambda: kruskal(setting),
            "Type the classes": lambda: what_if.type_classes(setting, typed, "pq"),
            "Seed": lambda: widgets.seed(setting),
            "Pin and compare": lambda: what_if.pin(setting),
            "Sweep": lambda: what_if.sweep(setting, view.sweeps(now), readings),
            "Symbols": lambda: widgets.glossary(symbols.FORESTS),
            "Graphs, samples and Python": lambda: exports(now),
            "Link and file": lambda: share.show(setting),
        },
    )


def choose_source(setting: Setting[ForestScenario]) -> None:
    now = setting.value
    titles = {name: example.title for name, example in FOREST_EXAMPLES.items()}
    titles["random"] = "A seeded random pair"
    titles |= {name: sample.title for name, sample in samples.FEATURES.items()}
    if now.source == "given":
        titles["given"] = "Set by hand"
    if now.source == "own" or own_data.table():
        titles["own"] = widgets.OWN

    def pick(source: str) -> None:
        setting.update(source=source, lesson=0, row=0, step=0)
        if has_table(setting.value):
            setting.update(**closest_pair(table(setting.value)))

    control = setting.control("source", now.source, pick)
    st.selectbox("Classes", titles, format_func=titles.__getitem__, **control)


def kruskal(setting: Setting[ForestScenario]) -> None:
    ours = TITLES[setting.value.method]
    runs = ["Chow-Liu, p̂", "Chow-Liu, q̂", f"{ours}, p̂", f"{ours}, q̂"]
    widgets.choose(setting, "forest", "Forest", dict(enumerate(runs)))
    items = view.kruskal_items(setting.value)
    live.board("kruskal", items, lambda values: setting.update(**values))


def exports(now: ForestScenario) -> None:
    found = study(now)
    files: widgets.Files = {
        f"{TITLES[path.method]} forests as GraphML": (
            f"{path.method}.graphml",
            partial(downloads.forests_graphml, path, now.k, found.names),
        )
        for path in found.paths
    }
    if found.classes:
        made = partial(downloads.samples_csv, found.classes, "pq", now.seed)
        files["Samples as CSV"] = "samples.csv", made
    widgets.exports(words.script(now, found), files)


show()
