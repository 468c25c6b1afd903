"""The two classes, some of their people, the threshold between them, and one patient."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pages.boards.decisions.panels import RIGHT, WRONG
from pages.boards.decisions.settings import NAMES, Settings, classes, models, ratio_test
from pages.boards.kit import geometry
from pages.boards.kit.cache import remembered
from pages.boards.kit.figures import (
    Trace,
    axis,
    band,
    figure,
    judged,
    labels,
    line,
    points,
    rounded,
)
from pages.boards.kit.items import Chart, Handle, Handles, Item
from pages.boards.kit.text import counted, number
from pages.boards.kit.theme import INK, P, Q, Style

_PEOPLE = 100  # drawn under the axis
_STRIP = 0.2  # the share of the height that they take
_RING_AT = 0.94  # the height of the threshold's handle, as a share of the top
_CLEAR = "\xa0" * 4  # keeps a label clear of a handle
_ABOUT = f"Solid areas are mistakes. Dots: {_PEOPLE} people, with × for the misjudged."


class Curves(NamedTuple):
    """Both densities over the picture's axis, and the places where the answer changes."""

    x: np.ndarray
    heights: list[np.ndarray]
    cuts: np.ndarray

    @property
    def top(self) -> float:
        return 1.4 * max(np.max(self.heights), 1e-300)


def shows_marker(now: Settings) -> bool:
    """Whether the picture is of the reading itself, and not of its evidence."""
    return now.count == 1 and classes(now.world)[0].dim == 1


def _is_mirrored(now: Settings) -> bool:
    """Whether the axis runs from right to left, so that class i lies on the left."""
    ill, well = classes(now.world)
    return not shows_marker(now) or bool(ill.mean[0] >= well.mean[0])


def window(now: Settings) -> list[float]:
    if not shows_marker(now):
        return rounded(*ratio_test(now.world, now.count).span)
    low, high = geometry.extent(*classes(now.world))[0]
    margin = 0.05 * (high - low)
    return rounded(low - margin, high + margin)


def decimals(now: Settings) -> int:
    """Enough for a few hundred places across the picture."""
    low, high = window(now)
    return max(int(np.ceil(np.log10(300 / (high - low)))), 0)


def evidence_at(now: Settings, x: float) -> float:
    if not shows_marker(now):
        return x
    return float(geometry.log_ratio(models(now.world), np.array([[x]]))[0])


def patient(now: Settings) -> float:
    """Their place in the picture."""
    low, high = window(now)
    return float(np.clip(now.reading if shows_marker(now) else now.evidence, low, high))


def picture(now: Settings, threshold: float) -> list[Item]:
    ends = window(now)
    curves = _curves(now, threshold)
    x, heights, cuts = curves
    top = curves.top

    traces = [*_regions(now, threshold, curves), *_people(now, threshold, top)]
    # With no cut in sight, the handle waits at the end where the threshold is nearest.
    rings = [*cuts] or [min(ends, key=lambda end: abs(evidence_at(now, end) - threshold))]
    handles = [
        Handle(name, label, ring, _RING_AT * top, INK, "ring", "x", layer="Threshold")
        for ring, name, label in zip(
            rings, ("cut0", "cut1"), ("Threshold", "Threshold again"), strict=False
        )
    ]
    for name, y, style, side in zip(NAMES, heights, (P, Q), ("left", "right"), strict=True):
        words = f"{_CLEAR}{name} people{_CLEAR}"
        peak = labels([x[y.argmax()]], [y.max()], [words], style.colour, f"top {side}", True)
        traces += [line(x, y, style), peak]
    if shows_marker(now) and now.model != "exact":
        for name, model, style in zip(NAMES, models(now.world), (P, Q), strict=True):
            believed = np.exp(model.logpdf(x[:, None]))
            traces.append(
                line(x, believed, Style(style.colour, "dot"), f"Model of the {name}", 1.6)
            )
    if shows_marker(now) and now.source == "given":
        handles += _class_handles(now)
    if now.section == "one":
        here = patient(now)
        traces += _patient(now, here, curves)
        handles.append(
            Handle("patient", "Observation", here, 0, axes="x", text="x", layer="This patient")
        )

    title = "marker in the blood, x"
    if not shows_marker(now):
        title = f"evidence in {counted(now.count, 'reading')}"
    across = axis(title, ends, showgrid=False)
    if _is_mirrored(now):
        across = axis(f"← higher · {title} · lower →", ends[::-1], showgrid=False)
    drawn = figure(traces, across, axis("how common", (-_STRIP * top, top), ticks={}))
    data = {title: x} | {f"density, {name}": y for name, y in zip(NAMES, heights, strict=True)}
    return [
        Chart("classes", "Who is called ill", drawn, data, _ABOUT),
        Handles("class-handles", "classes", handles),
    ]


