"""What the slides claim of forests: tried with exact errors, and on handwritten digits."""

from itertools import combinations

import numpy as np

from lrcore import digits
from lrcore.classes.error import error_bounds
from lrcore.classes.gaussian import expected_log_ratio
from lrcore.examples import FOREST_EXAMPLES, random_pair
from lrcore.forests.path import ForestPath, forest_path
from lrcore.significance import compare
from pages.boards.claims.verdicts import (
    ROUNDING,
    SEEDS,
    SPLITS,
    Case,
    Claim,
    Quantity,
    Setting,
    Trial,
    always,
    gain,
    lower,
    mostly,
    usually_lower,
)
from pages.boards.kit import cache
from pages.boards.kit.text import number, percent

Linked = tuple[ForestPath, Setting]  # a path, and the link that shows it

TITLE = "Discriminative forests"
DIM, TINY, FEW = 12, 4, 4  # variables; variables in a search of every forest; edges
PAIR, FEW_OF_PIXELS = (4, 9), 10
EXAMPLES = {
    "block": "one block differs",
    "trees": "strong edges are shared",
    "redundant": "variables are near-copies",
}
METHODS = "chow-liu", "discriminative"
ERRORS = Quantity("Pr(err), Chow-Liu → discriminative")
GROWING = Quantity("Pr(err), with fewer edges → with more")
CAPTURED = Quantity("Ĵ", in_percent=False)
BAYES = Quantity("Pr(err) of the Bayes test")


@cache.remembered
def claims() -> list[Claim]:
    linked = [_random(DIM, seed) for seed in SEEDS]
    basis = f"Exact, on {len(SEEDS)} random pairs of {DIM} variables"
    return [
        Claim(
            "discriminative",
            "They err less than Chow-Liu's.",
            f"Slide 19. With {FEW} edges a class. {basis}, and on three examples",
            [
                *(always(x, ERRORS, [_errs_less(*_example(name))]) for name, x in EXAMPLES.items()),
                usually_lower("the classes are random", ERRORS, [_errs_less(*x) for x in linked]),
            ],
        ),
        Claim(
            "handwriting",
            "They do so on real data too.",
            "Slide 19, implied. "
            f"Handwritten {PAIR[0]} against {PAIR[1]}, on {len(SPLITS)} splits. A split's gain "
            "must be beyond chance",
            _on_digits(),
        ),
        Claim(
            "sum",
            "Ĵ is a sum over nodes and edges.",
            f"Equation 8. {basis}, at every k",
            [always("the classes are random", CAPTURED, [_adds_up(*x) for x in linked])],
        ),
        Claim(
            "kruskal",
            "Kruskal finds the forests of largest Ĵ.",
            f"Slide 12. Against every forest of at most k edges, on {len(SEEDS)} pairs "
            f"of {TINY} variables",
            [
                _optimal("each forest has its own pass", "discriminative"),
                _optimal("one pass fills both, as on the slides", "joint"),
            ],
        ),
        Claim(
            "larger-j",
            "A larger Ĵ means a lower error.",
            f"Slide 9, implied. {basis}. Each step of k raises Ĵ",
            [
                usually_lower(
                    "whole forests are set against no edges",
                    GROWING,
                    [_follows_j(path, link, 0, path.stop) for path, link in linked],
                ),
                always("one edge is added at a time", GROWING, [_worst_step(*x) for x in linked]),
            ],
        ),
        Claim(
            "bounds",
            "J bounds the error from both sides.",
            "Equation 7. The Bayes test with the true J. "
            f"{basis}, and on two pairs of discrete classes",
            [
                always("the classes are Gaussian", BAYES, [_bounded(*x) for x in linked]),
                always(
                    "they are discrete",
                    BAYES,
                    [_bounded(*_example(name)) for name in ("binary", "lopsided")],
                ),
            ],
        ),
    ]


def _random(dim: int, seed: int, method: str = "discriminative") -> Linked:
    setting = {"view": "forests", "source": "random", "dim": dim, "seed": seed, "method": method}
    return forest_path(*random_pair(dim, seed), method), setting | {"panel": "divergence"}


def _example(name: str) -> Linked:
    return forest_path(*FOREST_EXAMPLES[name].make()), {"view": "forests", "source": name}


def _errs_less(path: ForestPath, setting: Setting) -> Trial:
    chow_liu = forest_path(path.p, path.q, "chow-liu")
    return lower((chow_liu.error[FEW], path.error[FEW]), setting | {"k": FEW})


def _on_digits() -> list[Case]:
    sizes = {FEW_OF_PIXELS: "the edges are few", digits.WHOLE_TREE: "the trees are whole"}
    trials: dict[int, list[Trial]] = {k: [] for k in sizes}
    for seed in SPLITS:
        training, held_out = digits.split(seed, PAIR)
        games = (digits.Reader(training, x).games(held_out.ink, list(sizes)) for x in METHODS)
        for k, *both in zip(sizes, *games, strict=True):
            setting = {"view": "digits", "first": PAIR[0], "second": PAIR[1], "k": k, "seed": seed}
            result = compare(*(game.winners != held_out.labels for game in both))
            trials[k].append(gain(result, setting))
    return [mostly(when, ERRORS, trials[k]) for k, when in sizes.items()]


def _adds_up(path: ForestPath, setting: Setting) -> Trial:
    tests = map(path.models, range(DIM))
    j = [expected_log_ratio(*x, under=path.p) - expected_log_ratio(*x, under=path.q) for x in tests]
    holds = np.allclose(j, path.j_divergence, rtol=0, atol=ROUNDING)
    remark = f"by its definition it is {number(j[FEW])}"
    return Trial(holds, (path.j_divergence[FEW],), setting | {"k": FEW}, remark)


def _optimal(when: str, method: str) -> Case:
    edges = list(combinations(range(TINY), 2))
    # With four variables, the only loop of under four edges is a triangle.
    forests = [x for k in range(TINY) for x in combinations(edges, k) if len(np.unique(x)) != k]
    trials = []
    for seed in SEEDS:
        path, setting = _random(TINY, seed, method)
        totals = np.array([[sum(w[edge] for edge in x) for x in forests] for w in path.weights])
        gains = [
            totals[:, [len(x) <= k for x in forests]].max(axis=1, initial=0).sum()
            for k in range(TINY)
        ]
        best = path.j_divergence[0] + gains
        k = 1 + int(np.argmax((best - path.j_divergence)[1:].round(6)))  # where it trails most
        found = path.j_divergence[k]
        remark = f"the best forests have {number(best[k])}"
        trials.append(Trial(best[k] - found < ROUNDING, (found,), setting | {"k": k}, remark))
    return always(when, CAPTURED, trials)


def _follows_j(path: ForestPath, setting: Setting, fewer: int, more: int) -> Trial:
    trial = lower(path.error[[fewer, more]], setting | {"k": more})
    j = CAPTURED.written(path.j_divergence[[fewer, more]].tolist())
    return trial._replace(remark=f"from k = {fewer} to {more}, as Ĵ goes {j}")


def _worst_step(path: ForestPath, setting: Setting) -> Trial:
    k = int(np.diff(path.error[: path.stop + 1]).argmax())
    return _follows_j(path, setting, k, k + 1)


def _bounded(path: ForestPath, setting: Setting) -> Trial:
    low, high = error_bounds(path.true_j)
    remark = f"its bounds are {percent(low)} and {percent(high)}"
    holds = low <= path.bayes_error <= high
    return Trial(holds, (path.bayes_error,), setting | {"hidden": []}, remark)
