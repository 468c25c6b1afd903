"""Speed and memory of trees, forests and `ForestClassifier`."""

import warnings
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB

from benchmarks import peers
from benchmarks.harness import Cost, Result, faster, fresh_seed, measure, skipped, within
from lrcore.forests.path import forest_path
from lrcore.gaussian import Gaussian
from lrcore.learning.chow_liu import chow_liu_tree
from lrcore.learning.estimators import ForestClassifier, TournamentClassifier


def run(data: Path | None) -> Iterator[Result]:
    rng = np.random.default_rng(fresh_seed())
    for part in (_known_classes, _against_pgmpy, _against_deeprob, _against_pyagrum, _gaussian):
        yield from part(rng)
    yield from _default_fits(rng, data)


def _known_classes(rng: np.random.Generator) -> Iterator[Result]:
    p, q = _gaussian_pair(100, rng)
    first, second = forest_path(p, q).models(50)

    def sampled() -> float:
        draws = p.sample(200_000, rng), q.sample(200_000, rng)
        says_p = [np.mean(first.logpdf(x) > second.logpdf(x)) for x in draws]
        return (1 - says_p[0] + says_p[1]) / 2

    curve, point = measure(lambda: forest_path(p, q).error), measure(sampled, 1)
    yield faster("exact Pr(err) for every k, d = 100", curve, "one k, 400,000 samples", point, 1)


def _against_pgmpy(rng: np.random.Generator) -> Iterator[Result]:
    name, x = "Chow-Liu tree, 10,000 × 50 of 4 levels", _tree_sample(10_000, 50, 4, rng)
    if not find_spec("pgmpy"):
        yield skipped(name, "pgmpy is not installed")
        return
    with warnings.catch_warnings(action="ignore"):
        from pgmpy.estimators import TreeSearch

        search = TreeSearch(pd.DataFrame(x), root_node=0, n_jobs=1)
        found: list = []
        theirs = measure(lambda: found.extend(search.estimate(show_progress=False).edges), 1, False)
    assert {tuple(sorted(edge)) for edge in found} == {edge[:2] for edge in chow_liu_tree(x)}
    yield faster(name, measure(lambda: chow_liu_tree(x), 9), "pgmpy", theirs, 200)
    yield _tree_a_class(x, "pgmpy's one tree", theirs)


def _tree_a_class(x: np.ndarray, peer: str, theirs: Cost) -> Result:
    model, y = ForestClassifier("chow-liu", x.shape[1] - 1, 1), np.arange(len(x)) % 2
    name = f"ForestClassifier: fit a tree to each of two classes, {len(x):,} × {x.shape[1]:,}"
    return faster(name, measure(partial(model.fit, x, y)), peer, theirs)


def _against_deeprob(rng: np.random.Generator) -> Iterator[Result]:
    if not find_spec("deeprob"):
        yield skipped("binary Chow-Liu trees", "deeprob-kit is not installed")
        return
    from deeprob.spn.structure.cltree import BinaryCLT

    def peer(x: np.ndarray) -> None:
        BinaryCLT(list(range(x.shape[1])), root=0).fit(x, [[0, 1]] * x.shape[1])

    for n, d in ((100_000, 200), (20_000, 1000)):
        x = _tree_sample(n, d, 2, rng)
        for table in (x.astype(dtype) for dtype in (np.int64, np.float32, np.uint8)):
            ours, theirs = (measure(partial(learn, table), 5) for learn in (chow_liu_tree, peer))
            name = f"Chow-Liu tree, {n:,} × {d:,} binary, as {table.dtype}"
            yield faster(name, ours, "deeprob-kit", theirs, 2)
        yield _tree_a_class(x, "deeprob-kit's one tree", theirs)


def _against_pyagrum(rng: np.random.Generator) -> Iterator[Result]:
    name = "predict 10,000 × 50 categorical, default settings"
    if not find_spec("pyagrum"):
        yield skipped(name, "pyAgrum is not installed")
        return
    x = pd.DataFrame(np.vstack([_tree_sample(5000, 50, 4, rng) for _ in "pq"])).astype("category")
    y = np.repeat([0, 1], 5000)
    yield _prediction(name, ForestClassifier().fit(x, y), x, y)


