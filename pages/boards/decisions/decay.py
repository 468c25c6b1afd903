"""How the errors fall as readings pile up, beside the exponents that govern them."""

from typing import NamedTuple

import numpy as np

from lrcore import chernoff_information, kl_divergence
from lrcore.ratio_test import Decay, bhattacharyya_distance
from pages.boards.decisions.panels import Curve
from pages.boards.decisions.settings import Settings, classes, ratio_test
from pages.boards.kit.cache import remembered
from pages.boards.kit.figures import Figure, axis, figure, labels, line, points
from pages.boards.kit.items import Chart, Item
from pages.boards.kit.text import percent
from pages.boards.kit.theme import CHOW_LIU, DISCRIMINATIVE, INK, MUTED, Style

_COUNTS = np.geomspace(*Settings.bounds("observations"), 12).round().astype(int)
_FLOOR = 1e-30  # the least error that is drawn
_STYLES = {
    "Exact": Style(INK),
    "Bhattacharyya bound": CHOW_LIU,
    "Chernoff bound": DISCRIMINATIVE._replace(dash="dashdot"),
    "Stein's rate": Style(MUTED, "dash"),
}


class Exponents(NamedTuple):
    """Of the true classes, in nats a reading."""

    chernoff: float
    bhattacharyya: float
    stein: float


@remembered
def exponents(world: Settings) -> Exponents:
    p, q = classes(world)
    return Exponents(chernoff_information(p, q), bhattacharyya_distance(p, q), kl_divergence(q, p))


@remembered
def _decay(world: Settings, prior: float, level: float) -> Decay:
    return ratio_test(world, 1).by_observations(_COUNTS, prior, level)


def charts(now: Settings, at: Curve) -> list[Item]:
    """Each curve follows its own rule for the threshold. The point is the test now on screen."""
    exact = _decay(now.world, now.prior, now.level)
    # The bounds leave out the priors' factor, which is under 1, so they hold for any prior.
    chernoff, bhattacharyya, stein = np.exp(-np.outer(exponents(now.world), _COUNTS))
    errors = {
        "Exact": exact.error,
        "Bhattacharyya bound": bhattacharyya,
        "Chernoff bound": chernoff,
    }
    misses = {"Exact": exact.miss, "Stein's rate": stein}
    readings = {"readings": _COUNTS}
    return [
        Chart(
            "decay",
            "Error at Bayes' threshold",
            _falling(errors, "Pr(err)", now.count, now.stakes.cost(at)),
            readings | errors,
            "" if now.model == "exact" else "The bounds are for right models.",
        ),
        Chart(
            "stein",
            f"Misses, with false alarms held at {now.level:.0%}",
            _falling(misses, "miss rate", now.count, at.miss),
            readings | misses,
        ),
    ]


def _falling(curves: dict[str, np.ndarray], title: str, count: int, here: float) -> Figure:
    least = np.clip(min(curves["Exact"].min(), here) / 10, _FLOOR, 0.01)
    height = max(here, least)
    side = "top right" if count < _COUNTS[-1] / 2 else "top left"
    traces = [line(_COUNTS, y, _STYLES[name], name, 2) for name, y in curves.items()]
    traces += [
        points([count], [height], Style(INK), size=12),
        labels([count], [height], [f"this test: {percent(here)}"], INK, side, True),
    ]
    return figure(traces, axis("readings, n", (0, _COUNTS[-1])), axis(title, (least, 1), log=True))
