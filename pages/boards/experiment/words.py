"""What the experiments say."""

from math import isfinite

from lrcore.experiment.rejection import RowFacts
from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import Comparison
from lrcore.sources import Task
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, in_html, percent, percents
from pages.boards.kit.theme import CHOW_LIU, CORRECTED, CYCLE, PLAIN, TRUTH

SOURCES = {
    "vowels": "Vowels (real speech)",
    "digits": "Digits (real handwriting)",
    "words": "Words (simulated)",
    "gaussians": "Gaussian classes (simulated)",
    "own": "Your data",
}
_BUILT_IN = "An illustration, not evidence: the bias is built in."
ABOUT = {
    "vowels": "Deterding's vowels, each speaker scored by Gaussians fitted to the others.",
    "digits": "Held-out digits in another pen, scored by a Chow-Liu tree for each digit.",
    "words": f"Simulated words, scored by HMMs that were trained on other words. {_BUILT_IN}",
    "gaussians": f"Gaussian classes in five dimensions, shifted for each group. {_BUILT_IN}",
    "own": "Your upload. Features are scored by models fitted to other rows, at equal priors: "
    "Gaussians where they can be, or else Chow-Liu trees.",
}
PENDING = markup.verdict("No result yet.")  # whether work is under way is for the page to say
SECTIONS = {"errors": "Errors", "cycles": "Cycles", "rounds": "Rounds", "rows": "Row by row"}
KINDS = {
    "fixed": "The plain answer was wrong and the corrected one is right.",
    "broken": "The plain answer was right and the corrected one is wrong.",
    "cyclic": "No class beats all the others.",
    "still wrong": "Both answers are wrong.",
}
# By whether each group has its own D.
SCOPES = {False: "The paper's", True: "Ours"}
STYLES = {False: CORRECTED, True: CHOW_LIU._replace(dash="solid")}
SYMBOLS = {
    "Plain": "no correction: choose the class with the largest score, its log-likelihood.",
    "D": "the correction. Class i beats j when its score leads by more than ½ (D(i‖j) − D(j‖i)), "
    "where D(i‖j) is its mean lead over j on rows of class i. The paper has one D for all rows; "
    "ours is one for each speaker or group.",
    "First pass": "the plain answers, used as labels to estimate D. No true label is needed.",
    "Gate": "only easily confused pairs are corrected. 1× admits a pair as close as a typical "
    "class is to its nearest neighbour. The paper has a gate, but does not say how wide.",
    "Sequential": "the winner stays on. Tree is a knockout; World Cup is eight sequential groups, "
    "then a tree; RANDn takes the class that wins most of n passes in random orders.",
    "Skip and break": "on meeting a cycle, start afresh, or drop its least likely class. The "
    "paper does not say how it detects cycles, so its counts and ours differ in kind.",
    "Cyclic row": "no class beats all the others. Its top cycle is the smallest set of classes "
    "that beats the rest, and a triangle is three classes that beat each other in a ring.",
    "2^H": "H is the entropy of a row's winners over random orders; 1 means order never matters.",
    "Margin": "how far the largest plain score leads the next.",
    "Confidence": "1 / Σ exp(−lead) over the winner's matches: its posterior when D is 0.",
    "p": "the chance of so large a difference between two equally good methods. A speaker's rows "
    "err together, so p and the 95% intervals are over speakers or groups, where there are any. "
    "The paper's test takes all rows as independent.",
}


def p_value(p: float) -> str:
    """Never rounded across the level that decides a verdict."""
    digits = 4 if abs(p - LEVEL) < 1e-3 else 2
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.{digits}g}"


def size(task: Task, noun: str) -> str:
    said = f"{counted(len(task.labels), 'row')}, {counted(len(task.classes), 'class', 'classes')}"
    return f"{said}, {counted(task.group_count, noun)}" if task.group_count else said


