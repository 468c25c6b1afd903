"""Both kinds of error, whether the probabilities come true, and the models compared."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrcore.helpers.probabilities import wilson_ends
from pages.boards.kit import cache
from pages.boards.kit.figures import axis, cells, figure, joined, labels, line, points
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.screen import Board
from pages.boards.kit.text import counted, in_html, shortened
from pages.boards.kit.theme import BOOSTED, CYCLE, MUTED, P, Style, diverging
from pages.boards.your_data import words
from pages.boards.your_data.figures import (
    MOST_CLASSES,
    QUIET,
    Bar,
    bars,
    listing,
    ranked,
    short,
)
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings, decided, predictions

if TYPE_CHECKING:
    from lrcore.tables.analysis.evaluation import Evaluation

_FEW_CLASSES = 4  # whose names have room in the matrix
_BESIDE = 0.2  # the room for each class's recall, as a share of the matrix's width
_DARKEST = 1.8  # a whole class's shade is 1, on which its count can still be read
_PALEST = 0.55  # so that a few errors still show as red
_MODELS = "The models compared"


def section(now: Settings) -> Board:
    side = [words.verdict(now)]
    held = decided(now.stakes).evaluation
    if held is None:
        return Board(side, [_counts(now)], '"counts" 1fr / 1fr')
    stage = [_confusion(held), _reliability(now.job, now.class_i)]
    below: list[Item] = []
    if now.job.table is not None:
        below = cache.later(models, now.job) or [Chart.awaited("models", _MODELS, 240)]
    grid = '"confusion reliability" 1fr / 5fr 4fr'
    return Board(side, stage, grid, below)


def _confusion(held: Evaluation) -> Chart:
    """Every error is in it: the classes that have no room share a last row and column."""
    shown = np.sort(np.argsort(held.recall, kind="stable")[:MOST_CLASSES])
    names = [held.classes[index] for index in shown]
    about = "The diagonal is right; red is wrong."
    if len(shown) < len(held.classes):
        names.append("all others")
        about = "The most missed, and all errors."
    size = len(names)
    place = np.full(len(held.classes), size - 1)
    place[shown] = np.arange(len(shown))
    found = np.diag(np.bincount(place[shown], held.found[shown], size))
    merging = np.eye(size)[place]  # classes × places
    missed = merging.T @ (held.confusion - np.diag(held.found)) @ merging
    counts = (found + missed).astype(int)
    rows = held.counts @ merging
    shares = counts / rows.clip(min=1)[:, None]
    shade = np.sqrt(shares).clip(min=_PALEST) * np.where(found, 1, -np.sign(missed))
    recall = np.bincount(place, held.found) / rows.clip(min=1)

    few = size <= _FEW_CLASSES
    y, x = np.nonzero(counts + few)
    tips = np.full((size, size), "", object)
    for i, j in zip(y, x, strict=True):
        tips[i, j] = f"{counts[i, j]:,} of {short(names[i], 60)} called {short(names[j], 60)}"
    at = np.arange(size)
    found_share = [f"{x:.0%} found" if n else "no rows" for x, n in zip(recall, rows, strict=True)]
    shades = diverging(CYCLE.colour, MUTED)
    traces = [
        cells(shade, at, at, (-_DARKEST, _DARKEST), shades, hovertext=tips),
        labels(x, y, [f"{count:,}" for count in counts[y, x]], bold=few),
        labels([size - 0.5] * size, at, found_share, position="middle right"),
    ]
    if few:
        heads = shortened(names, 36 // size)
    else:
        heads = [str(number + 1) for number in at]
        names = [f"{number}. {name}" for number, name in zip(heads, names, strict=True)]
    across = axis(
        "called", (-0.5, (1 + _BESIDE) * size - 0.5), ticks=dict(enumerate(heads)), showgrid=False
    )
    drawn = figure(traces, across, listing(names, 18) | {"title": {"text": "true class"}})

    called = {f"called {name}": x for name, x in zip(held.classes, held.confusion.T, strict=True)}
    data = {"true class": held.classes, **called, "recall": held.recall}
    title = f"What {counted(len(held.labels), 'row')} were called"
    return Chart("confusion", title, drawn, data, about, 380)


@cache.remembered
def _reliability(job: Job, index: int) -> Chart:
    result = job.analysis
    assert result.evaluation
    found = result.evaluation.reliability(index)
    stated, observed, rows = found
    tips = [f"{counted(n, 'row')}: {share:.0%}" for n, share in zip(rows, observed, strict=True)]
    dots = points(stated, observed, P, hovertext=tips)
    dots["marker"]["size"] = 5 + 13 * np.sqrt(rows / rows.max())
    whiskers = (np.c_[[x, x], wilson_ends(share, n)] for x, share, n in zip(*found, strict=True))
    traces = [
        line([0, 1], [0, 1], Style(MUTED, "dot"), width=1.5),
        line(*joined(whiskers), P, "95% intervals", 1.2, showlegend=False),
        dots,
    ]
    across = axis(f"stated probability of {short(result.classes[index], 24)}", (0, 1), percent=True)
    drawn = figure(traces, across, axis("came true", (0, 1), percent=True))
    data = {"stated probability": stated, "came true": observed, "rows": rows}
    about = f"Off by {100 * found.error:.1f} points."
    return Chart("reliability", "Do the probabilities come true?", drawn, data, about)


def _counts(now: Settings) -> Chart:
    names = decided(now.stakes).classes
    counts = np.bincount(predictions(now.stakes), minlength=len(names))
    drawn = ranked(names, counts, ",", now.class_i)
    data = {"class": names, "predictions": counts}
    about = "With no labels, errors cannot be counted. A bias shows as a class named too often."
    return Chart("counts", "Predictions of each class", drawn, data, about)


@cache.remembered
def models(job: Job) -> list[Item]:
    result = job.classified
    names, errors = zip(*result.trials, strict=True)
    shown = [
        Bar(
            name,
            each.before.value,
            f"{each.before}; corrected {each.after.value:.2%}",
            BOOSTED if name == result.model else QUIET,
        )
        for name, each in result.trials
    ]
    drawn = bars(shown)
    data = {
        "model": names,
        "error": [each.before.value for each in errors],
        "error after the correction": [each.after.value for each in errors],
    }
    about = "Held-out errors with 95% intervals, before any costs or threshold."
    said = (
        "Naive Bayes takes the features as independent; trees and forests link pairs of them.",
        *result.comparison(),
    )
    return [
        Chart("models", _MODELS, drawn, data, about, 240, span=7),
        Note("comparison-said", "".join(f"<p>{in_html(each)}</p>" for each in said), span=5),
    ]
