"""Speed and memory of trees, forests and `ForestClassifier`, and the gains of "least-error"."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB

from benchmarks import peers
from benchmarks.harness import Cost, Result, faster, fresh_seed, measure, skipped, within
from lrcore import ForestClassifier, TournamentClassifier, splits, table_path, tables
from lrcore.classes.discrete import Discrete
from lrcore.classes.gaussian import Gaussian
from lrcore.examples import FOREST_EXAMPLES, random_pair
from lrcore.forests.known import GaussianPair
from lrcore.forests.path import forest_path
from lrcore.tables.learning.frames import chow_liu_tree

_COMPARED = ("least-error", "chow-liu", "discriminative")


def run(data: Path | None) -> Iterator[Result]:
    rng = np.random.default_rng(fresh_seed())
    for part in (_known_classes, _least_error, _brute_force):
        yield from part(rng)
    yield from _least_error_from_rows(rng, data)
    for part in (_level_limit, _against_pgmpy, _against_deeprob, _against_pyagrum, _gaussian):
        yield from part(rng)
    yield from _default_fits(rng, data)


def _known_classes(rng: np.random.Generator) -> Iterator[Result]:
    p, q = _gaussian_pair(100, rng)
    first, second = forest_path(p, q).models(50)

    def sampled() -> float:
        draws = p.sample(200_000, rng), q.sample(200_000, rng)
        says_p = [np.mean(first.logpdf(x) > second.logpdf(x)) for x in draws]
        return (1 - says_p[0] + says_p[1]) / 2

    curve, point = measure(partial(_curve, p, q)), measure(sampled, 1)
    yield faster("exact Pr(err) for every k, d = 100", curve, "one k, 400,000 samples", point, 1)
    one = measure(lambda: forest_path(p, q).error[50])
    yield faster("exact Pr(err) for one k, d = 100", one, "every k", curve, 10)
    for d in (12, 50):
        work = partial(_curve, *random_pair(d, fresh_seed()))
        slides, ours = measure(work, 7), measure(partial(work, "least-error"), 7)
        yield within(f"least-error path, d = {d}", ours, "discriminative, with errors", slides, 8)


def _curve(
    p: Gaussian | Discrete, q: Gaussian | Discrete, method: str = "discriminative"
) -> np.ndarray:
    return np.asarray(forest_path(p, q, method).error)


def _gain(name: str, errors: np.ndarray, most: float | None) -> Result:
    """A row from mean errors in the order of _COMPARED."""
    ratio = errors[0] / errors[1:].min()
    slides = f"Chow-Liu {errors[1]:.2%}, discriminative {errors[2]:.2%}"
    row = Result(name, f"{errors[0]:.2%}", slides, f"{ratio:.2f}× the better")
    return row._replace(target=f"≤ {most:g}×", met=bool(ratio <= most + 1e-9)) if most else row


def _least_error(rng: np.random.Generator) -> Iterator[Result]:
    """No forest can close the gap to Bayes where the classes differ a little in every pair."""
    makers: list[tuple[str, Callable[[int], tuple[Gaussian, Gaussian]], float | None]] = [
        ("shared factors", lambda d: random_pair(d, fresh_seed()), 0.6),
        ("sparse precisions", partial(_sparse_pair, rng=rng), 0.6),
        ("unrelated dense covariances", lambda d: _gaussian_pair(d, rng, d * d), None),
    ]
    for name, make, most in makers:
        above = [
            [_curve(p, q, m)[1:].mean() - forest_path(p, q).bayes_error for m in _COMPARED]
            for p, q in map(make, range(10, 51, 2))
        ]
        title = f"least-error, mean over k above Bayes: 21 pairs, d = 10 to 50, {name}"
        yield _gain(title, np.mean(above, axis=0), most)
    for name, example in FOREST_EXAMPLES.items():
        p, q = example.make()
        errors = np.array([_curve(p, q, method)[1:].mean() for method in _COMPARED])
        yield _gain(f"least-error, mean over k: example {name}", errors, 1)


def _brute_force(rng: np.random.Generator) -> Iterator[Result]:
    """Against the best two forests of at most k edges, which need not be nested."""
    for d, count in ((3, 40), (4, 40), (5, 5)):
        pairs = list(combinations(range(d), 2))
        graphs = (edges for size in range(1, d) for edges in combinations(pairs, size))
        forests = [[], *(list(edges) for edges in graphs if nx.is_forest(nx.Graph(edges)))]
        sizes, gaps = np.array([len(edges) for edges in forests]), []
        for p, q in (random_pair(d, seed) for seed in rng.integers(1 << 31, size=count)):
            errors = np.array(
                [GaussianPair(p, q).errors(list(product([f], forests))) for f in forests]
            )
            best = [errors[np.maximum.outer(sizes, sizes) <= k].min() for k in range(1, d)]
            gaps.append([np.mean(_curve(p, q, method)[1:] - best) for method in _COMPARED])
        title = f"least-error, mean over k above brute force: {count} pairs, d = {d}"
        yield _gain(title, np.mean(gaps, axis=0), None)


def _least_error_from_rows(rng: np.random.Generator, data: Path | None) -> Iterator[Result]:
    title = "least-error, held out, mean over k"
    if data is None:
        yield skipped(title, "no --data folder")
        return
    means, seconds = [], np.zeros(len(_COMPARED))
    for path in sorted((data / "tables").glob("*.csv")):
        roles: Any = ("speaker", {"split": "ignore"}) if path.stem == "vowel" else ()
        rows = tables.dataset(tables.read_table(path), "class", *roles)
        pair, errors = splits.closest_pair(rows), []
        for seed in rng.integers(1 << 31, size=5):
            split = splits.table_split(rows, pair["first"], pair["second"], 5000, seed)
            for number, method in enumerate(_COMPARED):
                start = time.perf_counter()
                errors.append(table_path(*split, method).held_out.error[1:].mean())
                seconds[number] += time.perf_counter() - start
        means.append(np.reshape(errors, (-1, len(_COMPARED))).mean(axis=0))
        yield _gain(f"{title}: {path.stem}", means[-1], None)
    ours, better = np.mean(means, axis=0)[0], np.array(means)[:, 1:].min(axis=1).mean()
    yield Result(
        f"{title}: mean of the tables",
        f"{ours:.2%}",
        f"the better for each table: {better:.2%}",
        f"{ours / better:.2f}×",
        "≤ 0.92×",
        bool(ours <= 0.92 * better),
    )
    ours, _, slides = (Cost(each / 5 / len(means)) for each in seconds)
    yield within(
        "least-error path from rows, mean of the tables", ours, "discriminative", slides, 8
    )


def _level_limit(rng: np.random.Generator) -> Iterator[Result]:
    x = rng.integers(100, size=(500, 100))
    yield Result(
        "Chow-Liu tree at its limit of 10,000 levels", str(measure(lambda: chow_liu_tree(x), 1))
    )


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


def _gaussian_pair(d: int, rng: np.random.Generator, rows: int = 0) -> tuple[Gaussian, Gaussian]:
    p, q = (Gaussian.fit(rng.normal(size=(rows or 3 * d, d))) for _ in "pq")
    return p, q


def _sparse_pair(d: int, rng: np.random.Generator) -> tuple[Gaussian, Gaussian]:
    """Graphical models that share about four links a variable, and each have two of their own."""

    def links(count: int) -> np.ndarray:
        upper = np.triu(rng.normal(size=(d, d)) * (rng.random((d, d)) < count / d), 1)
        return upper + upper.T

    def one(precision: np.ndarray) -> Gaussian:
        cov = np.linalg.inv(precision + np.eye(d) * (0.4 - np.linalg.eigvalsh(precision)[0]))
        return Gaussian(rng.normal(size=d) * np.sqrt(np.diag(cov) / d) / 2, cov)

    shared = links(4)
    return one(shared + links(2) / 2), one(shared + links(2) / 2)


def _tree_sample(n: int, d: int, levels: int, rng: np.random.Generator) -> np.ndarray:
    """Each column copies an earlier one in some of its rows."""
    x = rng.integers(levels, size=(d, n), dtype=np.uint8)
    for j in range(1, d):
        np.copyto(x[j], x[rng.integers(j)], where=rng.random(n) < rng.uniform(0.2, 0.7))
    return np.ascontiguousarray(x.T)
