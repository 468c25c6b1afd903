"""The experiments' screen: its controls, round the section that is chosen."""

from collections.abc import Sequence
from dataclasses import replace

from lrcore.experiment.runs import GATES
from lrcore.words import VOCABULARIES
from pages.boards.experiment import results, words
from pages.boards.experiment.sections import SECTIONS, Section
from pages.boards.experiment.settings import PENS, Settings, has_upload
from pages.boards.kit import cache
from pages.boards.kit.items import Button, Chart, Choice, Item, Note, Slider
from pages.boards.kit.screen import Board, slider

_SLIDERS = {
    "noise": ("Noise", 0.1, "How far a frame strays from its phone's sound."),
    "mismatch": ("Model mismatch", 0.1, "The pull of neighbouring phones, which the models miss."),
    "shift": ("Shared shift", 0.1, "An offset that a speaker's or group's rows share."),
    "classes": ("Classes", 1, "How many classes compete."),
    "training_rows": ("Training rows a class", 1, "Fewer rows give worse models."),
}


def board(now: Settings) -> Board:
    is_slow = now.source in ("words", "own")  # to score: longer than a click can wait
    task = cache.later(results.scored, now.origin) if is_slow else results.scored(now.origin)
    formula, about, section = words.formula(), words.ABOUT[now.source], Section(words.PENDING)
    if task:
        key = results.key_of(now)
        section = SECTIONS[now.section](now, key) or section
        if run := results.soon(key, "run", "Sequential"):
            formula = words.formula(run.comparison, (task.labels >= 0).sum())
        about += f" {words.size(task, now.noun)}."

    sources = {name: x for name, x in words.SOURCES.items() if name != "own" or has_upload(now)}
    side = [
        Note("formula", formula, "formula"),
        Choice("source", "Data", now.source, sources),
        *_variety(now),
        Slider(
            "gate-step",
            "Gate: how many pairs to correct",
            GATES.index(now.gate),
            range(len(GATES)),
            [f"{gate:g}×" for gate in GATES[:-1]] + ["no gate"],
            help=words.SYMBOLS["Gate"],
        ),
        Choice("section", "Results", now.section, words.SECTIONS, "tabs"),
        *section.controls,
        Note("verdict", section.verdict, "verdict"),
        Note("about", f"<small>{about}</small>"),
    ]
    if task and task.simulated:
        return Board(side, _marked(section.stage), section.grid, _marked(section.below))
    return Board(side, section.stage, section.grid, section.below)


def _marked(items: Sequence[Item]) -> list[Item]:
    """A chart may be shown elsewhere, so its title says that it is simulated."""
    return [
        replace(x, title=f"{x.title} (simulated)") if isinstance(x, Chart) else x for x in items
    ]


def _variety(now: Settings) -> list[Item]:
    """The choices that a source offers beside its name. Digits do not say who wrote them."""
    if now.source == "digits":
        return [Choice("thicker", "Pen", now.thicker, PENS)]
    scopes = {False: "One for all: the paper's", True: f"One a {now.noun}: ours"}
    scope = Choice(
        "per_group", "Correction", now.per_group, scopes, "tabs", help=words.SYMBOLS["D"]
    )
    if now.source != "words":
        return [scope]
    sizes = {size: f"{size} words" for size in VOCABULARIES}
    return [Choice("vocabulary", "Words", now.vocabulary, sizes, "tabs"), scope]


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
