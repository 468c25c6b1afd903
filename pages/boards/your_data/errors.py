"""Both kinds of error, whether the probabilities come true, and the models compared."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrcore.significance import wilson
from pages.boards.kit import cache
from pages.boards.kit.figures import axis, boxes, figure, joined, labels, line, matrix, points
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.text import counted, in_html
from pages.boards.kit.theme import BOOSTED, CORRECTED, INK, MUTED, P, Q, Style
from pages.boards.your_data.figures import QUIET, awaited, bars, listing, short
from pages.boards.your_data.job import current
from pages.boards.your_data.settings import Settings, decided, focus, predictions

if TYPE_CHECKING:
    from lrcore.tables.analysis.evaluation import Evaluation

_MOST_CLASSES, _MOST_BARS = 26, 12
_MODELS = "The models compared"


def stage(now: Settings) -> tuple[list[Item], str]:
    held, index = decided(now.stakes).evaluation, focus(now)
    if held is None:
        return [_counts(now)], '"counts" 1fr / 1fr'
    charts: list[Item] = [_confusion(held), _recall(held, index), _reliability(index)]
    return charts, '"confusion recall" 1fr "confusion reliability" 1fr / 5fr 4fr'


def _confusion(held: Evaluation) -> Chart:
    shown = np.sort(np.argsort(held.recall, kind="stable")[:_MOST_CLASSES])
    size, counts = len(shown), held.confusion[np.ix_(shown, shown)]
    names = [held.classes[index] for index in shown]
    shade = np.sqrt(counts / held.counts[shown, None].clip(min=1)) * (2 * np.eye(size) - 1)
    cells = matrix(shade, [], 1.8)["data"][0] | {"texttemplate": ""}
    y, x = np.nonzero(counts + (size <= 6))
    tips = [
        f"{counts[i, j]:,} of {short(names[i], 60)} called {short(names[j], 60)}"
        for i, j in zip(y, x, strict=True)
    ]
    traces = [
        cells,
        points(x, y, Style("rgba(0,0,0,0)", symbol="square"), size=240 / size, hovertext=tips),
        labels(x, y, [f"{count:,}" for count in counts[y, x]], bold=size <= 6),
    ]
    if size <= 3:
        shares = counts[y, x] / held.counts[shown[y]].clip(min=1)
        told = [
            f"{p:.0%} {'found' if ok else 'missed'}" for p, ok in zip(shares, x == y, strict=True)
        ]
        traces.append(labels(x, y + 0.01 * size, told, position="bottom center"))
    heads = listing(names, 36 // size)["ticktext"] if size <= 4 else range(1, size + 1)
    if size > 4:
        names = [f"{number}. {name}" for number, name in zip(heads, names, strict=True)]
    ticks = {float(place): str(head) for place, head in enumerate(heads)}
    across = axis("called", (-0.5, size - 0.5), ticks=ticks, showgrid=False)
    drawn = figure(traces, across, listing(names, 18) | {"title": {"text": "true class"}})
    about = "The diagonal is right."
    if size < len(held.classes):
        about = f"The {size} classes most often missed."

    def data() -> dict[str, object]:
        called = zip(held.classes, held.confusion.T, strict=True)
        return {"true class": held.classes} | {f"called {name}": column for name, column in called}

    title = f"What {counted(len(held.labels), 'row')} were called"
    return Chart("confusion", title, drawn, data, about, 380)


def _recall(held: Evaluation, index: int) -> Chart:
    shown, found = np.argsort(held.recall, kind="stable")[:_MOST_BARS], held.confusion.diagonal()
    shown = np.sort(shown) if len(shown) == len(found) else shown
    written = [
        f"{held.recall[i]:.0%} of {held.counts[i]:,}" if held.counts[i] else "no rows"
        for i in shown
    ]
    other = Q if len(shown) == 2 else QUIET
    styles = [P if i == index else other for i in shown]
    drawn = bars([held.classes[i] for i in shown], held.recall[shown], written, styles, 1, 16)
    data = {"class": held.classes, "rows": held.counts, "found": found, "recall": held.recall}
    about = "Its recall." if len(shown) == len(found) else f"The lowest {len(shown)}."
    return Chart("recall", "How much of each class is found", drawn, lambda: data, about)


@cache.remembered
def _reliability(index: int) -> Chart:
    result = decided(Settings())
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
    written, styles = [f"{n:,}" for n in counts[shown]], [P] * len(shown)
    drawn = bars([names[i] for i in shown], counts[shown], written, styles, counts.max())
    data = {"class": names, "predictions": counts}
    about = "With no labels, errors cannot be counted. A bias shows as a class named too often."
    return Chart("counts", "Predictions of each class", drawn, lambda: data, about)


def models() -> list[Item]:
    return cache.later(_models) or [awaited("models", _MODELS, span=7, height=240)]


@cache.remembered
def _models() -> list[Item]:
    from lrcore.tables.analysis.features import CHANCE

    result = current().classified
    names, errors = zip(*result.trials, strict=True)
    traces, top = [], max(max(each.before.high, each.after.value) for each in errors)
    for y, (name, each) in enumerate(result.trials):
        (value, low, high), after = each.before, each.after.value
        helps = each.fixed > each.broken and each.p_paired < CHANCE
        traces += [
            boxes(0, value, y - 0.36, y + 0.1, BOOSTED if name == result.model else QUIET),
            line([low, high], [y - 0.13] * 2, Style(INK), width=1.5),
            boxes(
                0, after, y + 0.16, y + 0.3, CORRECTED if helps else QUIET, opacity=0.3 + helps / 2
            ),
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
