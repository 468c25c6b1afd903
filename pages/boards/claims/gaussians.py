"""What the first paper claims of Gaussian classes. Their errors are exact."""

from collections.abc import Callable

import numpy as np

from lrcore.classes.error import Models
from lrcore.classes.families import kl_correction
from lrcore.classes.gaussian import Gaussian, correction_terms
from lrcore.examples import random_pair
from lrcore.offsets import OffsetStudy
from lrcore.plane_game import PlaneGame
from pages.boards.claims.verdicts import (
    ROUNDING,
    SEEDS,
    Case,
    Claim,
    Quantity,
    Setting,
    Trial,
    always,
    lower,
    mostly,
    usually_lower,
)
from pages.boards.correction.settings import Settings
from pages.boards.correction.study import models, truth
from pages.boards.kit import cache
from pages.boards.kit.typed import Pair

TITLE = "The correction, on Gaussian classes"
BASIS = f"Exact, on {len(SEEDS)} random pairs of classes a case"
DIM, SAMPLES, CLASSES = 2, 8, 6
RARE_I = {"model": "exact", "estimate": "first-pass", "prior": 0.05, "assumed_prior": 0.5}
ERRORS = Quantity("Pr(err), plain → corrected")
CORRECTION = Quantity("The correction Dᵢⱼ", in_percent=False)
PRINTED = Quantity("Dᵢⱼ by definition, and as printed", " and ", in_percent=False)
OFFSETS = Quantity("−Dᵢⱼ, and the least-squares α*", " and ", in_percent=False)
UNDECIDED = Quantity("Samples with no outright winner")


@cache.remembered
def claims() -> list[Claim]:
    unlike = [random_pair(DIM, seed) for seed in SEEDS]
    factors = np.geomspace(0.3, 3, len(SEEDS))
    scaled = [(p, Gaussian(q.mean, c * p.cov)) for (p, q), c in zip(unlike, factors, strict=True)]
    alike = [(p, Gaussian(q.mean, p.cov)) for p, q in unlike]
    shapes = {
        "there is one variable": [random_pair(1, seed) for seed in SEEDS],
        "the covariances are proportional": scaled,
        "the covariances differ in shape": unlike,
    }
    matched = [
        (p, Gaussian(q.mean, q.cov * np.exp((p.log_det - q.log_det) / DIM))) for p, q in unlike
    ]
    sizes = {"the determinants are equal": matched, "the determinants differ": unlike}
    textbook = _given(Gaussian(0, 1), Gaussian(2, 1), **RARE_I)
    return [
        Claim(
            "sign",
            "The correction goes against the wider class.",
            f"Section 2. {BASIS}. Wider means of larger determinant. "
            "The paper argues the first two cases",
            _each(shapes, CORRECTION, _penalises_the_wider),
        ),
        Claim(
            "growth",
            "It grows as a class widens.",
            f"Section 2. {BASIS}, with one covariance scaled from 0.01 to 100 times",
            _each(shapes, CORRECTION, _grows),
        ),
        Claim(
            "printed",
            "Equations 2 and 3 give its value.",
            f"Section 2. {BASIS}. As printed, they leave out a log-determinant",
            _each(sizes, PRINTED, _is_as_printed),
        ),
        Claim(
            "least-squares",
            "It is the least-squares constant to add.",
            f"Section 2. {BASIS}, with fitted models and true labels. "
            "The paper assumes the first case",
            [
                _optimal("covariances and priors are equal", alike, 0.5),
                _optimal("the covariances differ", unlike, 0.5),
                _optimal("the priors differ", alike, 0.2),
            ],
        ),
        Claim(
            "wrong-models",
            "It lowers the error of wrong models.",
            f"Section 2. {BASIS}, by the paper's own first pass",
            [
                _helps("the population has shifted", model="shifted", shift=0.9),
                _helps(f"the models saw {SAMPLES} rows a class", model="fitted", samples=SAMPLES),
                _helps("the models ignore correlations", model="diagonal"),
                _helps("the models are right", model="exact")._replace(aside=True),
            ],
        ),
        Claim(
            "label-shift",
            "It lowers the error of wrong priors.",
            "Equation 1, implied. Exact. "
            "The models are right and assume equal priors, but class i has 5% of "
            "the cases. The correction goes the wrong way: it aids the class that has become rare",
            [
                always("the classes are N(0, 1) and N(2, 1)", ERRORS, [_first_pass(textbook)]),
                _helps("the classes are random", **RARE_I),
            ],
        ),
        Claim(
            "intransitive",
            "With it, matches can go round in a cycle.",
            f"Section 3. Samples of {len(SEEDS)} random sets of {CLASSES} classes",
            [_cycles("the correction is on", 1), _cycles("it is off", 0)._replace(aside=True)],
        ),
    ]


