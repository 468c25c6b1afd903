"""The main picture's companions: the evidence in each class, the error by offset, and luck."""

import numpy as np

from lrcore.classes.error import model_evidence
from lrcore.offsets import OffsetStudy
from pages.boards.correction.settings import ALPHA, Settings
from pages.boards.correction.study import (
    DRAWS,
    applied,
    classes,
    margins,
    plain_error,
    remembered_luck,
    study,
    without_draw,
)
from pages.boards.kit import cache
from pages.boards.kit.curves import Curves
from pages.boards.kit.figures import Trace, axis, band, figure, labels, line, points, rounded
from pages.boards.kit.items import Chart
from pages.boards.kit.luck import BAND, add_mean
from pages.boards.kit.text import number
from pages.boards.kit.theme import CORRECTED, INK, MUTED, PLAIN, TRUTH, P, Q, Style

OFFSET = "offset added to i's score"
STYLES = {
    "plain": PLAIN,
    "corrected": CORRECTED,
    "best offset": TRUTH,
    ALPHA: Style(INK, "dashdot", "square-open"),
}

_MEANS_OF = {
    "first-pass": "Of the means of the cases called i, and j.",
    "closed-form": "On the models' own cases. The means are D(i‖j) and −D(j‖i).",
    "true-labels": "Each class's own mean, from the true labels.",
}
_ROUGH, _SMOOTH = 21, 61  # points on a curve, during a drag and after it
_SAMPLE_SIZES = (5, 8, 12, 20, 40, 80, 200)


def spot(
    name: str, x: float, y: float, style: Style, position: str, label: str = ""
) -> list[Trace]:
    """A named point, which is a layer of its own. Its `label` may say more than the name."""
    return [
        points([x], [y], style, name, 12, showlegend=False),
        labels([x], [y], [label or name], style.colour, position, True, legendgroup=name),
    ]


def evidence(now: Settings, found: OffsetStudy) -> Chart:
    """The axis runs from right to left, so that class i lies on the left."""
    detail = _ROUGH if found.rough else _SMOOTH
    mark = applied(now)
    for_i, for_j = margins(now, now.estimate)
    from_models = now.estimate == "closed-form"
    exact = model_evidence(*found.models) if from_models else found.evidence

    # The means fill the picture, however long a tail may be.
    reach = max(1.3 * abs(for_i + for_j), 1.3 * abs(mark.offset), 3 * exact.forms.spread.min())
    low, high = rounded(-mark.offset - reach, -mark.offset + reach)
    # Each class has its own grid, and is drawn to its own height, as one may be far narrower.
    held = [exact.under(side).around([-4, 4]).clip(low, high) for side in (0, 1)]
    values = np.array([np.linspace(each.min(), each.max(), detail) for each in held])
    class_of_component = exact.weights.argmax(axis=1)
    densities = (exact.forms.minus(values[class_of_component].T).density() @ exact.weights).T
    traces = []
    for grid, density, style in zip(values, densities, (P, Q), strict=True):
        peak = min(density.max(), 3 * np.quantile(density, 0.9)) or 1  # a pole is cut off
        traces.append(band(grid, 0, (density / peak).clip(max=1), style, width=1.8))
    traces.append(line([0, 0], [0, 1], PLAIN, width=1.6))

    means = {"mean for i": for_i, "midpoint": -mark.offset, "mean for j": -for_j}
    looks = (P, 1.08, "top left"), (CORRECTED, 1.35, "top center"), (Q, 1.08, "top right")
    for (name, x), (style, height, position) in zip(means.items(), looks, strict=True):
        if for_i or for_j:
            written = [f"{name.split()[0]} {number(x, digits=2)}"]
            traces += [
                line([x, x], [0, height], style, width=2),
                labels([x], [height], written, style.colour, position),
            ]

    across = axis("← for i · evidence L̂ᵢⱼ · for j →", (high, low), showgrid=False)
    drawn = figure(traces, across, axis("scaled density", (0, 1.6), ticks={}))
    data = {
        "class": np.repeat(["i", "j"], detail),
        "evidence": values.ravel(),
        "density": densities.ravel(),
    }
    data |= {name: np.full(2 * detail, x) for name, x in means.items()}
    title = "The correction is the midpoint"
    return Chart("divergences", title, drawn, data, _MEANS_OF[now.estimate])


