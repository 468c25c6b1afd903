"""The rows, why one was classed as it was, and what a change of its values would do."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from pages.boards.kit import cache, markup
from pages.boards.kit.figures import axis, boxes, figure, labels, line, rounded
from pages.boards.kit.items import Button, Chart, Choice, Entry, Item, Note, Table
from pages.boards.kit.text import counted, in_html, number, percent
from pages.boards.kit.theme import P, Q
from pages.boards.your_data.figures import (
    QUIET,
    TERM_WIDTH,
    bars,
    listing,
    menu,
    nearest_slider,
    short,
    term_name,
)
from pages.boards.your_data.job import current
from pages.boards.your_data.settings import (
    FILTERS,
    Settings,
    among,
    analysis,
    decided,
    focus,
    predictions,
    typed_number,
)

if TYPE_CHECKING:
    from lrcore.analysis.why import Flip, Why
    from lrcore.tables.kinds import Field

EVENTS = ("filter", "row", "feature", "change", "value", "value-typed", "flip", "undo")
_LISTED, _MOST_TERMS, _MOST_VALUES, _MOST_STOPS = 100, 8, 60, 200
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def changed(now: Settings, event: str, value: Any) -> Settings:
    if event == "filter":
        return now.changed(filter=value, start=0)
    if event == "row":
        row = among(value, len(analysis().labels), "row")
        return now.changed(row=row, feature=None, edits=())
    if event == "undo" or current().table is None:
        return now.changed(edits=())
    now = now.changed(row=_row(now))
    if event in ("feature", "change"):
        return now.changed(feature=among(value, len(_fields()), "feature"))
    feature, value = value if event == "flip" else (_feature(now), value)
    field = _fields()[among(feature, len(_fields()), "feature")]
    edits = dict(now.edits) | {feature: _read(field, value)}
    return now.changed(feature=feature, edits=sorted(edits.items()))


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
    if current().table is None or not _explained(row):
        verdict = _verdict(now, row, chances, said)
        return controls, verdict, [_chances(chances, said), listed], '"row chances" 1fr / 1fr 1fr'
    why = _why(now.stakes, row, now.edits)
    flips = cache.later(_flips, now.stakes, row, now.edits)
    controls += _what_if(now, why, flips)
    said = result.classes.index(why.prediction)
    stage = [_waterfall(why, _why(now.stakes, row, ())), listed, _values(now, why, flips)]
    verdict = _verdict(now, row, why.probabilities, said, _on_flips(flips), why.sides)
    return controls, verdict, stage, '"row why" 1fr "feature why" 1fr / 4fr 5fr'


def _fields() -> list[Field]:
    return current().classified.data.fields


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


@cache.remembered
def _explained(row: int) -> bool:
    """A model that saw no row of a very rare class has no terms for it."""
    try:
        return bool(_why(Settings(), row, ()).terms)
    except ValueError:
        return False


@cache.remembered
def _why(stakes: Settings, row: int, edits: tuple[tuple[int, float | None], ...]) -> Why:
    if not edits:
        result: Any = decided(stakes)
        why = result.why(result.scored.rows[row])
        # The class being watched keeps its side and its colour from row to row.
        return replace(why, sides=why.sides[::-1]) if why.sides[1] == focus(stakes) else why
    values = {}
    for index, value in edits:
        field = _fields()[index]
        values[field.name] = (
            field.levels[int(value)] if field.levels and value is not None else value
        )
    return _why(stakes, row, ()).changed(values)


@cache.remembered
def _flips(stakes: Settings, row: int, edits: tuple[tuple[int, float | None], ...]) -> list[Flip]:
    return _why(stakes, row, edits).flips()


@cache.remembered
def _weightiest(stakes: Settings, row: int) -> list[int]:
    """The features, in the order of their terms in the row as it came."""
    places = {field.name: index for index, field in enumerate(_fields())}
    named = [name for term in _why(stakes, row, ()).terms for name in term.features]
    return [places[name] for name in dict.fromkeys([*named, *places])]


def _feature(now: Settings) -> int:
    return _weightiest(now.stakes, _row(now))[0] if now.feature is None else now.feature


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


def _what_if(now: Settings, why: Why, flips: list[Flip] | None) -> list[Item]:
    fields, index = _fields(), _feature(now)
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


def _values(now: Settings, why: Why, flips: list[Flip] | None) -> Table:
    fields, values, edited = _fields(), why.values, dict(now.edits)
    flipping = {flip.feature: flip.value for flip in flips or ()}
    order = _weightiest(now.stakes, _row(now))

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
        "feature", "Its values", shown, about, lambda: columns(order), places, _feature(now)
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
