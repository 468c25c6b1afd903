"""The boards of /forests. All of k is drawn ahead, so that moving it recomputes nothing."""

from collections.abc import Collection
from typing import Any

import numpy as np

from lrcore.forests import trees
from lrcore.forests.path import forest_path
from lrcore.scenarios import ALL_ROWS, ForestScenario
from pages.ui import lessons, live, theme, what_if
from pages.ui.cache import remembered
from pages.ui.figures import forest_curves as curves
from pages.ui.figures import forests as figures
from pages.ui.figures.base import matrix
from pages.ui.figures.forest_curves import TITLES
from pages.ui.what_if import Sweep, field_sweep
from pages.views import forest_words as words
from pages.views.forest_study import Study, essentials, is_table, readings, study

_SAMPLES = [10, 14, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 1000, 2000, ALL_ROWS]
_MOST_STEPS = 400


def items(scenario: ForestScenario, dragged: Collection[str] = ()) -> list[live.Item]:
    found = study(scenario)
    ks = range(len(found.names))
    verdict, pictures = _pictures(essentials(scenario))
    shown = [*lessons.card(scenario), *_controls(scenario, ks), verdict]
    if scenario.pinned:
        frames = [what_if.comparison_table(scenario.changed(k=k), readings) for k in ks]
        shown.append(live.Note("comparison", frames))
    shown += pictures
    if found.split and {"samples", "dim"}.isdisjoint(dragged):
        row = min(scenario.row, len(found.split.held_is_p) - 1)
        shown += _table_extras(essentials(scenario))
        shown.append(live.Slider("row", "Held-out row", row, range(len(found.split.held_is_p)), 12))
        shown += _one_row(essentials(scenario), row)
    return shown


def _controls(scenario: ForestScenario, ks: range) -> list[live.Item]:
    random, table = scenario.source == "random", is_table(scenario)
    about = "The most edges that each forest may have."
    rows = "How many rows the forests are learned from."
    controls: list[live.Item] = [
        live.Slider(
            "k", "Edges k", min(scenario.k, ks[-1]), ks, 4 if random else 8, about, scrub=True
        ),
        live.Slider(
            "samples",
            "Training rows",
            scenario.samples,
            _SAMPLES,
            3 if random else 4,
            rows,
            last="all" if table else "∞ (true classes)",
        ),
    ]
    if random:
        controls.append(live.Slider("dim", "Variables", scenario.dim, range(2, 101), 3))
        controls.append(live.Button("reseed", f"Draw again (seed {scenario.seed})"))
    return controls


@remembered
def _pictures(scenario: ForestScenario) -> tuple[live.Item, list[live.Item]]:
    found = study(scenario)
    paths, names = found.paths, found.names
    about = "Hover over an edge for its weight."
    if not found.classes and found.split:
        p_name, q_name = found.class_names
        about = f"p is {p_name}, q is {q_name}; {len(found.split.is_p):,} training rows."
    height = 235 if len(names) <= 20 else 290
    shown: list[live.Item] = [
        live.Chart(
            f"graph-{path.method}",
            TITLES[path.method],
            figures.graph(path, names),
            6,
            height,
            about,
        )
        for path in paths
    ]
    shown += _curves(found)
    for path in paths:
        title, drawn = TITLES[path.method], figures.adjacency(path, names)
        shown.append(live.Chart(f"matrix-{path.method}", title, drawn, 3, 290, "p̂ above, q̂ below"))
    return live.Note("verdict", words.verdicts(found), look="verdict"), shown + _covariances(found)


def _curves(found: Study) -> list[live.Item]:
    if found.split:
        bayes = forest_path(*found.classes).bayes_error if found.classes else None
        kept = "Ĵ on the training rows", "Larger is further apart.", None
        error = "Held-out error", "With 95% intervals; cross-validation chose k."
        drawn = curves.learned_error(found.paths, bayes)
    else:
        kept = "Divergence kept", "Larger is further apart.", found.paths[0].true_j
        error = "Exact error", "The J bounds hold for the Bayes test, not for a forest's."
        drawn = curves.exact_error(found.paths)
    return [
        live.Chart("divergence", kept[0], curves.divergence(found.paths, kept[2]), 6, 215, kept[1]),
        live.Chart("error", error[0], drawn, 6, 215, error[1]),
    ]


