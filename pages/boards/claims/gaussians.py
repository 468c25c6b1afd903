"""What the first paper claims of Gaussian classes. Their errors are exact."""

from collections.abc import Callable

import numpy as np

from lrcore import offsets
from lrcore.classes.error import Models
from lrcore.classes.families import kl_correction
from lrcore.classes.gaussian import Gaussian, correction_terms
from lrcore.correction import from_divergences, gaussian_divergences, score_matrix
from lrcore.examples import plane_classes, random_pair
from lrcore.tournament.strategies import play
from pages.boards.claims.verdicts import (
    ROUNDING,
    SEEDS,
    Case,
    Claim,
    Setting,
    always,
    usually_lower,
)
from pages.boards.kit import cache

BASIS = f"Exact, on {len(SEEDS)} random pairs of classes a case"
DIM, SHIFT, SAMPLES = 2, 0.9, 8
CLASSES, POINTS = 6, 1200


@cache.remembered
def claims() -> list[Claim]:
    lines = [random_pair(1, seed) for seed in SEEDS]
    unlike = [random_pair(DIM, seed) for seed in SEEDS]
    factors = np.geomspace(0.3, 3, len(SEEDS))
    scaled = [(p, Gaussian(q.mean, c * p.cov)) for (p, q), c in zip(unlike, factors, strict=True)]
    alike = [(p, Gaussian(q.mean, p.cov)) for p, q in unlike]
    shapes = {
        "there is one variable": lines,
        "the covariances are proportional": scaled,
        "the covariances differ in shape": unlike,
    }
    sizes = {"the determinants are equal": alike, "the determinants differ": unlike}
    return [
        Claim(
            "sign",
            "The correction goes against the wider class.",
            "Section 2",
            f"{BASIS}. Wider means of larger determinant. The paper argues the first two cases",
            _each(shapes, "go against the wider", _penalises_the_wider),
        ),
        Claim(
            "growth",
            "It grows as a class widens.",
            "Section 2",
            f"{BASIS}, with one covariance scaled from 0.01 to 100 times",
            _each(shapes, "rise at every step", _grows),
        ),
        Claim(
            "printed",
            "Equations 2 and 3 give its value.",
            "Section 2",
            f"{BASIS}. As printed, they leave out a log-determinant",
            _each(sizes, "equal the definition", _is_as_printed),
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
                _helps("the models are right", lambda p, q, _: (p, q), model="exact")._replace(
                    aside=True
                ),
            ],
        ),
        Claim(
            "intransitive",
            "With it, matches can go round in a cycle.",
            "Section 3",
            f"{POINTS:,} points drawn from each of {len(SEEDS)} sets of {CLASSES} classes",
            [_cycles("the correction is on", 1), _cycles("it is off", 0)._replace(aside=True)],
        ),
    ]


def _penalises_the_wider(p: Gaussian, q: Gaussian) -> bool:
    return kl_correction(p, q) * (p.log_det - q.log_det) > 0


def _grows(p: Gaussian, q: Gaussian) -> bool:
    return bool((np.diff(correction_terms(p, q, np.geomspace(0.01, 100, 200)).total) > 0).all())


def _is_as_printed(p: Gaussian, q: Gaussian) -> bool:
    return abs(correction_terms(p, q).printed - kl_correction(p, q)) < ROUNDING


def _each(
    kinds: dict[str, list[Models]], what: str, test: Callable[[Gaussian, Gaussian], bool]
) -> list[Case]:
    return [
        always(when, [test(*pair) for pair in pairs], what, _given(pairs, model="exact"))
        for when, pairs in kinds.items()
    ]


def _optimal(when: str, pairs: list[Models], prior: float) -> Case:
    studies = (
        offsets.OffsetStudy(p, q, offsets.fitted_models(p, q, SAMPLES), prior) for p, q in pairs
    )
    equal = [abs(each.corrected.offset - each.least_squares.offset) < ROUNDING for each in studies]
    setting = _given(pairs, model="fitted", samples=SAMPLES, prior=prior, estimate="true-labels")
    return always(when, equal, "equal the least-squares constant", setting)


def _helps(
    when: str, models: Callable[[Gaussian, Gaussian, int], Models], **fields: object
) -> Case:
    errors = []
    for seed in SEEDS:
        p, q = random_pair(DIM, seed)
        study = offsets.OffsetStudy(p, q, models(p, q, seed))
        errors.append((study.plain.error, study.first_pass().error))
    setting = {"view": "correction", "source": "random", "dim": DIM} | fields
    return usually_lower(when, errors, lambda seed: setting | {"seed": seed})


def _cycles(when: str, strength: float) -> Case:
    cyclic = []
    for seed in SEEDS:
        classes, rng = plane_classes(CLASSES, seed), np.random.default_rng(seed)
        points = np.vstack([each.sample(POINTS // CLASSES, rng) for each in classes])
        correction = strength * from_divergences(gaussian_divergences(classes), gate=None)
        cyclic.append(play(score_matrix(classes, points), correction).has_cycle.mean())
    setting = {"view": "game", "classes": CLASSES, "strength": strength, "gate": None}
    setting |= {"placed": [], "point": None}  # the seed's classes, at their first cycle
    return Case(when, any(cyclic), f"{np.mean(cyclic):.1%} of points", "have a cycle", setting)


def _given(pairs: list[Models], **fields: object) -> Callable[[int], Setting]:
    def setting(index: int) -> Setting:
        pair = {
            f"{part}_{name}": getattr(each, part).tolist()
            for name, each in zip("pq", pairs[index], strict=True)
            for part in ("mean", "cov")
        }
        return {"view": "correction", "source": "given", "pair": pair} | fields

    return setting
