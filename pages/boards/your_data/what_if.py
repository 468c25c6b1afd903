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
from pages.boards.kit.theme import P, Q
from pages.boards.your_data.figures import (
    QUIET,
    TERM_WIDTH,
    listing,
    menu,
    nearest_slider,
    short,
    term_name,
)
from pages.boards.your_data.job import current
from pages.boards.your_data.settings import (
    Edits,
    Settings,
    among,
    decided,
    focus,
    typed_number,
)

if TYPE_CHECKING:
    from lrcore.tables.analysis.why import Flip, Why
    from lrcore.tables.files.kinds import Field

EVENTS = ("feature", "change", "value", "value-typed", "flip", "undo")
_MOST_TERMS, _MOST_VALUES, _MOST_STOPS = 8, 60, 200
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def changed(now: Settings, row: int, event: str, value: Any) -> Settings:
    """The row is fixed from here on, so that other costs cannot hand the edits to another."""
    fields = _fields()
    if event == "undo":
        return now.changed(edits=())
    if event in ("feature", "change"):
        return now.changed(row=row, feature=among(value, len(fields), "feature"))
    feature, value = value if event == "flip" else (_feature(now, row), value)
    edits = dict(now.edits) | {
        feature: _read(fields[among(feature, len(fields), "feature")], value)
    }
    return now.changed(row=row, feature=feature, edits=sorted(edits.items()))


def parts(now: Settings, row: int) -> tuple[Why, list[Item], str, list[Item]]:
    """The row as changed, its controls, a sentence on its smallest flip, and its stage."""
    why, flips = _why(now.stakes, row, now.edits), cache.later(_flips, now.stakes, row, now.edits)
    stage = [_waterfall(why, _as_it_came(now.stakes, row)), _values(now, row, why, flips)]
    return why, _controls(now, row, why, flips), _on_flips(flips), stage


def _fields() -> list[Field]:
    return current().classified.data.fields


@cache.remembered
def explained(row: int) -> bool:
    """A model that saw no row of a very rare class has no terms for it."""
    try:
        return bool(_as_it_came(Settings(), row).terms)
    except ValueError:
        return False


@cache.remembered
def _as_it_came(stakes: Settings, row: int) -> Why:
    result: Any = decided(stakes)
    why = result.why(result.scored.rows[row])
    # The class being watched keeps its side and its colour from row to row.
    return replace(why, sides=why.sides[::-1]) if why.sides[1] == focus(stakes) else why


def _why(stakes: Settings, row: int, edits: Edits) -> Why:
    values = {}
    for index, value in edits:
        name, levels = _fields()[index].name, _fields()[index].levels
        values[name] = levels[int(value)] if levels and value is not None else value
    return _as_it_came(stakes, row).changed(values)


@cache.remembered
def _flips(stakes: Settings, row: int, edits: Edits) -> list[Flip]:
    return _why(stakes, row, edits).flips()


@cache.remembered
def _weightiest(stakes: Settings, row: int) -> list[int]:
    """The features, in the order of their terms in the row as it came."""
    places = {field.name: index for index, field in enumerate(_fields())}
    named = [name for term in _as_it_came(stakes, row).terms for name in term.features]
    return [places[name] for name in dict.fromkeys([*named, *places])]


def _feature(now: Settings, row: int) -> int:
    return _weightiest(now.stakes, row)[0] if now.feature is None else now.feature


def _written(field: Field, value: float | str) -> str:
    if isinstance(value, str):
        return value
    if np.isnan(value):
        return ""
    if field.kind == "date":
        moment = _EPOCH + timedelta(seconds=round(value))
        return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    return f"{value:.7g}"


def _read(field: Field, value: Any) -> float | None:
    """What a control sent for a feature. A category comes as its level's place."""
    if value is None or value == "":
        return None
    if field.levels:
        return among(value, len(field.levels), "category")
    if field.kind != "date" or not isinstance(value, str):
        return typed_number(value)
    try:
        return (datetime.fromisoformat(value.strip()).replace(tzinfo=UTC) - _EPOCH).total_seconds()
    except ValueError:
        raise ValueError(f"“{short(value, 30)}” is not a date such as 2024-01-31") from None


