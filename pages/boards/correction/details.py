"""Below the first screen, for those who hold the paper."""

from dataclasses import replace

import numpy as np

from lrcore.classes.gaussian import correction_terms
from lrcore.ratio_test import RatioTest
from pages.boards.correction import words
from pages.boards.correction.charts import OFFSET, SQUARE, bar_chart, spots
from pages.boards.correction.settings import Settings
from pages.boards.correction.study import applied, study
from pages.boards.kit import cache
from pages.boards.kit.figures import axis, band, figure, line, points, rounded
from pages.boards.kit.items import Chart, Item, Note
from pages.boards.kit.screen import stops
from pages.boards.kit.theme import CORRECTED, MUTED, PLAIN, TRUTH, P, Q, Style

_TITLES = {
    "by-round": "Error, round by round",
    "log-ratio": "The score in each class",
    "cost": "The paper's cost 𝓛(α)",
    "terms": "The three terms of the true Dᵢⱼ",
    "ratio": "True Dᵢⱼ by variance ratio",
}
_BLANK = figure([], *[axis(ends=(0, 1), visible=False)] * 2)
_WAITING = [Chart(name, title, _BLANK, dict, "…", span=4) for name, title in _TITLES.items()]


def below(now: Settings) -> list[Item]:
    """The charts follow once a drag has ended."""
    rounds, scores, cost, terms, ratio = cache.later(_charts, now) or _WAITING
    found = study(now)
    return [
        rounds,
        scores,
        Note("how", words.HOW, span=4),
        replace(cost, span=6),
        Note("assumption", words.assumption(found), span=6),
        terms,
        ratio,
        Note("formulas", words.FORMULAS, span=4),
    ]


@cache.remembered
def _charts(now: Settings) -> list[Chart]:
    return [replace(make(now), span=4) for make in (_rounds, _scores, _cost, _terms, _ratio)]


def _rounds(now: Settings) -> Chart:
    found, rounds = study(now), stops(now, "rounds")
    offsets, errors = np.transpose([each.mark for each in found.passes(int(rounds[-1]))])
    others = {
        "models alone": (found.closed_form.error, Style(MUTED, "dashdot")),
        "true labels": (found.corrected.error, TRUTH),
    }
    traces = [line(rounds, errors, CORRECTED, "first pass")]
    traces += [
        line([0, rounds[-1]], [y, y], style, name, 1.6) for name, (y, style) in others.items()
    ]
    if now.estimate == "first-pass":
        traces.append(points([now.rounds], [errors[now.rounds]], CORRECTED))
    levels = {name: y for name, (y, _) in others.items()}
    up = axis("Pr(err)", (0, rounded(0, max(*errors, *levels.values()))[1]), percent=True)
    data = {"round": rounds, "offset": offsets, "Pr(err), first pass": errors}
    data |= {f"Pr(err), {name}": [y] * len(rounds) for name, y in levels.items()}
    drawn = figure(traces, axis("rounds", (0, rounds[-1]), dtick=1), up)
    return Chart("by-round", _TITLES["by-round"], drawn, lambda: data, "Round 0 is the plain test.")


def _scores(now: Settings) -> Chart:
    found, threshold = study(now), -applied(now).mark.offset
    test = RatioTest(found.p, found.q, found.models)
    low, high = np.add(test.span, found.log_odds)
    ends = min(low, threshold - 1, -1), max(high, threshold + 1, 1)
    # Each class has its own grid too, since one may be far narrower than the other.
    own = found.evidence.around(np.linspace(-3, 3, 60)) + found.log_odds
    scores = np.union1d(np.linspace(*ends, 60), own)
    densities = np.nan_to_num(test.densities(scores - found.log_odds), posinf=0)
    top = rounded(0, min(densities.max(), 3 * np.quantile(densities, 0.95)))[
        1
    ]  # it may have a pole
    traces = [
        band(scores, 0, density, style, name=name, width=1.8)
        for name, style, density in zip(("i", "j"), (P, Q), densities, strict=True)
    ]
    for name, style, x in (("plain", PLAIN, 0), ("corrected", CORRECTED, threshold)):
        traces.append(line([x, x], [0, top], style, name))
    drawn = figure(traces, axis("L̂ᵢⱼ + Rᵢⱼ", ends), axis("density", (0, top)))
    data = {"score": scores, "density in class i": densities[0], "density in class j": densities[1]}
    about = "Right of its line, a test says i."
    return Chart("log-ratio", _TITLES["log-ratio"], drawn, lambda: data, about)


def _cost(now: Settings) -> Chart:
    found = study(now)
    marks = [
        ("plain", 0.0, PLAIN, "top center"),
        ("corrected", applied(now).mark.offset, CORRECTED, "bottom left"),
        ("least: α*", found.least_squares.offset, SQUARE, "bottom center"),
    ]
    marked = [x for _, x, _, _ in marks]
    ends = rounded(min(marked) - 1, max(marked) + 1)
    alphas = np.linspace(ends[0], ends[1], 41)
    costs = found.cost(alphas)
    traces = [line(alphas, costs, Style(MUTED))]
    traces += spots(*((name, x, found.cost(x), style, at) for name, x, style, at in marks))
    top = rounded(0, costs.max())[1]
    drawn = figure(traces, axis(f"α: the {OFFSET}", ends), axis("𝓛(α)", (-0.1 * top, top)))
    about = "The mean of (true evidence − models' evidence − α)²."
    return Chart("cost", _TITLES["cost"], drawn, lambda: {"alpha": alphas, "cost": costs}, about)


def _terms(now: Settings) -> Chart:
    terms, grey = correction_terms(study(now).p, study(now).q), Style(MUTED)
    groups = {
        "By definition": [
            ("trace", terms.trace, grey),
            ("+ mean", terms.mean, grey),
            ("+ log-det", terms.log_det, grey),
            ("= Dᵢⱼ", terms.total, TRUTH),
        ],
        "As the paper prints it": [("first two", terms.printed, grey)],
    }
    return bar_chart("terms", _TITLES["terms"], groups, "In nats.")


def _ratio(now: Settings) -> Chart:
    """In several dimensions, the variance ratio is its geometric mean over directions."""
    found = study(now)
    here = np.exp((found.p.log_det - found.q.log_det) / found.p.dim)
    octave = round(np.log2(here))
    ratios = 2 ** np.linspace(min(octave, 0) - 2, max(octave, 0) + 2, 41)
    terms = correction_terms(found.p, found.q, ratios / here)
    data = {"variance ratio": ratios, "by definition": terms.total, "as printed": terms.printed}
    traces = [
        line(ratios, terms.total, Style(TRUTH.colour), "by definition"),
        line(ratios, terms.printed, Style(MUTED, "dashdot"), "as printed", 1.6),
        *spots(
            ("now", here, correction_terms(found.p, found.q).total, Style(TRUTH.colour), "top left")
        ),
    ]
    both = np.append(terms.total, terms.printed)
    across = axis("variance of i ÷ variance of j", ratios[[0, -1]], log=True)
    drawn = figure(traces, across, axis("Dᵢⱼ", rounded(both.min(), both.max()), zeroline=True))
    about = "Class i's covariance is rescaled."
    return Chart("ratio", _TITLES["ratio"], drawn, lambda: data, about)