def marked_offsets(now: Settings, found: OffsetStudy) -> dict[str, float]:
    marks = {"plain": 0.0, "corrected": applied(now).offset}
    return marks | {ALPHA: found.alpha} if found.knows_truth else marks


def error(now: Settings, found: OffsetStudy, pinned: Settings | None) -> Chart:
    detail = _ROUGH if found.rough else _SMOOTH
    marks = marked_offsets(now, found)
    near = np.array([*marks.values(), -found.evidence.mean.mean()])  # the last is by true labels
    # A drag cannot wait for the search, so there the best offset is read off the curve.
    sought = [] if found.rough else [found.best.offset]
    ends = rounded(min([near.min() - 1, *sought]), max([near.max() + 1, *sought]))
    offsets = np.union1d(np.linspace(ends[0], ends[1], detail), [*near, *sought])
    errors = found.errors(offsets)
    best = offsets[errors.argmin()] if found.rough else found.best.offset
    if ends[0] < best < ends[1]:
        marks["best offset"] = best

    curves = Curves("offset", list(offsets))
    curves.line("Pr(err)", errors, Style(MUTED))
    if pinned:
        before = study(pinned).errors(offsets)
        curves.line("Pr(err), pinned A", before, Style(MUTED, "dashdot"), "pinned A", width=1.4)
    traces = curves.traces
    floor = found.bayes_error if found.knows_truth else errors.min()
    if found.knows_truth:
        # The label takes the end that is further from the dip.
        end, side = (ends[1], "left") if best < np.mean(ends) else (ends[0], "right")
        traces += [
            line(ends, [floor] * 2, TRUTH, "Bayes error", 1.4, showlegend=False),
            labels([end], [floor], ["best possible"], INK, f"bottom {side}")
            | {"legendgroup": "Bayes error"},
        ]

    for name, x in marks.items():
        # The two tests are named over the curve and the two yardsticks under it, clear of the line.
        rising = x > best
        over = "top left" if rising else "top right"
        under = "bottom right" if rising else "bottom left"
        position = over if name in ("plain", "corrected") else under
        label = f"α* = {number(x)}" if name == ALPHA else name
        traces += spot(name, x, errors[offsets == x][0], STYLES[name], position, label)

    top = rounded(0, 1.05 * curves.heights.max())[1]
    bottom = min(0, floor - 0.15 * top)  # with room for labels under
    up = axis("error", (bottom, top), percent=True)
    names = [", ".join(name for name in marks if marks[name] == x) for x in offsets]
    data = curves.data | {"mark": names}
    drawn = figure(traces, axis(OFFSET, ends), up)
    return Chart("error", "Exact error at any offset", drawn, data)


def luck(now: Settings) -> Chart:
    """This draw's two errors come at once. The means and bands follow."""
    fewest = classes(now)[0].dim + 2
    sizes = (fewest, *(size for size in _SAMPLE_SIZES if size > fewest))
    here = max(now.samples, fewest)
    this_draw = {"plain": plain_error(now), "corrected": applied(now).error}

    curves = Curves("training samples", sizes)
    by_size = cache.later(_by_size, without_draw(now, "samples"), sizes)
    if by_size is not None:
        for name, errors in zip(this_draw, by_size, strict=True):
            add_mean(curves, errors, STYLES[name], name)
    traces = curves.traces
    for name, y in this_draw.items():
        traces.append(points([here], [y], STYLES[name], size=11, legendgroup=name))
    traces.append(labels([here], [max(this_draw.values())], ["this draw"], INK, "top right"))

    highest = max(*this_draw.values(), *curves.heights)
    across = axis("training samples a class", (sizes[0], max(sizes[-1], here)), log=True)
    drawn = figure(traces, across, axis("", (0, rounded(0, 1.1 * highest)[1]), percent=True))
    return Chart("luck", f"Mean error over {DRAWS} draws", drawn, curves.data, BAND)


@cache.remembered
def _by_size(now: Settings, sizes: tuple[int, ...]) -> np.ndarray:
    """Errors by [plain or corrected, draw, number of samples]."""
    return np.stack([remembered_luck(now.changed(samples=size)) for size in sizes], axis=-1)
