"""One meaning a colour, on every page. No colour works alone: each has a dash or a label too.

The hues follow Okabe and Ito's colour-blind-safe set, at a lightness that suits both themes.
"""

from typing import NamedTuple

# The browser swaps these two for the current theme's text and background colours.
INK = "#1d2330"
PAPER = "#fffffe"

MUTED = "#8890a0"


class Style(NamedTuple):
    colour: str
    dash: str = "solid"
    symbol: str = "circle"


P = Style("#2b83d6")  # class i, p, or the first class
Q = Style("#e08a00", "dash", "square")  # class j, q, or the second class
TRUTH = Style(INK, "dot", "star")  # the Bayes test, true labels, the best possible
PLAIN = Style(MUTED, "dash", "circle")  # no correction; naive Bayes
CORRECTED = Style("#cf4fa2", "solid", "diamond")  # the KL correction
CYCLE = Style("#dd4f1a", "solid", "x")  # cycles and loops
CHOW_LIU = Style("#00a37a", "dash", "square")
DISCRIMINATIVE = Style("#8b68e0", "solid", "circle")
JOINT = Style("#a68a2b", "dashdot", "triangle-up")
BOOSTED = Style("#22a6c4", "solid", "diamond")
LEAST_ERROR = Style("#d6456b", "solid", "diamond")

# For more than two classes, which always carry their names too.
HUES = (P.colour, Q.colour, "#00a37a", "#8b68e0", "#22a6c4", "#a68a2b", "#d6456b", "#6f9a2e")


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


Shades = list[tuple[float, str]]  # colours at even steps from 0 to 1


def diverging(low: str, high: str) -> Shades:
    """For signed values. Zero is see-through, so it suits both themes."""
    return [(0, tint(low, 1)), (0.5, tint(MUTED, 0.08)), (1, tint(high, 1))]


SIGNED = diverging("#a9752a", "#2a8f9c")
INKED: Shades = [(0, tint(INK, 0)), (1, tint(INK, 1))]  # from see-through to the theme's ink
