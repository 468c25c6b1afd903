"""Which features and pairs matter overall, and the forests of two classes."""

from collections import Counter

import numpy as np

from pages.boards.kit import cache, markup
from pages.boards.kit.figures import axis, figure, joined, labels, line, points
from pages.boards.kit.items import Chart, Choice, Item, Note, Table
from pages.boards.kit.screen import Board
from pages.boards.kit.text import in_html
from pages.boards.kit.theme import BOOSTED, DISCRIMINATIVE, INK, P, Q, Style
from pages.boards.your_data.figures import (
    TERM_WIDTH,
    Bar,
    bars,
    listing,
    menu,
    short,
    term_name,
)
from pages.boards.your_data.job import Job
from pages.boards.your_data.settings import Settings

_MOST_TERMS, _MOST_NODES, _MOST_EDGES = 16, 24, 24
_MATTERS, _FORESTS = "What matters", "The two forests"
_TURN = np.linspace(0, np.pi, 25)


def section(now: Settings) -> Board:
    job, i = now.job, now.class_i
    others = {j: name for j, name in menu(job.analysis.classes).items() if j != i}
    assert job.analysis.confusion is not None
    taken_for = job.analysis.confusion[i]
    j = now.rival if now.rival in others else max(others, key=lambda j: taken_for[j])
    weights = cache.later(importance, job)
    forests = cache.later(_forests, job, i, j)
    sentence = "This tells what the models use, not what causes a class."
    if weights and (terms := job.classified.importance):
        name = in_html(short(terms[0].name))
        sentence = f"<b>{name}</b> moves the decisions on held-out rows most. {sentence}"
    side: list[Item] = [Choice("rival", "Against", j, others)] if len(others) > 1 else []
    side.append(Note("verdict", markup.verdict(sentence), "verdict"))
    stage = [
        weights or Chart.awaited("importance", _MATTERS),
        forests or Chart.awaited("forests", _FORESTS),
    ]
    return Board(side, stage, '"importance forests" 1fr / 1fr 1fr', [_kinds(job)])


@cache.remembered
def _kinds(job: Job) -> Table:
    data = job.classified.data
    read = {field.name: field.kind for field in data.fields}
    roles = {data.target: "true class", data.group: "group"} | read
    columns = {"column": data.header, "read as": [roles.get(x, "left out") for x in data.header]}
    return Table("kinds", "How the columns were read", columns, "Change it under Columns.", span=6)


@cache.remembered
def importance(job: Job) -> Chart:
    terms = job.classified.importance
    values = [term.value for term in terms]
    shown = [
        Bar(term_name(features), x, f"{x:.2f}", DISCRIMINATIVE if kind == "pair" else BOOSTED)
        for kind, features, x in terms[:_MOST_TERMS]
    ]
    drawn = bars(shown, TERM_WIDTH)
    data = {"feature or pair": [term.name for term in terms], "mean move in log-odds": values}
    about = "Mean move in log-odds; × is a pair." if terms else "No feature moves the decisions."
    return Chart("importance", _MATTERS, drawn, data, about, 420)


@cache.remembered
def _forests(job: Job, i: int, j: int) -> Chart:
    """The features in a column, with class i's links as arcs to the left and j's to the right."""
    result = job.classified
    names = result.classes[i], result.classes[j]
    learned, sides = result.validation.final.knowing(i, j)
    graphs = learned.graphs(*sides)
    edges = [sorted(each.edges(data="weight"), key=lambda edge: -abs(edge[2])) for each in graphs]
    strength: Counter[str] = Counter()
    for s, t, weight in edges[0] + edges[1]:
        strength.update({s: abs(weight), t: abs(weight)})
    place = {name: y for y, (name, _) in enumerate(strength.most_common(_MOST_NODES))}
    traces = []
    for side, style, name, own in zip((-1, 1), (P, Q), names, edges, strict=True):
        ends = [(place[s], place[t]) for s, t, _ in own if s in place and t in place]
        x, y = joined(_arc(a, b, len(place)) for a, b in ends[:_MOST_EDGES])
        traces.append(line(side * x, y, style, short(name, 30), 1.8))
    traces.append(points([0] * len(place), list(place.values()), Style(INK), size=8))
    if not place:
        traces = [labels([0], [-0.5], ["Fitted to all rows, the model does best with no links."])]
    drawn = figure(traces, axis("", (-1, 1), visible=False), listing(list(place), 22, 4))
    rows = [(name, *edge) for name, own in zip(names, edges, strict=True) for edge in own]
    heads = "class", "feature", "linked to", "weight"
    data = {head: [row[column] for row in rows] for column, head in enumerate(heads)}
    about = "Strongest links, fitted to all rows."
    return Chart("forests", _FORESTS, drawn, data, about, 420)


def _arc(start: int, end: int, features: int) -> np.ndarray:
    """Half an ellipse between two places in the column; the further apart, the wider."""
    width = np.sqrt(abs(end - start) / features)
    return np.c_[width * np.sin(_TURN), start + (end - start) * (1 - np.cos(_TURN)) / 2]
