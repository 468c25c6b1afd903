"""What can stand beside the error curve: matrices, the next edges, and the boundary."""

import numpy as np

from lrcore.ratio_test import RatioTest
from pages.boards.forests.settings import Settings
from pages.boards.forests.study import TITLES, Study
from pages.boards.kit import cache, exports, figures
from pages.boards.kit.items import Chart, Item, Table
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import INK, P, Q, Style, diverging

_BINS = 20  # on each side of the boundary
_MOST_EDGES = 12
_WAYS = {"i": "i only, ψᵢ", "j": "j only, ψⱼ", "both": "both, ψᵢ+ψⱼ"}


@cache.remembered
def covariances(study: Study) -> list[Item]:
    """Where there are categories, mutual information stands in."""
    if study.is_gaussian:
        title, matrices = "Covariance", [each.cov for each in study.classes()]
    elif study.is_table and (study.split().rows.dtypes != "category").all():
        rows, is_i, *_ = study.split()
        title, matrices = "Correlation", [rows[own].corr().to_numpy() for own in (is_i, ~is_i)]
    else:
        title, matrices = "Mutual info", list(study.path("chow-liu").weights)
    sizes = np.nan_to_num(np.abs(matrices))  # the colours' scale suits the entries off the diagonal
    limit = float(np.triu(sizes, 1).max() or sizes.max() or 1)
    return [
        _matrix(study, f"class-{side}", f"{title}, {side}", values, limit, "Teal +, brown −.")
        for side, values in zip("ij", matrices, strict=True)
    ]


def adjacency(now: Settings, method: str) -> Chart:
    """Class i's edges are 1, above the diagonal, and class j's are −1, below it."""
    study = now.study
    joined = np.zeros((study.dim, study.dim), dtype=int)
    for side, s, t in now.edges(method):
        joined[(t, s) if side else (s, t)] = -1 if side else 1
    chart = _matrix(study, f"adjacency-{method}", TITLES[method], joined, 1, "Blue i, orange j.")
    chart.figure["data"][0].update(colorscale=diverging(Q.colour, P.colour), texttemplate="")
    return chart


def _matrix(
    study: Study, name: str, title: str, values: np.ndarray, limit: float, key: str
) -> Chart:
    names = study.names()
    drawn = figures.matrix(values, names, limit)
    for axis in drawn["layout"].values():  # names are too long for ticks, and show on hover
        axis["visible"] = not study.is_table
    data = {"": names} | dict(zip(names, values.T, strict=True))  # no column can have that name
    return Chart(name, title, drawn, data, key)


def candidates(now: Settings, method: str) -> Table:
    """The slides' three-valued w_st, for the edges that could add to the second graph's Ĵ."""
    study = now.study
    offers = study.path("discriminative").candidates(*now.forests(method), most=_MOST_EDGES)
    rows, shown, clicks = [], [], []
    for s, t, *weights in offers:
        best = max(weight for weight in weights if weight is not None)
        if best > 0:
            cells = ("no room" if x is None else "▸ " * (x == best) + number(x) for x in weights)
            shown.append([study.edge_name(s, t), *cells])
            rows.append([study.edge_name(s, t), *weights])
            clicks.append([list(_WAYS)[weights.index(best)], s, t])
    written, data = (exports.columns(["edge", *_WAYS.values()], each) for each in (shown, rows))
    about = "▸ is wₛₜ, the best of the three." if rows else "None is left that adds to Ĵ. Lower k."
    return Table("candidates", "Next edges", written, about, data, clicks if study.is_exact else ())


@cache.remembered
def boundary(study: Study, methods: tuple[str, str], k: int) -> Chart:
    """Why the least error is not the largest Ĵ: only what crosses zero is an error."""
    apart = max(abs(study.path(method).j_divergence[k]) for method in methods)
    # The classes' log-ratios lie about Ĵ/2 from zero, with a spread of about √Ĵ.
    reach = figures.rounded(0, 0.6 * apart + 2 * apart**0.5 + 0.5)[1]
    cuts = np.arange(-_BINS, _BINS + 1) * reach / _BINS
    left, right = cuts[:-1], cuts[1:]
    data = {"log-ratio from": [-np.inf, *cuts], "log-ratio to": [*cuts, np.inf]}
    traces = [figures.line([0, 0], [0, 2], Style(INK), width=1.5)]
    for floor, method in zip((1, 0), methods, strict=True):
        shares = _shares(study, method, k, cuts)
        tops = floor + 0.68 * shares[:, 1:-1] / max(shares[:, 1:-1].max(), 1e-12)
        for side, (style, wrong) in enumerate([(P, left < 0), (Q, left >= 0)]):
            traces += [
                figures.boxes(left[wrong], right[wrong], floor, tops[side, wrong], style),
                figures.line(cuts.repeat(2)[1:-1], tops[side].repeat(2), style, width=1.6),
            ]
            data[f"share of class {'ij'[side]}, {TITLES[method]}"] = shares[side]
        j, error = study.path(method).j_divergence[k], study.errors(method, [k]).item()
        said = TITLES[method], f"Ĵ {number(j, digits=1)}, errs {percent(error)}"
        inwards = "middle right", "middle left"
        traces.append(figures.labels([reach, -reach], [floor + 0.85] * 2, said, INK, inwards, True))
    across = figures.axis("← say i · log-ratio · say j →", (reach, -reach), showgrid=False)
    drawn = figures.figure(traces, across, figures.axis(ends=(0, 2), visible=False))
    return Chart("boundary", "Errors are made at the boundary", drawn, data, "The filled parts.")


def _shares(study: Study, method: str, k: int, cuts: np.ndarray) -> np.ndarray:
    """2 × bins: how much of class i, and of class j, has its log-ratio between each two cuts,
    and beyond the outermost."""
    if not study.is_exact:
        log_odds, is_i = study.learned(method).held_out
        values = log_odds[k]
        mass = np.stack([own / max(own.sum(), 1) for own in (is_i, ~is_i)])
    else:
        path = study.known(method)
        if study.is_gaussian:
            miss, false_alarm = RatioTest(path.p, path.q, path.models(k)).rates(cuts)
            return np.diff([miss, 1 - false_alarm], prepend=0, append=1)
        p_model, q_model = path.models(k)
        values = np.log(p_model.table / q_model.table).ravel()
        mass = np.stack([path.p.table.ravel(), path.q.table.ravel()])
    return np.diff(mass @ np.less_equal.outer(values, [*cuts, np.inf]), prepend=0)
