"""What /forests says at each k."""

from collections.abc import Sequence

import numpy as np

from lrcore.forests.path import Score
from lrcore.significance import compare
from pages.boards.forests.curves import Mine
from pages.boards.forests.study import OURS, STYLES, TITLES, Study, held_groups, path
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Note
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, explained, number, percents

SYMBOLS = {
    "i, j": "The two classes, the slides' p and q: i is blue and solid, j orange and dashed.",
    "forest": "A model of one class that keeps only the dependences along its edges, with no loop.",
    "k": "The most edges that each class's forest may have. At 0 the test is naive Bayes.",
    "J": "D(i‖j) + D(j‖i): how far apart the true classes are, in nats.",
    "Ĵ": "How far apart the forests' log-ratio puts the two classes, on average. It can exceed J.",
    "ψ": "What an edge adds to Ĵ. Discriminative learning ranks edges by it.",
    "wₛₜ": "The slides' weight of the pair s, t: the best of ψᵢ, ψⱼ and ψᵢ + ψⱼ, as the edge joins "
    "i's forest, j's or both. There is no room where it would close a loop, or is in already.",
    "Chow-Liu": "Fits each class alone: it ranks edges by their mutual information within it.",
    "Joint": "The slides' own procedure: one pass of Kruskal's algorithm over wₛₜ.",
    "Least-error": "Ours, not the paper's: it adds the edges that most lower the error itself.",
    "Pr(err)": "The chance of naming the wrong class, with equal priors. It is exact, not sampled.",
    "Best possible": "The Bayes test, which knows the true classes. No test errs less.",
    "J bounds": "Limits from J on the Bayes test's error, not on a forest's. The upper one holds "
    "only for Gaussian classes.",
    "validation": "Five-fold cross-validation within the training rows. It never sees the others.",
    "ROC": "The share of i found against the share of j mistaken for i, over all thresholds.",
    "AUC": "The area under the ROC: the chance that a row of i outscores a row of j.",
}
_WHOSE = {
    "chow-liu": "Chow-Liu",
    "discriminative": "discriminative",
    "joint": "joint",
    OURS: "our least-error",
    "hand": "your",
}


@cache.remembered
def notes(
    study: Study, compared: tuple[str, str], ks: Sequence[int], validated: bool, mine: Mine
) -> tuple[Note, Note]:
    """The second graph's formula and the verdict on the two graphs, with a frame for each k."""

    def scores(method: str) -> list[Score]:
        if mine and method == "hand":
            return [mine[1]] * len(ks)
        both = path(study, method).j_divergence[list(ks)], study.errors(method)[list(ks)]
        return list(map(Score, *both))

    first, second = map(scores, compared)
    start, colour = path(study, "chow-liu").j_divergence[0], STYLES[compared[1]].colour
    formulas = [
        markup.formula(
            Term(r"\hat J", number(j), "separation", colour),
            "=",
            Term(r"\hat J_0", number(start), "no edges"),
            "+",
            Term(r"\sum \psi_{st}", number(j - start), "each\u00a0edge's\u00a0part"),
        )
        for j, _ in second
    ]
    verdicts = [
        _verdict(study, compared, k, (a.error, b.error), validated, mine)
        for k, a, b in zip(ks, first, second, strict=True)
    ]
    return Note("formula", formulas, "formula", "k"), Note("verdict", verdicts, "verdict", "k")


def _verdict(
    study: Study,
    compared: tuple[str, str],
    k: int,
    errors: tuple[float, float],
    validated: bool,
    mine: Mine,
) -> str:
    bayes = study.bayes_error
    written = percents(*errors, *([] if bayes is None else [bayes]))
    winner, loser = compared[::-1] if errors[1] < errors[0] else compared
    outcome = f"<b>{_WHOSE[winner]} forests err less</b> than {_WHOSE[loser]} ones"
    if written[0] == written[1]:
        outcome = "<b>the two tie</b>"
    elif study.split:
        before, after = (_wrong(study, method)[k] for method in compared)
        if compare(before, after, held_groups(study)).p_paired > 0.05:
            outcome = "<b>the difference is within chance</b>"
    found = path(study, compared[not mine])
    sentence, whose = f"At k\u00a0=\u00a0{k}, {outcome}.", _WHOSE[found.method]
    if mine:
        sentence = (
            f"With {counted(mine[0], 'edge')} against Kruskal at k\u00a0=\u00a0{k}, {outcome}."
        )
        sentence += f" Kruskal's [Ĵ] is {number(found.j_divergence[k])}."
    elif study.split and validated:
        sentence += f" For {whose} forests, [validation] chose k\u00a0=\u00a0{found.chosen_k}."
    elif not study.split and found.stop <= min(k, study.dim - 2) and found.method != OURS:
        sentence += (
            f" Past k\u00a0=\u00a0{found.stop}, {whose} learning finds no edge that adds to [Ĵ]."
        )
    tiles = [
        (_short(method), x, STYLES[method].colour)
        for method, x in zip(compared, written, strict=False)
    ]
    tiles += [("best possible", x, "transparent") for x in written[2:]]
    return markup.verdict(explained(sentence, SYMBOLS), *tiles)


def _short(method: str) -> str:
    return {OURS: "ours", "hand": "yours"}.get(method, TITLES[method])


@cache.remembered
def _wrong(study: Study, method: str) -> np.ndarray:
    return path(study, method).held_out.wrong
