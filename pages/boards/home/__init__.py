"""Home: one concrete example of a likelihood ratio, and the way in."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from lrcore.classes.gaussian import Gaussian
from pages.boards.decisions.words import bayes_rule
from pages.boards.frame.course_files import lessons
from pages.boards.kit import figures, markup
from pages.boards.kit.items import Button, Chart, Handle, Handles, Note
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK, P, Q, Style

ILL, WELL = Gaussian(38.3, 0.6**2), Gaussian(36.9, 0.45**2)
PRIOR = 0.1
ONWARD = {
    "decisions": ("Decisions", "Where should the threshold go, and what does each mistake cost?"),
    "correction": ("Correction", "When the models are wrong, can one number repair the ratio?"),
    "game": ("Tournaments", "With three classes, corrected matches can go round in a ring."),
    "forests": ("Forests", "With many variables, which dependences are worth modelling?"),
    "claims": ("Claims", "What the two papers promise, and whether it holds here."),
    "your_data": ("Your data", "Try it on your own table, or on any model's scores."),
}


class Settings(Scenario, frozen=True):
    view = "home"

    reading: Annotated[float, Meta(ge=35.5, le=40)] = 37.7


def board(now: Settings) -> Board:
    ill, well = (float(np.exp(each.logpdf(now.reading))) for each in (ILL, WELL))
    ratio = ill / well
    chance = PRIOR * ratio / (PRIOR * ratio + 1 - PRIOR)
    favoured, times = ("ill", ratio) if ratio > 1 else ("well", 1 / ratio)
    verdict = markup.verdict(
        f"A reading of {now.reading:.1f} °C is <b>{times:,.{int(times < 100)}f} times as likely"
        f"</b> if the patient is {favoured}.",
        ("chance of illness before", percent(PRIOR, 0)),
        ("and after", percent(chance, 0 if 0.01 < chance < 0.99 else 2), P.colour),
    )
    first = next((step.title for step in lessons().steps), "")
    side = [
        Note("formula", bayes_rule(PRIOR, np.log(ratio)), "formula"),
        Note("verdict", verdict, "verdict"),
        Button("start", "Start", first, "lesson", primary=True),
        Note(
            "papers",
            "<p>Two papers build on this ratio: one corrects it, and one learns models meant for "
            "it. Here you can move every part of both, and see when they help.</p><small>Bilmes, "
            "Ji and Meilă, <i>Intransitive Likelihood-Ratio Classifiers</i>. Tan, Fisher and "
            "Willsky, <i>Learning Max-Weight Discriminative Forests</i>.</small>",
        ),
    ]
    cards = "".join(
        f"<li><b>{markup.link(title, f'view={view}')}</b><br>{text}</li>"
        for view, (title, text) in ONWARD.items()
    )
    handle = Handle("reading", "Temperature", now.reading, 0, axes="x", follows_clicks=True)
    stage = [
        _picture(now, ill, well),
        Handles("handles", "temperatures", [handle]),
        Note("onward", f'<ul class="lr-cards">{cards}</ul>'),
    ]
    return Board(side, stage, '"temperatures" 1fr "onward" auto / 1fr')


def changed(now: Settings, event: str, value: Any) -> Settings:
    low, high = now.bounds("reading")
    return now.changed(**{event: min(max(round(value[0], 2), low), high)})


def _picture(now: Settings, ill: float, well: float) -> Chart:
    x = np.linspace(*now.bounds("reading"), 120)
    curves = {"ill": np.exp(ILL.logpdf(x)), "well": np.exp(WELL.logpdf(x))}
    traces = [figures.line([now.reading] * 2, [0, max(ill, well)], Style(INK, "dot"))]
    for (name, y), style, here in zip(curves.items(), (P, Q), (ill, well), strict=True):
        peak, layer = y.argmax(), {"legendgroup": f"{name.capitalize()} patients"}
        traces += [
            figures.band(x, 0, y, style) | layer,
            figures.line(x, y, style, width=3) | layer,
            figures.labels([x[peak]], [y[peak]], [f"{name} patients"], INK, "top center", True)
            | layer,
            figures.points([now.reading], [here], style, size=14) | layer,
            figures.labels([now.reading], [here], [f"\xa0\xa0{here:.2f}"], INK, "middle right")
            | layer,
        ]
    drawn = figures.figure(
        traces,
        figures.axis("temperature x, in °C", x[[0, -1]], showgrid=False),
        figures.axis("how likely that reading is", (-0.04, 1)),
    )
    data = {"temperature": x} | {f"density, {name}": y for name, y in curves.items()}
    about = "Drag the reading along the axis: the ratio of the two heights is the evidence."
    return Chart("temperatures", "Is this patient ill?", drawn, lambda: data, about)


SCREEN = Screen(
    Settings,
    "Likelihood ratios, live",
    "A classifier weighs evidence: how much likelier is what I saw under one class than under "
    "the other? Say that one patient in ten is ill.",
    board,
    changed,
)
