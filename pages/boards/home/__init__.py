"""One concrete example of a likelihood ratio, and the way in to the course."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from lrcore.classes.gaussian import Gaussian
from pages.boards.decisions.words import bayes_rule
from pages.boards.frame.course_files import lessons
from pages.boards.kit import figures, markup
from pages.boards.kit.items import Button, Chart, Handle, Handles, Item, Note
from pages.boards.kit.links import Scenario
from pages.boards.kit.screen import Board, Screen
from pages.boards.kit.text import percent
from pages.boards.kit.theme import INK, P, Q, Style

ILL, WELL = Gaussian(38.3, 0.6**2), Gaussian(36.9, 0.45**2)
PRIOR = 0.1
_PAPERS = (
    "<small>After Bilmes, Ji and Meilă, <i>Intransitive Likelihood-Ratio Classifiers</i>, and "
    "Tan, Fisher and Willsky, <i>Learning Max-Weight Discriminative Forests</i>.</small>"
)


class Settings(Scenario, frozen=True):
    view = "home"

    reading: Annotated[float, Meta(ge=35.5, le=40)] = 37.7


def way_in() -> list[Item]:
    first = next((step.title for step in lessons().steps), "")
    return [Button("start", "Start", first, "lesson", primary=True), Note("papers", _PAPERS)]


def board(now: Settings) -> Board:
    log_ratio = float(ILL.logpdf(now.reading) - WELL.logpdf(now.reading))
    favoured = "ill" if log_ratio > 0 else "well"
    times = np.exp(abs(log_ratio))
    odds = np.exp(log_ratio) * PRIOR / (1 - PRIOR)
    chance = odds / (1 + odds)
    decimals = 1 if times < 100 else 0
    verdict = markup.verdict(
        f"A reading of {now.reading:g} °C is <b>{times:,.{decimals}f} times as likely</b> "
        f"if the patient is {favoured}.",
        ("chance of illness before", percent(PRIOR, 0)),
        ("and after", percent(chance, 0 if 0.01 < chance < 0.99 else 2), P.colour),
    )
    onward = markup.link("Where should the threshold go?", "view=decisions")
    side = [
        Note("formula", bayes_rule(PRIOR, log_ratio), "formula"),
        Note("verdict", verdict, "verdict"),
        Note("onward", onward),
        *way_in(),
    ]
    handle = Handle("reading", "Temperature", now.reading, 0, axes="x", follows_clicks=True)
    stage = [_picture(now), Handles("handles", "temperatures", [handle])]
    return Board(side, stage, '"temperatures" 1fr / 1fr')


def changed(now: Settings, event: str, value: Any) -> Settings:
    low, high = now.bounds("reading")
    return now.changed(**{event: min(max(round(value[0], 2), low), high)})


def _picture(now: Settings) -> Chart:
    x = np.linspace(*now.bounds("reading"), 120)
    at = [now.reading]
    data = {"temperature": x}
    traces = []
    for name, patients, style in (("ill", ILL, P), ("well", WELL, Q)):
        y = data[f"density, {name}"] = np.exp(patients.logpdf(x))
        here = float(np.exp(patients.logpdf(now.reading)))
        drawn = [
            figures.band(x, 0, y, style),
            figures.line(x, y, style, width=3),
            figures.line(at * 2, [0, here], Style(INK, "dot")),
            figures.labels(patients.mean, [y.max()], [f"{name} patients"], INK, "top center", True),
            figures.points(at, [here], style, size=14),
            figures.labels(at, [here], [f"\xa0\xa0{here:.2f}"], INK, "middle right"),
        ]
        traces += [trace | {"legendgroup": f"{name.capitalize()} patients"} for trace in drawn]
    across = figures.axis("← warmer · temperature x, in °C · cooler →", x[[-1, 0]], showgrid=False)
    up = figures.axis("how likely that reading is", (-0.04, 1))
    about = "Drag the reading along the axis: the ratio of the two heights is the evidence."
    figure = figures.figure(traces, across, up)
    return Chart("temperatures", "Is this patient ill?", figure, data, about)


SCREEN = Screen(
    Settings,
    "One reading",
    "Say that one patient in ten is ill. How much likelier is this temperature for an ill "
    "patient than for a well one?",
    board,
    changed,
)
