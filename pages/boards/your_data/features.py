"""Which features and pairs matter overall, and the forests of two classes."""

from collections import Counter

import numpy as np

from pages.boards.kit import cache, markup
from pages.boards.kit.figures import axis, figure, joined, labels, line, points
from pages.boards.kit.items import Chart, Choice, Item, Note, Table
from pages.boards.kit.text import in_html
from pages.boards.kit.theme import BOOSTED, DISCRIMINATIVE, INK, P, Q, Style
from pages.boards.your_data.figures import (
    TERM_WIDTH,
    awaited,
    bars,
    listing,
    menu,
    short,
    term_name,
)
from pages.boards.your_data.job import current
from pages.boards.your_data.settings import Settings, focus

_MOST_TERMS, _MOST_NODES, _MOST_EDGES = 16, 24, 24
_MATTERS, _FORESTS = "What matters", "The two forests"
_TURN = np.linspace(0, np.pi, 25)


def parts(now: Settings) -> tuple[list[Item], Note, list[Item], str]:
    """The controls, the verdict, the stage and its grid."""
    result, i = current().classified, focus(now)
    others = {j: name for j, name in menu(result.classes).items() if j != i}
    assert result.confusion is not None
    taken_for = result.confusion[i]
    j = now.rival if now.rival in others else max(others, key=lambda j: taken_for[j])
    weights, sentence = cache.later(_importance) or (awaited("importance", _MATTERS), "Working…")
    stage: list[Item] = [weights, cache.later(_forests, i, j) or awaited("forests", _FORESTS)]
    controls: list[Item] = [Choice("rival", "Against", j, others)] * (len(others) > 1)
    verdict = Note("verdict", markup.verdict(sentence), "verdict")
    return controls, verdict, stage, '"importance forests" 1fr / 1fr 1fr'


@cache.remembered
def kinds() -> Table:
    data = current().classified.data
    read = {field.name: field.kind for field in data.fields}
    roles = {data.target: "true class", data.group: "group"} | read
    columns = {"column": data.header, "read as": [roles.get(x, "left out") for x in data.header]}
    return Table("kinds", "How the columns were read", columns, "Change it under Columns.", span=6)


@cache.remembered
def _importance() -> tuple[Chart, str]:
    terms = current().classified.importance
    names, values = [term.name for term in terms], [term.value for term in terms]
    shown = terms[:_MOST_TERMS]
    styles = [DISCRIMINATIVE if term.kind == "pair" else BOOSTED for term in shown]
    written, top = [f"{term.value:.2f}" for term in shown], max(values, default=1)
    heads = [term_name(term.features) for term in shown]
    drawn = bars(heads, values[:_MOST_TERMS], written, styles, top, TERM_WIDTH)
    data = {"feature or pair": names, "mean move in log-odds": values}
    about = "Mean move in log-odds; × is a pair."
    sentence = "No feature moves the decisions."
    if terms:
        sentence = (
            f"<b>{in_html(short(names[0]))}</b> moves the decisions on held-out rows most. "
            "That tells what the models use, not what causes a class."
        )
    return Chart("importance", _MATTERS, drawn, lambda: data, about, 420), sentence


@cache.remembered
def _forests(i: int, j: int) -> Chart:
    """The features in a column, with class i's links as arcs to the left and j's to the right."""
    result = current().classified
    names = result.classes[i], result.classes[j]
    graphs = result.validation.final.graphs(i, j)
    edges = [sorted(each.edges(data="weight"), key=lambda edge: -abs(edge[2])) for each in graphs]
    strength: Counter[str] = Counter()
    for s, t, weight in edges[0] + edges[1]:
        strength.update({s: abs(weight), t: abs(weight)})
    place = {name: y for y, (name, _) in enumerate(strength.most_common(_MOST_NODES))}
    size, traces = max(len(place), 2), []
    for side, style, name, own in zip((-1, 1), (P, Q), names, edges, strict=True):
        ends = [(place[s], place[t]) for s, t, _ in own if s in place and t in place]
        arcs = (
            np.c_[
                side * np.sqrt(abs(b - a) / size) * np.sin(_TURN),
                a + (b - a) * (1 - np.cos(_TURN)) / 2,
            ]
            for a, b in ends[:_MOST_EDGES]
        )
        traces.append(line(*joined(arcs), style, f"{short(name, 30)}, class {'ij'[side > 0]}", 1.8))
    traces.append(points([0] * len(place), list(place.values()), Style(INK), size=8))
    if not place:
        traces = [labels([0], [-0.5], ["Fitted to all rows, the model does best with no links."])]
    drawn = figure(traces, axis("", (-1, 1), visible=False), listing(list(place), 22, 4))
    rows = [(name, *edge) for name, own in zip(names, edges, strict=True) for edge in own]
    heads = "class", "feature", "linked to", "weight"
    data = {head: [row[column] for row in rows] for column, head in enumerate(heads)}
    about = "Strongest links, fitted to all rows."
    return Chart("forests", _FORESTS, drawn, lambda: data, about, 420)