def _curves(now: Settings, threshold: float) -> Curves:
    low, high = window(now)
    if shows_marker(now):
        truth = classes(now.world)
        around = [each.mean + each.root[0] * np.linspace(-4.5, 4.5, 61) for each in truth]
        x = np.union1d(np.linspace(low, high, 121), around)
        cuts = geometry.crossings(x, geometry.log_ratio(models(now.world), x[:, None]) - threshold)
        x = np.union1d(x, cuts)
        heights = [np.exp(each.logpdf(x[:, None])) for each in truth]
    else:
        grid, densities = _evidence_densities(now.world, now.count)
        cuts = np.array([threshold])
        x = np.union1d(grid, cuts.clip(low, high))
        heights = [np.interp(x, grid, each) for each in densities]
    return Curves(x, heights, cuts[(low < cuts) & (cuts < high)])


@remembered
def _evidence_densities(world: Settings, count: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """A log-ratio's density can be unbounded, so a spike is cut at thrice the next highest."""
    test = ratio_test(world, count)
    low, high = rounded(*test.span)
    grid = np.linspace(low, high, 100)
    found = (np.nan_to_num(each, posinf=0) for each in test.densities(grid))
    return grid, [np.minimum(each, 3 * np.sort(each)[-2] or np.inf) for each in found]


def _regions(now: Settings, threshold: float, curves: Curves) -> list[Trace]:
    """Each class's area, dark where it is misjudged, and what is said on each side of a cut."""
    x, heights, cuts = curves
    first, last = window(now)
    areas: list[Trace] = []
    marks = []
    for cut in cuts:
        written = f"\xa0threshold at {number(cut, digits=decimals(now))}"
        marks += [
            line([cut, cut], [-_STRIP * curves.top, curves.top], Style(INK)),
            labels([cut], [0.83 * curves.top], [written], INK, "middle right", True),
        ]
    for low, high in pairwise([first, *cuts, last]):
        says_ill = evidence_at(now, (low + high) / 2) > threshold
        inside = (low <= x) & (x <= high)
        for y, style in zip(heights, (P, Q), strict=True):
            fill = RIGHT if says_ill == (style is P) else WRONG
            area = band(x[inside], 0, y[inside], style, opacity=fill, legendgroup="Outcomes")
            areas.insert(len(areas) if fill == WRONG else 0, area)  # mistakes lie on top
        has_room = high - low > 0.12 * (last - first)
        if has_room and len(cuts):
            beside = low if low > first else high
            said = "say ill" if says_ill else "say well"
            if (beside == low) != _is_mirrored(now):
                words, position = f"{_CLEAR}{said} →", "middle right"
            else:
                words, position = f"← {said}{_CLEAR}", "middle left"
            marks.append(labels([beside], [_RING_AT * curves.top], [words], INK, position))
    return areas + [mark | {"legendgroup": "Threshold"} for mark in marks]


@remembered
def _sampled(world: Settings, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For some people of each class: their first reading, and the evidence in all of theirs."""
    readings = (
        each.sample(count * _PEOPLE, seed).reshape(count, _PEOPLE, -1)
        for seed, each in enumerate(classes(world))
    )
    return [(x[0, :, 0], geometry.log_ratio(models(world), x).sum(axis=0)) for x in readings]


def _people(now: Settings, threshold: float, top: float) -> list[Trace]:
    ill = np.arange(_PEOPLE) < round(_PEOPLE * now.prior)
    depths = -_STRIP * top * np.random.default_rng(0).uniform(0.35, 0.9, _PEOPLE)
    traces = []
    sampled = _sampled(now.world, now.count)
    for (marker, evidence), members, style in zip(sampled, (ill, ~ill), (P, Q), strict=True):
        places = np.column_stack([marker if shows_marker(now) else evidence, depths])
        wrong = (evidence > threshold) != ill
        traces += judged(places[members].astype(np.float32), wrong[members], style, "People")
    return traces


def _class_handles(now: Settings) -> list[Handle]:
    """A class's mean is on its peak, and its spread on the flank that faces away from the other."""
    outwards = (1, -1) if _is_mirrored(now) else (-1, 1)
    handles = []
    for side, each, style, way in zip("ij", classes(now.world), (P, Q), outwards, strict=True):
        x = each.mean[0] + np.array([0, way * each.root[0, 0]])
        peak, flank = zip(x, np.exp(each.logpdf(x)), strict=True)
        handles += [
            Handle(f"mean-{side}", f"Mean of class {side}", *peak, style.colour, "disc", "x", side),
            Handle(
                f"spread-{side}", f"Spread of class {side}", *flank, style.colour, "diamond", "x"
            ),
        ]
    return handles


def _patient(now: Settings, at: float, curves: Curves) -> list[Trace]:
    heights = [float(np.interp(at, curves.x, y)) for y in curves.heights]
    written = f"{_CLEAR}{number(at, digits=decimals(now))}"
    traces = [
        line([at, at], [0, max(heights)], Style(INK, "dot"), width=1.6),
        *(points([at], [y], style) for y, style in zip(heights, (P, Q), strict=True)),
        labels([at], [0], [written], INK, "top right", True),
    ]
    return [trace | {"legendgroup": "This patient"} for trace in traces]
