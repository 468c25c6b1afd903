"""The error and Ĵ against k, with a line for each method."""

import numpy as np

from lrcore.classes.error import error_bounds
from lrcore.forests.path import LEAST_ERROR
from pages.boards.forests.settings import BOUNDS
from pages.boards.forests.study import STYLES, TITLES, Ready, Study
from pages.boards.kit import cache, figures, luck
from pages.boards.kit.curves import Curves
from pages.boards.kit.figures import Figure, points
from pages.boards.kit.items import Chart
from pages.boards.kit.text import number, percent
from pages.boards.kit.theme import INK, MUTED, TRUTH, Style

TRAINING = "On training rows"


@cache.remembered
def error(ready: Ready, ks: tuple[int, ...]) -> Chart:
    """Only the errors at `ks` are worked out. Once there are many draws, lines are their means."""
    study, curves = ready.study, Curves("k", ks)
    for method in ready.methods:
        heading, y = f"error, {TITLES[method]}", study.errors(method, list(ks))
        if ready.has_draws:
            _this_draw(curves, ready, heading, y, method)
        else:
            _add(curves, heading, y, method)
    if not study.is_table:
        curves.line("Bayes error", study.bayes_error, TRUTH, "Best possible", width=1.5)
    title, about = "Exact error", "Pr(err), as the forests grow."
    if not study.is_exact:
        _training(curves, ready)
        title, about = "Held-out error", f"on {len(study.split().held_is_p):,} rows, in one draw."
    if ready.has_draws:
        about = "Mean and 80% of draws; dots are this draw."
    drawn = _against_k(curves, ready, "", ready.mine and ready.mine.error, percent=True)
    if study.is_exact:  # after the axis is set, as they may lie far above the rest
        _bounds(curves, study)
    return Chart("error", title, drawn | {"data": curves.traces}, curves.data, about, scrub="k")


def _this_draw(curves: Curves, ready: Ready, heading: str, y: np.ndarray, method: str) -> None:
    """Its errors are dots. The method of either graph has the mean of many draws too."""
    style, name = STYLES[method], TITLES[method]
    has_mean = method in ready.compared
    if has_mean:
        errors = ready.study.drawn_errors(ready.compared)[ready.compared.index(method)]
        luck.add_mean(curves, errors, style, name)
        curves.mark(errors.mean(axis=0), style, name)
    curves.data[heading] = y
    curves.traces.append(points(curves.x, y, style, name, 4, showlegend=not has_mean))


def _training(curves: Curves, ready: Ready) -> None:
    """The errors on the training rows, and the k that validation chose."""
    curves.traces.append(figures.line([], [], Style(MUTED, "dot"), TRAINING))
    for method in ready.compared:
        path, style = ready.study.learned(method), STYLES[method]
        heading, dotted = f"training error, {TITLES[method]}", style._replace(dash="dot")
        curves.line(heading, path.training.error, dotted, width=1.4, legendgroup=TRAINING)
    if ready.is_whole:  # the verdict names this k too: it is the second method's
        k, ring = path.chosen_k, style._replace(symbol="circle-open")
        curves.traces.append(points([k], path.held_out.error[[k]], ring, "Validation's k", 17))


def _bounds(curves: Curves, study: Study) -> None:
    """The slides' equation 7. Discrete classes can break its upper bound."""
    lower, upper = np.minimum(error_bounds(study.known("chow-liu").true_j), 1)
    said = f"{BOUNDS}: {percent(lower, 1)} to {percent(upper, 1)}"
    if not study.is_gaussian:
        said += " (if Gaussian)"
    for which, height, name in ("lower", lower, said), ("upper", upper, ""):
        heading = f"{which} J bound on the Bayes error"
        curves.line(heading, height, Style(MUTED, "dashdot"), name, width=1.5, legendgroup=BOUNDS)


@cache.remembered
def divergence(ready: Ready) -> Chart:
    """As on the slides, Ĵ is a share of the true J, where that is known and not zero."""
    study = ready.study
    curves = Curves("k", range(study.dim))
    unit, heading, about = 1.0, "Ĵ", "of the forests, in nats."
    if true_j := study.is_exact and study.known("chow-liu").true_j:
        unit, heading, about = true_j, "Ĵ/J", f"as a share of the true J, {number(true_j)}."
        curves.line("True J", 1, TRUTH, "True J", width=1.5)
    for method in dict.fromkeys(["discriminative", *ready.methods]):
        _add(curves, f"{heading}, {TITLES[method]}", study.path(method).j_divergence / unit, method)
    mine = ready.mine and ready.mine.j_divergence / unit
    drawn = _against_k(curves, ready, heading, mine, percent=bool(true_j))
    return Chart("divergence", "Separation Ĵ", drawn, curves.data, about, scrub="k")


def _add(curves: Curves, heading: str, y: np.ndarray, method: str) -> None:
    """A curve, with a mark at the current k. Ours is thinner, so it hides none of the others."""
    width = 1.8 if method == LEAST_ERROR else 3.2
    curves.line(heading, y, STYLES[method], TITLES[method], width=width)
    curves.mark(y, STYLES[method], TITLES[method], 4 * width)


def _against_k(
    curves: Curves, ready: Ready, title: str, mine: float | None, percent: bool
) -> Figure:
    """`mine` is the height of the star for the user's own forests, if there are any."""
    heights = [0, mine or 0, *curves.heights]
    ends = min(heights), 1.1 * max(heights) or 0.01
    last = ready.study.dim - 1
    curves.traces.insert(0, figures.cursor(range(last + 1), *ends))
    if mine is not None:
        curves.traces += [
            points([ready.size], [mine], STYLES["hand"], size=16),
            figures.labels([ready.size], [mine], ["yours"], INK, "top right", bold=True),
        ]
    across = figures.axis("edges k", (-0.03 * last, 1.03 * last), dtick=1, showgrid=False)
    return figures.figure(curves.traces, across, figures.axis(title, ends, percent=percent))
