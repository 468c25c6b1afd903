"""What /forests says at each k."""

import numpy as np

from lrcore.forests.path import LEAST_ERROR
from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import compare
from pages.boards.forests.study import STYLES, TITLES, Ready, Study
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Note
from pages.boards.kit.luck import Luck
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, explained, number, percents
from pages.boards.kit.theme import TRUTH

SYMBOLS = {
    "i, j": "The two classes, the slides' p and q: i is blue and solid, j orange and dashed.",
    "forest": "A model of one class that keeps only the dependences along its edges, with no loop.",
    "k": "The most edges that each class's forest may have. At 0 the test is naive Bayes.",
    "J": "D(i‖j) + D(j‖i): how far apart the true classes are, in nats.",
    "Ĵ": "How far apart the forests' log-ratio puts the two classes, on average. It can exceed J.",
    "draw": "One random choice of the training rows, and of the rows held out to test on.",
    "ψ": "What an edge adds to Ĵ: its mean evidence on its own class, less that on the other.",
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
    LEAST_ERROR: "our least-error",
    "hand": "your",
}
_SHORT = {LEAST_ERROR: "ours", "hand": "yours"}


def hint(study: Study) -> Note:
    said = "Point at an edge, and the Edge tab shows what it is."
    if study.is_exact:
        said += " In the second graph, click one to take it out, or two nodes to join them."
    if study.is_table and study.table.features.shape[1] > study.dim:
        said += f" Only {study.dim} of the columns are used."
    return Note("hint", f"<small>{said}</small>")


@cache.remembered
def notes(ready: Ready, ks: tuple[int, ...]) -> tuple[Note, Note]:
    """The second graph's formula and the verdict on the two graphs, with a frame for each k."""
    study, (first, second) = ready.study, ready.compared
    rival_errors = study.errors(first, list(ks))
    if ready.mine:
        separations, errors = np.transpose([ready.mine] * len(ks))
    else:
        separations = study.path(second).j_divergence[list(ks)]
        errors = study.errors(second, list(ks))
    start = study.path(first).j_divergence[0]
    formulas = [
        markup.formula(
            Term(r"\hat J", number(j), "separation", STYLES[second].colour),
            "=",
            Term(r"\hat J_0", number(start), "no edges"),
            "+",
            Term(r"\sum \psi_{st}", number(j - start), "each\u00a0edge's\u00a0part"),
        )
        for j in separations
    ]
    verdicts = [_verdict(ready, k, both) for k, *both in zip(ks, rival_errors, errors, strict=True)]
    return Note("formula", formulas, "formula", "k"), Note("verdict", verdicts, "verdict", "k")


def _verdict(ready: Ready, k: int, errors: list[float]) -> str:
    """`errors` are the two graphs' own. Once there are many draws, their mean is the verdict."""
    study, compared = ready.study, ready.compared
    labels = [_SHORT.get(method, TITLES[method]) for method in compared]
    if ready.has_draws:
        drawn = Luck(*study.drawn_errors(compared)[..., k])
        subject = f"against Chow-Liu at k = {k}, {_WHOSE[compared[1]]} learning"
        sentence = f"{drawn.sentence(subject)} This draw: {' and '.join(percents(*errors))}."
        if study.is_table and _is_chance(study, compared)[k]:
            sentence += " On so small a table, that may be chance."
        errors = [each.mean() for each in drawn]
        labels = [f"{label}, mean" for label in labels]
    else:
        where = "At" if study.is_exact else "In this draw, at"
        if ready.mine:
            where = f"With {counted(ready.size, 'edge')} against Kruskal at"
        sentence = f"{where} k = {k}, {_outcome(compared, errors)}."
    sentence = f"{sentence} {_remark(ready, k)}".replace("k = ", "k\u00a0=\u00a0")

    if not study.is_table:
        errors = [*errors, study.bayes_error]
    colours = [STYLES[method].colour for method in compared]
    tiles = zip(
        [*labels, "best possible"], percents(*errors), [*colours, TRUTH.colour], strict=False
    )
    return markup.verdict(explained(sentence, SYMBOLS), *tiles)


def _outcome(compared: tuple[str, str], errors: list[float]) -> str:
    if len(set(percents(*errors))) == 1:
        return "<b>the two tie</b>"
    winner, loser = compared[::-1] if errors[1] < errors[0] else compared
    return f"<b>{_WHOSE[winner]} forests err less</b> than {_WHOSE[loser]} forests"


def _remark(ready: Ready, k: int) -> str:
    """The one other thing worth saying of the second graph."""
    study, method = ready.study, ready.compared[1]
    if not study.is_exact:
        return _validation(study, method) if ready.is_whole else ""
    largest = study.path("discriminative")
    if method in ("joint", "hand"):
        return f"The largest [Ĵ] at this k is {number(largest.j_divergence[k])}."
    has_stopped_early = method == "discriminative" and largest.stop <= min(k, study.dim - 2)
    return f"Past k = {largest.stop}, no edge adds to [Ĵ]." if has_stopped_early else ""


def _validation(study: Study, method: str) -> str:
    k = study.learned(method).chosen_k
    with_none, with_chosen = study.errors(method, [0, k])
    caveat = ", which errs more here than no edges do" if with_chosen > with_none else ""
    return f"Its [validation] chose k = {k}{caveat}."


@cache.remembered
def _is_chance(study: Study, compared: tuple[str, str]) -> list[bool]:
    """At each k. Every draw splits the same table, so their agreement cannot rule chance out."""
    data, groups = study.table, None
    if data.groups is not None:
        groups = data.groups[data.features.index.get_indexer(study.split().held_rows.index)]
    mistakes = zip(*(study.learned(method).held_out.wrong for method in compared), strict=True)
    return [compare(before, after, groups).p_paired > LEVEL for before, after in mistakes]
