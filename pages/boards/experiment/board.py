"""The experiments' screen: its controls, round the section that is chosen."""

from lrcore.experiment.runs import GATES
from lrcore.words import VOCABULARIES
from pages.boards.experiment import results, words
from pages.boards.experiment.sections import SECTIONS, Study, empty
from pages.boards.experiment.settings import PENS, Settings, has_upload
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Button, Choice, Item, Note, Slider
from pages.boards.kit.screen import Board, slider
from pages.boards.kit.text import in_html

_SLIDERS = {
    "noise": ("Noise", 0.1, "How far a frame strays from its phone's sound."),
    "mismatch": ("Model mismatch", 0.1, "The pull of neighbouring phones, which the models miss."),
    "shift": ("Shared shift", 0.1, "An offset that a speaker's or group's rows share."),
    "classes": ("Classes", 1, "How many classes compete."),
    "training_rows": ("Training rows a class", 1, "Fewer rows give worse models."),
}


def board(now: Settings) -> Board:
    noun = words.group_noun(now.source)
    task = cache.later(results.task, now.origin) if now.is_slow else results.task(now.origin)
    formula, about = words.formula(), words.ABOUT[now.source]
    if task is None:
        section = empty(words.PENDING)
    elif isinstance(task, str):
        section = empty(markup.verdict(f"The experiment cannot run: {in_html(task)}."))
    else:
        study = Study.of(now)
        section = SECTIONS[now.section](study)
        if run := study.soon(study.key, "run", "Sequential"):
            formula = words.formula(run.comparison, (task.labels >= 0).sum())
        about = words.about(now.source, task)

    sources = {name: x for name, x in words.SOURCES.items() if name != "own" or has_upload(now)}
    scopes = {False: "One for all: the paper's", True: f"One a {noun}: ours"}
    side = [
        Note("formula", formula, "formula"),
        Choice("source", "Data", now.source, sources),
        *_variety(now),
        Choice("per_group", "Correction", now.per_group, scopes, "tabs", help=words.SYMBOLS["D"]),
        Slider(
            "gate-step",
            "Gate: how many pairs to correct",
            GATES.index(now.gate),
            range(len(GATES)),
            list(words.GATE_NAMES.values()),
            help=words.SYMBOLS["Gate"],
        ),
        Choice("section", "Results", now.section, words.SECTIONS, "tabs"),
        *section.controls,
        Note("verdict", section.verdict, "verdict"),
        Note("about", f"<small>{about}</small>"),
    ]
    if now.source == "digits":  # they do not say who wrote them
        side = [item for item in side if item.name != "per_group"]
    return Board(side, section.stage, section.grid, section.below)


def _variety(now: Settings) -> list[Item]:
    """The one choice that a source offers beside its name."""
    if now.source == "words":
        sizes = {size: f"{size} words" for size in VOCABULARIES}
        return [Choice("vocabulary", "Words", now.vocabulary, sizes, "tabs")]
    return [Choice("thicker", "Pen", now.thicker, PENS)] if now.source == "digits" else []


def simulation(now: Settings) -> list[Item]:
    """The tool that sets the simulated tasks."""
    items: list[Item] = [
        slider(now, name, label, step, help=about, span=3)
        for name, (label, step, about) in _SLIDERS.items()
        if name in now.recipe
    ]
    real = Note(
        "real", "These rows are real. Simulated data has a noise and a bias to set.", span=0
    )
    return [*(items or [real]), Button("reseed", "Draw again", span=0)]
