"""Errors and predictions on a user's own table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lrcore.significance import Rate, wilson
from pages.ui.figures.base import Figure, Trace, figure, points
from pages.ui.text import in_html
from pages.ui.theme import CORRECTED, INK, PLAIN, Style, tint

if TYPE_CHECKING:
    from lrcore.analysis.features import Classified
    from lrcore.analysis.scores import RescoredTable
    from lrcore.rescoring.auto import Rescored

_ERROR = {"title": "error", "tickformat": "~%", "rangemode": "tozero"}
_NAMES = {"type": "category", "automargin": True, "showgrid": False, "ticklabelstandoff": 8}
_DOWN = _NAMES | {"autorange": "reversed"}


def models(result: Classified) -> Figure:
    names = [trial.model for trial in result.trials]
    plain, corrected = zip(*(trial.errors[:2] for trial in result.trials), strict=True)
    traces = [
        _rates(names, plain, False, "plain"),
        _rates(names, corrected, True, "with the KL correction"),
    ]
    if result.outcome.method != "plain":
        final = [result.outcome.error or 0.0]
        traces.append(
            points(
                final,
                [result.model],
                Style(INK, symbol="diamond"),
                "after rescoring: what you get",
                12,
            )
        )
    return figure(traces, _ERROR, _DOWN, bargap=0.22)


def before_and_after(outcome: Rescored, rows: int) -> Figure:
    errors = {"plain": outcome.plain_error, "rescored": outcome.error}
    traces = [
        _rates([name], [wilson(round((error or 0) * rows), rows)], name == "rescored")
        for name, error in errors.items()
    ]
    return figure(traces, _ERROR, _DOWN, barmode="overlay", bargap=0.5)


def candidates(outcome: Rescored) -> Figure:
    names = [
        f"{c.method} (chosen)" if c.method == outcome.method else c.method
        for c in outcome.candidates
    ]
    traces = [
        _errors([name], [c.error], c.method == outcome.method != "plain")
        for name, c in zip(names, outcome.candidates, strict=True)
    ]
    return figure(traces, _ERROR, _DOWN, barmode="overlay")


def class_counts(result: RescoredTable, most: int = 20) -> Figure:
    plain, rescored = (
        np.bincount(predictions, minlength=len(result.classes))
        for predictions in (result.plain, result.outcome.predictions)
    )
    shown = np.argsort(-plain, kind="stable")[:most]
    names = [in_html(result.classes[i]) for i in shown]
    traces = [_bars(False, "plain", x=names, y=plain[shown])]
    if result.changed:
        traces.append(_bars(True, "rescored", x=names, y=rescored[shown]))
    return figure(traces, _NAMES, "rows")


def _rates(names: list[str], rates: Sequence[Rate], corrected: bool, name: str = "") -> Trace:
    value, low, high = np.array(rates).T
    whiskers = {"array": high - value, "arrayminus": value - low, "color": INK, "thickness": 1}
    return _errors(names, value, corrected, name) | {"error_x": whiskers | {"width": 3}}


def _errors(names: list[str], errors: Any, corrected: bool, name: str = "") -> Trace:
    written = {"texttemplate": " %{x:.1%} ", "insidetextanchor": "start", "textangle": 0}
    written |= {"textposition": "auto", "constraintext": "none", "hoverinfo": "skip"}
    font = {"color": INK, "size": 13}
    return _bars(corrected, name, x=errors, y=names, orientation="h", textfont=font, **written)


def _bars(corrected: bool, name: str, **more: Any) -> Trace:
    """Corrected bars have a heavy outline, so that colour is not all that tells them apart."""
    colour = (CORRECTED if corrected else PLAIN).colour
    marker = {"color": tint(colour, 0.4), "line": {"color": colour, "width": 2 * corrected}}
    return {"type": "bar", "name": name, "showlegend": bool(name), "marker": marker} | more
