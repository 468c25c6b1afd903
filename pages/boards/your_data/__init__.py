"""/your_data: the errors, costs and reasons of a classifier on the user's own table."""

from typing import Any

import numpy as np

from pages.boards.kit import cache
from pages.boards.kit.items import Button, Choice, Entry, Item, Note, Slider, Table
from pages.boards.kit.markup import markdown
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import counted, in_html
from pages.boards.your_data import downloads, errors, features, rows, threshold, words
from pages.boards.your_data.job import Job, current, on_page
from pages.boards.your_data.settings import (
    Settings,
    among,
    analysis,
    decided,
    decisions,
    focus,
    typed_number,
)

_COSTS = [0.1, 0.2, 0.5, 1, 1.5, *range(2, 11), 15, 20, 30, 50, 100]
_SECTIONS = {"threshold": threshold.parts, "rows": rows.parts, "features": features.parts}


def board(now: Settings) -> Board:
    job = current()
    if job.work and not (job.result or job.problem):
        cache.later(job.analyse)
    if job.result is None:
        return _before(job)
    result, index, new = decided(now.stakes), focus(now), job.new_rows()
    job.predictions = downloads.predictions(now)
    has = {"threshold": threshold.possible(now), "features": job.table is not None}
    sections = {name: name.title() for name in ("errors", *_SECTIONS) if has.get(name, True)}
    section = now.section if now.section in sections else "errors"
    sentences = result.verdict(*[new] * bool(new))
    if section == "errors":
        verdict, sentences = words.verdict(result, sentences, index)
        controls, (stage, grid) = [], errors.stage(now)
    else:
        controls, verdict, stage, grid = _SECTIONS[section](now)
    side: list[Item] = [Choice("section", "Section", section, sections, "tabs")]
    if section != "rows":
        names = dict(enumerate(name[:60] for name in result.classes))
        side.append(Choice("focus", "Class", index, names))
    if section in ("errors", "threshold"):
        cost = dict(now.costs).get(index, 1)
        about = "Missing a row of any other class costs 1, until you choose it and say otherwise."
        controls = [
            Slider("cost", "Cost of missing it", cost, _COSTS, help=about, span=8),
            Entry("cost-typed", "or", f"{cost:g}", help="Type a cost.", span=4),
            *controls,
            Button(
                "reset",
                "Clear the threshold" if now.threshold is not None else "Clear the costs",
                disabled=now.threshold is None and not now.costs,
                span=0,
            ),
        ]
    side += [*controls, verdict]
    notes = [*sentences, *result.notes]
    if new:
        called = np.bincount(decisions(result, new.scored), minlength=len(result.classes))
        said = f"{counted(called[index], 'row')} of {called.sum():,} called {result.classes[index][:30]}"
        side.append(Note("second", f"<b>{in_html(new.table.name[:40])}</b>: {in_html(said)}."))
        notes += [f"{new.table.name}: {note}" for note in new.notes]
    below: list[Item] = [words.notes(f"{job.name}: {result.heading()}", notes)]
    if job.table is not None and section == "errors":
        below += errors.models()
    return Board(side, stage, grid, below)


def _before(job: Job) -> Board:
    """The welcome, or else the table's first rows, with why there is no result."""
    if not job.name:
        cards = {"features": words.FEATURES, "scores": words.SCORES}
        stage = [Note(name, markdown(text), "verdict", span=6) for name, text in cards.items()]
        return Board([Note("welcome", markdown(words.WELCOME))], stage)
    said = "Testing on rows that the model has not seen…"
    if job.problem:
        said = f"<b>No result yet:</b> {in_html(on_page(job.problem))}"
    side = [Note("verdict", f"<p>{said}</p>", "verdict")]
    if job.source is None:
        return Board(side, [])
    head = job.source.frame(head=15).iloc[:, :40].fillna("")
    cells = {name: [str(cell)[:40] for cell in head[name]] for name in head}
    size = f"{counted(len(job.source), 'row')}, {counted(len(job.source.columns), 'column')}."
    return Board(
        side, [Table("preview", "The table as it was read", cells, size)], '"preview" 1fr / 1fr'
    )


def changed(now: Settings, event: str, value: Any) -> Settings:
    match event:
        case "source":
            return Settings()
        case "focus":
            index = among(value, len(analysis().classes), "class")
            return now if index == focus(now) else now.changed(focus=index, threshold=None)
        case "cost" | "cost-typed":
            costs = dict(now.costs) | {focus(now): typed_number(value)}
            return now.changed(costs=sorted(each for each in costs.items() if each[1] != 1))
        case "reset":
            return now.changed(costs=now.costs * (now.threshold is not None), threshold=None)
        case _ if event in threshold.HANDLES:
            return now.changed(threshold=threshold.dragged(now, event, value))
        case _ if event in rows.EVENTS:
            return rows.changed(now, event, value)
    return now.changed(**{event: value})


SCREEN = Screen(
    Settings,
    "Your data",
    "Which mistakes would a classifier make on your table, and why?",
    board,
    changed,
    tools={"Download and export": downloads.tool},
    linked=False,
)
