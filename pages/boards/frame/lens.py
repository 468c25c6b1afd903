"""A board as a step shows it. What a step leaves out is never part of the scenario."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pages.boards import screen
from pages.boards.frame import sweeps
from pages.boards.frame.courses import Step
from pages.boards.kit import figures
from pages.boards.kit.items import (
    Button,
    Chart,
    Choice,
    Control,
    Handles,
    Item,
    Note,
    Slider,
    Table,
)
from pages.boards.kit.links import Scenario
from pages.boards.kit.markup import markdown
from pages.boards.kit.screen import Board
from pages.boards.kit.text import in_html

_SHALLOW = Note | Slider | Choice | Button  # on the stage, they need only their own height


def whole(step: Step, now: Scenario) -> Board:
    """All that a step can choose from."""
    if step.text and not step.show:
        return Board([], [])
    board = screen(now.view).board(now)
    if sweeps.CHART in step.show:
        return board._replace(below=[*board.below, *sweeps.chart(now)])
    return board


def seen(step: Step, board: Board) -> Board:
    """The details below the fold have controls too, so only a step that bars nothing has them."""
    stage, grid = _stage(step, board)
    handles = {x.chart: x for x in board.items if isinstance(x, Handles)}
    stage += [handles[item.name] for item in stage if item.name in handles]
    stage = [_narrowed(step, item, item.name in handles) for item in stage]
    bars_nothing = step.handles is None and not (step.show or step.text or step.goal)
    taken = {*step.hide, *(step.controls or ())}
    below = [item for item in board.below if bars_nothing and item.name not in taken]
    return Board(_side(step, board), stage, grid, below)


def unseen(board: Board, shown: Board) -> list[Item]:
    """The sliders that a step leaves out. They still pick their charts' frames."""
    names = controls(shown.items)
    return [x for x in board.items if isinstance(x, Slider) and x.name not in names]


def controls(items: Iterable[Item]) -> dict[str, str]:
    """The labels of the controls among these items, by name."""
    return {x.name: x.label for x in items if isinstance(x, Control)}


def pictures(items: Iterable[Item]) -> dict[str, str]:
    """The titles of the charts, tables and notes among these items, by name."""
    rest = (x for x in items if not isinstance(x, Control | Handles))
    return {x.name: getattr(x, "title", f"Text: {x.name}") for x in rest}


def grips(items: Iterable[Item]) -> dict[str, str]:
    """The handles and clicks among these items: what each is called, by its event."""
    found: dict[str, str] = {}
    for item in items:
        if isinstance(item, Handles):
            found |= {each.name: each.label for each in item.handles if not each.fixed}
        elif isinstance(item, Chart):
            found |= {name: f"Click: {name}" for name in sorted(figures.events(item.figure))}
        elif isinstance(item, Table) and item.values:
            found[item.name] = f"Click: {item.title}"
    return found


def offers(step: Step, now: Scenario, event: str) -> bool:
    """Whether something that the step shows at this setting sends this event."""
    if event in (*(step.controls or ()), *(step.handles or ())):
        return True
    items = seen(step, whole(step, now)).items
    of_buttons = [x.event for x in items if isinstance(x, Button)]
    return event in (*controls(items), *grips(items), *of_buttons)


def prose(text: str) -> str:
    """A formula that is still being typed shows as it is written."""
    try:
        return markdown(text)
    except ValueError:
        return f"<p>{in_html(text)}</p>"


def _side(step: Step, board: Board) -> list[Item]:
    """A control that the step names comes here from wherever else it would not be seen."""
    side = [x for x in board.side if _wanted(step, x)]
    elsewhere = [*board.below, *(board.stage if step.show else ())]
    side += [x for x in elsewhere if x.name in (step.controls or ())]
    side = [x for x in side if x.name not in step.show]
    side.sort(key=lambda item: isinstance(item, Note) and item.look == "verdict")  # it goes last
    return side if side == list(board.side) else [replace(item, span=12) for item in side]


def _stage(step: Step, board: Board) -> tuple[list[Item], str]:
    """Its items and their grid. The page's own grid serves for as long as no picture leaves it."""
    if step.show or step.text:
        by_name = {item.name: item for item in board.items}
        stage: list[Item] = [Note("text", prose(step.text), "page")] if step.text else []
        stage += [by_name[name] for name in step.show if name in by_name]
    else:
        stage = [x for x in board.stage if _wanted(step, x) and not isinstance(x, Handles)]
        if pictures(stage) == pictures(board.stage) or not board.grid:
            return stage, board.grid
    return stage, _grid(stage, step.stacked)


def _wanted(step: Step, item: Item) -> bool:
    if isinstance(item, Control) and step.controls is not None:
        return item.name in step.controls
    return item.name not in step.hide


def _narrowed(step: Step, item: Item, has_handles: bool) -> Item:
    """Without the layers, handles and clicks that the step does not offer."""

    def drawn(layer: str) -> bool:
        return not layer or step.layers is None or layer in step.layers

    barred = set() if step.handles is None else grips([item]).keys() - set(step.handles)
    if isinstance(item, Handles):
        marked = (replace(each, fixed=each.name in barred) for each in item.handles)
        kept = [x for x in marked if drawn(x.layer) and not (x.fixed and x.shape == "diamond")]
        return replace(item, handles=kept)
    if isinstance(item, Chart) and (barred or not all(map(drawn, item.layers))):
        traces = [each for each in item.figure["data"] if drawn(each.get("legendgroup", ""))]
        item = replace(item, figure=figures.without_events(item.figure | {"data": traces}, barred))
    if isinstance(item, Chart) and step.handles is not None and (barred or has_handles):
        return replace(item, about="")  # which would ask for drags that the step does not offer
    return replace(item, values=()) if isinstance(item, Table) and barred else item


def _grid(stage: Sequence[Item], stacked: bool) -> str:
    """Controls and formulas each take a row. Under them the pictures go in columns of two.

    If one is left over, the first has a column to itself. Stacked, the columns become rows.
    """
    large = [x.name for x in stage if not isinstance(x, _SHALLOW) or x.name == "text"]
    if not large:
        return ""
    places = large[:1] + large if len(large) % 2 else large
    rows = [large] if len(large) <= 2 else [places[0::2], places[1::2]]
    if stacked:
        rows = list(map(list, zip(*rows, strict=True)))
    width = len(rows[0])
    lines = [f'"{" ".join([x.name] * width)}" auto' for x in stage if x.name not in large]
    lines += [f'"{" ".join(row)}" 1fr' for row in rows]
    first = "3fr" if len(large) > 2 else "2fr"  # a pair is compared, so it shares the width evenly
    return f"{' '.join(lines)} / {first}" + " 2fr" * (width - 1)
