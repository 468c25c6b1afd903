"""Two Gaussian classes as a setting, and as people type or paste them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

import numpy as np
from msgspec import Meta

from lrcore.classes.gaussian import Gaussian
from pages.boards.kit.records import Record

MOST_TYPED = 20  # variables

_LEAST_SPREAD = 1e-15  # with `Number`'s bounds, no ratio of spreads can overflow
_NUMPY_WRAPPING = r"[\w.]*array\(|dtype=[\w.]+"
_JOINED_BY_COMMAS = r"[\d.]+(?:,[\d.]+)+"
_THOUSANDS = r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"

Number = Annotated[float, Meta(ge=-1e30, le=1e30)]
Vector = Annotated[tuple[Number, ...], Meta(min_length=1, max_length=MOST_TYPED)]
Matrix = Annotated[tuple[Vector, ...], Meta(max_length=MOST_TYPED)]


class Pair(Record, frozen=True):
    mean_p: Vector
    cov_p: Matrix
    mean_q: Vector
    cov_q: Matrix

    @classmethod
    def values(cls, p: Gaussian, q: Gaussian) -> dict[str, list]:
        parts = (part.tolist() for part in (p.mean, p.cov, q.mean, q.cov))
        return dict(zip(cls.fields(), parts, strict=True))

    @lru_cache(16)  # noqa: B019 (one request checks and reads a pair many times)
    def classes(self) -> tuple[Gaussian, Gaussian]:
        return Gaussian(self.mean_p, self.cov_p), Gaussian(self.mean_q, self.cov_q)

    def __post_init__(self) -> None:
        p, q = self.classes()
        if p.dim != q.dim:
            raise ValueError(f"one class has {p.dim} variables and the other {q.dim}")
        if min(each.root.diagonal().min() for each in (p, q)) < _LEAST_SPREAD:
            raise ValueError(f"a spread is below {_LEAST_SPREAD}")


def boxes(classes: tuple[Gaussian, Gaussian] | None) -> dict[str, str]:
    """The form's boxes. Classes that cannot be typed give way to a small example."""
    if classes is None or classes[0].dim > MOST_TYPED:
        classes = Gaussian([0, 0], [[1, 0.5], [0.5, 1]]), Gaussian([1, 0], np.eye(2))
    return {
        f"{part} of class {name}": write_rows(values)
        for name, each in zip("ij", classes, strict=True)
        for part, values in (("Mean", each.mean), ("Covariance", each.cov))
    }


def read_pair(texts: Sequence[str]) -> dict[str, list]:
    classes = []
    for name, mean, cov in zip("ij", texts[::2], texts[1::2], strict=True):
        try:
            classes.append(Gaussian([x for row in read_rows(mean) for x in row], read_rows(cov)))
        except ValueError as error:
            raise ValueError(f"in class {name}, {error}") from None
        if classes[-1].dim > MOST_TYPED:
            raise ValueError(f"at most {MOST_TYPED} variables can be typed")
    return Pair.values(*classes)


def read_rows(text: str) -> list[list[float]]:
    """Rows end at a new line, a semicolon or a bracket; spaces, tabs or commas part the numbers.

    Cells pasted from a spreadsheet are parted by tabs, so there a comma is a decimal mark.
    """
    text = re.sub(_NUMPY_WRAPPING, "", text).replace("−", "-").strip()
    joined = re.findall(_JOINED_BY_COMMAS, text)
    if joined and all(re.fullmatch(_THOUSANDS, each) for each in joined):
        raise ValueError(
            f"{joined[0]} can be read in two ways: write thousands without a comma, decimals "
            "with a point, and a space between numbers"
        )
    if "\t" in text and "." not in text:
        text = text.replace(",", ".")
    rows = [re.findall(r"[^\s,()\[]+", row) for row in re.split(r"[\n;\]]", text)]
    numbers = []
    for place, row in enumerate(filter(None, rows), start=1):
        try:
            numbers.append([float(word) for word in row])
        except ValueError:
            raise ValueError(f"row {place} holds something that is not a number") from None
    if not numbers:
        raise ValueError("a box is empty")
    return numbers


def write_rows(values: np.ndarray) -> str:
    return "\n".join("  ".join(f"{x:.12g}" for x in row) for row in np.atleast_2d(values))
