"""What leaves the screen: its readings, its sweeps, and a script that prints them."""

import numpy as np

from lrcore.classes.gaussian import Gaussian
from lrcore.helpers import scripts
from pages.boards.correction.board import sliders
from pages.boards.correction.settings import Settings
from pages.boards.correction.study import (
    DRAWS,
    applied,
    classes,
    plain_error,
    remembered_luck,
    study,
    without_draw,
)
from pages.boards.kit import models
from pages.boards.kit.screen import Reading, Sweep, field_sweep
from pages.boards.kit.theme import CORRECTED, PLAIN, TRUTH
from pages.boards.kit.typed import MOST_TYPED, Pair

_SWEPT = 25  # values of one parameter, at most


def readings(now: Settings) -> list[Reading]:
    found = study(now)
    mark = applied(now)
    fitted = now.model == "fitted"
    made = [
        Reading("D̂ᵢⱼ", -mark.offset),
        Reading("Pr(err), plain", plain_error(now), PLAIN, one_draw=fitted),
        Reading("Pr(err), corrected", mark.error, CORRECTED, one_draw=fitted),
    ]
    if found.knows_truth:
        for_i, for_j = found.divergences
        made += [
            Reading("Pr(err), Bayes", found.bayes_error, TRUTH),
            Reading("Dᵢⱼ", (for_i - for_j) / 2),
            Reading("α*", found.alpha),
        ]
    if now.shape == "gaussian":
        made.append(Reading("Dᵢⱼ as printed", found.terms.printed))
    if fitted:
        luck = remembered_luck(without_draw(now))
        made += [
            Reading("Mean Pr(err), plain", luck.baseline.mean(), PLAIN),
            Reading("Mean Pr(err), corrected", luck.method.mean(), CORRECTED),
            Reading("Share of draws helped", luck.share_helped),
        ]
    return made


def script(now: Settings) -> str:
    """It prints the `readings`, in their order."""
    lines = [models.classes_line(now, classes(now))]
    true_p = "p" if now.shape == "gaussian" else "true_p"
    if now.shape != "gaussian":
        lines.append(f"true_p = offsets.reshaped(p, q, {now.shape!r})")
    if now.model == "hand":
        believed = models.written_pair(study(now).models)
    else:
        believed = models.RECIPES[now.model].written(now, true_p if now.model == "fitted" else "p")
    priors = f"prior={now.prior}, assumed_prior={now.assumed}"
    mark = {
        "first-pass": f"first_pass(rounds={now.rounds})",
        "closed-form": "closed_form",
        "true-labels": "corrected",
    }[now.estimate]
    lines += [
        f"models = {believed}",
        f"study = offsets.OffsetStudy({true_p}, q, models, {priors})",
        f"applied = study.{mark}",
    ]
    lines.append("""
print("D_ij as applied", -applied.offset)
print("Pr(err), plain", study.plain.error)
print("Pr(err), corrected", applied.error)""")
    if study(now).knows_truth:
        lines.append("""print("Pr(err), Bayes", study.bayes_error)
print("D_ij of the true classes", (study.divergences[0] - study.divergences[1]) / 2)
print("alpha*", study.least_squares.offset)""")
    if now.shape == "gaussian":
        lines.append('print("D_ij as printed", study.terms.printed)')
    if now.model == "fitted":
        lines.append(f"""
errors = []
for seed in range({DRAWS}):
    fitted = offsets.fitted_models({true_p}, q, {now.samples}, seed)
    draw = offsets.OffsetStudy({true_p}, q, fitted, {priors})
    errors.append([draw.plain.error, draw.{mark}.error])
plain, corrected = np.transpose(errors)
print("Mean Pr(err), plain", plain.mean())
print("Mean Pr(err), corrected", corrected.mean())
print("Share of draws helped", np.mean(corrected < plain - 1e-12))""")
    return scripts.script(*lines)


def sweeps(now: Settings) -> dict[str, Sweep]:
    offered = {}
    for each in sliders(now):
        if each.name != "rounds" or now.estimate == "first-pass":
            picked = np.unique(np.linspace(0, len(each.stops) - 1, _SWEPT).round().astype(int))
            values = [each.stops[index] for index in picked]
            sweep = field_sweep(now, each.name, values, log=each.name == "samples")
            offered[each.label] = sweep._replace(at=each.value)
    p, q = classes(now)
    if now.uses_upload or p.dim > MOST_TYPED:
        return offered

    def with_p(mean: np.ndarray, cov: np.ndarray) -> Settings:
        return now.changed(source="given", pair=Pair.values(Gaussian(mean, cov), q))

    def at_gap(deviations: float) -> Settings:
        way = _pattern(p.mean - q.mean) if (p.mean != q.mean).any() else -q.root[:, 0]
        return with_p(q.mean + deviations * way / np.linalg.norm(q.whitener @ way), p.cov)

    def at_spread(ratio: float) -> Settings:
        pattern = Gaussian(p.mean, _pattern(p.cov))
        return with_p(p.mean, pattern.cov * (ratio / _spread_ratio(pattern, q)) ** 2)

    if now.source == "given":
        gap = float(np.linalg.norm(q.whitener @ (p.mean - q.mean)))
        gaps = np.linspace(0.2, 5, _SWEPT).round(1).tolist()
        ratios = np.geomspace(0.25, 4, _SWEPT).round(2).tolist()
        offered["Gap between the means, in j's spreads"] = Sweep(gaps, at_gap, gap)
        offered["Spread of i ÷ spread of j"] = Sweep(ratios, at_spread, _spread_ratio(p, q), True)
    offered["Variance of class i, times now"] = Sweep(
        np.geomspace(0.1, 10, _SWEPT).tolist(), lambda by: with_p(p.mean, p.cov * by), None, True
    )
    offered["Distance between the means, times now"] = Sweep(
        np.linspace(0, 3, _SWEPT).tolist(),
        lambda by: with_p(q.mean + by * (p.mean - q.mean), p.cov),
        None,
    )
    return offered


def _spread_ratio(p: Gaussian, q: Gaussian) -> float:
    """The geometric mean over directions."""
    return float(np.exp((p.log_det - q.log_det) / (2 * p.dim)))


def _pattern(values: np.ndarray) -> np.ndarray:
    """The values without their size. In single precision every multiple gives the very same one,
    so a sweep's settings do not depend on where along it the current one is."""
    return (values / abs(values).max()).astype(np.float32).astype(float)
