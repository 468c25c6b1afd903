"""The Sweep tool: the errors over one parameter, or a map of the gain over two."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lrcore.helpers.batches import stages
from pages.boards import screen
from pages.boards.kit import cache, figures, geometry
from pages.boards.kit.figures import axis, figure, line, rounded
from pages.boards.kit.items import Chart, Choice, Handle, Handles, Item
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Sweep
from pages.boards.kit.theme import INK, Style

CHART = "swept"
POINT = "swept-point"  # the event of the map's handle
_SIDE = 25  # cells, at most
_STRIDES = (4, 2, 1)  # the map fills in from every fourth cell to all
_NO_GAIN = 1e-9  # a gain below this is rounding, and has no sign
_WAITING = Chart.awaited(CHART, "Sweeping…", height=170)
_FAINTEST = 0.01  # points: a map with less than this everywhere stays blank


class Side(NamedTuple):
    """One axis of a map. Its cells are equally wide, whatever their values."""

    name: str
    values: tuple[float, ...]

    def axis(self) -> figures.Axis:
        """Its ticks are the roundest value in each fifth."""
        written = [f"{value:.4g}".replace("-", "−").replace("inf", "∞") for value in self.values]
        fifths = filter(len, np.array_split(range(len(written)), 5))
        marked = (min(fifth, key=lambda cell: len(written[cell].strip("−0"))) for fifth in fifths)
        ticks = {float(cell): written[cell] for cell in marked}
        return axis(self.name, (-0.5, len(self.values) - 0.5), ticks=ticks, showgrid=False)

    def place(self, value: float | None) -> float:
        return float(np.interp(value or 0, self.values, range(len(self.values))))

    def value(self, place: float) -> float:
        return self.values[int(np.clip(round(place), 0, len(self.values) - 1))]


def drawer(now: Scenario) -> list[Item]:
    first, second = _chosen(now)
    names = {name: name for name in offered(now)}
    items: list[Item] = [Choice("sweep", "Parameter to sweep", first, names, span=0)]
    if others := _partners(now, first):
        options = {"": "None"} | {name: name for name in others}
        items.append(Choice("against", "Against, for a map", second, options, span=0))
    return items + chart(now)


def chart(now: Scenario) -> list[Item]:
    first, second = _chosen(now)
    if second:
        return _map(now)
    return [cache.later(_curves, now.without(), first) or _WAITING]


def moved_to(now: Scenario, place: Sequence[float]) -> Scenario:
    if not _chosen(now)[1]:
        raise ValueError("no map is open")
    x, y = _sides(now)
    across = _sweep(now, x.name).apply(x.value(place[0]))
    return _sweep(across, y.name).apply(y.value(place[1]))


def offered(now: Scenario) -> dict[str, Sweep]:
    sweeps = screen(now.view).sweeps
    if not (found := sweeps and sweeps(now)):
        raise ValueError("this setting has nothing to sweep")
    return found


def _sweep(now: Scenario, name: str) -> Sweep:
    """Setting one parameter can take another away."""
    if sweep := offered(now).get(name):
        return sweep
    raise ValueError(f"“{name}” cannot be set there")


def _partners(now: Scenario, first: str) -> list[str]:
    """The parameters that make a map with this one."""
    absolute = [name for name, sweep in offered(now).items() if sweep.at is not None]
    if not screen(now.view).gain or first not in absolute:
        return []
    return [name for name in absolute if name != first]


def _chosen(now: Scenario) -> tuple[str, str]:
    names = list(offered(now))
    first = now.sweep if now.sweep in names else names[0]
    return first, now.against if now.against in _partners(now, first) else ""


@cache.remembered
def _curves(now: Scenario, name: str) -> Chart:
    readings, sweep = screen(now.view).readings, _sweep(now, name)
    assert readings
    curves: dict[str, np.ndarray] = {}
    styles = {}
    for place, (value, _) in enumerate(stages(sweep.values, cache.progress())):
        for label, error, style, one_draw in readings(sweep.apply(value)):
            if style and not one_draw:
                curves.setdefault(label, np.full(len(sweep.values), np.nan))[place] = error
                styles[label] = style
    drawn = figure(
        [line(sweep.values, curves[label], style, label) for label, style in styles.items()],
        axis(name, (min(sweep.values), max(sweep.values)), log=sweep.log),
        axis("Pr(err)", (0, rounded(0, np.nanmax([*curves.values()]))[1]), percent=True),
    )
    about = "Everything else stays as it is now."
    data = {name: sweep.values} | curves
    return Chart(CHART, "Errors over the sweep", drawn, lambda: data, about, 170)


def _sides(now: Scenario) -> list[Side]:
    sides = []
    for name in _chosen(now):
        values = _sweep(now, name).values
        picked = np.unique(np.linspace(0, len(values) - 1, _SIDE).round().astype(int))
        sides.append(Side(name, tuple(values[index] for index in picked)))
    return sides


def _map(now: Scenario) -> list[Item]:
    """The map is kept under its corner's setting, so dragging its point works nothing out."""
    x, y = _sides(now)
    corner = moved_to(now, (len(x.values), len(y.values))).without()
    finest = _WAITING
    for stride in _STRIDES:
        finest = cache.later(_drawn_map, corner, x, y, stride) or finest
    across, up = (side.place(_sweep(now, side.name).at) for side in (x, y))
    point = Handle(POINT, "The current setting", across, up, follows_clicks=True)
    return [finest, Handles("swept-handles", CHART, [point])]


