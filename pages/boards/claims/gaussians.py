"""What the first paper claims of Gaussian classes. Their errors are exact."""

from collections.abc import Callable

import numpy as np

from lrcore import offsets
from lrcore.classes.error import Models
from lrcore.classes.families import kl_correction
from lrcore.classes.gaussian import Gaussian, correction_terms
from lrcore.examples import random_pair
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
from pages.boards.kit import cache

BASIS = f"Exact, on {len(SEEDS)} random pairs of classes a case"
DIM, SHIFT, SAMPLES, RARE, CLASSES = 2, 0.9, 8, 0.05, 6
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
    return [
        Claim(
            "sign",
            "The correction goes against the wider class.",
            "Section 2",
            f"{BASIS}. Wider means of larger determinant. The paper argues the first two cases",
            _each(shapes, CORRECTION, _penalises_the_wider),
        ),
        Claim(
            "growth",
            "It grows as a class widens.",
            "Section 2",
            f"{BASIS}, with one covariance scaled from 0.01 to 100 times",
            _each(shapes, CORRECTION, _grows),
        ),
        Claim(
            "printed",
            "Equations 2 and 3 give its value.",
            "Section 2",
            f"{BASIS}. As printed, they leave out a log-determinant",
            _each(sizes, PRINTED, _is_as_printed),
        ),
        Claim(
            "least-squares",
            "It is the least-squares constant to add.",
            "Section 2",
            f"{BASIS}, with fitted models and true labels. The paper assumes the first case",
            [
                _optimal("covariances and priors are equal", alike, 0.5),
                _optimal("the covariances differ", unlike, 0.5),
                _optimal("the priors differ", alike, 0.2),
            ],
        ),
        Claim(
            "wrong-models",
            "It lowers the error of wrong models.",
            "Section 2",
            f"{BASIS}, by the paper's own first pass",
            [
                _helps(
                    "the population has shifted",
                    lambda p, q, _: offsets.shifted_models(p, q, SHIFT),
                    model="shifted",
                    shift=SHIFT,
                ),
                _helps(
                    f"the models saw {SAMPLES} rows a class",
                    lambda p, q, seed: offsets.fitted_models(p, q, SAMPLES, seed),
                    model="fitted",
                    samples=SAMPLES,
                ),
                _helps(
                    "the models ignore correlations",
                    lambda p, q, _: offsets.diagonal_models(p, q),
                    model="diagonal",
                ),
                _helps("the models are right", _right, model="exact")._replace(aside=True),
            ],
        ),
        Claim(
            "label-shift",
            "It lowers the error of wrong priors.",
            "Equation 1, implied",
            f"Exact. The models are right and assume equal priors, but class i has {RARE:.0%} of "
            "the cases. The correction goes the wrong way: it aids the class that has become rare",
            [
                _label_shift(Gaussian(0, 1), Gaussian(2, 1)),
                _helps("the classes are random", _right, RARE, model="exact", assumed_prior=0.5),
            ],
        ),
        Claim(
            "intransitive",
            "With it, matches can go round in a cycle.",
            "Section 3",
            f"Samples of {len(SEEDS)} random sets of {CLASSES} classes",
            [_cycles("the correction is on", 1), _cycles("it is off", 0)._replace(aside=True)],
        ),
    ]


def _given(p: Gaussian, q: Gaussian, **fields: object) -> Setting:
    """The link to a pair, by default with right models and their own correction."""
    pair = {
        f"{part}_{name}": getattr(each, part).tolist()
        for name, each in (("p", p), ("q", q))
        for part in ("mean", "cov")
    }
    exact = {"model": "exact", "estimate": "closed-form"}
    return {"view": "correction", "source": "given", "pair": pair} | exact | fields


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


def _optimal(when: str, pairs: list[Models], prior: float) -> Case:
    trials = []
    for p, q in pairs:
        study = offsets.OffsetStudy(p, q, offsets.fitted_models(p, q, SAMPLES), prior)
        both = study.corrected.offset, study.least_squares.offset
        fields = {"model": "fitted", "samples": SAMPLES, "prior": prior, "estimate": "true-labels"}
        trials.append(Trial(np.ptp(both) < ROUNDING, both, _given(p, q, **fields, hidden=[])))
    return always(when, OFFSETS, trials)


def _right(p: Gaussian, q: Gaussian, _seed: int) -> Models:
    return p, q


def _errors(p: Gaussian, q: Gaussian, models: Models, prior: float) -> list[float]:
    """Before and after the first pass, in a test that assumes equal priors."""
    return [each.mark.error for each in offsets.OffsetStudy(p, q, models, prior, 0.5).passes(1)]


def _helps(
    when: str,
    models: Callable[[Gaussian, Gaussian, int], Models],
    prior: float = 0.5,
    **fields: object,
) -> Case:
    trials = []
    for seed in SEEDS:
        p, q = random_pair(DIM, seed)
        setting = {
            "view": "correction",
            "source": "random",
            "dim": DIM,
            "seed": seed,
            "prior": prior,
        }
        trials.append(lower(_errors(p, q, models(p, q, seed), prior), setting | fields))
    return usually_lower(when, ERRORS, trials)


def _label_shift(p: Gaussian, q: Gaussian) -> Case:
    setting = _given(p, q, estimate="first-pass", prior=RARE, assumed_prior=0.5)
    trial = lower(_errors(p, q, (p, q), RARE), setting)
    return always("the classes are N(0, 1) and N(2, 1)", ERRORS, [trial])


def _cycles(when: str, strength: float) -> Case:
    setting = {"view": "game", "classes": CLASSES, "strength": strength}
    setting |= {"placed": [], "point": None}  # the seed's classes, at their first cycle
    trials = []
    for seed in SEEDS:
        share = PlaneGame(CLASSES, seed, strength).undecided
        trials.append(Trial(share > 0, (share,), setting | {"seed": seed}))
    return mostly(when, UNDECIDED, trials, "set")
