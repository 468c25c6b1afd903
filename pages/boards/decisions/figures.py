"""The classes with their threshold, and the errors as readings pile up."""

from itertools import pairwise

import numpy as np

from lrcore import chernoff_information, kl_divergence
from lrcore.ratio_test import bhattacharyya_distance
from pages.boards.decisions.panels import RIGHT, WRONG, Curve
from pages.boards.decisions.settings import Settings, classes, ratio_test
from pages.boards.kit import geometry
from pages.boards.kit.cache import remembered
from pages.boards.kit.figures import Trace, axis, band, figure, labels, line, points, rounded
from pages.boards.kit.items import Chart, Handle, Handles, Item
from pages.boards.kit.theme import CHOW_LIU, DISCRIMINATIVE, INK, MUTED, P, Q, Style

NAMES = ("ill", "well")
_FLOOR = 1e-30  # the least error that is drawn


def on_one_axis(now: Settings) -> bool:
    """Whether the picture is of the reading itself, and not of its log-ratio."""
    return now.count == 1 and classes(now.world)[0][0].dim == 1


def window(now: Settings) -> tuple[float, float]:
    if on_one_axis(now):
        ends = geometry.extent(*classes(now.world)[0])[0]
        low, high = rounded(*(ends + np.ptp(ends) * np.array([-0.05, 0.05])))
    else:
        low, high = rounded(*ratio_test(now.world, now.count).span)
    return low, high


def observed(now: Settings) -> tuple[float, float]:
    """Where the patient stands in the picture, and the log-ratio there."""
    at = float(np.clip(now.reading if on_one_axis(now) else now.evidence, *window(now)))
    return at, evidence_at(now, at)


def evidence_at(now: Settings, x: float) -> float:
    models = classes(now.world)[1]
    return float(geometry.log_ratio(models, np.array([[x]]))[0]) if on_one_axis(now) else x


def picture(now: Settings, at: Curve) -> list[Item]:
    (truth, models), ends, direct = classes(now.world), window(now), on_one_axis(now)
    if direct:
        around = [each.mean + each.root[0] * np.linspace(-4.5, 4.5, 61) for each in truth]
        x = np.union1d(np.linspace(*ends, 121), around)
        cuts = geometry.crossings(x, geometry.log_ratio(models, x[:, None]) - at.threshold)
        x = np.union1d(x, cuts)
        heights = [np.exp(each.logpdf(x[:, None])) for each in truth]
    else:
        grid, densities = _densities(now.world, now.count)
        cuts = np.array([at.threshold])
        x = np.union1d(grid, np.clip(cuts, *ends))
        heights = [np.interp(x, grid, each) for each in densities]
    top = 1.25 * max(np.max(heights), 1e-300)
    cuts = cuts[(cuts > ends[0]) & (cuts < ends[1])]
    traces = _regions(now, at.threshold, x, heights, np.r_[ends[0], cuts, ends[1]], top)
    # With no cut in sight, the handle waits at the end where the threshold is nearest.
    grips = [*cuts] or [min(ends, key=lambda end: abs(evidence_at(now, end) - at.threshold))]
    handles = [
        Handle(
            f"cut{n}",
            "Threshold" + " again" * n,
            cut,
            0.94 * top,
            INK,
            "ring",
            "x",
            layer="Threshold",
        )
        for n, cut in enumerate(grips)
    ]
    for name, side, y, style, each, model in zip(
        NAMES, "ij", heights, (P, Q), truth, models, strict=True
    ):
        peak = y.argmax()
        outward = (
            "right" if (heights[0].argmax() >= heights[1].argmax()) == (style is P) else "left"
        )
        words = f"\xa0\xa0\xa0{name} people\xa0\xa0\xa0"
        traces += [
            line(x, y, style),
            labels([x[peak]], [y[peak]], [words], INK, f"top {outward}", True),
        ]
        if direct and model is not each:
            dotted = np.exp(model.logpdf(x[:, None]))
            traces.append(line(x, dotted, Style(style.colour, "dot"), f"Model of the {name}", 1.6))
        if direct and now.source == "given":
            mean, spread = each.mean[0], each.root[0, 0] * (1 if outward == "right" else -1)
            flank = float(np.exp(each.logpdf(mean + spread)))
            handles += [
                Handle(
                    f"mean-{side}",
                    f"Mean of class {side}",
                    mean,
                    y[peak],
                    style.colour,
                    axes="x",
                    text=side,
                ),
                Handle(
                    f"spread-{side}",
                    f"Spread of class {side}",
                    mean + spread,
                    flank,
                    style.colour,
                    "diamond",
                    "x",
                ),
            ]
    if now.section == "one":
        here = observed(now)[0]
        traces += _patient(here, [float(np.interp(here, x, y)) for y in heights])
        handles.append(
            Handle("patient", "Observation", here, 0, axes="x", text="x", layer="This patient")
        )
    readings = "reading" if now.count == 1 else f"{now.count} readings"
    across = (
        "marker in the blood, x" if direct else f"evidence in the {readings}: log-likelihood ratio"
    )
    drawn = figure(
        traces,
        axis(across, ends, showgrid=False),
        axis("how common", (-0.07 * top, top), ticks={}),
    )
    data = {across: x} | {f"density, {name}": y for name, y in zip(NAMES, heights, strict=True)}
    cut, patient = (layer not in now.hidden for layer in ("Threshold", "This patient"))
    dragged = ["the threshold"] * cut + ["the patient x"] * (patient and now.section == "one")
    about = f"Drag {', or '.join(dragged)}." * bool(dragged)
    about += " Solid areas are mistakes." * ("Outcomes" not in now.hidden)
    return [
        Chart("classes", "Who is called ill", drawn, lambda: data, about),
        Handles("class-handles", "classes", handles),
    ]