def _prediction(name: str, ours: ForestClassifier, x: pd.DataFrame, y: np.ndarray) -> Result:
    tan = peers.Tan().fit(x, y)
    tenth = measure(partial(tan.model.predict, tan.binned(x[::10])), 1, memory=False)
    peer = "pyAgrum's TAN, 10 × its time on a tenth"
    return faster(name, measure(lambda: ours.predict(x)), peer, Cost(10 * tenth.seconds), 100)


def _gaussian(rng: np.random.Generator) -> Iterator[Result]:
    x = np.vstack([each.sample(100_000, rng) for each in _gaussian_pair(50, rng)])
    y = np.repeat([0, 1], 100_000)
    models = ForestClassifier("discriminative", k=49, rounds=1), QuadraticDiscriminantAnalysis()
    ours, theirs = (measure(partial(model.fit, x, y), 5) for model in models)
    yield faster("Gaussian forests, k = 49: fit 200,000 × 50", ours, "QDA", theirs, 3)
    ours, theirs = (measure(partial(model.predict, x), 5) for model in models)
    yield faster("Gaussian forests, k = 49: predict 200,000 × 50", ours, "QDA", theirs, 3)

    x, y = x[::10], y[::10]
    ours, theirs = (
        measure(partial(ForestClassifier("joint", k, 1, "gaussian").fit, x, y))
        for k in ("auto", 49)
    )
    yield Result("cross-validate k and refit, 20,000 × 50", str(ours), f"one fit: {theirs}")
    models = TournamentClassifier(GaussianNB(), strength=1).fit(x, y), GaussianNB().fit(x, y)
    ours, theirs = (measure(partial(model.predict, x)) for model in models)
    yield Result("TournamentClassifier: predict 20,000 × 50", str(ours), f"GaussianNB: {theirs}")


def _default_fits(rng: np.random.Generator, data: Path | None) -> Iterator[Result]:
    if data is None:
        yield skipped("default fit on letter", "no --data folder")
    else:
        x, y = peers.read_table(data / "tables" / "letter.csv")
        model = ForestClassifier()
        ours = measure(partial(model.fit, x, y), 1)
        theirs = measure(partial(HistGradientBoostingClassifier().fit, x, y), 1, memory=False)
        yield within("default fit on letter", ours, "HistGradientBoosting", theirs, 10)
        if find_spec("pyagrum"):
            yield _prediction(
                "predict 5,000 rows of letter, 325 pairs of classes", model, x[::4], y[::4]
            )
    for n, d, classes in ((300, 10, 2), (1_000_000, 20, 2), (2000, 2000, 2), (50_000, 20, 1000)):
        labels = rng.integers(classes, size=n)
        rows = rng.normal(size=(n, d)) + rng.normal(size=(classes, d))[labels] * 2 / np.sqrt(d)
        cost = measure(partial(ForestClassifier().fit, rows, labels), 1)
        name = f"default fit, {n:,} × {d:,}, {classes:,} classes"
        yield Result(name, str(cost), f"the table itself: {rows.nbytes / 1e6:,.2f} MB")


def _gaussian_pair(d: int, rng: np.random.Generator) -> tuple[Gaussian, Gaussian]:
    p, q = (Gaussian.fit(rng.normal(size=(3 * d, d))) for _ in "pq")
    return p, q


def _tree_sample(n: int, d: int, levels: int, rng: np.random.Generator) -> np.ndarray:
    """Each column copies an earlier one in some of its rows."""
    x = rng.integers(levels, size=(d, n), dtype=np.uint8)
    for j in range(1, d):
        np.copyto(x[j], x[rng.integers(j)], where=rng.random(n) < rng.uniform(0.2, 0.7))
    return np.ascontiguousarray(x.T)
