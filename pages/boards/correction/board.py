"""The screen: its controls, and where everything goes."""

from pages.boards.correction import charts, details, words
from pages.boards.correction.changes import draggable
from pages.boards.correction.picture import picture
from pages.boards.correction.settings import ESTIMATES, EXAMPLES, MODELS, Settings
from pages.boards.kit import cache
from pages.boards.kit.items import Button, Choice, Item, Note, Slider
from pages.boards.kit.screen import Board, slider

_GRID = '"classes estimate" auto "classes divergences" 1fr "classes error" 1.1fr / 3fr 2fr'
_SAMPLES = (*range(3, 20), *range(20, 100, 5), 100, 150, 200, 300, 500, 1000, 2000)
_ESTIMATE = (
    "First pass: the paper's procedure, with no labels. Models alone: their closed form. "
    "True labels: the paper's cheating experiment."
)


def board(now: Settings) -> Board:
    key = now.without()
    controls = _controls(now)
    side = [Note("formula", words.formula(key), "formula"), *controls]
    side.append(Note("verdict", words.verdict(key), "verdict"))
    if len(controls) <= 6 and not now.uses_upload:  # there is room
        side.append(Note("working", words.working(key)))
    below = details.below(key)
    if now.uses_upload:
        brief, full = words.columns(now)
        side.append(Note("fitted", brief))
        below.insert(0, Note("columns", full))
    return Board(side, _stage(key, now.pinned and now.pinned.without()), _GRID, below)


@cache.remembered
def _stage(now: Settings, pinned: Settings | None) -> list[Item]:
    label = "Estimate the correction from"
    estimate = Choice("estimate", label, now.estimate, ESTIMATES, "tabs", help=_ESTIMATE)
    return [*picture(now), estimate, charts.divergences(now), charts.error(now, pinned)]


def sliders(now: Settings) -> list[Slider]:
    """Those that bear on this setting."""
    about = "How many times the first pass labels the data and estimates the correction."
    rounds = slider(now, "rounds", "Rounds", span=5, help=about)
    made = [slider(now, "prior", "Prior of class i", 0.01, span=7), rounds]
    if now.model == "shifted":
        about = "How far the models have moved, in standard deviations, from i towards j."
        made += [
            slider(now, "shift", "Shift of the models", 0.05, help=about),
            slider(now, "scale", "Scale of the models", 0.05, help="1 is the true size."),
        ]
    if now.model == "fitted":
        about = "For each class. At least the dimension plus two are used."
        made.append(
            Slider("samples", "Training samples a class", now.samples, _SAMPLES, span=8, help=about)
        )
    if now.source == "random":
        made.append(slider(now, "dim", "Dimensions", span=8))
    return made


def _controls(now: Settings) -> list[Item]:
    source = _example(now) if now.source == "given" else now.source
    sources = {title: title for title in EXAMPLES} | {"random": "A seeded random pair"}
    sources |= {"given": "Your own setting"} if source == "given" else {}
    sources |= {"own": "Your table"} if now.upload.table is not None else {}
    controls: list[Item] = [Choice("source", "Classes", source, sources)]
    if now.uses_upload:
        names = dict(enumerate(now.upload.features().classes))
        controls += [
            Choice("first", "Class i", now.first, names, span=6),
            Choice("second", "Class j", now.second, names, span=6),
        ]
    models = {name: title for name, title in MODELS.items() if name != "hand" or draggable(now)}
    controls += [Choice("model", "Models", now.model, models), *sliders(now)]
    if now.source == "random" or now.model == "fitted":
        controls.append(Button("reseed", "Draw again", span=4))
    return controls


def _example(now: Settings) -> str:
    """An example's title stands only while the setting is still that example."""
    given = now.settings()
    return next(
        (title for title, fields in _examples() if fields.items() <= given.items()), "given"
    )


@cache.remembered
def _examples() -> list[tuple[str, dict[str, object]]]:
    saved = {title: Settings().changed(**fields).settings() for title, fields in EXAMPLES.items()}
    return [(title, {name: saved[title][name] for name in EXAMPLES[title]}) for title in saved]