@cache.remembered
def _gains(corner: Scenario, x: Side, y: Side, stride: int) -> np.ndarray:
    """Rows × columns, worked out at every `stride`th cell. NaN is elsewhere, or impossible."""
    gain = screen(corner.view).gain
    assert gain
    if stride == _STRIDES[0]:
        gains = np.full((len(y.values), len(x.values)), np.nan)
    else:
        gains = _gains(corner, x, y, 2 * stride).copy()
    for column, _ in stages(range(0, len(x.values), stride), cache.progress()):
        with suppress(ValueError):
            upright = _sweep(_sweep(corner, x.name).apply(x.values[column]), y.name)
            for row in range(0, len(y.values), stride):
                if np.isnan(gains[row, column]):
                    with suppress(ValueError):
                        gains[row, column] = gain.saved(upright.apply(y.values[row]))
    return gains


@cache.remembered
def _drawn_map(corner: Scenario, x: Side, y: Side, stride: int) -> Chart:
    gain = screen(corner.view).gain
    assert gain
    gains = _gains(corner, x, y, stride)
    across, up = np.arange(len(x.values)), np.arange(len(y.values))
    # Each cell that is worked out stands for the block that it begins.
    blocks = gains[np.ix_(up - up % stride, across - across % stride)]
    places = np.stack(np.meshgrid(across, up), -1)
    border = geometry.contours(places, blocks, _NO_GAIN) if min(gains.shape) > 1 else []
    points = 100 * blocks
    worst, best = (max(np.nan_to_num(sign * points).max(), _FAINTEST) for sign in (-1, 1))
    shades = points / np.where(points < 0, worst, best)  # each sign has its own scale
    key = f"hurts by {worst:.2g} points", f"helps by {best:.2g}"
    tips = [[f"{each:+.2f} points" for each in row] for row in points]
    traces = [
        figures.cells(shades, across, up, (-1, 1), key=key, hovertext=tips),
        line(*figures.joined(border), Style(INK), "neither helps nor hurts", width=1.6),
    ]
    data = {
        x.name: np.tile(x.values, len(up)),
        y.name: np.repeat(y.values, len(across)),
        gain.name: blocks.ravel(),
    }
    about = "The point is the current setting: drag it."
    drawn = figure(traces, x.axis(), y.axis())
    return Chart(CHART, gain.name, drawn, lambda: data, about, 230)
