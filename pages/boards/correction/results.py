"""What leaves the screen: its readings, its sweeps, and a script that prints them."""

import numpy as np

from lrcore.classes.error import Models
from lrcore.classes.gaussian import Gaussian, correction_terms
from pages.boards.correction.board import sliders
from pages.boards.correction.settings import Settings
from pages.boards.correction.study import applied, classes, study
from pages.boards.kit.screen import Reading, Sweep, field_sweep
from pages.boards.kit.theme import CORRECTED, PLAIN, TRUTH
from pages.boards.kit.typed import MOST_TYPED, Pair


def readings(now: Settings) -> list[Reading]:
    found, mark = study(now), applied(now).mark
    return [
        Reading("Dᵢⱼ", correction_terms(found.p, found.q).total),
        Reading("D̂ᵢⱼ", -mark.offset),
        Reading("Pr(err), plain", found.plain.error, PLAIN),
        Reading("Pr(err), corrected", mark.error, CORRECTED),
        Reading("Pr(err), Bayes", found.bayes_error, TRUTH),
    ]


def sweeps(now: Settings) -> dict[str, Sweep]:
    offered = {
        each.label: field_sweep(
            now, each.name, each.stops[:: 1 + len(each.stops) // 25], each.name == "samples"
        )
        for each in sliders(now)
        if each.name != "rounds" or now.estimate == "first-pass"
    }
    p, q = classes(now)
    if now.uses_upload or p.dim > MOST_TYPED:
        return offered

    def with_p(mean: np.ndarray, cov: np.ndarray) -> Settings:
        return now.changed(source="given", pair=Pair.values(Gaussian(mean, cov), q))

    return offered | {
        "Variance of class i, times now": Sweep(
            np.geomspace(0.1, 10, 25).tolist(), lambda times: with_p(p.mean, p.cov * times), 1, True
        ),
        "Distance between the means, times now": Sweep(
            np.linspace(0, 3, 25).tolist(),
            lambda times: with_p(q.mean + times * (p.mean - q.mean), p.cov),
            1,
        ),
    }


def script(now: Settings) -> str:
    found, random = study(now), now.source == "random"
    truth = (
        f"examples.random_pair({now.dim}, seed={now.seed})" if random else _written(classes(now))
    )
    models = {
        "exact": "p, q",
        "shifted": f"offsets.shifted_models(p, q, shift={now.shift}, scale={now.scale})",
        "fitted": f"offsets.fitted_models(p, q, {now.samples}, seed={now.seed})",
        "diagonal": "offsets.diagonal_models(p, q)",
    }.get(now.model) or _written(found.models)
    mark = {
        "first-pass": f"first_pass(rounds={now.rounds})",
        "closed-form": "closed_form",
        "true-labels": "corrected  # from the true labels: the paper's cheating experiment",
    }[now.estimate]
    return f"""import lrcore
from lrcore import {"examples, " * random}offsets

p, q = {truth}
models = {models}
study = offsets.OffsetStudy(p, q, models, prior={now.prior})
applied = study.{mark}

print("D_ij of the true classes", lrcore.kl_correction(p, q))
print("D_ij as applied", -applied.offset)
print("Pr(err), plain", study.plain.error)
print("Pr(err), corrected", applied.error)
print("Pr(err), Bayes", study.bayes_error)
"""


def _written(pair: Models) -> str:
    lines = (f"    lrcore.Gaussian({each.mean.tolist()}, {each.cov.tolist()}),\n" for each in pair)
    return f"(\n{''.join(lines)})"
