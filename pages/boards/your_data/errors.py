"""Both kinds of error, whether the probabilities come true, and the models compared."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import wilson
from pages.boards.kit import cache
from pages.boards.kit.figures import axis, boxes, cells, figure, joined, labels, line, points
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.screen import Board
from pages.boards.kit.text import counted, in_html, shortened
from pages.boards.kit.theme import BOOSTED, CORRECTED, CYCLE, INK, MUTED, P, Q, Style, diverging
from pages.boards.your_data import words
from pages.boards.your_data.figures import QUIET, awaited, bars, listing, short
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings, decided, predictions

if TYPE_CHECKING:
    from lrcore.tables.analysis.evaluation import Evaluation

_MOST_CLASSES, _MOST_BARS = 26, 12
_FEW_CLASSES = 4  # whose names and shares have room in the matrix
_LINE = 0.06  # of text, as a share of the matrix's height
_DARKEST = 1.8  # a whole class's shade is 1, on which its count can still be read
_MODELS = "The models compared"


def section(now: Settings) -> Board:
    side = [words.verdict(now)]
    held = decided(now.stakes).evaluation
    if held is None:
        return Board(side, [_counts(now)], '"counts" 1fr / 1fr')
    stage = [_confusion(held), _recall(held, now.class_i), _reliability(now.job, now.class_i)]
    below: list[Item] = []
    if now.job.table is not None:
        below = cache.later(models, now.job) or [awaited("models", _MODELS, span=7, height=240)]
    grid = '"confusion recall" 1fr "confusion reliability" 1fr / 5fr 4fr'
    return Board(side, stage, grid, below)


def _confusion(held: Evaluation) -> Chart:
    """Every error is in it: the classes that have no room share a last row and column."""
    shown = np.sort(np.argsort(held.recall, kind="stable")[:_MOST_CLASSES])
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
    shares = counts / (held.counts @ merging).clip(min=1)[:, None]
    shade = np.sqrt(shares) * np.where(found, 1, -1)

    few = size <= _FEW_CLASSES
    y, x = np.nonzero(counts + few)
    tips = np.full((size, size), "", object)
    for i, j in zip(y, x, strict=True):
        tips[i, j] = f"{counts[i, j]:,} of {short(names[i], 60)} called {short(names[j], 60)}"
    at = np.arange(size)
    shades = diverging(CYCLE.colour, MUTED)
    traces = [
        cells(shade, at, at, (-_DARKEST, _DARKEST), shades, hovertext=tips),
        labels(x, y, [f"{count:,}" for count in counts[y, x]], bold=few),
    ]
    if few:
        told = [f"{share:.0%} of the class" for share in shares[y, x]]
        traces.append(labels(x, y + _LINE * size, told))
        heads = shortened(names, 36 // size)
    else:
        heads = [str(number + 1) for number in at]
        names = [f"{number}. {name}" for number, name in zip(heads, names, strict=True)]
    across = axis("called", (-0.5, size - 0.5), ticks=dict(enumerate(heads)), showgrid=False)
    drawn = figure(traces, across, listing(names, 18) | {"title": {"text": "true class"}})

    def data() -> dict[str, object]:
        called = zip(held.classes, held.confusion.T, strict=True)
        return {"true class": held.classes} | {f"called {name}": column for name, column in called}

    title = f"What {counted(len(held.labels), 'row')} were called"
    return Chart("confusion", title, drawn, data, about, 380)


def _recall(held: Evaluation, index: int) -> Chart:
    shown = np.arange(len(held.classes))
    about = "Its recall."
    if len(shown) > _MOST_BARS:
        shown = np.argsort(held.recall, kind="stable")[:_MOST_BARS]
        about = f"The lowest {_MOST_BARS}."
    written = [
        f"{held.recall[i]:.0%} of {held.counts[i]:,}" if held.counts[i] else "no rows"
        for i in shown
    ]
    other = Q if len(shown) == 2 else QUIET
    styles = [P if i == index else other for i in shown]
    drawn = bars([held.classes[i] for i in shown], held.recall[shown], written, styles, 1, 16)
    data = {"class": held.classes, "rows": held.counts, "found": held.found, "recall": held.recall}
    return Chart("recall", "How much of each class is found", drawn, lambda: data, about)


@cache.remembered
def _reliability(job: Job, index: int) -> Chart:
    result = job.analysis
    assert result.evaluation
    found = result.evaluation.reliability(index)
    stated, observed, rows = found
    tips = [f"{counted(n, 'row')}: {share:.0%}" for n, share in zip(rows, observed, strict=True)]
    dots = points(stated, observed, P, hovertext=tips)
    dots["marker"]["size"] = 5 + 13 * np.sqrt(rows / rows.max())
    spans = (wilson(round(n * share), n) for n, share in zip(rows, observed, strict=True))
    whiskers = (np.array([[x, s.low], [x, s.high]]) for x, s in zip(stated, spans, strict=True))
    traces = [
        line([0, 1], [0, 1], Style(MUTED, "dot"), width=1.5),
        line(*joined(whiskers), P, "95% intervals", 1.2, showlegend=False),
        dots,
    ]
    across = axis(f"stated probability of {short(result.classes[index], 24)}", (0, 1), percent=True)
    drawn = figure(traces, across, axis("came true", (0, 1), percent=True))
    data = {"stated probability": stated, "came true": observed, "rows": rows}
    about = f"Off by {100 * found.error:.1f} points."
    return Chart("reliability", "Do the probabilities come true?", drawn, lambda: data, about)


def _counts(now: Settings) -> Chart:
    names = decided(now.stakes).classes
    counts = np.bincount(predictions(now.stakes), minlength=len(names))
    shown = np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
    written = [f"{n:,}" for n in counts[shown]]
    styles = [P] * len(shown)
    drawn = bars([names[i] for i in shown], counts[shown], written, styles, counts.max())
    data = {"class": names, "predictions": counts}
    about = "With no labels, errors cannot be counted. A bias shows as a class named too often."
    return Chart("counts", "Predictions of each class", drawn, lambda: data, about)


@cache.remembered
def models(job: Job) -> list[Item]:
    result = job.classified
    names, errors = zip(*result.trials, strict=True)
    traces = []
    top = max(max(each.before.high, each.after.value) for each in errors)
    for y, (name, each) in enumerate(result.trials):
        value, low, high = each.before
        after = each.after.value
        helps = each.fixed > each.broken and each.p_paired < LEVEL
        traces += [
            boxes(0, value, y - 0.36, y + 0.1, BOOSTED if name == result.model else QUIET),
            line([low, high], [y - 0.13] * 2, Style(INK), width=1.5),
            boxes(0, after, y + 0.16, y + 0.3, CORRECTED if helps else QUIET, opacity=0.5),
            labels([top], [y], [f"{value:.1%} ({after:.1%})"], position="middle right"),
        ]
    drawn = figure(traces, axis("held-out error", (0, 1.4 * top), percent=True), listing(names))
    data = {
        "model": names,
        "error": [each.before.value for each in errors],
        "error after the correction": [each.after.value for each in errors],
    }
    about = "With 95% intervals. Thin bars and brackets: after the correction."
    said = (
        "Naive Bayes takes the features as independent; trees and forests link pairs of them.",
        "These errors are before any costs or threshold.",
        *result.comparison(),
    )
    return [
        Chart("models", _MODELS, drawn, lambda: data, about, 240, span=7),
        Note("comparison-said", "".join(f"<p>{in_html(each)}</p>" for each in said), span=5),
    ]
