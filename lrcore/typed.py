"""Means and covariances as people type or paste them."""

import re

import numpy as np

from lrcore.gaussian import Gaussian


def read_gaussian(mean: str, cov: str) -> Gaussian:
    return Gaussian([x for row in read_rows(mean) for x in row], read_rows(cov))


def read_rows(text: str) -> list[list[float]]:
    """Rows end at a new line, a semicolon or a bracket; spaces, tabs or commas part the numbers.

    Cells pasted from a spreadsheet are parted by tabs, so there a comma is a decimal mark.
    """
    text = text.replace("−", "-").strip()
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
