"""Exact errors and rates beside sampling, plain Fourier inversion and SciPy's closed forms."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import linalg, stats

from benchmarks.harness import Result, faster, fresh_seed, measure
from lrcore.classes.families import error_probability
from lrcore.classes.gaussian import Gaussian
from lrcore.examples import random_pair
from lrcore.offsets import OffsetStudy, shifted_models
from lrcore.ratio_test import RatioTest


def run(data: Path | None) -> Iterator[Result]:
    for dim, times in ((1, None), (20, 50), (200, None)):
        p, q = random_pair(dim, fresh_seed())
        exact, sampled = measure(partial(error_probability, p, q), 20), partial(_sampled, p, q)
        name = f"exact Pr(err), d = {dim}"
        yield faster(name, exact, "400,000 SciPy samples", measure(sampled, 1, dim < 200), times)
        inverted = partial(_peer_roc, _inverted, p, q, np.zeros(1))
        off = abs(inverted().mean() - error_probability(p, q))
        yield faster(name, exact, f"Fourier inversion (off by {off:.0e})", measure(inverted, 20), 2)

    p, q = random_pair(20, fresh_seed())
    x, peer = p.sample(200_000), stats.multivariate_normal(p.mean, p.cov)
    ours, theirs = measure(lambda: p.logpdf(x)), measure(lambda: peer.logpdf(x))
    yield faster("logpdf, 200,000 × 20", ours, "SciPy", theirs)

    for dim in (2, 50):
        pair = random_pair(dim, fresh_seed())
        yield Result(f"all offsets and the best, d = {dim}", str(measure(partial(_study, *pair))))

    yield from _rocs()
    yield from _many_observations()


def _rocs() -> Iterator[Result]:
    """Each peer starts from the two Gaussians, as we do; its largest error is given."""
    for dim in (1, 2, 20):
        p, q = random_pair(dim, fresh_seed())
        thresholds = np.linspace(*RatioTest(p, q).span, 100)
        ours, exact = measure(partial(_roc, p, q, thresholds), 10), _roc(p, q, thresholds)
        for name, peer in {
            "200,000 samples a class": _drawn,
            "Fourier inversion": _inverted,
        }.items():
            work = partial(_peer_roc, peer, p, q, thresholds)
            off = np.abs(work() - exact)
            label = f"{name} (off by up to {off.max():.0e})"
            yield faster(f"ROC at 100 thresholds, d = {dim}", ours, label, measure(work), 2)


def _roc(p: Gaussian, q: Gaussian, thresholds: np.ndarray) -> np.ndarray:
    return np.array(RatioTest(p, q).rates(thresholds))


def _peer_roc(below: Callable, p: Gaussian, q: Gaussian, thresholds: np.ndarray) -> np.ndarray:
    return np.array([below(*_form(p, q), thresholds), below(*_form(q, p), -thresholds)])


def _form(p: Gaussian, q: Gaussian) -> tuple[np.ndarray, np.ndarray, float]:
    """ln p/q under p, as Σ a z² + b z + c."""
    ratios, axes = linalg.eigh(p.cov, q.cov)
    gap = (p.mean - q.mean) @ axes
    return (ratios - 1) / 2, gap * np.sqrt(ratios), (gap @ gap - np.log(ratios).sum()) / 2


def _drawn(a: np.ndarray, b: np.ndarray, c: float, thresholds: np.ndarray) -> np.ndarray:
    z = np.random.default_rng().standard_normal((200_000, len(a)))
    return np.sort(z**2 @ a + z @ b + c).searchsorted(thresholds) / len(z)


def _inverted(a: np.ndarray, b: np.ndarray, c: float, thresholds: np.ndarray) -> np.ndarray:
    """Gil-Pelaez's formula by the midpoint rule, on one grid for all thresholds."""
    spread = np.sqrt((2 * a**2 + b**2).sum())
    step = 2 * np.pi / (np.abs(thresholds - c - a.sum()).max() + 20 * spread)
    u = (np.arange(500) + 0.5) * step
    rest = 1 - 2j * a * u[:, None]
    wave = np.exp(1j * c * u - (np.log(rest) + (b * u[:, None]) ** 2 / rest).sum(axis=1) / 2)
    return 0.5 - (np.exp(-1j * thresholds[:, None] * u) @ (wave / u)).imag * step / np.pi


def _many_observations() -> Iterator[Result]:
    """In one dimension SciPy has a closed form; in more there is none."""
    variance, n = np.random.default_rng(fresh_seed()).uniform(2, 5), np.arange(1, 101)
    p, q = Gaussian(0, variance), Gaussian(1, 1)

    def closed_form() -> tuple[np.ndarray, np.ndarray]:
        centre = variance / (variance - 1)  # the test compares Σ (x − centre)² with a cut
        at_p, at_q = n * centre**2 / variance, n * (centre - 1) ** 2
        cuts = n * centre * (np.log(variance) + centre - 1), stats.ncx2.isf(0.05, n, at_q)
        misses = stats.ncx2.cdf(np.array(cuts) / variance, n, at_p)
        return (misses[0] + stats.ncx2.sf(cuts[0], n, at_q)) / 2, misses[1]

    ours = measure(lambda: RatioTest(p, q).by_observations(n), 10)
    name = "Pr(err) and miss rate for n = 1 to 100, d = 1"
    yield faster(name, ours, "SciPy's noncentral chi-square", measure(closed_form, 10), 2)
    off = np.abs(np.array(RatioTest(p, q).by_observations(n)) / closed_form() - 1).max()
    yield Result("… largest relative difference", f"{off:.0e}", target="< 1e-8", met=off < 1e-8)


def _sampled(p: Gaussian, q: Gaussian) -> float:
    left, right = (stats.multivariate_normal(each.mean, each.cov) for each in (p, q))
    x, y = left.rvs(200_000), right.rvs(200_000)
    return (
        np.mean(left.logpdf(x) <= right.logpdf(x)) + np.mean(left.logpdf(y) > right.logpdf(y))
    ) / 2


def _study(p: Gaussian, q: Gaussian) -> float:
    return OffsetStudy(p, q, shifted_models(p, q, 0.5)).best.error
