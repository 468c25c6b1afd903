"""What the experiments say."""

from lrcore.experiment.rejection import RowFacts
from lrcore.experiment.runs import GATES
from lrcore.helpers.probabilities import LEVEL
from lrcore.significance import Comparison
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, in_html, percent, percents
from pages.boards.kit.theme import CHOW_LIU, CORRECTED, CYCLE, PLAIN, TRUTH

SOURCES = {
    "vowels": "Vowels (real speech)",
    "words": "Words (simulated)",
    "gaussians": "Gaussian classes (simulated)",
    "own": "Your data",
}
_BUILT_IN = "An illustration, not evidence: the bias is built in."
ABOUT = {
    "vowels": "Deterding's vowels, each speaker scored by Gaussians fitted to the others.",
    "words": f"Simulated words, scored by HMMs that were trained on other words. {_BUILT_IN}",
    "gaussians": f"Gaussian classes in five dimensions, shifted for each group. {_BUILT_IN}",
    "own": "Your upload. A table of measurements is scored by Gaussians fitted to other rows.",
}
SECTIONS = {"errors": "Errors", "cycles": "Cycles", "rounds": "Rounds", "rows": "Row by row"}
KINDS = {
    "fixed": "The plain answer was wrong and the corrected one is right.",
    "broken": "The plain answer was right and the corrected one is wrong.",
    "cyclic": "No class beats all the others.",
    "still wrong": "Both answers are wrong.",
}
GATE_NAMES = {gate: "no gate" if gate is None else f"{gate:g}×" for gate in GATES}
# By whether each group has its own D.
SCOPES = {False: "the paper's", True: "ours"}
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


def group_noun(source: str) -> str:
    return "speaker" if source in ("vowels", "words") else "group"


def p_value(p: float) -> str:
    """Never rounded across the level that decides a verdict."""
    digits = 4 if abs(p - LEVEL) < 1e-3 else 2
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.{digits}g}"


def formula(result: Comparison | None, errors: int) -> str:
    """`errors` are the plain scores'."""
    counts = result and (errors, result.fixed, result.broken, errors - result.fixed + result.broken)
    before, fixed, broken, after = (f"{n:,}" for n in counts) if counts else ["…"] * 4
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
    sentences = [f"{names[apart]} <b>{_effect(x)}</b>." for apart, x in results.items()]
    if _too_few(results[False]):
        sentences.append(f"{counted(results[False].groups, noun)} are too few to rule out chance.")
    plain, *after = percents(
        results[False].before.value, *(x.after.value for x in results.values())
    )
    tiles = zip(results, after, strict=True)
    return markup.verdict(
        " ".join(sentences),
        ("plain error", plain, PLAIN.colour),
        *((SCOPES[apart], error, STYLES[apart].colour) for apart, error in tiles),
    )


def cycles_verdict(facts: RowFacts, noun: str) -> str:
    found, test = facts.rejection(), facts.cycles_against(facts.margin)
    if not found.rejected:
        return markup.verdict(
            "<b>Every labelled row has an outright winner:</b> no cycle to study."
        )
    if found.by_cycles == found.by_margin:
        finding = "no more"
    else:
        finding = "more" if found.by_cycles > found.by_margin else "fewer"
    chance = "beyond chance" if test.p_paired < LEVEL else "within chance"
    if _too_few(test):
        chance = f"too few {noun}s to be sure"
    return markup.verdict(
        f"Setting aside the {counted(found.rejected, 'cyclic row')} catches <b>{finding} errors</b>"
        f" than as many of the closest calls ({chance}: {in_html(p_value(test.p_paired))}).",
        ("by cycles", f"{found.by_cycles:,}", CYCLE.colour),
        ("by margin", f"{found.by_margin:,}", PLAIN.colour),
        ("by confidence", f"{found.by_confidence:,}", CORRECTED.colour),
    )


def rounds_verdict(rounds: list[Comparison], ceiling: Comparison, later: Comparison) -> str:
    """`later` compares the first round with the last."""
    first, last, cheat = percents(
        rounds[0].after.value, rounds[-1].after.value, ceiling.after.value
    )
    return markup.verdict(
        f"Estimating D again from each round's winners <b>{_effect(later)}</b>.",
        ("one round", first),
        (f"{len(rounds)} rounds", last),
        ("true labels", cheat, TRUTH.colour),
    )


def row_verdict(row: int, truth: str, plain: str, winner: str) -> str:
    return markup.verdict(
        f"In row {row + 1:,} the truth is <b>{in_html(truth)}</b>. The plain answer is "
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
    return (
        f"{'lowers' if lower else 'raises'} the error"
        if _too_few(result)
        else "makes no clear difference"
    )


def _too_few(result: Comparison) -> bool:
    return result.groups > 0 and 2 / 2 ** min(result.groups, 64) >= LEVEL
