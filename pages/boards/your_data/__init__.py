"""/your_data: the errors, costs and reasons of a classifier on the user's own table."""

from typing import Any

from pages.boards.kit.items import Button, Choice, Entry, Item, Note, Slider, Table
from pages.boards.kit.markup import markdown
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import counted, in_html
from pages.boards.your_data import downloads, errors, features, rows, threshold, words
from pages.boards.your_data.figures import menu, short
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings, among, decided, typed_number

_COSTS = [0.1, 0.2, 0.5, 1, 1.5, *range(2, 11), 15, 20, 30, 50, 100]
_DECISIONS = {"own": "Own scores", "recalibrated": "Recalibrated"}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 15, 40


def board(now: Settings) -> Board:
    job = now.job
    if not job.analysed():
        return _before(job)
    result = decided(now.stakes)
    job.shown = result, now.each
    job.new_rows()

    sections = {"errors": errors, "threshold": threshold, "rows": rows, "features": features}
    if not threshold.possible(now):
        del sections["threshold"]
    if job.table is None:
        del sections["features"]
    chosen = now.section if now.section in sections else "errors"
    own = sections[chosen].section(now)

    titles = {name: name.title() for name in sections}
    side: list[Item] = [Choice("section", "Section", chosen, titles, "tabs")]
    if chosen != "rows":
        side.append(Choice("focus", "Class", now.class_i, menu(result.classes)))
    if chosen in ("errors", "threshold"):
        side += _stakes(now)
    side += [*own.side, *words.on_second(now)]
    return own._replace(side=side, below=[words.notes(now, chosen), *own.below])


def _stakes(now: Settings) -> list[Item]:
    result = decided(now.stakes)
    cost = result.class_costs[now.class_i]
    about = "Missing a row of any other class costs 1, until you choose it and say otherwise."
    controls: list[Item] = [
        Slider("miss-cost", "Cost of missing it", cost, _COSTS, help=about, span=8),
        Entry("miss-cost-typed", "or", f"{cost:g}", help="Type a cost.", span=4),
    ]
    if now.job.table is None and result.evaluation:
        about = "Recalibrating fits the scores to how common each class is among your labels."
        taken = "recalibrated" if result.recalibrated else "own"
        controls.append(Choice("decisions", "Decisions", taken, _DECISIONS, "tabs", help=about))
    clear = "Clear the threshold" if result.threshold else "Clear the costs"
    return [*controls, Button("clear", clear, disabled=not result.has_stakes, span=0)]


def _before(job: Job) -> Board:
    """The welcome, or else the table's first rows, with why there is no result."""
    if not job.name:
        cards = {"features": words.FEATURES, "scores": words.SCORES}
        stage = [Note(name, markdown(text), "verdict", span=6) for name, text in cards.items()]
        return Board([Note("welcome", markdown(words.WELCOME))], stage)
    # Whether the work runs or was stopped is for the stage to say, which alone knows.
    said = job.problem or "the table is read, and its test on unseen rows is still to come."
    side = [Note("verdict", f"<p><b>No result yet:</b> {in_html(said)}</p>", "verdict")]
    if job.source is None:
        return Board(side, [])
    head = job.source.frame(head=_PREVIEW_ROWS).iloc[:, :_PREVIEW_COLUMNS].astype("string")
    cells = {name: [short(cell) for cell in head[name].fillna("")] for name in head}
    size = f"{counted(len(job.source), 'row')}, {counted(len(job.source.columns), 'column')}."
    preview = Table("preview", "The table as it was read", cells, size)
    return Board(side, [preview], '"preview" 1fr / 1fr')


def changed(now: Settings, event: str, value: Any) -> Settings:
    if event == "source":  # The tab has another job.
        same = now.reset("rival", "start", "row", "feature", "edits")
        return same if now.file == now.job.file else Settings(file=now.job.file)
    classes = now.job.analysis.classes
    name = classes[now.class_i]
    match event:
        case "focus":
            return now.changed(focus=classes[among(value, len(classes), "class")])
        case "miss-cost" | "miss-cost-typed":
            costs = dict(now.costs) | {name: typed_number(value)}
            unusual = sorted((each, cost) for each, cost in costs.items() if cost != 1)
            return now.changed(focus=name, costs=unusual)
        case "clear":
            return now.reset("threshold" if decided(now.stakes).threshold else "costs")
        case "threshold":
            return now.changed(focus=name, threshold=(name, value))
        case _ if event in threshold.HANDLES:
            return changed(now, "threshold", threshold.dragged(now, event, value))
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
