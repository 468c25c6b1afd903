"""/correction: when the KL correction helps two Gaussian classes, and when it hurts."""

from functools import partial

import streamlit as st

from lrcore.examples import CORRECTION_EXAMPLES
from lrcore.scenarios import CorrectionScenario
from lrcore.splits import closest_pair
from pages.ui import downloads, lessons, own_data, share, symbols, what_if, widgets
from pages.ui.state import Setting
from pages.views import correction as view
from pages.views import correction_words as words

MODELS = {
    "exact": "Exact",
    "fitted": "Fitted to samples",
    "diagonal": "Diagonal",
    "shifted": "Shifted and rescaled",
}


def show() -> None:
    setting = Setting(CorrectionScenario)
    now = setting.value
    with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
        st.title("The KL correction", anchor=False)
        choose_classes(setting)
        widgets.choose(setting, "model", "Models", MODELS)
        lessons.picker(setting)
    with st.container(key="notices"):
        if now.source == "own" and (table := own_data.table()):
            widgets.class_pair(setting, table.classes, "ij")
        setting.show_notices()

    setting.show_board(view.items, lessons.advancing(view.changed))
    study = view.study(now)
    classes = None if now.source == "own" else (study.p, study.q)
    samples = partial(downloads.samples_csv, (study.p, study.q), "ij", now.seed)
    widgets.tools(
        setting,
        {
            "Type the classes": lambda: what_if.type_classes(setting, classes, "ij"),
            "Seed": lambda: widgets.seed(setting),
            "Pin and compare": lambda: what_if.pin(setting),
            "Sweep": lambda: what_if.sweep(setting, view.sweeps(now), view.readings),
            "Symbols": lambda: widgets.glossary(symbols.CORRECTION),
            "Samples and Python": lambda: widgets.exports(
                words.script(now, study), {"Samples as CSV": ("samples.csv", samples)}
            ),
            "Link and file": lambda: share.show(setting),
        },
    )


def choose_classes(setting: Setting[CorrectionScenario]) -> None:
    """The box names an example only while the classes are still that example's."""
    now, examples = setting.value, dict(CORRECTION_EXAMPLES)
    if own_data.table():
        examples[widgets.OWN] = {"source": "own", "model": "diagonal"}
    titles = (
        title
        for title, fields in examples.items()
        if fields["source"] == now.source
        and ("pair" not in fields or now == now.changed(pair=fields["pair"], model=fields["model"]))
    )
    shown = next(titles, "Set by hand")

    def pick(title: str) -> None:
        pair = closest_pair(own_data.required_table()) if title == widgets.OWN else {}
        setting.update(lesson=0, **examples.get(title, {}), **pair)

    st.selectbox("Classes", examples | {shown: {}}, **setting.control("example", shown, pick))


show()
