"""What a setting asks of the core: two classes, their models, and the correction applied."""

from copy import copy
from itertools import islice

import numpy as np

from lrcore import examples, offsets
from lrcore.classes.error import Evidence, Models, model_evidence
from lrcore.classes.families import kl_correction, kl_divergence
from lrcore.classes.gaussian import Gaussian
from lrcore.classes.mixture import TrueClass
from lrcore.classes.quadratic import Quadratic
from lrcore.helpers.checks import check_prior
from lrcore.offsets import Mark, OffsetStudy, Pass
from pages.boards.correction.settings import Settings
from pages.boards.correction.table import fit
from pages.boards.kit import cache
from pages.boards.kit.luck import Luck
from pages.boards.kit.models import RECIPES

DRAWS = 50  # of the training samples, behind each mean

_random_pair = cache.remembered(examples.random_pair)


def classes(now: Settings) -> Models:
    """The two Gaussians that are typed and dragged."""
    if now.uses_upload:
        return fit(now.upload, now.first, now.second).classes
    return _random_pair(now.dim, now.seed) if now.source == "random" else now.pair.classes()


def truth(now: Settings) -> tuple[TrueClass, Gaussian]:
    """Where the cases come from: the classes, once class i has its shape."""
    p, q = classes(now)
    return (p if now.shape == "gaussian" else offsets.reshaped(p, q, now.shape)), q


def models(now: Settings) -> Models:
    """Only fitted models have seen class i's shape."""
    if now.model == "hand" and now.hand:
        return now.hand.classes()
    return RECIPES[now.model].models(now, *(truth(now) if now.model == "fitted" else classes(now)))


def study(now: Settings) -> OffsetStudy:
    return _study(now.without("estimate", "rounds"))


@cache.remembered
def _study(now: Settings) -> OffsetStudy:
    return OffsetStudy(*truth(now), models(now), now.prior, now.assumed_prior)


def sketch(now: Settings) -> OffsetStudy:
    """For a drag: what a shape needs integrated is only near enough."""
    rough = copy(study(now))
    rough.rough = True
    return rough


@cache.remembered
def passes(now: Settings) -> list[Pass]:
    """From the plain test to the last round."""
    return study(now).passes(now.rounds)


def plain_error(now: Settings) -> float:
    return passes(now.without("estimate"))[0].mark.error


def margins(now: Settings, estimate: str) -> tuple[float, float]:
    """D̂(i‖j) and D̂(j‖i), by one of the three estimates."""
    found = study(now)
    if estimate == "true-labels":
        return found.estimated
    if estimate == "closed-form":
        p, q = found.models
        return kl_divergence(p, q), kl_divergence(q, p)
    return passes(now.without("estimate"))[-1].estimated


def applied(now: Settings) -> Mark:
    """The correction in force."""
    if now.estimate == "first-pass":
        return passes(now.without())[-1].mark
    return study(now).corrected if now.estimate == "true-labels" else study(now).closed_form


def without_draw(now: Settings, *names: str) -> Settings:
    """A key for what no one draw bears on. A random pair needs the seed for its classes."""
    return now.without(*names) if now.source == "random" else now.without("seed", *names)


def luck(now: Settings) -> Luck:
    """The plain and the corrected error: of `DRAWS` fitted models, or else of the one pair."""
    p, q = truth(now)
    if now.model == "fitted":
        pairs = [offsets.fitted_models(p, q, now.samples, seed) for seed in range(DRAWS)]
    else:
        pairs = [models(now)]
    # Stacked, all the draws take one integral.
    forms, weights = zip(*(model_evidence(p, q, pair) for pair in pairs), strict=True)
    squares, linear, constant, _ = map(np.array, zip(*forms, strict=True))
    evidence = Evidence(Quadratic(squares, linear, constant), weights[0])
    log_odds = check_prior(now.assumed)

    if now.estimate == "first-pass":
        rounds = islice(offsets.first_passes(evidence, now.prior, log_odds), now.rounds + 1)
        errors = [error for _, error, _, _ in rounds]
        return Luck(errors[0], errors[-1])
    if now.estimate == "true-labels":
        corrections = evidence.mean.mean(axis=-1)
    else:
        corrections = np.array([kl_correction(*pair) for pair in pairs])
    return Luck(*evidence.error(now.prior, np.outer([0, 1], corrections) - log_odds))


remembered_luck = cache.remembered(luck)


def saved(now: Settings) -> float:
    return float(luck(now).saved.mean())
