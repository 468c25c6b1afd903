"""Below the first screen: Kruskal's pass, the slides' equations, and what rows add."""

import numpy as np

from lrcore.forests import trees
from pages.boards.forests import curves, edge, graphs
from pages.boards.forests.settings import Settings
from pages.boards.forests.study import STYLES, TITLES, Ready, Study
from pages.boards.kit import cache, exports, figures, markup
from pages.boards.kit.curves import Curves
from pages.boards.kit.items import Chart, Choice, Item, Note, Slider, Table
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, in_html, number
from pages.boards.kit.theme import BOOSTED, MUTED, P, Q, Style

_KRUSKAL = "Kruskal, step by step"
_MOST_STEPS = 400
_MOST_TERMS = 7  # edges that are named in a row's explanation
_ROC_POINTS = 120
_FEWEST_ROWS = 30  # held out: with fewer, a curve shows little but luck
_WHY = {
    trees.ACCEPTED: "<b>accepted</b> at k = {k}.",
    trees.LOOP: "<b>rejected</b>: its ends are already joined, so it would close a loop.",
    trees.NOT_POSITIVE: "<b>rejected</b>: its weight is not positive, nor is any later one.",
    trees.OTHER_FOREST: "<b>left out</b> of this forest: it joins only the other, at k = {k}.",
}


def below(now: Settings, ready: Ready) -> list[Item]:
    study = ready.study
    if not cache.later(_kruskal_pass, study, now.kruskal, 0):
        return [Chart.awaited("kruskal", _KRUSKAL)]
    items = _kruskal(now) + _equations(now)
    if study.is_exact:
        return items
    if len(study.split().held_is_p) >= _FEWEST_ROWS:
        items.append(_roc(study, ready.compared, now.edges_k))
        items.append(
            cache.later(_boosting, study, now.kruskal) or Chart.awaited("boosting", "Boosting")
        )
    return items + _one_row(now, ready.compared[1])


def _kruskal(now: Settings) -> list[Item]:
    passes = [(method, side) for method in ("chow-liu", now.kruskal) for side in (0, 1)]
    titles = [f"{TITLES[method]}, class {'ij'[side]}" for method, side in passes]
    said, chart = _kruskal_pass(now.study, *passes[now.forest])
    frames = range(len(said.html))
    seen = min(now.step, frames[-1])
    return [
        Choice("forest", "Kruskal's pass for", now.forest, dict(enumerate(titles)), span=4),
        Slider("step", "Candidates seen", seen, frames, play=True, steppers=True, span=8),
        said,
        chart,
    ]


@cache.remembered
def _kruskal_pass(study: Study, method: str, side: int) -> tuple[Note, Chart]:
    """Up to the candidate that ends it."""
    steps = []
    for step in study.path(method).traces[side][:_MOST_STEPS]:
        steps.append(step)
        if step.verdict == trees.NOT_POSITIVE or step.k == study.dim - 1:
            break
    rows = [(study.edge_name(*step[:2]), *step[2:]) for step in steps]
    said = ["Kruskal's algorithm looks at the pairs from the heaviest down. Press play, or step."]
    for pair, weight, verdict, k in rows:
        said.append(f"{in_html(pair)}, of weight {number(weight)}, is {_WHY[verdict].format(k=k)}")
    data = exports.columns(["candidate", "weight", "verdict", "k"], rows)
    about = "The one pass allows no loop among both forests' edges. " if method == "joint" else ""
    if len(steps) == _MOST_STEPS:
        about += f"The first {_MOST_STEPS} candidates."
    drawn = graphs.kruskal(study, steps, (P, Q)[side])
    return (
        Note("candidate", said, "verdict", "step"),
        Chart("kruskal", _KRUSKAL, drawn, data, about, height=380, scrub="step"),
    )