def formula(result: Comparison | None = None, labelled: int = 0) -> str:
    before = fixed = broken = after = "…"
    if result:
        before, after = (f"{x.value * labelled:,.0f}" for x in (result.before, result.after))
        fixed, broken = f"{result.fixed:,}", f"{result.broken:,}"
    return markup.formula(
        Term(r"\text{errors}", before, "plain", PLAIN.colour),
        "-",
        Term(r"\text{fixed}", fixed),
        "+",
        Term(r"\text{broken}", broken),
        "=",
        Term(r"\text{errors}", after, "corrected"),
    )


def errors_verdict(results: dict[bool, Comparison], noun: str) -> str:
    names = {False: "The paper's correction", True: f"Ours, one for each {noun},"}
    sentences = [f"{names[scope]} <b>{_effect(x)}</b>." for scope, x in results.items()]
    if _too_few(results[False]):
        sentences.append(f"{counted(results[False].groups, noun)} are too few to rule out chance.")
    plain, *after = percents(
        results[False].before.value, *(x.after.value for x in results.values())
    )
    tiles = zip(results, after, strict=True)
    return markup.verdict(
        " ".join(sentences),
        ("plain error", plain, PLAIN.colour),
        *((SCOPES[scope].lower(), error, STYLES[scope].colour) for scope, error in tiles),
    )


def cycles_verdict(facts: RowFacts, noun: str) -> str:
    found = facts.rejection()
    if not found.rejected:
        return markup.verdict(
            "<b>Every labelled row has an outright winner:</b> no cycle to study."
        )
    cyclic, rest = facts.cyclic_errors()
    test = facts.cycles_against(facts.margin)
    gap = found.by_cycles - found.by_margin
    finding = "more" if gap > 0 else "fewer" if gap else "no more"
    chance = "beyond chance" if test.p_paired < LEVEL else "within chance"
    if _too_few(test):
        chance = f"too few {noun}s to be sure"
    return markup.verdict(
        f"Of {counted(found.rejected, 'cyclic row')}, <b>{percent(cyclic.value, 1)} are wrong</b>"
        + (f", against {percent(rest.value, 1)} of the rest" if isfinite(rest.value) else "")
        + f". Setting them aside catches <b>{finding} errors</b> than as many of the closest calls "
        f"({chance}: {in_html(p_value(test.p_paired))}).",
        ("caught by cycles", f"{found.by_cycles:,}", CYCLE.colour),
        ("by margin", f"{found.by_margin:,}", PLAIN.colour),
        ("by confidence", f"{found.by_confidence:,}", CORRECTED.colour),
    )


def rounds_verdict(later: Comparison, rounds: int, ceiling: float) -> str:
    """`later` compares the first round with the last."""
    first, last, cheat = percents(later.before.value, later.after.value, ceiling)
    return markup.verdict(
        f"Under RAND1000, estimating D again from each round's winners <b>{_effect(later)}</b>.",
        ("one round", first),
        (f"{rounds} rounds", last),
        ("true labels", cheat, TRUTH.colour),
    )


def row_verdict(number: int, truth: str, plain: str, winner: str) -> str:
    return markup.verdict(
        f"In row {number:,} the truth is <b>{in_html(truth)}</b>. The plain answer is "
        f"<b>{in_html(plain)}</b>; the corrected tournament picks <b>{in_html(winner)}</b>."
    )


def with_test(result: Comparison) -> str:
    return f"{percent(result.after.value)}, {p_value(result.p_paired)}"


def _effect(result: Comparison) -> str:
    if result.fixed == result.broken:
        return "leaves the error as it is"
    lower = result.fixed > result.broken
    if result.p_paired < LEVEL:
        return "helps" if lower else "hurts"
    if _too_few(result):
        return "lowers the error" if lower else "raises the error"
    return "makes no clear difference"


def _too_few(result: Comparison) -> bool:
    """Whether the test could not have come out significant: its least p is 2 / 2^groups."""
    return result.groups > 0 and 2 * 0.5**result.groups >= LEVEL
