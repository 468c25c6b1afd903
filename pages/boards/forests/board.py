"""The screen. Every k is drawn ahead, so moving k asks for nothing; slow parts come later."""

from importlib.util import find_spec

import numpy as np

from lrcore import samples
from lrcore.examples import FOREST_EXAMPLES
from lrcore.forests.path import LEAST_ERROR
from pages.boards.forests import curves, details, edge, graphs, panels, words
from pages.boards.forests.settings import PANELS, ROWS, Settings
from pages.boards.forests.study import ALL_ROWS, TITLES, Ready, Study
from pages.boards.kit import cache
from pages.boards.kit.items import Button, Chart, Choice, Entry, Item, Slider
from pages.boards.kit.screen import Board, slider

_SIDE_CONTROLS = 5  # with the panel's tabs, a first screen has six; any more go below it
_QUICK = 20  # variables whose whole error curves a drag can wait for
_DRAG_WORK = 300  # with more, a drag works out so many errors, divided by the variables
_METHODS = {
    "discriminative": "Discriminative: the largest Ĵ",
    "joint": "Joint: the slides' one pass",
    LEAST_ERROR: TITLES[LEAST_ERROR],
    "hand": "By hand: try to beat Kruskal",
}


def board(now: Settings) -> Board:
    ready = _ready(now)
    dim, k = ready.study.dim, now.edges_k
    ks = said_at = tuple(range(dim))
    if ready.study.is_exact and not ready.is_whole:
        some = np.linspace(0, dim - 1, _DRAG_WORK // dim, dtype=int)
        ks = tuple(sorted({k, *some.tolist()}))
        said_at = (k,)
    formula, verdict = words.notes(ready, said_at)
    if now.panel == "edge":
        formula = edge.formula(now)

    first, second = now.compared
    beside = _panel(now, ready)
    stage = [
        graphs.graph(now, second)
        if second in ready.compared
        else Chart.awaited(f"graph-{second}", TITLES[second]),
        graphs.graph(now, first),
        curves.error(ready, ks),
        Choice("panel", "Beside the curve", now.panel, PANELS, "tabs"),
        *beside,
    ]
    grid = (
        f'"graph-{first} graph-{second} graph-{second}" 1.3fr "error panel panel" auto '
        f'"error {beside[0].name} {beside[-1].name}" 1fr / 2fr 1fr 1fr'
    )
    controls = _controls(now)
    side = [formula, *controls[:_SIDE_CONTROLS], verdict, words.hint(ready.study)]
    return Board(side, stage, grid, controls[_SIDE_CONTROLS:] + details.below(now, ready))


def _ready(now: Settings) -> Ready:
    """Slow parts arrive in the order asked: ours is last, unless the first screen waits for it."""
    study = now.study
    papers = ("chow-liu", now.kruskal)
    is_quick = study.is_exact and study.dim <= _QUICK
    is_whole = is_quick or bool(cache.later(_finished, study, papers))
    compared = now.compared
    if now.method == LEAST_ERROR and not cache.later(_finished, study, (LEAST_ERROR,)):
        compared = papers
    has_draws = not study.is_exact and bool(cache.later(Study.draws, study.any_draw, compared))
    has_ours = cache.later(Study.known if study.is_exact else Study.learned, study, LEAST_ERROR)
    methods = (*papers, LEAST_ERROR) if has_ours else papers
    mine = now.score("hand") if now.by_hand else None
    return Ready(study, compared, methods, is_whole, has_draws, mine, now.size("hand"))


@cache.remembered
def _finished(study: Study, methods: tuple[str, ...]) -> list[object]:
    """Work out these methods' slow parts: each exact error, or the k that validation chooses."""
    if study.is_exact:
        return [study.known(method).error[:] for method in methods]
    return [study.learned(method).chosen_k for method in methods]


def _panel(now: Settings, ready: Ready) -> list[Item]:
    match now.panel:
        case "covariances":
            return panels.covariances(ready.study)
        case "edge":
            return [edge.picture(ready.study, *edge.pointed(now)[1:])]
        case "candidates":
            return [panels.candidates(now, ready.compared[1])]
        case "adjacency":
            return [panels.adjacency(now, method) for method in ready.compared]
        case "divergence":
            return [curves.divergence(ready)]
    if LEAST_ERROR in ready.methods:
        return [panels.boundary(ready.study, (now.kruskal, LEAST_ERROR), now.edges_k)]
    return [Chart.awaited("boundary", "Errors are made at the boundary")]


def _sources(now: Settings) -> dict[str, str]:
    """The classes that can be shown here. A published site has no pandas, and so no tables."""
    sources = {name: example.title for name, example in FOREST_EXAMPLES.items()}
    sources["random"] = "A seeded random pair"
    if find_spec("pandas"):
        sources |= {name: sample.title for name, sample in samples.FEATURES.items()}
    if now.pair and len(now.pair.mean_p) > 1:
        sources["given"] = "As typed"
    if now.upload.table and now.upload.table.features.shape[1] > 1:
        sources["own"] = "Your table"
    return sources


def _controls(now: Settings) -> list[Item]:
    study = now.study
    controls: list[Item] = [Choice("source", "Classes", now.source, _sources(now))]
    if study.is_table:
        data = study.table
        can_be_learned = np.bincount(data.labels) > 1
        classes = {n: name for n, name in enumerate(data.classes) if can_be_learned[n]}
        controls += [
            Choice("first", "Class i", now.first, classes, span=6),
            Choice("second", "Class j", now.second, classes, span=6),
        ]
    methods = {name: title for name, title in _METHODS.items() if name != "hand" or study.is_exact}
    about = "The most edges that each class's forest may have."
    controls += [
        Choice("method", "Second graph", now.compared[1], methods),
        Slider("k", "Edges k", now.edges_k, range(study.dim), play=True, help=about),
    ]
    if now.by_hand:
        into = {"both": "Add to both forests", "i": "i's only", "j": "j's only"}
        about = "Type two variables, such as 3 9, to put their edge in or take it out."
        controls += [
            Choice("into", "Forest to add to", now.into, into, "tabs"),
            Button("clear", "Clear", span=4),
            Entry("typed-edge", "Edge in or out", "", help=about, span=4),
        ]
    else:
        last = "all" if study.is_table else "∞ (true classes)"
        readouts = [last if rows == ALL_ROWS else f"{rows:,}" for rows in ROWS]
        about = "How many rows the forests are learned from."
        controls.append(Slider("samples", "Training rows", now.samples, ROWS, readouts, help=about))
    if now.source == "random":
        controls.append(slider(now, "dim", "Variables"))
    if now.source == "random" or not (study.is_exact or study.is_table):
        controls.append(Button("reseed", "Draw again", span=0))
    return controls
