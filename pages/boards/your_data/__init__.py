"""/your_data: the errors, costs and reasons of a classifier on the user's own table."""

from collections.abc import Sequence
from typing import Any

from pages.boards.kit.items import Button, Choice, Entry, Item, Note, Slider, Table
from pages.boards.kit.markup import markdown
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import counted, in_html
from pages.boards.your_data import downloads, errors, features, rows, threshold, words
from pages.boards.your_data.figures import menu, short
from pages.boards.your_data.job import Job, current, on_page
from pages.boards.your_data.settings import (
    Settings,
    among,
    analysis,
    decided,
    focus,
    typed_number,
)

_COSTS = [0.1, 0.2, 0.5, 1, 1.5, *range(2, 11), 15, 20, 30, 50, 100]
_SECTIONS = {"threshold": threshold.parts, "rows": rows.parts, "features": features.parts}


def board(now: Settings) -> Board:
    job = current()
    if not job.analysed():
        return _before(job)
    result, index, new = decided(now.stakes), focus(now), job.new_rows()
    job.predictions = downloads.predictions(now)
    has = {"threshold": threshold.possible(now), "features": job.table is not None}
    sections = {name: name.title() for name in ("errors", *_SECTIONS) if has.get(name, True)}
    section = now.section if now.section in sections else "errors"
    sentences: Sequence[str] = result.verdict(*[new] * bool(new))
    controls: list[Item] = []
    if section == "errors":
        verdict, sentences = words.verdict(result, sentences, index)
        stage, grid = errors.stage(now)
    else:
        controls, verdict, stage, grid = _SECTIONS[section](now)
    if section in ("errors", "threshold"):
        controls = _with_costs(now, controls)
    if section != "rows":
        controls.insert(0, Choice("focus", "Class", index, menu(result.classes)))
    side = [Choice("section", "Section", section, sections, "tabs"), *controls]
    notes = [*sentences, *result.notes, words.on_costs(result), words.elsewhere(job)]
    if job.second:
        side.append(words.on_second(job.second, result, index))
        notes += [f"{job.second.name}: {note}" for note in (new.notes if new else ())]
    below: list[Item] = [words.notes(f"{job.name}: {result.heading()}", notes)]
    if job.table is not None and section == "errors":
        below += errors.models()
    if job.table is not None and section == "features":
        below.append(features.kinds())
    return Board([*side, verdict], stage, grid, below)


def _with_costs(now: Settings, controls: list[Item]) -> list[Item]:
    cost, by_hand = dict(now.costs).get(focus(now), 1), now.threshold is not None
    about = "Missing a row of any other class costs 1, until you choose it and say otherwise."
    clear = "Clear the threshold" if by_hand else "Clear the costs"
    return [
        Slider("miss-cost", "Cost of missing it", cost, _COSTS, help=about, span=8),
        Entry("miss-cost-typed", "or", f"{cost:g}", help="Type a cost.", span=4),
        *controls,
        Button("clear", clear, disabled=not (by_hand or now.costs), span=0),
    ]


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
    head = job.source.frame(head=15).iloc[:, :40].astype("string").fillna("")
    cells = {name: [short(cell) for cell in head[name]] for name in head}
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
        case "miss-cost" | "miss-cost-typed":
            costs = dict(now.costs) | {focus(now): typed_number(value)}
            return now.changed(costs=sorted(each for each in costs.items() if each[1] != 1))
        case "clear":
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