@cache.remembered
def _stops(index: int) -> tuple[list[float], list[str]]:
    """Values that the column holds, evenly spread over its rows."""
    known = current().classified.data.features.iloc[:, index].dropna()
    stops = np.unique(
        np.sort(known)[:: len(known) // _MOST_STOPS + 1].tolist() + known.nlargest(1).tolist()
    )
    return stops.tolist(), [_written(_fields()[index], stop) for stop in stops]


def _controls(now: Settings, row: int, why: Why, flips: list[Flip] | None) -> list[Item]:
    fields, index = _fields(), _feature(now, row)
    field, value = fields[index], why.features.iloc[0, index]
    names = [each.name for each in fields]
    items: list[Item] = [Choice("change", "Change", index, menu(names))]
    if field.levels:
        level = field.levels.index(value) if isinstance(value, str) else None
        levels = menu(field.levels) | {None: "(empty)"}
        items.append(Choice("value", "Value", level, levels))
    else:
        stops, words = _stops(index)
        written = _written(field, value)
        if len(stops) > 1:
            at = stops[len(stops) // 2] if np.isnan(value) else value
            items.append(nearest_slider("value", "Value", at, written or "empty", stops, words, 7))
        label, span = ("or", 5) if len(stops) > 1 else ("Value", 12)
        items.append(Entry("value-typed", label, written, help="Type a value.", span=span))
    change = None
    if flips:
        place, to = names.index(flips[0].feature), flips[0].value
        change = [place, fields[place].levels.index(to) if isinstance(to, str) else to]
    return [
        *items,
        Button("flip", "Make the smallest flip", change, disabled=not flips, span=7),
        Button("undo", "Undo changes", disabled=not now.edits, span=5),
    ]


def _on_flips(flips: list[Flip] | None) -> str:
    if not flips:
        return "Looking for the smallest flip…" if flips is None else "No one change flips it."
    name, value, said, _ = flips[0]
    field = next(each for each in _fields() if each.name == name)
    name, value, said = (in_html(short(each)) for each in (name, _written(field, value), said))
    return f"With {name} at {value} it would be called {said}."


def _values(now: Settings, row: int, why: Why, flips: list[Flip] | None) -> Table:
    fields, values, edited = _fields(), why.values, dict(now.edits)
    flipping = {flip.feature: flip.value for flip in flips or ()}
    order = _weightiest(now.stakes, row)

    def columns(places: list[int]) -> dict[str, list[str]]:
        shown = [fields[place] for place in places]
        return {
            "feature": [field.name for field in shown],
            "value": [_written(field, values[field.name]) for field in shown],
            "flips at": [_written(field, flipping.get(field.name, "")) for field in shown],
        }

    places = order[:_MOST_VALUES]
    shown = {name: [short(cell, 24) for cell in cells] for name, cells in columns(places).items()}
    shown["value"] = ["✎ " * (i in edited) + x for i, x in zip(places, shown["value"], strict=True)]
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
    names, values = [name for name, _ in steps], np.array([value for _, value in steps])
    ends, y, total = values.cumsum(), np.arange(len(steps)), why.log_odds
    low, high = rounded(min(ends.min(), 0), max(ends.max(), 0))
    traces = [
        boxes(
            end - value,
            end,
            at - 0.36,
            at + 0.36,
            P if value > 0 else Q,
            hovertext=short(name, 200),
        )
        for at, name, value, end in zip(y, names, values, ends, strict=True)
    ]
    written = [number(round(value, 2), sign=True, digits=2) for value in (*values, total)]
    traces += [
        line(np.repeat(ends, 3), (y[:, None] + [0.36, 0.64, np.nan]).ravel(), QUIET, width=1),
        boxes(0, total, len(y) - 0.36, len(y) + 0.36, QUIET, opacity=1),
        labels([high] * (len(y) + 1), [*y, len(y)], written, position="middle right"),
    ]
    i, j = (why.result.classes[side] for side in why.sides)
    ends_at = (low, high + 0.25 * (high - low))
    across = axis(f"← {short(j, 14)}  |  {short(i, 14)} →", ends_at, zeroline=True)
    drawn = figure(traces, across, listing([*names, "log-odds"], TERM_WIDTH, 8))
    data = {"term": [x.name for x in why.terms], "log-odds": [x.value for x in why.terms]}
    about = "× is a pair."
    return Chart(
        "why", f"Why: {short(i, 16)} against {short(j, 16)}", drawn, lambda: data, about, 380
    )
