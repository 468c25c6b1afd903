"""Below the first screen: Kruskal's pass, and what rows add: the ROC, boosting and one row."""

from collections.abc import Sequence

import numpy as np

from lrcore.forests import trees
from pages.boards.forests import curves, graphs
from pages.boards.forests.settings import Settings
from pages.boards.forests.study import STYLES, TITLES, Study, path
from pages.boards.kit import cache, figures
from pages.boards.kit.figures import Piece
from pages.boards.kit.items import Chart, Choice, Item, Note, Slider, Table
from pages.boards.kit.text import in_html, number
from pages.boards.kit.theme import BOOSTED, MUTED, P, Q, Style

_MOST_STEPS = 400
_WHY = {
    trees.ACCEPTED: "<b>accepted</b> at k = {k}.",
    trees.LOOP: "<b>rejected</b>: its ends are already joined, so it would close a loop.",
    trees.NOT_POSITIVE: "<b>rejected</b>: its weight is not positive, nor is any later one.",
    trees.OTHER_FOREST: "<b>left out</b> of this forest: it joins only the other, at k = {k}.",
}


def kruskal(now: Settings) -> list[Item]:
    passes = [(method, side) for method in ("chow-liu", now.paper) for side in (0, 1)]
    titles = [f"{TITLES[method]}, class {'ij'[side]}" for method, side in passes]
    said, chart = kruskal_pass(Study.of(now), *passes[now.forest])
    frames = range(len(said.html))
    seen = min(now.step, frames[-1])
    return [
        Choice("forest", "Kruskal's pass for", now.forest, dict(enumerate(titles)), span=4),
        Slider("step", "Candidates seen", seen, frames, play=True, steppers=True, span=8),
        said,
        chart,
    ]


@cache.remembered
def kruskal_pass(study: Study, method: str, side: int) -> tuple[Note, Chart]:
    """Up to the candidate that ends it."""
    trace, names = path(study, method).traces[side][:_MOST_STEPS], study.names
    ends = (s.verdict == trees.NOT_POSITIVE or s.k == study.dim - 1 for s in trace)
    steps = trace[: next((n for n, ended in enumerate(ends, start=1) if ended), None)]
    pairs = [f"{names[step.s]} – {names[step.t]}" for step in steps]
    said = ["Kruskal's algorithm looks at the pairs from the heaviest down. Press play, or step."]
    said += [
        f"{in_html(pair)}, of weight {number(x.weight)}, is {_WHY[x.verdict].format(k=x.k)}"
        for pair, x in zip(pairs, steps, strict=True)
    ]
    _, _, weights, verdicts, ks = zip(*steps, strict=True)
    data = {"candidate": pairs, "weight": weights, "verdict": verdicts, "k": ks}
    about = f"The first {_MOST_STEPS} candidates." * (len(steps) == _MOST_STEPS)
    drawn = graphs.kruskal(study, steps, (P, Q)[side])
    return (
        Note("candidate", said, "verdict", "step"),
        Chart("kruskal", "Kruskal, step by step", drawn, lambda: data, about, 320, "step"),
    )


@cache.remembered
def roc(study: Study, methods: Sequence[str]) -> Chart:
    traces, data = [figures.line([0, 1], [0, 1], Style(MUTED), width=1)], []
    for method in methods:
        pieces = []
        for k in range(study.dim):
            curve = np.array(path(study, method).held_out.roc(k))
            x, y = curve[:, np.unique(np.linspace(0, curve.shape[1] - 1, 120).round().astype(int))]
            pieces.append(Piece(x.round(3), y.round(3), k, k + 1))
            data.append((TITLES[method], k, x, y))
        traces.append(
            figures.in_pieces(figures.line([], [], STYLES[method], TITLES[method]), pieces)
        )
    called = ("share of j called i", "share of i called i")
    drawn = figures.figure(traces, *(figures.axis(x, (-0.02, 1.02), percent=True) for x in called))

    def columns() -> dict[str, np.ndarray]:
        parts = zip(*(np.broadcast_arrays(*curve) for curve in data), strict=True)
        return dict(zip(("method", "k", *called), map(np.concatenate, parts), strict=True))

    return Chart("roc", "ROC at this k", drawn, columns, "on held-out rows.", scrub="k", span=6)


def confusion(study: Study, methods: Sequence[str], k: int) -> Table:
    held = [path(study, method).held_out for method in methods]
    counts = np.array([each.confusion(k).ravel() for each in held])
    outcomes = (f"{true} called {said}" for true in "ij" for said in "ij")
    data = {"method": [TITLES[method] for method in methods]}
    data |= dict(zip(outcomes, counts.T.tolist(), strict=True))
    areas = [each.auc(k) for each in held]
    shown = data | {"AUC": [f"{area:.3f}" for area in areas]}
    about = f"of the held-out rows, at k = {k}."
    return Table("confusion", "Confusion", shown, about, lambda: data | {"AUC": areas})


@cache.remembered
def boosting(study: Study, method: str) -> Chart:
    rounds, training, held_out = path(study, method).boosting()
    traces = [
        *curves.tested(rounds, training, held_out, BOOSTED, "Held out"),
        figures.line(rounds, held_out.error, BOOSTED, "Held out"),
        curves.TRAINING,
    ]
    top = figures.rounded(0, max(held_out.interval.max(), training.error.max()))[1]
    across = figures.axis("rounds", (0, rounds[-1] + 1), dtick=1)
    drawn = figures.figure(traces, across, figures.axis("error", (0, top), percent=True))
    data = {"rounds": rounds, "held-out error": held_out.error} | curves.columns(training, held_out)
    about = f"Each round adds a pair of whole {method} trees."
    return Chart("boosting", "Boosting", drawn, lambda: data, about, span=6)


def one_row(study: Study, methods: Sequence[str], k: int, row: int) -> list[Item]:
    """One held-out row, and the terms that add up to its log-odds under the second method."""
    found, names = path(study, methods[1]), study.names
    rows = range(len(found.held_out.is_p))
    row = min(row, rows[-1])
    terms = found.terms(row, k)
    edges = sorted(terms.edges.items(), key=lambda edge: -abs(edge[1]))
    parts = [("prior odds", terms.prior), ("all variables, one at a time", terms.nodes.sum())]
    parts += [(f"edge {names[s]} – {names[t]}", term) for (s, t), term in edges[:7]]
    parts += [("all smaller edges", sum(term for _, term in edges[7:]))] if edges[7:] else []
    says_i, is_i = found.held_out.log_odds[k, row] > 0, found.held_out.is_p[row]
    said = f"says {'i' if says_i else 'j'}, {'rightly' if says_i == is_i else 'wrongly'}"
    what, values = zip(*parts, (f"total: {said}", terms.total), strict=True)
    shown = {"term": what, "log-odds of i": [number(value, sign=True) for value in values]}
    data, about = shown | {"log-odds of i": values}, f"{TITLES[methods[1]]}, at k = {k}."
    return [
        Slider("row", "Held-out row", row, rows, steppers=True),
        curves.one_row(study, methods, row),
        Table("terms", "This row's terms", shown, about, lambda: data, span=6),
    ]
