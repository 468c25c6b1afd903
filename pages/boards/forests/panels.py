"""What can stand beside the error curve: the covariances, the candidates and the boundary."""

import numpy as np

from lrcore.classes.discrete import Discrete
from lrcore.ratio_test import RatioTest
from pages.boards.forests.settings import Settings
from pages.boards.forests.study import TITLES, Study, forests, path
from pages.boards.kit import cache, figures
from pages.boards.kit.items import Chart, Table
from pages.boards.kit.text import number, percents
from pages.boards.kit.theme import INK, P, Q, Style

_BINS = 20  # on each side of the boundary


def blank(name: str, title: str, height: int = 320) -> Chart:
    """Holds the place of a chart that is still being worked out."""
    nothing = figures.figure([], *[figures.axis(ends=(0, 1), visible=False)] * 2)
    return Chart(name, title, nothing, dict, "Working…", height)


@cache.remembered
def covariances(study: Study) -> list[Chart]:
    """Where there are categories, mutual information stands in."""
    names, split = study.names, study.split
    if study.classes and study.numeric == "gaussian":
        title, matrices = "Covariance", [each.cov for each in study.classes]
    elif split and not study.classes and (split.rows.dtypes != "category").all():
        parts = split.rows[split.is_p], split.rows[~split.is_p]
        title, matrices = "Correlation", [part.corr().to_numpy() for part in parts]
    else:
        title, matrices = "Mutual info", list(path(study, "chow-liu").weights)
    sizes = np.nan_to_num(np.abs(matrices))  # the colours' scale suits the entries off the diagonal
    limit = float(np.triu(sizes, 1).max() or sizes.max() or 1)

    def chart(side: str, values: np.ndarray) -> Chart:
        drawn = figures.matrix(values, names, limit)
        for each in drawn["layout"].values():  # names are too long for ticks, and show on hover
            each["visible"] = not study.setting.is_table
        heading = "variable" + " " * names.count("variable")
        data = {heading: names} | dict(zip(names, values, strict=True))
        return Chart(f"class-{side}", f"{title}, {side}", drawn, lambda: data, height=220)

    return list(map(chart, "ij", matrices))


def candidates(now: Settings, method: str) -> Table:
    """The slides' three-valued w_st, for the edges that could join the second graph next."""
    study = Study.of(now)
    found = path(study, "discriminative").candidates(*forests(now, method), most=12)
    edges = [f"{study.names[each.s]} – {study.names[each.t]}" for each in found]
    ways = {"i": "i only, ψᵢ", "j": "j only, ψⱼ", "both": "both, ψᵢ+ψⱼ"}
    weights = np.array([each[2:] for each in found], dtype=float).reshape(-1, 3)
    best = [int(np.nanargmax(row)) for row in weights]
    cells = [
        ["no room" if w != w else "▸ " * (way == top) + number(w) for way, w in enumerate(row)]
        for row, top in zip(weights, best, strict=True)
    ]
    shown = {name: [row[way] for row in cells] for way, name in enumerate(ways.values())}
    data = {"edge": edges} | dict(zip(ways.values(), weights.T, strict=True))
    clicks = [[list(ways)[top], each.s, each.t] for each, top in zip(found, best, strict=True)]
    about = "▸ is wₛₜ." + " Click to add." * now.is_exact if found else "Both trees are whole."
    columns = {"edge": edges} | shown
    return Table("candidates", "Next edges", columns, about, lambda: data, clicks * now.is_exact)


@cache.remembered
def boundary(study: Study, methods: tuple[str, str], k: int) -> Chart:
    """Why the least error is not the largest Ĵ: only what crosses zero is an error."""
    apart = max(abs(path(study, method).j_divergence[k]) for method in methods)
    reach = figures.rounded(0, 0.6 * apart + 2 * apart**0.5 + 0.5)[1]
    cuts = np.arange(-_BINS, _BINS + 1) * reach / _BINS
    left, right = cuts[:-1], cuts[1:]
    errors = percents(*(study.errors(method)[k] for method in methods))
    data = {"log-ratio from": [-np.inf, *cuts], "log-ratio to": [*cuts, np.inf]}
    traces = [figures.line([0, 0], [0, 2], Style(INK), width=1.5)]
    for floor, method, error in zip((1, 0), methods, errors, strict=True):
        shares = _shares(study, method, k, cuts)
        tops = floor + 0.68 * shares[:, 1:-1] / max(shares[:, 1:-1].max(), 1e-12)
        for side, style, top, wrong in zip("ij", (P, Q), tops, (left < 0, left >= 0), strict=True):
            steps = np.repeat(cuts, 2)[1:-1], np.repeat(top, 2)
            traces += [
                figures.boxes(left[wrong], right[wrong], floor, top[wrong], style, opacity=0.7),
                figures.line(*steps, style._replace(dash="solid"), width=1.6),
            ]
            data[f"share of class {side}, {TITLES[method]}"] = shares["ij".index(side)]
        apart = number(path(study, method).j_divergence[k], digits=1)
        traces += [
            figures.labels([-reach], [floor + 0.85], [TITLES[method]], INK, "middle right", True),
            figures.labels(
                [reach], [floor + 0.85], [f"Ĵ {apart}, errs {error}"], INK, "middle left"
            ),
        ]
    across = figures.axis("← say j · log-ratio · say i →", (-reach, reach), showgrid=False)
    drawn = figures.figure(traces, across, figures.axis(ends=(0, 2), visible=False))
    return Chart("boundary", "Errors are made at the boundary", drawn, lambda: data, "(filled)")


def _shares(study: Study, method: str, k: int, cuts: np.ndarray) -> np.ndarray:
    """2 × bins: how much of class i, and of class j, has its log-ratio between each two cuts,
    and beyond the outermost."""
    found = path(study, method)
    if study.split:
        values, is_i = found.held_out.log_odds[k], found.held_out.is_p
        mass = np.stack([own / max(own.sum(), 1) for own in (is_i, ~is_i)])
    elif isinstance(found.p, Discrete):
        values = np.log(np.divide(*(model.table.ravel() for model in found.models(k))))
        mass = np.stack([found.p.table.ravel(), found.q.table.ravel()])
    else:
        miss, false_alarm = RatioTest(found.p, found.q, found.models(k)).rates(cuts)
        return np.diff([miss, 1 - false_alarm], prepend=0, append=1)
    return np.diff(mass @ np.less_equal.outer(values, [*cuts, np.inf]), prepend=0)
