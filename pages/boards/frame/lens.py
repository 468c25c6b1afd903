"""A board as a step shows it. What a step leaves out is never part of the scenario."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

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
    side = [x for x in board.side if _wanted(step, x) and x.name not in step.show]
    elsewhere = [*board.below, *(board.stage if step.show else ())]
    side += [x for x in elsewhere if x.name in (step.controls or ()) and x.name not in step.show]
    side.sort(key=lambda item: isinstance(item, Note) and item.look == "verdict")  # it goes last
    if side != list(board.side):
        side = [replace(item, span=12) for item in side]
    if step.show or step.text:
        by_name = {item.name: item for item in items_of(board)}
        stage: list[Item] = [Note("text", prose(step.text), "page")] if step.text else []
        stage += [by_name[name] for name in step.show if name in by_name]
        grid = _arranged(stage, step.stacked)
    else:
        stage = [x for x in board.stage if _wanted(step, x) and not isinstance(x, Handles)]
        grid = _shrunk(board.grid, stage)
    handles = {x.chart: x for x in items_of(board) if isinstance(x, Handles)}
    stage += [handles[item.name] for item in stage if item.name in handles]
    stage = [_narrowed(step, item, item.name in handles) for item in stage]
    is_open = step.handles is None and not (step.show or step.text or step.goal)
    taken = {*step.hide, *(step.controls or ())}
    below = [item for item in board.below if is_open and item.name not in taken]
    return Board(side, stage, grid, below)


def unseen(board: Board, shown: Board) -> list[Item]:
    """The sliders that a step leaves out. They still pick their charts' frames."""
    names = {item.name for item in items_of(shown)}
    return [x for x in items_of(board) if isinstance(x, Slider) and x.name not in names]


def items_of(board: Board) -> list[Item]:
    return [*board.side, *board.stage, *board.below]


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
    items = items_of(seen(step, whole(step, now)))
    controls = (x for x in items if isinstance(x, Control))
    sent = {x.event or x.name if isinstance(x, Button) else x.name for x in controls}
    return event in sent | grips(items).keys()


def prose(text: str) -> str:
    """A formula that is still being typed shows as it is written."""
    try:
        return markdown(text)
    except ValueError:
        return f"<p>{in_html(text)}</p>"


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


def _arranged(stage: Sequence[Item], stacked: bool) -> str:
    """Controls and formulas each take a row. Under them the first picture is beside the rest."""
    large = [x.name for x in stage if not isinstance(x, _SHALLOW) or x.name == "text"]
    rows = [f'"{x.name} {x.name}" auto' for x in stage if x.name not in large]
    if stacked or len(large) == 1:
        rows += [f'"{name} {name}" 1fr' for name in large]
    else:
        rows += [f'"{large[0]} {name}" 1fr' for name in large[1:]]
    return " ".join(rows) + " / 1fr 1fr" if rows else ""


def _shrunk(grid: str, stage: Sequence[Item]) -> str:
    """The page's own grid, in which the charts that are left take the emptied tracks."""
    if not (grid and stage):
        return grid
    rows, _, across = grid.partition("/")
    areas, heights = zip(*re.findall(r'"([^"]*)"\s*([^"]*)', rows), strict=True)
    cells = np.array([row.split() for row in areas])
    cells[~np.isin(cells, [item.name for item in stage])] = "."
    cells, heights = _needed(cells, heights)
    cells, widths = _needed(cells.T, re.findall(r"\w+\(.*?\)|\S+", across))
    lines = (f'"{" ".join(row)}" {size}' for row, size in zip(cells.T, heights, strict=True))
    return f"{' '.join(lines)} / {' '.join(widths)}"


def _needed(cells: np.ndarray, sizes: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Without each row that has a hole and only what another has too, which gains its size."""
    kept = {row: size.strip() for row, size in enumerate(sizes)}
    for row in reversed(range(len(cells))):
        rest = set(cells[row]) - {"."}
        heirs = [each for each in kept if each != row and rest <= set(cells[each])]
        if "." in cells[row] and heirs:
            freed = _share(kept.pop(row))
            if rest and freed:
                kept[heirs[0]] = f"{freed + _share(kept[heirs[0]]):g}fr"
    return cells[list(kept)], tuple(kept.values())


def _share(size: str) -> float:
    """How much of the free room a track takes: 2 for "2fr", and none for "auto"."""
    return float(size.removesuffix("fr")) if size.endswith("fr") else 0
