"""The screen: its controls, and where everything goes."""

from pages.boards.correction import charts, details, table, words
from pages.boards.correction.changes import draggable
from pages.boards.correction.picture import picture
from pages.boards.correction.settings import ESTIMATES, EXAMPLES, MODELS, SHAPES, Settings
from pages.boards.correction.study import remembered_luck, sketch, study, without_draw
from pages.boards.kit import cache
from pages.boards.kit.items import Button, Choice, Item, Note, Slider
from pages.boards.kit.screen import Board, slider, stops

_GRID = '"classes divergences" 1fr "classes error" 1fr / 3fr 2fr'
_GRID_WITH_LUCK = '"classes divergences" 1.15fr "luck error" 1fr / 3fr 2fr'
_SAMPLES = (*range(3, 20), *range(20, 100, 5), 100, 150, 200, 300, 500, 1000, 2000)
_FINER = ("rounds", "scale")  # the sliders that lie below the first screen
_OF_A_TABLE = "<small>Errors are those of Gaussians fitted to the columns named below.</small>"
_HELP = {
    "estimate": "First pass: the paper's procedure, with no labels. Models alone: their closed "
    "form. True labels: the paper's cheating experiment.",
    "shape": "The true shape of class i. The models stay Gaussian.",
    "prior": "The true share of class i.",
    "assumed": "The share that the test believes. Set to the true one, it follows it.",
    "shift": "How far the models have moved, in standard deviations, from i towards j.",
    "scale": "1 is the true size.",
    "samples": "At least the dimension plus two are used.",
    "rounds": "How many times the first pass labels the data and estimates the correction.",
}


def board(now: Settings) -> Board:
    key = now.without()
    found = sketch(key) if cache.moving() else study(key)
    fitted = now.model == "fitted"
    luck = cache.later(remembered_luck, without_draw(now)) if fitted else None
    side = [
        Note("formula", words.formula(key), "formula"),
        *_controls(now),
        Note("verdict", words.verdict(key, found, luck), "verdict"),
    ]
    stage = [*picture(key), charts.evidence(key, found), charts.error(key, found, now.pinned)]
    if fitted:
        stage.append(charts.luck(key))

    estimate = Choice(
        "estimate",
        "Estimate the correction from",
        now.estimate,
        ESTIMATES,
        "tabs",
        help=_HELP["estimate"],
        span=6,
    )
    finer = [each for each in sliders(now) if each.name in _FINER]
    below = [estimate, *finer, *details.below(key, found)]
    if now.uses_upload:
        side.append(Note("fitted", _OF_A_TABLE))
        below.insert(0, Note("columns", table.columns(now)))
    return Board(side, stage, _GRID_WITH_LUCK if fitted else _GRID, below)


def sliders(now: Settings) -> list[Slider]:
    """Those that bear on this setting."""
    priors = stops(now, "prior", 0.01)
    made = [
        Slider("prior", "Prior of class i", now.prior, priors, span=6, help=_HELP["prior"]),
        Slider(
            "assumed_prior", "Assumed prior", now.assumed, priors, span=6, help=_HELP["assumed"]
        ),
    ]
    if now.model == "shifted":
        made += [
            slider(now, "shift", "Shift of the models", 0.05, help=_HELP["shift"]),
            slider(now, "scale", "Scale of the models", 0.05, span=3, help=_HELP["scale"]),
        ]
    if now.model == "fitted":
        label = "Training samples a class"
        made.append(Slider("samples", label, now.samples, _SAMPLES, span=8, help=_HELP["samples"]))
    if now.source == "random":
        made.append(slider(now, "dim", "Dimensions", span=8))
    return [*made, slider(now, "rounds", "Rounds", span=3, help=_HELP["rounds"])]


def _controls(now: Settings) -> list[Item]:
    source = _example(now) if now.source == "given" else now.source
    sources = {title: title for title in EXAMPLES} | {"random": "A seeded random pair"}
    if source == "given":
        sources["given"] = "Your own setting"
    if now.upload.table is not None:
        sources["own"] = "Your table"
    controls: list[Item] = [Choice("source", "Classes", source, sources)]
    if now.uses_upload:
        names = dict(enumerate(now.upload.features().classes))
        controls += [
            Choice("first", "Class i", now.first, names, span=6),
            Choice("second", "Class j", now.second, names, span=6),
        ]

    models = {name: title for name, title in MODELS.items() if name != "hand" or draggable(now)}
    if now.shape != "gaussian":
        models["exact"] = "Exact but for i's shape"
    controls += [
        Choice("shape", "Shape of i", now.shape, SHAPES, help=_HELP["shape"]),
        Choice("model", "Models", now.model, models),
        *(each for each in sliders(now) if each.name not in _FINER),
    ]
    if now.source == "random" or now.model == "fitted":
        controls.append(Button("reseed", "Draw again", span=4))
    return controls


def _example(now: Settings) -> str:
    """An example's title stands only while the setting is still that example."""
    return next((title for title, x in EXAMPLES.items() if now.changed(**x) == now), "given")
