"""The board of /correction: a scenario in, live items out, and drags back into the scenario."""

from collections.abc import Collection
from typing import Any

import numpy as np

from lrcore import geometry
from lrcore.error import Models
from lrcore.gaussian import Gaussian
from lrcore.offsets import OffsetStudy
from lrcore.scenarios import MOST_TYPED, CorrectionScenario, Pair
from lrcore.splits import fitted_pair
from pages.ui import lessons, live, own_data, theme, what_if
from pages.ui.cache import remembered
from pages.ui.figures import correction as figures
from pages.ui.what_if import Reading, Sweep, field_sweep
from pages.ui.widgets import steps
from pages.views import correction_words as words

_SLIDERS: dict[str, tuple[str, list[Any], str]] = {
    "prior": ("Prior of class i", steps(0.01, 0.99, 0.01), "How common class i is."),
    "shift": ("Shift of the models", steps(-2, 2, 0.05), "In standard deviations, from i to j."),
    "scale": ("Scale of the models", steps(0.4, 2.5, 0.05), "1 is the true size."),
    "samples": (
        "Training samples a class",
        [*range(3, 20), *range(20, 100, 5), 100, 150, 200, 300, 500, 1000, 2000],
        "At least the dimension plus two are used.",
    ),
    "dim": ("Dimensions", list(range(1, 51)), "The number of variables."),
}
_MODEL_FIELDS = {"shifted": ["shift", "scale"], "fitted": ["samples"]}


@remembered
def _own_classes(scenario: CorrectionScenario) -> Models:
    return fitted_pair(own_data.required_table(), scenario.first, scenario.second)


@remembered
def study(scenario: CorrectionScenario) -> OffsetStudy:
    if scenario.source != "own":
        return scenario.study()
    picked = CorrectionScenario(source="own", first=scenario.first, second=scenario.second)
    return scenario.study(_own_classes(picked))


def readings(scenario: CorrectionScenario) -> list[Reading]:
    found = study(scenario)
    return [
        Reading("Dᵢⱼ", found.terms.total),
        Reading("D̂ᵢⱼ", -found.corrected.offset),
        Reading("Pr(err), plain", found.plain.error, theme.PLAIN),
        Reading("Pr(err), corrected", found.corrected.error, theme.CORRECTED),
        Reading("Pr(err), Bayes", found.bayes_error, theme.TRUTH),
    ]


def items(scenario: CorrectionScenario, _dragged: Collection[str] = ()) -> list[live.Item]:
    found, height = study(scenario), lessons.room(scenario, 440)
    shown = [*lessons.card(scenario), *_controls(scenario)]
    shown.append(
        live.Note("verdict", words.verdict(found, scenario.model == "exact"), look="verdict")
    )
    shown += what_if.comparison(scenario, readings)
    curve = figures.error_curve(found, study(scenario.pinned) if scenario.pinned else None)
    ratio = "Class i's covariance is rescaled."
    return [
        *shown,
        *_picture(scenario, found, height),
        live.Chart("error", "Exact error against the offset", curve, 5, height),
        live.Note("formulas", words.formulas(found), 4),
        live.Chart("histograms", "The log-ratio in each class", figures.histograms(found), 4, 345),
        live.Chart("ratio", "Dᵢⱼ by variance ratio", figures.by_ratio(found), 4, 345, ratio),
    ]


def _fields(scenario: CorrectionScenario) -> list[str]:
    return [
        "prior",
        *_MODEL_FIELDS.get(scenario.model, []),
        *["dim"] * (scenario.source == "random"),
    ]


def _controls(scenario: CorrectionScenario) -> list[live.Item]:
    fields = _fields(scenario)
    seeded = scenario.source == "random" or scenario.model == "fitted"
    span = min(4, (10 if seeded else 12) // len(fields))
    controls: list[live.Item] = [
        live.Slider(field, label, getattr(scenario, field), stops, span, about)
        for field in fields
        for label, stops, about in [_SLIDERS[field]]
    ]
    return controls + [live.Button("reseed", f"Draw again (seed {scenario.seed})")] * seeded


def _picture(scenario: CorrectionScenario, found: OffsetStudy, height: int) -> list[live.Item]:
    dim = found.p.dim
    if dim > 2:
        about = "The plane that best tells them apart."
        title = f"The classes in {dim} dimensions, projected"
        return [live.Chart("classes", title, figures.projection(found), 7, height, about)]
    drawn = figures.densities(found) if dim == 1 else figures.plane(found)
    if scenario.source == "own":
        return [live.Chart("classes", "Gaussians fitted to your two classes", drawn, 7, height)]
    about = "Drag i or j to move a class, or a diamond to reshape it."
    handles = []
    for name, each, style in (("i", found.p, theme.P), ("j", found.q, theme.Q)):
        for grip, at in enumerate(geometry.grips(each)):
            label = f"{('Mean', 'Spread', 'Upward spread')[grip]} of class {name}"
            axes: Any = "x" if dim == 1 else "y" if grip == 2 else "xy"
            look: dict[str, Any] = {"shape": "diamond"} if grip else {"text": name}
            # In 1-D a spread's grip sits on its curve's flank, clear of the other class's mean.
            share = found.prior if name == "i" else 1 - found.prior
            y = at[1] if dim == 2 else share * np.exp(each.logpdf(at[0])) * bool(grip)
            handles.append(
                live.Handle(f"{name}{grip}", label, at[0], y, style.colour, axes=axes, **look)
            )
    chart = live.Chart("classes", "The true classes and three boundaries", drawn, 7, height, about)
    return [chart, live.Handles("grips", "classes", handles)]


def changed(scenario: CorrectionScenario, values: dict[str, Any]) -> CorrectionScenario:
    """The scenario after the board's sliders, button and handles have sent `values`."""
    changes = {name: value for name, value in values.items() if name in _SLIDERS}
    if "reseed" in values:
        changes["seed"] = scenario.next_seed
    for name in values.keys() & {"i0", "i1", "i2", "j0", "j1", "j2"}:
        classes, side = list(scenario.classes()), "ij".index(name[0])
        if int(name[1]) <= classes[side].dim <= 2:
            to = np.array(values[name][: classes[side].dim])
            classes[side] = geometry.move_grip(classes[side], int(name[1]), to)
            scenario = scenario.changed(source="given", pair=Pair.values(*classes))
    return scenario.changed(**changes)


def sweeps(scenario: CorrectionScenario) -> dict[str, Sweep]:
    offered = {
        label: field_sweep(scenario, field, stops[:: 1 + len(stops) // 25], field == "samples")
        for field in _fields(scenario)
        for label, stops, _ in [_SLIDERS[field]]
    }
    p, q = scenario.classes()
    if scenario.source == "own" or p.dim > MOST_TYPED:
        return offered

    def with_p(mean: np.ndarray, cov: np.ndarray) -> CorrectionScenario:
        return scenario.changed(source="given", pair=Pair.values(Gaussian(mean, cov), q))

    return offered | {
        "Variance of class i, times now": Sweep(
            np.geomspace(0.1, 10, 25).tolist(), lambda times: with_p(p.mean, p.cov * times), True
        ),
        "Distance between the means, times now": Sweep(
            steps(0, 3, 0.125), lambda times: with_p(q.mean + times * (p.mean - q.mean), p.cov)
        ),
    }