def _covariances(found: Study) -> list[live.Item]:
    title, matrices = "Σ, the covariance of", None
    if found.classes and hasattr(found.classes[0], "cov"):
        matrices = [each.cov for each in found.classes]
    elif not found.classes and found.split:
        numeric = found.split.rows.select_dtypes("number")
        if numeric.shape == found.split.rows.shape:
            title = "Correlations in"
            matrices = [
                numeric[found.split.is_p == side].corr().to_numpy() for side in (True, False)
            ]
    if matrices is None:
        title, matrices = "Mutual information in", list(found.paths[0].weights)
    limit = float(np.nan_to_num(np.abs(matrices)).max())
    numbers = [str(number) for number in range(1, len(found.names) + 1)]
    return [
        live.Chart(f"class-{side}", f"{title} {side}", matrix(values, numbers, limit), 3, 290)
        for side, values in zip("pq", matrices, strict=True)
    ]


@remembered
def _table_extras(scenario: ForestScenario) -> list[live.Item]:
    found = study(scenario)
    boosted = curves.boosting(found.paths[1].boosting())
    return [
        live.Chart("roc", "ROC at this k", curves.roc(found.paths), 4, 280, "On held-out rows."),
        live.Note("confusion", words.confusions(found), 3),
        live.Chart(
            "boosting", "Boosting", boosted, 5, 280, "Each round adds a pair of whole trees."
        ),
    ]


@remembered
def _one_row(scenario: ForestScenario, row: int) -> list[live.Item]:
    found = study(scenario)
    title = f"Row {row}, from class {'p' if found.paths[0].held_out.is_p[row] else 'q'}"
    return [
        live.Chart(
            "one-row",
            title,
            curves.one_row(found.paths, row),
            6,
            300,
            "Above zero, it is called p.",
        ),
        live.Note("reasons", words.reasons(found, row), 6),
    ]


def changed(scenario: ForestScenario, values: dict[str, Any]) -> ForestScenario:
    if values.pop("reseed", False):
        values["seed"] = scenario.next_seed
    return scenario.changed(**values)


def kruskal_items(scenario: ForestScenario) -> list[live.Item]:
    """Kruskal's pass for one forest, up to the candidate that ends it."""
    found = study(scenario)
    method, side = divmod(scenario.forest, 2)
    path = found.paths[method]
    trace = path.traces[side]
    ends = (
        n
        for n, s in enumerate(trace, 1)
        if s.verdict == trees.NOT_POSITIVE or s.k == len(found.names) - 1
    )
    steps = trace[: min(next(ends, len(trace)), _MOST_STEPS)]
    style = theme.BOTH if path.method == "joint" else (theme.P, theme.Q)[side]
    frames, drawn = range(len(steps) + 1), figures.kruskal(steps, found.names, style)
    about = f"The first {_MOST_STEPS} candidates." if len(steps) == _MOST_STEPS else ""
    return [
        live.Slider(
            "step",
            "Candidates seen",
            min(scenario.step, frames[-1]),
            frames,
            12,
            scrub=True,
            steppers=True,
        ),
        live.Note("candidate", words.kruskal_steps(steps, found.names), look="verdict"),
        live.Chart("kruskal", "Kruskal, edge by edge", drawn, 12, 340, about),
    ]


def sweeps(scenario: ForestScenario) -> dict[str, Sweep]:
    offered = {
        "Training rows": field_sweep(scenario, "samples", _SAMPLES[:-1:2], log=True),
        "Edges k": field_sweep(scenario, "k", range(len(study(scenario).names))),
    }
    if scenario.source == "random":
        offered["Variables"] = field_sweep(scenario, "dim", [2, 4, 8, 12, 20, 30, 50])
    if scenario.source == "random" or study(scenario).split:
        offered["Seed"] = field_sweep(scenario, "seed", range(8))
    return offered