def _given(p: Gaussian, q: Gaussian, **fields: object) -> Setting:
    """The link to a pair, by default with right models and their own correction."""
    setting = {"view": "correction", "source": "given", "pair": Pair.values(p, q)}
    return setting | {"model": "exact", "estimate": "closed-form"} | fields


def _each(
    kinds: dict[str, list[Models]], quantity: Quantity, test: Callable[[Gaussian, Gaussian], Trial]
) -> list[Case]:
    return [always(when, quantity, [test(*x) for x in pairs]) for when, pairs in kinds.items()]


def _penalises_the_wider(p: Gaussian, q: Gaussian) -> Trial:
    correction = kl_correction(p, q)
    i_is_wider = p.log_det > q.log_det
    remark = f"class {'i' if i_is_wider else 'j'} is wider; a positive Dᵢⱼ goes against i"
    return Trial((correction > 0) == i_is_wider, (correction,), _given(p, q), remark)


def _grows(p: Gaussian, q: Gaussian) -> Trial:
    curve = correction_terms(p, q, np.geomspace(0.01, 100, 200)).total
    remark = "its page charts it by variance ratio"
    return Trial(all(np.diff(curve) > 0), (kl_correction(p, q),), _given(p, q), remark)


def _is_as_printed(p: Gaussian, q: Gaussian) -> Trial:
    both = kl_correction(p, q), float(correction_terms(p, q).printed)
    return Trial(np.ptp(both) < ROUNDING, both, _given(p, q), "its page has the terms")


def _study(setting: Setting) -> OffsetStudy:
    """What the page works out at this link."""
    now, _ = Settings.salvage(setting)
    return OffsetStudy(*truth(now), models(now), now.prior, now.assumed_prior)


def _optimal(when: str, pairs: list[Models], prior: float) -> Case:
    fields = {"model": "fitted", "samples": SAMPLES, "estimate": "true-labels", "hidden": []}
    trials = []
    for p, q in pairs:
        setting = _given(p, q, prior=prior, **fields)
        found = _study(setting)
        both = found.corrected.offset, found.least_squares.offset
        trials.append(Trial(np.ptp(both) < ROUNDING, both, setting))
    return always(when, OFFSETS, trials)


def _first_pass(setting: Setting) -> Trial:
    return lower([each.mark.error for each in _study(setting).passes(1)], setting)


def _helps(when: str, **fields: object) -> Case:
    setting = {"view": "correction", "source": "random", "dim": DIM} | fields
    return usually_lower(when, ERRORS, [_first_pass(setting | {"seed": seed}) for seed in SEEDS])


def _cycles(when: str, strength: float) -> Case:
    setting = {"view": "game", "classes": CLASSES, "strength": strength}
    setting |= {"placed": [], "point": None}  # the seed's classes, at their first cycle
    trials = []
    for seed in SEEDS:
        share = PlaneGame(CLASSES, seed, strength).undecided
        trials.append(Trial(share > 0, (share,), setting | {"seed": seed}))
    return mostly(when, UNDECIDED, trials, "set")
