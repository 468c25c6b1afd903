"""Curves over one axis, gathered together with the numbers that their chart exports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pages.boards.kit import figures
from pages.boards.kit.theme import Style


class Curves:
    """Each curve has a height for each of `values`, which lie at `places` if those are given."""

    def __init__(self, heading: str, values: Sequence, places: ArrayLike | None = None) -> None:
        self.values = values
        self.x = np.asarray(values if places is None else places)
        self.traces: list[figures.Trace] = []
        self.data: dict[str, Any] = {heading: values}

    def line(self, heading: str, y: ArrayLike, style: Style, name: str = "", **more: Any) -> None:
        """One number makes a level line."""
        self.data[heading] = y = np.broadcast_to(y, self.x.shape)
        self.traces.append(figures.line(self.x, y, style, name, **more))

    def banded(self, heading: str, band: str, rows: ArrayLike, style: Style, name: str) -> None:
        """A line in a band. Each of the `rows` has the line's height, then the band's two edges."""
        y, low, high = np.transpose(rows)
        self.line(heading, y, style, name)
        self.data |= {f"{band} from, {name}": low, f"{band} to, {name}": high}
        self.traces.insert(0, figures.band(self.x, low, high, style, opacity=0.1, legendgroup=name))

    def errors(self, rates: ArrayLike, style: Style, name: str) -> None:
        """Errors with their 95% intervals, as `significance.Rate` holds them."""
        self.banded(f"error, {name}", "95%", rates, style, name)

    def mark(self, y: ArrayLike, style: Style, name: str, size: float = 11) -> None:
        """A point that follows the slider, whose stops are `values`."""
        places = zip(self.x.tolist(), np.ravel(y).tolist(), self.values, strict=True)
        pieces = (figures.Piece([x], [height], stop, stop + 1) for x, height, stop in places)
        point = figures.points([], [], style, size=size, legendgroup=name)
        self.traces.append(figures.in_pieces(point, pieces))

    @property
    def heights(self) -> np.ndarray:
        """All that is drawn so far."""
        return np.ravel([*self.data.values()][1:])
