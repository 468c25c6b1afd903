"""Below the first screen, for those who hold the paper."""

from dataclasses import replace

import numpy as np

from lrcore.classes.gaussian import correction_terms
from lrcore.offsets import Pass
from pages.boards.correction import words
from pages.boards.correction.charts import LEAST_SQUARES, OFFSET, Spot, spots
from pages.boards.correction.picture import cases
from pages.boards.correction.settings import ALPHA, ESTIMATES, Settings
from pages.boards.correction.study import applied, classes, study
from pages.boards.kit import cache
from pages.boards.kit.figures import axis, figure, line, points, rounded
from pages.boards.kit.items import Chart, Item, Note, Table
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import CORRECTED, MUTED, PLAIN, TRUTH, P, Q, Style


def below(now: Settings) -> list[Item]:
    """What takes many integrals follows once a drag has ended, unless the drag leaves it as is."""
    found = study(now)
    estimates = cache.later(_estimates, now.without("estimate"))
    rounds = cache.later(_all_rounds, now.without("estimate", "rounds"))
    items = [
        Note("how", words.HOW),
        estimates or _waiting("terms"),
        _by_round(now, rounds) if rounds else _waiting("by-round"),
    ]
    if found.knows_truth:
        items.append(Note("assumption", words.derivation(found)))
        items += cache.later(_least_squares, now) or map(_waiting, ("log-ratio", "cost"))
    thirds = [replace(item, span=4) for item in items]
    return [*thirds, Note("formulas", words.equations(now), span=8), _ratio(now)]


def _waiting(name: str) -> Chart:
    return Chart.awaited(name, "…")


@cache.remembered
def _all_rounds(now: Settings) -> list[Pass]:
    return study(now).passes(now.bounds("rounds")[1])


@cache.remembered
def _least_squares(now: Settings) -> list[Chart]:
    return [_true_against_believed(now), _cost(now)]


@cache.remembered
def _estimates(now: Settings) -> Table:
    rows = {}
    for estimate, title in ESTIMATES.items():
        mark, margins = applied(now.changed(estimate=estimate))
        rows[title] = (*margins, -mark.offset, mark.error)
    found = study(now)
    if found.knows_truth:
        for_i, for_j = found.divergences
        correction = (for_i - for_j) / 2
        rows["True classes"] = (for_i, for_j, correction, float(found.errors(-correction)))

    headings = "D(i‖j)", "D(j‖i)", "Dᵢⱼ", "Pr(err)"
    exact = dict(zip(headings, zip(*rows.values(), strict=True), strict=True))
    shown = {
        name: [percent(x) if name == "Pr(err)" else number(x) for x in column]
        for name, column in exact.items()
    }
    first = {"From": list(rows)}
    about = "The margins in nats, and the error with that Dᵢⱼ."
    return Table("terms", "Each estimate", first | shown, about, lambda: first | exact)


def _by_round(now: Settings, passes: list[Pass]) -> Chart:
    found = study(now)
    rounds = np.arange(len(passes))
    offsets, errors = np.transpose([each.mark for each in passes])
    data = {"round": rounds, "offset": offsets, "Pr(err), first pass": errors}
    traces = [line(rounds, errors, CORRECTED, "first pass")]
    for name, level, style in (
        ("models alone", found.closed_form.error, Style(MUTED, "dashdot")),
        ("true labels", found.corrected.error, TRUTH),
    ):
        data[f"Pr(err), {name}"] = levels = [level] * len(rounds)
        traces.append(line(rounds, levels, style, name, 1.6))
    if now.estimate == "first-pass":
        traces.append(points([now.rounds], [errors[now.rounds]], CORRECTED))

    highest = max(*errors, found.closed_form.error, found.corrected.error)
    up = axis("Pr(err)", (0, rounded(0, highest)[1]), percent=True)
    drawn = figure(traces, axis("rounds", (0, rounds[-1]), dtick=1), up)
    about = "Round 0 is the plain test."
    return Chart("by-round", "Error, round by round", drawn, lambda: data, about)


def _offsets(now: Settings) -> list[tuple[str, float, Style]]:
    return [
        ("plain", 0.0, PLAIN),
        ("corrected", applied(now).mark.offset, CORRECTED),
        (f"least: {ALPHA}", study(now).alpha, LEAST_SQUARES),
    ]


def _true_against_believed(now: Settings) -> Chart:
    """What α* is for: it is the one level line that lies closest to these points."""
    found = study(now)
    rows = cases(now)
    x = np.vstack(rows)
    believed = found.models[0].logpdf(x) - found.models[1].logpdf(x) + found.log_odds
    misfit = found.p.logpdf(x) - found.q.logpdf(x) + found.true_log_odds - believed
    of_i = np.arange(len(x)) < len(rows[0])

    ends = rounded(believed.min(), believed.max())[::-1]
    traces = [
        points(believed[of_i], misfit[of_i], P, "i", 5),
        points(believed[~of_i], misfit[~of_i], Q, "j", 5),
        *(line(ends, [y, y], style, name, 2) for name, y, style in _offsets(now)),
    ]
    heights = [*misfit, *(y for _, y, _ in _offsets(now))]
    up = axis("true score − models' score", rounded(min(heights) - 0.5, max(heights) + 0.5))
    drawn = figure(traces, axis("models' score, L̂ + R̂", ends), up)
    data = {"class": np.where(of_i, "i", "j"), "models' score": believed, "missing": misfit}
    about = "Sampled cases. An offset is a level line."
    return Chart("log-ratio", "What the models' score lacks", drawn, lambda: data, about)


def _cost(now: Settings) -> Chart:
    found = study(now)
    names, marked, styles = zip(*_offsets(now), strict=True)
    ends = rounded(min(marked) - 1, max(marked) + 1)
    alphas = np.linspace(ends[0], ends[1], 41)
    costs = found.cost(alphas)
    positions = "top center", "top center", "bottom center"
    traces = [line(alphas, costs, Style(MUTED))]
    traces += spots(*map(Spot, names, marked, found.cost(marked), styles, positions))
    top = rounded(0, costs.max())[1]
    drawn = figure(traces, axis(f"α: the {OFFSET}", ends), axis("𝓛(α)", (-0.1 * top, top)))
    data = {"alpha": alphas, "cost": costs}
    about = "The mean of (true score − models' score − α)²."
    return Chart("cost", "The paper's cost 𝓛(α)", drawn, lambda: data, about)


def _ratio(now: Settings) -> Chart:
    """In several dimensions, the variance ratio is its geometric mean over directions."""
    p, q = classes(now)
    here = np.exp((p.log_det - q.log_det) / p.dim)
    octave = round(np.log2(here))
    ratios = 2 ** np.linspace(min(octave, 0) - 2, max(octave, 0) + 2, 41)
    terms = correction_terms(p, q, ratios / here)
    data = {"variance ratio": ratios, "by definition": terms.total, "as printed": terms.printed}
    defined = Style(TRUTH.colour)
    traces = [
        line(ratios, terms.total, defined, "by definition"),
        line(ratios, terms.printed, Style(MUTED, "dashdot"), "as printed", 1.6),
        *spots(Spot("now", here, correction_terms(p, q).total, defined, "top left")),
    ]
    both = np.append(terms.total, terms.printed)
    across = axis("variance of i ÷ variance of j", ratios[[0, -1]], log=True)
    drawn = figure(traces, across, axis("Dᵢⱼ", rounded(both.min(), both.max()), zeroline=True))
    about = "Class i's covariance is rescaled."
    return Chart("ratio", "Gaussian Dᵢⱼ by variance ratio", drawn, lambda: data, about, span=4)