def _regions(
    now: Settings,
    threshold: float,
    x: np.ndarray,
    heights: list[np.ndarray],
    edges: np.ndarray,
    top: float,
) -> list[Trace]:
    """Each class's area, dark where it is misjudged, and what is said between the cuts."""
    traces = [line([cut] * 2, [0, top], Style(INK), legendgroup="Threshold") for cut in edges[1:-1]]
    for low, high in pairwise(edges):
        alarm, inside = evidence_at(now, (low + high) / 2) > threshold, (x >= low) & (x <= high)
        for y, style in zip(heights, (P, Q), strict=True):
            fill = RIGHT if alarm == (style is P) else WRONG
            traces.append(
                band(x[inside], 0, y[inside], style, opacity=fill, legendgroup="Outcomes")
            )
        if high - low > 0.12 * np.ptp(edges):
            place, side = (low, "right") if low > edges[0] else (high, "left")
            words = (
                f"     say {NAMES[not alarm]} →"
                if side == "right"
                else f"← say {NAMES[not alarm]}     "
            )
            traces.append(
                labels([place], [0.94 * top], [words.replace(" ", "\xa0")], INK, f"middle {side}")
                | {"legendgroup": "Threshold"}
            )
    return traces[::-1]


def _patient(at: float, heights: list[float]) -> list[Trace]:
    traces = [line([at] * 2, [0, max(heights)], Style(INK, "dot"), width=1.6)]
    traces += [points([at], [y], style) for y, style in zip(heights, (P, Q), strict=True)]
    return [trace | {"legendgroup": "This patient"} for trace in traces]


@remembered
def _densities(world: Settings, count: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """A log-ratio's density can be unbounded, so a spike is cut at thrice the next highest."""
    test = ratio_test(world, count)
    low, high = rounded(*test.span)
    grid = np.linspace(low, high, 100)
    found = (np.nan_to_num(each, posinf=0) for each in test.densities(grid))
    return grid, [np.minimum(each, 3 * np.sort(each)[-2] or np.inf) for each in found]


@remembered
def exponents(world: Settings) -> tuple[float, float, float]:
    """Chernoff's, Bhattacharyya's and Stein's, of the true classes."""
    p, q = classes(world)[0]
    return chernoff_information(p, q), bhattacharyya_distance(p, q), kl_divergence(q, p)


@remembered
def _decay(world: Settings, prior: float, level: float) -> tuple[np.ndarray, ...]:
    counts = np.geomspace(*world.bounds("observations"), 12).round().astype(int)
    return counts, *ratio_test(world, 1).by_observations(counts, prior, level)


def decay(now: Settings) -> list[Item]:
    """The bounds leave out the priors' factor, which is under 1, so they hold for any prior."""
    n, errors, misses = _decay(now.world, now.prior, now.level)
    chernoff, bhattacharyya, stein = exponents(now.world)
    here = ratio_test(now.world, 1).by_observations([now.count], now.prior, now.level)
    bounds = {
        "Bhattacharyya bound": (np.exp(-n * bhattacharyya), CHOW_LIU),
        "Chernoff bound": (np.exp(-n * chernoff), DISCRIMINATIVE._replace(dash="dashdot")),
    }
    slope = {"Stein's rate": (np.exp(-n * stein), Style(MUTED, "dash"))}
    caveat = "They bind right models only." * (now.model != "exact")
    about = f"False alarms held at {now.level:.0%}."
    return [
        _falling(
            "decay", "Error against the bounds", caveat, n, errors, here.error[0], bounds, now
        ),
        _falling(
            "stein", "Misses against Stein's rate", about, n, misses, here.miss[0], slope, now
        ),
    ]


def _falling(
    name: str,
    title: str,
    about: str,
    n: np.ndarray,
    exact: np.ndarray,
    here: float,
    rivals: dict[str, tuple[np.ndarray, Style]],
    now: Settings,
) -> Chart:
    order = np.argsort(np.append(n, now.count), kind="stable")
    traces = [line(n, y, style, label, 2) for label, (y, style) in rivals.items()]
    traces += [
        line(np.append(n, now.count)[order], np.append(exact, here)[order], Style(INK), "Exact"),
        points([now.count], [here], Style(INK), size=12),
    ]
    least = min(max(exact.min() / 10, _FLOOR), 0.01)
    up = axis("Pr(err)" if name == "decay" else "miss rate", (least, 1), log=True)
    data = {"readings": n, "exact": exact} | {label: y for label, (y, _) in rivals.items()}
    return Chart(
        name, title, figure(traces, axis("readings, n", (0, n[-1])), up), lambda: data, about
    )
