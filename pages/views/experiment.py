"""The first paper's tables and figures, rerun on real, simulated or uploaded scores."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from lrcore.experiment.runs import GATES, Experiment
from lrcore.words import VOCABULARIES
from pages.ui import live, paper_tables, share
from pages.ui.experiment_runs import Runner
from pages.ui.figures import experiment as figures
from pages.ui.state import Setting
from pages.views import experiment_rows
from pages.views.experiment_settings import SOURCE_FIELDS, ExperimentScenario

Chosen = Setting[ExperimentScenario]

SOURCES = {
    "vowels": "Vowels (real speech)",
    "words": "Word task (simulated)",
    "gaussians": "Gaussian classes (simulated)",
    "own": "Your data",
}
ABOUT = {
    "vowels": "Deterding's vowels, each speaker scored by Gaussians fitted to the others.",
    "words": "Simulated words, scored by HMMs whose phones were trained on other words.",
    "gaussians": "Simulated Gaussian classes in five dimensions; each group has its own shift.",
    "own": "Your upload. A table of measurements is scored by Gaussians fitted to other rows.",
}
SECTIONS = {
    "errors": "Does it help? Tables 1, 2",
    "cycles": "Cycles: Figure 1, Tables 3, 4",
    "rounds": "Rounds and gate: Figure 2",
    "rows": "Row by row",
}
GATE_NAMES = {gate: "no gate" if gate is None else f"{gate:g}×" for gate in GATES}
# Field: label, lowest, highest, step, explanation.
SLIDERS = {
    "noise": ("Noise", 0.5, 2.0, 0.1, "How far a frame strays from its phone's sound."),
    "mismatch": ("Model mismatch", 0.0, 2.0, 0.1, "The pull of neighbouring phones, unmodelled."),
    "shift": ("Speaker or group shift", 0.0, 2.0, 0.1, "An offset that a group's rows share."),
    "classes": ("Classes", 3, 30, 1, "How many classes compete."),
    "training_rows": ("Training rows a class", 8, 200, 1, "Fewer rows give worse models."),
}
GLOSSARY = """
- **Plain**: choose the class with the largest score (log-likelihood).
- **D**: the correction. Class i beats j when its score leads by more than
  D_ij = ½ (D(i‖j) − D(j‖i)), where D(i‖j) is its mean lead over j on rows of class i.
- **First pass**: the plain answers, used as labels to estimate D. No true label is needed.
- **Gate**: only easily confused pairs are corrected. 1× admits a pair as close as a typical class
  is to its nearest neighbour; 0× admits only a pair whose divergence is 0 or less.
- **Sequential**: the winner stays on. **Tree**: a knockout. **World Cup**: eight sequential groups,
  then a tree. **RANDn**: the class that wins most of n sequential passes in random orders.
- **Skip** and **break**: on meeting a cycle, start afresh, or drop its least likely class. The
  paper does not say how it detects cycles, so its counts and ours differ in kind.
- **Cyclic row**: no class beats all the others. Its **top cycle** is the smallest set of classes
  that beats the rest. A **triangle** is three classes that beat each other in a circle.
- **2^H**: H is the entropy of a row's winners over random orders; 1 means that order never matters.
- **Confidence**: 1 / Σ exp(−margin) over the winner's matches; its posterior when D is 0.
- **(low–high)**: a 95% Wilson interval. **p**: the chance of so large a difference between two
  equally good methods. The **proportions test** is the paper's; the **paired test** (McNemar's)
  uses the fact that both saw the same rows. All three take the rows as independent.
