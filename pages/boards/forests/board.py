"""The screen. Every k is drawn ahead, so moving k asks for nothing; slow parts come later."""

from dataclasses import replace

import numpy as np

from lrcore import samples
from lrcore.examples import FOREST_EXAMPLES
from lrcore.splits import MOST_COLUMNS
from pages.boards.forests import curves, details, graphs, panels, words
from pages.boards.forests.settings import ALL_ROWS, PANELS, ROWS, Settings
from pages.boards.forests.study import OURS, TITLES, Study, forests, path, score, table
from pages.boards.kit import cache
from pages.boards.kit.items import Button, Choice, Entry, Item, Note, Slider
from pages.boards.kit.screen import Board, slider

_QUICK = 20  # variables whose whole error curves a drag can wait for
_HINT = (
    "<small>Can you do better? In the second graph, click an edge to take it out, or two nodes "
    "to join them.</small>"
)
_METHODS = {
    "discriminative": "Discriminative: the largest Ĵ",
    "joint": "Joint: the slides' one pass",
    OURS: TITLES[OURS],
    "hand": "By hand: try to beat Kruskal",
}


def board(now: Settings) -> Board:
    study, papers = Study.of(now), ("chow-liu", now.paper)
    every, k = range(study.dim), min(now.k, study.dim - 1)
    # Slow parts arrive in this order: ours is last, unless the first screen waits for it.
    quick = now.is_exact and study.dim <= _QUICK
    whole = quick or bool(cache.later(_finished, study, papers))
    ready = now.method != OURS or bool(cache.later(_finished, study, (OURS,)))
    if now.panel == "boundary":
        cache.later(path, study, OURS)
    detailed = cache.later(_detailed, study, now.paper)
    methods = (*papers, OURS) if cache.later(path, study, OURS) else papers

    first, second = now.compared
    compared = now.compared if ready else papers
    hand = tuple(map(tuple, forests(now, "hand"))) if now.by_hand else ()
    mine = (max(map(len, hand)), score(now, "hand")) if hand else None
    some = np.linspace(0, every[-1], max(3, 300 // study.dim)).astype(int).tolist()
    ks = every if whole or not now.is_exact else tuple(sorted({k, *some}))
    formula, verdict = words.notes(study, compared, every if whole else (k,), whole, mine)
    main = panels.blank(f"graph-{second}", TITLES[second])
    if ready:
        main = graphs.graph(study, second, now.is_exact, now.picked, hand)

    def panel(name: str) -> list[Item]:
        if name == "covariances":
            return [*panels.covariances(study)]
        if name == "candidates":
            return [panels.candidates(now, compared[1])]
        if name == "divergence":
            return [curves.divergence(study, methods, mine)]
        if OURS in methods:
            return [panels.boundary(study, (now.paper, OURS), k)]
        return [panels.blank("boundary", "Errors are made at the boundary")]

    beside = panel(now.panel)
    stage = [
        main,
        graphs.graph(study, first),
        curves.error(study, methods, compared, ks, whole, mine),
        Choice("panel", "Beside the curve", now.panel, PANELS, "tabs"),
        *beside,
    ]
    grid = (
        f'"graph-{first} graph-{second} graph-{second} graph-{second}" 1.5fr '
        f'"error error panel panel" auto "error error {beside[0].name} {beside[-1].name}" 1fr '
        "/ 52fr 7fr 21fr 21fr"
    )
    below: list[Item] = [panels.blank("details", "Kruskal, step by step", 520)]
    if detailed:
        *below, steps = details.kruskal(now)
        row = [steps, *(panel(x)[0] for x in ("candidates", "divergence") if x != now.panel)]
        below += [replace(item, span=12 // len(row)) for item in row]
    if detailed and study.split:
        below += [
            details.roc(study, compared),
            details.boosting(study, now.paper),
            details.confusion(study, compared, k),
            *details.one_row(study, compared, k, now.row),
        ]
    side = [formula, *_controls(now, every), verdict]
    if now.is_exact:
        side.append(Note("hint", _HINT))
    return Board(side, stage, grid, below)


@cache.remembered
def _finished(study: Study, methods: tuple[str, ...]) -> list[object]:
    """Work out these methods' slow parts: each exact error, or the k that validation chooses."""
    if study.setting.is_exact:
        return [study.errors(method)[:] for method in methods]
    return [path(study, method).chosen_k for method in methods]


@cache.remembered
def _detailed(study: Study, method: str) -> list[object]:
    """Work out the slow parts of what is below the first screen."""
    made: list[object] = [details.kruskal_pass(study, method, 0)]
    if study.split:
        made += [details.roc(study, ("chow-liu", method)), details.boosting(study, method)]
    return made


def _controls(now: Settings, ks: range) -> list[Item]:
    sources = {name: example.title for name, example in FOREST_EXAMPLES.items()}
    sources["random"] = "A seeded random pair"
    sources |= {name: sample.title for name, sample in samples.FEATURES.items()}
    sources |= {"given": "As typed"} if now.pair and len(now.pair.mean_p) > 1 else {}
    sources |= {"own": "Your table"} if now.upload.table is not None else {}
    methods = {name: title for name, title in _METHODS.items() if name != "hand" or now.is_exact}
    controls: list[Item] = [Choice("source", "Classes", now.source, sources)]
    if now.is_table:
        data = table(now)
        classes = dict(enumerate(data.classes))
        controls += [
            Choice("first", "Class i", now.first, classes, span=6),
            Choice("second", "Class j", now.second, classes, span=6),
        ]
        if data.features.shape[1] > MOST_COLUMNS:
            controls.append(Note("columns", f"Only the first {MOST_COLUMNS} columns are used."))
    about = "The most edges that each class's forest may have."
    controls += [
        Choice("method", "Second graph", now.compared[1], methods),
        Slider("k", "Edges k", min(now.k, ks[-1]), ks, play=True, help=about),
    ]
    if now.by_hand:
        into = {"both": "Add to both forests", "i": "i's only", "j": "j's only"}
        about = "Type two variables, such as 3 9, to put their edge in or take it out."
        controls += [
            Choice("into", "Forest to add to", now.into, into, "tabs"),
            Entry("typed-edge", "Edge in or out", "", help=about, span=9),
            Button("clear", "Clear", span=3),
        ]
    else:
        last = "all" if now.is_table else "∞ (true classes)"
        readouts = [last if rows == ALL_ROWS else f"{rows:,}" for rows in ROWS]
        about = "How many rows the forests are learned from."
        controls.append(Slider("samples", "Training rows", now.samples, ROWS, readouts, help=about))
    if now.source == "random":
        controls += [
            slider(now, "dim", "Variables", span=8),
            Button("reseed", "Draw again", span=4),
        ]
    return controls
