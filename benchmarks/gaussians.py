"""Exact Pr(err) beside sampling, and the work behind each page's picture."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from lrcore.decision_map import DecisionMap
from scipy import stats

from benchmarks.harness import Result, faster, fresh_seed, measure
from lrcore.examples import random_pair
from lrcore.families import error_probability
from lrcore.gaussian import Gaussian
from lrcore.offsets import OffsetStudy, shifted_models
from lrcore.plane_game import PlaneGame


def run(data: Path | None) -> Iterator[Result]:
    for dim, times in ((1, None), (20, 50), (200, None)):
        p, q = random_pair(dim, fresh_seed())
        exact, sampled = measure(partial(error_probability, p, q), 20), partial(_sampled, p, q)
        name = f"exact Pr(err), d = {dim}"
        yield faster(name, exact, "400,000 SciPy samples", measure(sampled, 1, dim < 200), times)

    p, q = random_pair(20, fresh_seed())
    x, peer = p.sample(200_000), stats.multivariate_normal(p.mean, p.cov)
    ours, theirs = measure(lambda: p.logpdf(x)), measure(lambda: peer.logpdf(x))
    yield faster("logpdf, 200,000 × 20", ours, "SciPy", theirs)

    for dim in (2, 50):
        pair = random_pair(dim, fresh_seed())
        yield Result(f"all offsets and the best, d = {dim}", str(measure(partial(_study, *pair))))

    for count in (6, 30):
        plane = PlaneGame(count, fresh_seed())
        ours = measure(partial(DecisionMap, plane.classes, plane.D))
        name, peer_name = f"decision map, {count} classes", "SciPy and all N × N margins"
        yield faster(name, ours, peer_name, measure(partial(_plain_map, plane)))


def _sampled(p: Gaussian, q: Gaussian) -> float:
    left, right = (stats.multivariate_normal(each.mean, each.cov) for each in (p, q))
    x, y = left.rvs(200_000), right.rvs(200_000)
    return (
        np.mean(left.logpdf(x) <= right.logpdf(x)) + np.mean(left.logpdf(y) > right.logpdf(y))
    ) / 2


def _study(p: Gaussian, q: Gaussian) -> float:
    return OffsetStudy(p, q, shifted_models(p, q, 0.5)).best.error


def _plain_map(plane: PlaneGame) -> tuple[np.ndarray, np.ndarray]:
    points = plane.map.points.reshape(-1, 2)
    scores = np.array(
        [stats.multivariate_normal(c.mean, c.cov).logpdf(points) for c in plane.classes]
    ).T
    wins = np.sort((scores[:, :, None] - scores[:, None] > plane.D).sum(axis=2))
    return wins[:, -1] == len(plane.D) - 1, (wins != np.arange(len(plane.D))).any(axis=1)