"""


def show() -> None:
    setting = Setting(ExperimentScenario)
    _controls(setting)
    setting.show_notices()
    setting.show_link()
    status = st.empty()
    with st.container():
        try:
            runner = Runner(setting.value, status)
        except ValueError as error:
            status.info(f"The experiment cannot run: {error}.")
        else:
            if setting.value.section == "rows":
                experiment_rows.show(setting, runner)
            else:
                live.charts("experiment.board", BOARDS[setting.value.section](runner))
            status.caption(_describe(runner))
    with st.expander("What the words and symbols mean"):
        st.markdown(GLOSSARY)
    with st.expander("Copy as Python"):
        st.code(setting.value.script())
    with st.expander("Link and file"):
        share.show(setting)


def _controls(setting: Chosen) -> None:
    source, simulation, scope, gate = st.columns([3, 2, 3, 3], vertical_alignment="bottom")
    source.selectbox("Data", SOURCES, format_func=SOURCES.__getitem__, **setting.bind("source"))
    fields = SOURCE_FIELDS[setting.value.source]
    with simulation.popover("Simulation" if fields else "Seed", width="stretch"):
        if "vocabulary" in fields:
            st.radio("Words", VOCABULARIES, horizontal=True, **setting.bind("vocabulary"))
        for field in (name for name in fields if name in SLIDERS):
            label, low, high, step, about = SLIDERS[field]
            st.slider(label, low, high, step=step, help=about, **setting.bind(field))
        st.number_input("Seed", 0, 999_999, **setting.bind("seed"))
    scope.selectbox(
        "Estimate the correction D",
        [True, False],
        format_func=lambda apart: "for each speaker or group" if apart else "once, for all rows",
        help="The paper uses one D for all rows. A bias that differs by speaker needs one each.",
        **setting.bind("per_group"),
    )
    gates = {name: value for value, name in GATE_NAMES.items()}
    gate.select_slider(
        "Gate",
        list(gates),
        help="Only easily confused pairs of classes are corrected. A wider gate admits more.",
        **setting.control(
            "gate", GATE_NAMES[setting.value.gate], lambda name: setting.update(gate=gates[name])
        ),
    )
    st.segmented_control(
        "Results",
        SECTIONS,
        format_func=SECTIONS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **setting.bind("section"),
    )


def _describe(runner: Runner) -> str:
    task = runner.task
    groups = "no" if task.groups is None else f"{len(np.unique(task.groups)):,}"
    size = f"{len(task.labels):,} rows, {len(task.classes):,} classes, {groups} speakers or groups."
    return f"{ABOUT[runner.scenario.source]} {size}"


def _origin(runner: Runner) -> str:
    return f"Here: {SOURCES[runner.scenario.source]}"


def _errors(runner: Runner) -> list[live.Item]:
    runs = runner.runs()
    methods = {name: run.comparison for name, run in runs[runner.largest.size].items()}
    estimates = runner.result("Estimating D in each way.", Experiment.estimates)
    return [
        live.Note(
            "verdict", paper_tables.correction_verdict(methods["Sequential"]), look="verdict"
        ),
        live.Chart(
            "strategies",
            runner.titled("Error by strategy"),
            figures.error_dots(methods),
            about="Left of the dashed line is better. Bars are 95% intervals.",
        ),
        live.Chart(
            "estimates",
            runner.titled("Error by estimate of D"),
            figures.error_dots(estimates),
            about="The paper, like the rest of this page, uses the first pass.",
        ),
        live.Note("table-1", paper_tables.table_1(runs, _origin(runner))),
        live.Note("table-2", paper_tables.table_2(runs, _origin(runner))),
    ]


def _cycles(runner: Runner) -> list[live.Item]:
    runs = runner.runs(("RAND500", "RAND1000", "Skip", "Break"))
    facts = runner.result("Counting cycles.", Experiment.facts)
    lengths = figures.error_by_count(facts.error_by(facts.top_cycle), "Classes in the top cycle")
    counts = figures.error_by_count(facts.error_by(facts.triangles), "Triangles in the top cycle")
    return [
        live.Note(
            "verdict",
            paper_tables.cycle_verdict(
                facts.rejection(), facts.cycles_against(facts.margin).p_paired
            ),
            look="verdict",
        ),
        live.Chart("lengths", runner.titled("Figure 1. Error by cycle length"), lengths, 3),
        live.Chart("counts", runner.titled("Error by number of cycles"), counts, 3),
        live.Chart(
            "coverage",
            runner.titled("Error against coverage"),
            figures.coverage(facts.coverage()),
            about="Doubtful rows are rejected first. Lower is better.",
        ),
        live.Note("table-3", paper_tables.table_3(runs, _origin(runner))),
        live.Note("table-4", paper_tables.table_4(runs, _origin(runner))),
    ]


def _rounds(runner: Runner) -> list[live.Item]:
    runs = {
        name: runner.result(f"Playing {name} again and again.", Experiment.iterations, name, 6)
        for name in ("RAND500", "RAND1000")
    }
    ceiling = runner.result("Cheating with the true labels.", Experiment.ceiling, "RAND1000")
    gates = runner.result("Trying each gate.", Experiment.by_gate)
    named = {GATE_NAMES[gate]: result for gate, result in gates.items()}
    return [
        live.Note(
            "verdict", paper_tables.rounds_verdict(runs["RAND1000"], ceiling), look="verdict"
        ),
        live.Chart(
            "rounds",
            runner.titled("Figure 2. Error by round"),
            figures.rounds(runs, ceiling),
            about="Each round estimates D from the last one's winners.",
        ),
        live.Chart(
            "gate",
            runner.titled("Error against the gate"),
            figures.by_gate(named, GATE_NAMES[runner.scenario.gate]),
            about="Bands are 95% intervals.",
        ),
    ]


BOARDS: dict[str, Callable[[Runner], list[live.Item]]] = {
    "errors": _errors,
    "cycles": _cycles,
    "rounds": _rounds,
}
