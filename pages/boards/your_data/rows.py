"""The rows, filtered to the wrong or the doubtful, and the one that is chosen."""

from __future__ import annotations

from typing import Any

import numpy as np

from pages.boards.kit import cache, markup
from pages.boards.kit.items import Button, Chart, Choice, Item, Note, Table
from pages.boards.kit.text import counted, in_html, percent
from pages.boards.kit.theme import P, Q
from pages.boards.your_data import what_if
from pages.boards.your_data.figures import QUIET, bars, short
from pages.boards.your_data.job import current
from pages.boards.your_data.settings import (
    FILTERS,
    Settings,
    among,
    analysis,
    decided,
    predictions,
)

EVENTS = ("filter", "row", *what_if.EVENTS)
_LISTED = 100


def changed(now: Settings, event: str, value: Any) -> Settings:
    if event == "filter":
        return now.changed(filter=value, start=0)
    if event == "row":
        row = among(value, len(analysis().labels), "row")
        return now.changed(row=row, feature=None, edits=())
    return what_if.changed(now, _row(now), event, value) if current().table else now


def parts(now: Settings) -> tuple[list[Item], Note, list[Item], str]:
    """The controls, the verdict, the stage and its grid."""
    result, row = decided(now.stakes), _row(now)
    listed, count = (
        _listed(now.stakes, now.filter, now.start, row),
        len(_order(now.stakes, now.filter)),
    )
    filters = {name: x for name, x in FILTERS.items() if name != "wrong" or result.evaluation}
    back, on = max(now.start - _LISTED, 0), now.start + _LISTED
    controls: list[Item] = [
        Choice("filter", "Rows", now.filter, filters, span=8),
        Button(
            "earlier", "Earlier rows", back, "start", disabled=not now.start, symbol="‹", span=2
        ),
        Button("further", "Further rows", on, "start", disabled=on >= count, symbol="›", span=2),
    ]
    chances, said = result.scored.probabilities[row], predictions(now.stakes)[row]
    if current().table is None or not what_if.explained(row):
        verdict = _verdict(now, row, chances, said)
        return controls, verdict, [_chances(chances, said), listed], '"row chances" 1fr / 1fr 1fr'
    why, more, sentence, stage = what_if.parts(now, row)
    said = result.classes.index(why.prediction)
    verdict = _verdict(now, row, why.probabilities, said, sentence, why.sides)
    return controls + more, verdict, [*stage, listed], '"row why" 1fr "feature why" 1fr / 4fr 5fr'


@cache.remembered
def _order(stakes: Settings, chosen: str) -> np.ndarray:
    """Places among the scored rows. The doubtful ones are those nearest to another decision."""
    result, said = decided(stakes), predictions(stakes)
    chances, places = result.scored.probabilities, np.arange(len(said))
    if chosen == "all":
        return places
    if chosen == "wrong":
        wrong = places[(result.labels >= 0) & (result.labels != said)]
        return wrong[np.argsort(-chances[wrong, said[wrong]], kind="stable")]
    if result.threshold:
        return np.argsort(abs(chances[:, result.focus] - result.threshold[1]), kind="stable")
    worth = np.sort(chances * [result.costs.get(name, 1) for name in result.classes])
    return np.argsort(-worth[:, -2] / worth[:, -1], kind="stable")


def _row(now: Settings) -> int:
    return int([*_order(now.stakes, now.filter)[:1], 0][0]) if now.row is None else now.row


@cache.remembered
def _listed(stakes: Settings, chosen: str, start: int, row: int) -> Table:
    result, order = decided(stakes), _order(stakes, chosen)
    scored, names = result.scored, np.array([*result.classes, ""], object)

    def columns(places: np.ndarray) -> dict[str, Any]:
        said = predictions(stakes)[places]
        chances = np.where(scored.calibrated[places], scored.probabilities[places, said], np.nan)
        return {
            "row": result.table.rows[scored.rows[places]],
            "true class": names[result.labels[places]],
            "called": names[said],
            "probability": chances,
        }

    start = min(start, max(len(order) - 1, 0) // _LISTED * _LISTED)
    places = order[start : start + _LISTED]
    found = columns(places)
    shown = {name: [short(cell, 24) for cell in cells] for name, cells in found.items()}
    shown["probability"] = ["" if np.isnan(p) else f"{p:.1%}" for p in found["probability"]]
    about = f"{start + 1:,} to {start + len(places):,}. Click one." if len(order) else ""
    title = counted(len(order), "wrong row" if chosen == "wrong" else "row")
    return Table("row", title, shown, about, lambda: columns(order), places.tolist(), row)


def _verdict(
    now: Settings,
    row: int,
    chances: np.ndarray,
    said: int,
    more: str = "",
    sides: tuple[int, int] | None = None,
) -> Note:
    result = analysis()
    names, label = [short(name) for name in result.classes], result.labels[row]
    sentence = f"Row {result.table.rows[result.scored.rows[row]]:,}"
    sentence += f"{', as changed,' * bool(now.edits)} is called <b>{in_html(names[said])}</b>"
    if said != chances.argmax() and decided(now.stakes).steered:
        sentence += " at these costs" if now.threshold is None else " at this threshold"
    if label >= 0 and not now.edits:
        sentence += ", rightly" if label == said else f", but is <b>{in_html(names[label])}</b>"
    if not result.scored.calibrated[row]:
        more += " Too few rows are labelled to calibrate these probabilities."
    shown = sides or np.argsort(-chances, kind="stable")[:2]
    tiles = [
        (f"probability of {short(names[index], 16)}", percent(chances[index], 1), style.colour)
        for index, style in zip(shown, (P, Q), strict=True)
    ]
    return Note("verdict", markup.verdict(f"{sentence}. {more}", *tiles), "verdict")


def _chances(chances: np.ndarray, said: int) -> Chart:
    names, shown = analysis().classes, np.argsort(-chances, kind="stable")[:12]
    written = [percent(chance, 1) for chance in chances[shown]]
    styles = [P if index == said else QUIET for index in shown]
    drawn = bars([names[index] for index in shown], chances[shown], written, styles, 1)
    data = {"class": names, "probability": chances}
    return Chart("chances", "This row's probabilities", drawn, lambda: data)
