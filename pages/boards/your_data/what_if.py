"""Why one row was classed as it was, and what a change of its values would do."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from pages.boards.kit import cache
from pages.boards.kit.figures import axis, boxes, figure, labels, line, rounded
from pages.boards.kit.items import Button, Chart, Choice, Entry, Item, Table
from pages.boards.kit.text import in_html, number
from pages.boards.kit.theme import TRUTH, P, Q
from pages.boards.your_data.figures import (
    HALF_BAR,
    QUIET,
    TERM_WIDTH,
    listing,
    menu,
    nearest_slider,
    short,
    term_name,
)
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings, among, decided

if TYPE_CHECKING:
    from lrcore.tables.analysis.why import Flip, Why
    from lrcore.tables.files.kinds import Field

EVENTS = ("feature", "change", "value", "value-typed", "flip", "undo")
_MOST_TERMS, _MOST_VALUES, _MOST_STOPS = 8, 60, 200
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def changed(now: Settings, row: int, event: str, value: Any) -> Settings:
    """The row is fixed from here on, so that other costs cannot hand the edits to another."""
    from lrcore.tables.analysis.why import check_value

    fields = _fields(now.job)
    if event == "undo":
        return now.changed(edits=())
    if event in ("feature", "change"):
        return now.changed(row=row, feature=among(value, len(fields), "feature"))
    feature, value = value if event == "flip" else (_feature(now, row), value)
    field = fields[among(feature, len(fields), "feature")]
    edits = dict(now.edits) | {feature: None if value in (None, "") else check_value(field, value)}
    return now.changed(row=row, feature=feature, edits=sorted(edits.items()))


def parts(now: Settings, row: int) -> tuple[Why, list[Item], str, list[Item]]:
    """The row as changed, its controls, a sentence on its smallest flip, and its stage."""
    first = _as_it_came(now.stakes, row, now.class_i)
    why = _changed_row(first, now)
    flips = cache.later(_flips, now.without("feature", "filter", "start", "each"), row)
    stage = [_waterfall(why, first), _values(now, row, why, flips)]
    return why, _controls(now, row, why, flips), _on_flips(now.job, flips), stage


def _fields(job: Job) -> list[Field]:
    return job.classified.data.fields


@cache.remembered
def explained(job: Job, row: int) -> bool:
    """A model that saw no row of a very rare class has no terms for it."""
    try:
        return bool(job.classified.why(job.analysis.scored.rows[row]).terms)
    except ValueError:
        return False


@cache.remembered
def _as_it_came(stakes: Settings, row: int, class_i: int) -> Why:
    result: Any = decided(stakes)
    why = result.why(result.scored.rows[row])
    # The class being watched keeps its side and its colour from row to row.
    return replace(why, sides=why.sides[::-1]) if why.sides[1] == class_i else why


def _changed_row(why: Why, now: Settings) -> Why:
    return why.changed({why.features.columns[index]: value for index, value in now.edits})


@cache.remembered
def _flips(now: Settings, row: int) -> list[Flip]:
    return _changed_row(_as_it_came(now.stakes, row, now.class_i), now).flips()


def _weightiest(now: Settings, row: int) -> list[int]:
    """The features, in the order of their terms in the row as it came."""
    why = _as_it_came(now.stakes, row, now.class_i)
    places = {name: index for index, name in enumerate(why.features)}
    named = [name for term in why.terms for name in term.features]
    return [places[name] for name in dict.fromkeys([*named, *places])]


def _feature(now: Settings, row: int) -> int:
    return _weightiest(now, row)[0] if now.feature is None else now.feature


def _written(field: Field, value: float | str) -> str:
    if isinstance(value, str):
        return value
    if np.isnan(value):
        return ""
    if field.kind == "date":
        moment = _EPOCH + timedelta(seconds=round(value))
        return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    return f"{value:.7g}"


@cache.remembered
def _stops(job: Job, index: int) -> tuple[list[float], list[str]]:
    """Values that the column holds, evenly spread over its rows."""
    known = np.sort(job.classified.data.features.iloc[:, index].dropna())
    stops = np.union1d(known[:: len(known) // _MOST_STOPS + 1], known[-1:]).tolist()
    return stops, [_written(_fields(job)[index], stop) for stop in stops]


def _controls(now: Settings, row: int, why: Why, flips: list[Flip] | None) -> list[Item]:
    index = _feature(now, row)
    field = _fields(now.job)[index]
    value = why.features.iloc[0, index]
    written = _written(field, value)
    names = list(why.features)
    items: list[Item] = [Choice("change", "Change", index, menu(names))]
    if field.levels:
        levels = dict(zip(field.levels, menu(field.levels).values(), strict=True))
        items.append(Choice("value", "Value", written, levels | {"": "(empty)"}))
    else:
        stops, words = _stops(now.job, index)
        if len(stops) > 1:
            at = stops[len(stops) // 2] if np.isnan(value) else value
            items.append(nearest_slider("value", "Value", at, written or "empty", stops, words, 7))
        label, span = ("or", 5) if len(stops) > 1 else ("Value", 12)
        items.append(Entry("value-typed", label, written, help="Type a value.", span=span))
    flip = [names.index(flips[0].feature), flips[0].value] if flips else None
    return [
        *items,
        Button("flip", "Make the smallest flip", flip, disabled=not flips, span=7),
        Button("undo", "Undo changes", disabled=not now.edits, span=5),
    ]


def _on_flips(job: Job, flips: list[Flip] | None) -> str:
    if not flips:
        return "" if flips is None else "No one change flips it."
    name, value, said, _ = flips[0]
    field = next(each for each in _fields(job) if each.name == name)
    name, value, said = (in_html(short(each)) for each in (name, _written(field, value), said))
    return f"With {name} at {value} it would be called {said}."


def _values(now: Settings, row: int, why: Why, flips: list[Flip] | None) -> Table:
    fields = _fields(now.job)
    values = why.values
    flipping = {flip.feature: flip.value for flip in flips or ()}
    order = _weightiest(now, row)

    def columns(places: list[int]) -> dict[str, list[str]]:
        shown = [fields[place] for place in places]
        return {
            "feature": [field.name for field in shown],
            "value": [_written(field, values[field.name]) for field in shown],
            "flips at": [_written(field, flipping.get(field.name, "")) for field in shown],
        }

    places = order[:_MOST_VALUES]
    shown = {name: [short(cell, 24) for cell in cells] for name, cells in columns(places).items()}
    for at, place in enumerate(places):
        if place in dict(now.edits):
            shown["value"][at] += " ✎"
    about = "Click one to change it."
    return Table(
        "feature", "Its values", shown, about, lambda: columns(order), places, _feature(now, row)
    )


def _waterfall(why: Why, first: Why) -> Chart:
    """The largest terms keep the order that they had before any change, so a drag is calm."""
    prior, *rest = why.terms
    rank = {term.name: place for place, term in enumerate(first.terms)}
    own = [term for term in rest if term.features]
    chosen = sorted(own[:_MOST_TERMS], key=lambda term: rank.get(term.name, len(rank)))
    steps = [("prior", prior.value), *((term_name(term.features), term.value) for term in chosen)]
    if small := own[_MOST_TERMS:]:
        steps.append((f"{len(small):,} more", sum(term.value for term in small)))
    steps += [(term.name, term.value) for term in rest if not term.features]
    names, values = zip(*steps, strict=True)
    ends = np.cumsum(values)
    y = np.arange(len(steps))
    last = len(steps)  # the place of the total
    # Class i is on the left, as everywhere, so the log-odds rise that way.
    low, high = rounded(min(ends.min(), why.cutoff, 0), max(ends.max(), why.cutoff, 0))
    traces = [
        boxes(end - value, end, at - HALF_BAR, at + HALF_BAR, P if value > 0 else Q)
        | {"hovertext": short(name, 200)}
        for at, name, value, end in zip(y, names, values, ends, strict=True)
    ]
    links = (y[:, None] + [HALF_BAR, 1 - HALF_BAR, np.nan]).ravel()
    written = [number(round(value, 2), sign=True, digits=2) for value in (*values, why.log_odds)]
    cutoff = f"Cut-off: {number(round(why.cutoff, 2), sign=True, digits=2)}"
    traces += [
        line(np.repeat(ends, 3), links, QUIET, width=1),
        boxes(0, why.log_odds, last - HALF_BAR, last + HALF_BAR, QUIET, opacity=1),
        line([why.cutoff] * 2, [-0.5, last + 0.5], TRUTH, cutoff, 2, legendgroup="Cut-off"),
        labels([low] * (last + 1), [*y, last], written, position="middle right"),
    ]
    i, j = (why.result.classes[side] for side in why.sides)
    room = (high - low) / 4  # for the numbers
    across = axis(f"← {short(i, 14)}  |  {short(j, 14)} →", (high, low - room), zeroline=True)
    drawn = figure(traces, across, listing([*names, "log-odds"], TERM_WIDTH, _MOST_TERMS))
    data = {"term": [x.name for x in why.terms], "log-odds": [x.value for x in why.terms]}
    title = f"Why: {short(i, 16)} against {short(j, 16)}"
    return Chart("why", title, drawn, data, "× is a pair. The cut-off decides.", 380)
