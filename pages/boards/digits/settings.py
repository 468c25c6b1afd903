"""Everything that can be set on /digits."""

from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from lrcore import digits
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import one_of

SECTIONS = {"two": "Two digits", "draw": "Draw one", "ten": "Ten digits", "pen": "Another pen"}
TEN = tuple(range(10))
NAMES = tuple("0123456789")
KS = (*range(21), 25, 30, 40, 50, 70, 100, 140, digits.WHOLE_TREE)  # the first edges matter most
PAD_SIDE = 100  # cells
MOST_POINTS = 400  # in a drawing, which keeps its link within what servers accept

Digit = Annotated[int, Meta(ge=0, le=9)]
Cell = Annotated[int, Meta(ge=0, lt=PAD_SIDE**2)]  # of the pad, row by row
Stroke = Annotated[tuple[Cell, ...], Meta(min_length=1)]
Pixel = Annotated[int, Meta(ge=0, le=digits.WHOLE_TREE)]


def _on_a_stop(k: int) -> int:
    return max(stop for stop in KS if stop <= k)


class Settings(Scenario, frozen=True):
    """`seed` chooses which digits are held out."""

    view = "digits"

    section: Annotated[str, one_of(*SECTIONS)] = "two"
    k: Annotated[int, Meta(ge=0, le=digits.WHOLE_TREE), _on_a_stop] = 20
    first: Digit = 4
    second: Digit = 9
    method: Literal["discriminative", "least-error"] = "discriminative"  # beside Chow-Liu
    pointed: tuple[Pixel, Pixel] | None = None  # the edge whose table is on show
    row: Annotated[int, Meta(ge=0, le=10 * digits.HELD_OUT)] = 0  # on the pad, from 1; 0 for none
    strokes: tuple[Stroke, ...] = ()
    thicker: Annotated[int, Meta(ge=-1, le=3)] = 2
    slant: Annotated[float, Meta(ge=-0.5, le=0.5)] = 0.0

    def check(self) -> None:
        if self.first == self.second:
            raise ValueError("choose two different digits")
        if sum(map(len, self.strokes)) > MOST_POINTS:
            raise ValueError(f"a drawing has at most {MOST_POINTS} points")

    @property
    def classes(self) -> tuple[int, ...]:
        return (self.first, self.second) if self.section == "two" else TEN

    @property
    def methods(self) -> tuple[str, str]:
        return "chow-liu", self.method if self.section == "two" else "discriminative"

    @property
    def places(self) -> list[np.ndarray]:
        """The strokes as `lrcore.digits` takes them, with the pad laid over a held-out digit."""
        cells = (np.divmod(stroke, PAD_SIDE) for stroke in self.strokes)
        on_paper = (digits.SIDE / PAD_SIDE * (column + 1j * row) for row, column in cells)
        return [places - (0.5 + 0.5j) for places in on_paper]  # whole places are pixels' centres


def changed(now: Settings, event: str, value: Any) -> Settings:
    match event:
        case "clear":
            return now.reset("row", "strokes")
        case "row":
            return now.changed(row=value, strokes=())
        case "first" | "second" if value in (now.first, now.second) and value != getattr(
            now, event
        ):
            return now.changed(first=now.second, second=now.first)
        case "first" | "second":
            now = now.reset("pointed")
    return now.changed(**{event: value})
