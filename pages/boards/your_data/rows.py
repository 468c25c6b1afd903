"""The rows, filtered to the wrong or the doubtful, and the one that is chosen."""

from __future__ import annotations

from typing import Any

import numpy as np

from pages.boards.kit import cache, markup
from pages.boards.kit.items import Button, Chart, Choice, Entry, Item, Note, Table
from pages.boards.kit.screen import Board
from pages.boards.kit.text import counted, in_html, percent
from pages.boards.kit.theme import P, Q
from pages.boards.your_data import what_if
from pages.boards.your_data.figures import ranked, short
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import (
    FILTERS,
    Settings,
    among,
    decided,
    predictions,
    typed_number,
)

EVENTS = ("filter", "row", "row-number", *what_if.EVENTS)
_LISTED = 100


def changed(now: Settings, event: str, value: Any) -> Settings:
    match event:
        case "filter":
            return now.changed(filter=value, start=0)
        case "row":
            row = among(value, len(now.job.analysis.labels), "row")
            return now.changed(row=row, feature=None, edits=())
        case "row-number":
            numbers = _numbers(now.job)
            wanted = numbers == typed_number(str(value).replace(",", ""))
            if not wanted.any():
                raise ValueError(
                    f"no held-out row has that number; they run from {numbers[0]:,} to "
                    f"{numbers[-1]:,}, as in the file"
                )
            in_list = wanted[_order(now.stakes, now.filter)].nonzero()[0]
            start = in_list[0] // _LISTED * _LISTED if len(in_list) else now.start
            return changed(now.changed(start=start), "row", int(wanted.argmax()))
    return what_if.changed(now, _row(now), event, value) if now.job.table else now


def section(now: Settings) -> Board:
    result = decided(now.stakes)
    row = _row(now)
    listed = _listed(now.stakes, now.filter, now.start, row)
    filters = {name: x for name, x in FILTERS.items() if name != "wrong" or result.evaluation}
    back, on = max(now.start - _LISTED, 0), now.start + _LISTED
    at_end = on >= len(_order(now.stakes, now.filter))
    about = "Type a row's number in the file."
    controls: list[Item] = [
        Choice("filter", "Rows", now.filter, filters, span=8),
        Entry("row-number", "Row", str(_numbers(now.job)[row]), help=about, span=4),
    ]
    if now.start or not at_end:
        controls += [
            Button("earlier", "Earlier rows", back, "start", disabled=not now.start, span=6),
            Button("further", "Further rows", on, "start", disabled=at_end, span=6),
        ]
    if now.job.table is None or not what_if.explained(now.job, row):
        chances = result.scored.probabilities[row]
        said = predictions(now.stakes)[row]
        side = [*controls, _verdict(now, row, chances, said)]
        stage = [_chances(result.classes, chances, said), listed]
        return Board(side, stage, '"row chances" 1fr / 1fr 1fr')
    why, more, sentence, charts = what_if.parts(now, row)
    said = result.classes.index(why.prediction)
    side = [*controls, *more, _verdict(now, row, why.probabilities, said, sentence, why.sides)]
    return Board(side, [*charts, listed], '"row why" 1fr "feature why" 1fr / 4fr 5fr')


@cache.remembered
def _numbers(job: Job) -> np.ndarray:
    """Each scored row's number in the file."""
    return job.analysis.table.rows[job.analysis.scored.rows]


@cache.remembered
def _order(stakes: Settings, chosen: str) -> np.ndarray:
    """Places among the scored rows. The doubtful ones are those nearest to another decision."""
    result = decided(stakes)
    said = predictions(stakes)
    chances = result.scored.probabilities
    places = np.arange(len(said))
    if chosen == "all":
        return places
    if chosen == "wrong":
        wrong = places[(result.labels >= 0) & (result.labels != said)]
        return wrong[np.argsort(-chances[wrong, said[wrong]], kind="stable")]
    if result.threshold:
        return np.argsort(abs(chances[:, result.focus] - result.threshold[1]), kind="stable")
    weighed = chances if result.recalibrated else result.scored.own_probabilities
    worth = np.sort(result.class_costs * weighed)
    return np.argsort(-worth[:, -2] / worth[:, -1], kind="stable")


def _row(now: Settings) -> int:
    first = next(iter(_order(now.stakes, now.filter)), 0)
    return int(first) if now.row is None else now.row


@cache.remembered
def _listed(stakes: Settings, chosen: str, start: int, row: int) -> Table:
    result = decided(stakes)
    scored = result.scored
    order = _order(stakes, chosen)
    names = np.array([*result.classes, ""], object)  # the last for −1, no label

    def columns(places: np.ndarray) -> dict[str, Any]:
        said = predictions(stakes)[places]
        chances = np.where(scored.calibrated[places], scored.probabilities[places, said], np.nan)
        return {
            "row": _numbers(stakes.job)[places],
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
    result = decided(now.stakes)
    names = [short(name) for name in result.classes]
    label = result.labels[row]
    sentence = f"Row {_numbers(now.job)[row]:,}{', as changed,' if now.edits else ''}"
    sentence += f" is called <b>{in_html(names[said])}</b>"
    if said != chances.argmax():
        sentence += result.at_stakes or " by the model's own scores"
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


def _chances(names: list[str], chances: np.ndarray, said: int) -> Chart:
    drawn = ranked(names, chances, ".1%", said)
    data = {"class": names, "probability": chances}
    return Chart("chances", "This row's probabilities", drawn, data)
