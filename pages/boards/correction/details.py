"""Below the first screen, for those who hold the paper."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lrcore.classes.gaussian import correction_terms
from lrcore.offsets import OffsetStudy, Pass
from pages.boards.correction import words
from pages.boards.correction.charts import OFFSET, STYLES, marked_offsets, spot
from pages.boards.correction.picture import cases, scores
from pages.boards.correction.settings import ALPHA, BAYES, ESTIMATES, Settings
from pages.boards.correction.study import classes, margins, passes, study
from pages.boards.kit import cache
from pages.boards.kit.curves import Curves
from pages.boards.kit.figures import axis, figure, line, points, rounded
from pages.boards.kit.items import Chart, Columns, Item, Note, Table
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import CORRECTED, MUTED, TRUTH, P, Q, Style

_DASHED = Style(MUTED, "dashdot")


def below(now: Settings, found: OffsetStudy) -> list[Item]:
    """All of it follows a drag, but for the rounds beyond those in force, at an integral each."""
    estimates = _estimates(now, found)
    rounds = cache.later(_all_rounds, now.without("estimate", "rounds")) or passes(
        now.without("estimate")
    )
    items = [Note("how", words.HOW), _terms(estimates), _by_round(now, rounds, estimates)]
    if found.knows_truth:
        marks = marked_offsets(now, found)
        items += [
            Note("assumption", words.derivation(found)),
            _true_against_believed(now, marks),
            _cost(found, marks),
        ]
    thirds = [replace(item, span=4) for item in items]
    return [*thirds, Note("formulas", words.equations(now), span=8), _ratio(now)]


@cache.remembered
def _all_rounds(now: Settings) -> list[Pass]:
    return study(now).passes(now.bounds("rounds")[1])


def _estimates(now: Settings, found: OffsetStudy) -> Columns:
    rows = {title: margins(now, estimate) for estimate, title in ESTIMATES.items()}
    if found.knows_truth:
        rows["True classes"] = found.divergences
    for_i, for_j = np.transpose([*rows.values()])
    corrections = (for_i - for_j) / 2
    return {
        "From": list(rows),
        "D(i‖j)": for_i,
        "D(j‖i)": for_j,
        "Dᵢⱼ": corrections,
        "Pr(err)": found.errors(-corrections),
    }


def _terms(estimates: Columns) -> Table:
    written: dict[str, Callable[..., str]] = {"From": str, "Pr(err)": percent}
    shown = {name: [*map(written.get(name, number), x)] for name, x in estimates.items()}
    about = "The margins in nats, and the error with that Dᵢⱼ."
    return Table("terms", "Each estimate", shown, about, estimates)


def _by_round(now: Settings, done: list[Pass], estimates: Columns) -> Chart:
    offsets, errors = np.transpose([each.mark for each in done])
    curves = Curves("round", range(len(done)))
    curves.line("Pr(err), first pass", errors, CORRECTED, "first pass")
    _, alone, cheating, *_ = estimates["Pr(err)"]
    curves.line("Pr(err), models alone", alone, _DASHED, "models alone", width=1.6)
    curves.line("Pr(err), true labels", cheating, TRUTH, "true labels", width=1.6)
    if now.estimate == "first-pass":
        curves.traces.append(points([now.rounds], [errors[now.rounds]], CORRECTED))

    up = axis("Pr(err)", (0, rounded(0, curves.heights.max())[1]), percent=True)
    drawn = figure(curves.traces, axis("rounds", now.bounds("rounds"), dtick=1), up)
    data = curves.data | {"offset": offsets}
    return Chart("by-round", "Error, round by round", drawn, data, "Round 0 is the plain test.")


def _true_against_believed(now: Settings, marks: dict[str, float]) -> Chart:
    """What α* is for: it is the one level line that lies closest to these points."""
    x, of_i = cases(now)
    score = scores(now, x)
    believed = score["plain"]
    misfit = score[BAYES] - believed

    ends = rounded(believed.min(), believed.max())[::-1]
    traces = [
        points(believed[of_i], misfit[of_i], P, "i", 5),
        points(believed[~of_i], misfit[~of_i], Q, "j", 5),
        *(line(ends, [y, y], STYLES[name], _named(name), 2) for name, y in marks.items()),
    ]
    heights = [*misfit, *marks.values()]
    up = axis("true score − models' score", rounded(min(heights) - 0.5, max(heights) + 0.5))
    drawn = figure(traces, axis("models' score, L̂ + R̂", ends), up)
    data = {"class": np.where(of_i, "i", "j"), "models' score": believed, "missing": misfit}
    about = "Sampled cases. An offset is a level line."
    return Chart("log-ratio", "What the models' score lacks", drawn, data, about)


def _cost(found: OffsetStudy, marks: dict[str, float]) -> Chart:
    ends = rounded(min(marks.values()) - 1, max(marks.values()) + 1)
    alphas = np.union1d(np.linspace(ends[0], ends[1], 41), [*marks.values()])
    costs = found.cost(alphas)
    traces = [line(alphas, costs, Style(MUTED))]
    for name, x in marks.items():
        position = "bottom center" if name == ALPHA else "top center"
        traces += spot(_named(name), x, costs[alphas == x][0], STYLES[name], position)
    top = rounded(0, costs.max())[1]
    drawn = figure(traces, axis(f"α: the {OFFSET}", ends), axis("𝓛(α)", (-0.1 * top, top)))
    data = {"alpha": alphas, "cost": costs}
    about = "The mean of (true score − models' score − α)²."
    return Chart("cost", "The paper's cost 𝓛(α)", drawn, data, about)


def _named(mark: str) -> str:
    """Here α* is the point, so it is not the layer of that name, which is off at first."""
    return f"least: {mark}" if mark == ALPHA else mark


def _ratio(now: Settings) -> Chart:
    """In several dimensions, the variance ratio is its geometric mean over directions."""
    p, q = classes(now)
    here = np.exp((p.log_det - q.log_det) / p.dim)
    octave = round(np.log2(here))
    ratios = 2 ** np.linspace(min(octave, 0) - 2, max(octave, 0) + 2, 41)
    terms = correction_terms(p, q, ratios / here)
    defined = Style(TRUTH.colour)
    curves = Curves("variance ratio", list(ratios))
    curves.line("by definition", terms.total, defined, "by definition")
    curves.line("as printed", terms.printed, _DASHED, "as printed", width=1.6)
    traces = curves.traces + spot("now", here, correction_terms(p, q).total, defined, "top left")
    up = axis("Dᵢⱼ", rounded(curves.heights.min(), curves.heights.max()), zeroline=True)
    drawn = figure(traces, axis("variance of i ÷ variance of j", ratios[[0, -1]], log=True), up)
    about = "Class i's covariance is rescaled."
    return Chart("ratio", "Gaussian Dᵢⱼ by variance ratio", drawn, curves.data, about, span=4)