def _equations(now: Settings) -> list[Item]:
    """The slides' equations 1 to 3, with the numbers of class i's Chow-Liu forest."""
    study = now.study
    information = study.path("chow-liu").weights[0]
    edges, _ = now.forests("chow-liu")
    _, s, t = edge.pointed(now)
    ratio = r"\frac{p(x_s, x_t)}{p(x_s)\,p(x_t)}"
    equations = [
        markup.formula(
            Term(r"\hat p(x)", "(1)", "i's forest"),
            "=",
            Term(r"\prod_s p(x_s)", counted(study.dim, "variable"), "each alone"),
            Term(rf"\prod_{{(s,t)}} {ratio}", counted(len(edges), "edge"), "each a dependence"),
        ),
        markup.formula(
            Term(r"\mathrm{argmin}_{\hat p}\, D(p \| \hat p)", "(2)", "Chow-Liu's forest"),
            "=",
            Term(
                r"\mathrm{argmax} \sum_{(s,t)} I(x_s; x_t)",
                number(sum(information[ends] for ends in edges)),
                "its edges' information",
            ),
        ),
        markup.formula(
            Term("I(x_s; x_t)", "(3)", "mutual information"),
            "=",
            Term(
                rf"\int p(x_s, x_t) \ln {ratio}",
                number(information[s, t]),
                f"of {study.edge_name(s, t)}, in class i",
            ),
        ),
    ]
    return [Note(f"equation-{n}", x, "formula", span=4) for n, x in enumerate(equations, start=1)]


@cache.remembered
def _roc(study: Study, methods: tuple[str, str], k: int) -> Chart:
    called = "share of j called i", "share of i called i"
    traces = [figures.line([0, 1], [0, 1], Style(MUTED), width=1)]
    data: dict[str, np.ndarray] = {}
    for method in methods:
        held_out, name = study.learned(method).held_out, TITLES[method]
        curve = np.array(held_out.roc(k))
        x, y = curve[:, np.linspace(0, curve.shape[1] - 1, _ROC_POINTS, dtype=int)]
        legend = f"{name}: AUC {held_out.auc(k):.3f}"
        traces.append(figures.line(x, y, STYLES[method], legend, legendgroup=name))
        data |= {f"{called[0]}, {name}": x, f"{called[1]}, {name}": y}
    drawn = figures.figure(traces, *(figures.axis(x, (-0.02, 1.02), percent=True) for x in called))
    return Chart("roc", "ROC", drawn, data, f"at k = {k}, in this draw.", span=6)


@cache.remembered
def _boosting(study: Study, method: str) -> Chart:
    rounds, training, held_out = study.learned(method).boosting()
    errors = Curves("rounds", rounds.tolist())
    errors.errors(np.transpose([held_out.error, *held_out.interval]), BOOSTED, "Held out")
    errors.line("training error", training.error, BOOSTED._replace(dash="dot"), curves.TRAINING)
    across = figures.axis("rounds", (0, rounds[-1]), dtick=1)
    up = figures.axis("", (0, 1.1 * errors.heights.max()), percent=True)
    drawn = figures.figure(errors.traces, across, up)
    about = f"The error in this draw. Each round adds a pair of whole {method} trees."
    return Chart("boosting", "Boosting", drawn, errors.data, about, span=6)


def _one_row(now: Settings, method: str) -> list[Item]:
    """One held-out row, and the terms that add up to its log-odds."""
    study, k = now.study, now.edges_k
    path = study.learned(method)
    rows = range(len(path.held_out.is_p))
    row = min(now.row, rows[-1])
    terms = path.terms(row, k)
    edges = sorted(terms.edges.items(), key=lambda edge: -abs(edge[1]))
    parts = [("prior odds", terms.prior), ("all variables, one at a time", terms.nodes.sum())]
    parts += [(f"edge {study.edge_name(*ends)}", term) for ends, term in edges[:_MOST_TERMS]]
    if rest := edges[_MOST_TERMS:]:
        parts.append(("all smaller edges", sum(term for _, term in rest)))
    said, truth = ("i" if each else "j" for each in (terms.total > 0, path.held_out.is_p[row]))
    parts.append((f"total: says {said}; the truth is {truth}", terms.total))
    what, values = zip(*parts, strict=True)
    shown = {"term": what, "log-odds of i": [number(value, sign=True) for value in values]}
    data = shown | {"log-odds of i": values}
    return [
        Slider("row", "Held-out row", row, rows, steppers=True),
        Table("terms", "This row's terms", shown, f"{TITLES[method]}, at k = {k}.", data),
    ]
