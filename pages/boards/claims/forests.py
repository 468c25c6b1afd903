"""What the slides claim of forests. Every error is exact."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from lrcore.classes.discrete import Discrete
from lrcore.classes.error import error_bounds
from lrcore.classes.gaussian import expected_log_ratio
from lrcore.examples import FOREST_EXAMPLES, random_pair
from lrcore.forests.path import ForestPath, forest_path
from pages.boards.claims.verdicts import (
    ROUNDING,
    SEEDS,
    Case,
    Claim,
    Setting,
    always,
    change,
    usually_lower,
)
from pages.boards.kit import cache

DIM, TINY = 12, 4
EXAMPLES = {
    "block": "one block differs",
    "trees": "strong edges are shared",
    "redundant": "variables are near-copies",
}
RANDOM = "the classes are random"
# The upper bound fails when one outcome is all but impossible in one class and the rest are alike.
LOPSIDED = Discrete(np.ones((2, 2))), Discrete([[1e-40, 1.0], [1.0, 1.0]])


@cache.remembered
def claims() -> list[Claim]:
    pairs = [random_pair(DIM, seed) for seed in SEEDS]
    paths = [forest_path(p, q) for p, q in pairs]
    errors = [(_mean_error(forest_path(x.p, x.q, "chow-liu")), _mean_error(x)) for x in paths]
    basis = f"Exact, on {len(SEEDS)} random pairs of {DIM} variables"
    return [
        Claim(
            "discriminative",
            "They err less than Chow-Liu's.",
            "Slide 19",
            f"The mean error over k, Chow-Liu's first. {basis}, and on three examples",
            [*map(_example, EXAMPLES), usually_lower(RANDOM, errors, _random(DIM))],
        ),
        Claim(
            "sum",
            "Ĵ is a sum over nodes and edges.",
            "Equation 8",
            f"{basis}, at every k",
            [always(RANDOM, [*map(_adds_up, paths)], "add up", _with_j)],
        ),
        Claim(
            "kruskal",
            "Kruskal finds the forests of largest Ĵ.",
            "Slide 12",
            f"Against every forest of at most k edges, on {len(SEEDS)} pairs of {TINY} variables",
            [
                _optimal("each forest has its own pass", "discriminative"),
                _optimal("one pass fills both, as on the slides", "joint"),
            ],
        ),
        Claim(
            "larger-j",
            "A larger Ĵ means a lower error.",
            "Slide 9, implied",
            f"{basis}. Each step of k raises Ĵ",
            _follows_j(paths),
        ),
        Claim(
            "bounds",
            "J bounds the error from both sides.",
            "Equation 7",
            f"The Bayes test with the true J. {basis}, and on two pairs of discrete classes",
            [
                always("the classes are Gaussian", [*map(_bounded, paths)], "lie inside", _with_j),
                _discrete_bounds(),
            ],
        ),
    ]


def _random(dim: int, **fields: object) -> Callable[[int], Setting]:
    return lambda seed: {"view": "forests", "source": "random", "dim": dim, "seed": seed} | fields


def _with_j(seed: int) -> Setting:
    return _random(DIM, panel="divergence")(seed)


def _mean_error(path: ForestPath) -> float:
    return float(np.mean(path.error[1:]))


def _example(name: str) -> Case:
    p, q = FOREST_EXAMPLES[name].make()
    before, after = (_mean_error(forest_path(p, q, x)) for x in ("chow-liu", "discriminative"))
    setting = {"view": "forests", "source": name}
    return Case(
        EXAMPLES[name], after < before - ROUNDING, change(before, after), "mean error", setting
    )


def _adds_up(path: ForestPath) -> bool:
    tests = map(path.models, range(path.p.dim))
    j = [expected_log_ratio(*x, under=path.p) - expected_log_ratio(*x, under=path.q) for x in tests]
    return np.allclose(j, path.j_divergence, rtol=0, atol=ROUNDING)


def _optimal(when: str, method: str) -> Case:
    edges = list(combinations(range(TINY), 2))
    # Under four edges, the only loop is a triangle.
    forests = [
        chosen
        for k in range(TINY)
        for chosen in combinations(edges, k)
        if len({node for edge in chosen for node in edge}) > k or not k
    ]
    found = []
    for seed in SEEDS:
        path = forest_path(*random_pair(TINY, seed), method)
        totals = np.array([[sum(w[edge] for edge in x) for x in forests] for w in path.weights])
        best = [totals[:, [len(x) <= k for x in forests]].max(axis=1).sum() for k in range(TINY)]
        found.append(np.allclose(path.j_divergence - path.j_divergence[0], best, 0, ROUNDING))
    return always(when, found, "are the best at every k", _random(TINY, method=method))


def _follows_j(paths: list[ForestPath]) -> list[Case]:
    curves = [np.asarray(path.error)[: path.stop + 1] for path in paths]
    ends = [(curve[0], curve[-1]) for curve in curves]
    falls = [(np.diff(curve) < ROUNDING).all() for curve in curves]
    return [
        usually_lower("whole forests are set against no edges", ends, _with_j),
        always("one edge is added at a time", falls, "never see the error rise", _with_j),
    ]


def _bounded(path: ForestPath) -> bool:
    lower, upper = error_bounds(path.true_j)
    return lower <= path.bayes_error <= upper


def _discrete_bounds() -> Case:
    paths = [forest_path(*FOREST_EXAMPLES["binary"].make()), forest_path(*LOPSIDED)]
    case = always(
        "they are discrete",
        [*map(_bounded, paths)],
        "lie inside",
        lambda _: {"view": "forests", "source": "binary"},
    )
    error, upper = paths[1].bayes_error, error_bounds(paths[1].true_j)[1]
    table = f"a lopsided 2 × 2 table errs {error:.1%}, and its upper bound is {upper:.1%}"
    return case._replace(detail=f"{case.detail}: {table}")
