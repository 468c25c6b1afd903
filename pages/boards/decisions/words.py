"""What /decisions says: its formulas and its verdict."""

import numpy as np

from lrcore.helpers.checks import check_prior
from pages.boards.decisions.decay import exponents
from pages.boards.decisions.panels import Curve
from pages.boards.decisions.picture import evidence_at, patient
from pages.boards.decisions.settings import Settings
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, explained, number, percent
from pages.boards.kit.theme import P, Q

_ABOUT_EQUAL = 0.005  # costs that differ by this share

SYMBOLS = {
    "i, j": "The two classes. Class i, the ill, is blue and solid; j, the well, orange and dashed.",
    "likelihood ratio": "How many times likelier the reading is for the ill than for the well.",
    "evidence": "The logarithm of the likelihood ratio. Over several readings, it adds up.",
    "threshold": "The test says ill when the evidence is above it.",
    "Bayes' threshold": "The one with the least expected cost, if the models are right.",
    "Neyman-Pearson": "The threshold that finds the most ill people at a set rate of false alarms.",
    "ROC": "The share of the ill found against the share of the well alarmed, over all thresholds.",
    "Pr(err)": "The probability of either mistake.",
    "C": "The Chernoff information: with right models and Bayes' threshold, Pr(err) falls as "
    "exp(−nC) in the long run.",
    "Bhattacharyya bound": "A looser bound, in closed form. It is Chernoff's for equal spreads.",
    "Stein's rate": "With false alarms held fixed, misses fall as exp(−n D(j‖i)) in the long run.",
}


def bayes_rule(prior: float, evidence: float) -> str:
    """Bayes' rule in odds, where `evidence` is the log-likelihood ratio."""
    before = check_prior(prior)
    return markup.formula(
        Term(r"\frac{P(\text{ill})}{P(\text{well})}", _odds(before), "prior odds"),
        r"\times",
        Term(r"\frac{p(x|\text{ill})}{p(x|\text{well})}", _odds(evidence), "likelihood ratio"),
        "=",
        Term(
            r"\frac{P(\text{ill}|x)}{P(\text{well}|x)}", _odds(before + evidence), "posterior odds"
        ),
    )


def _odds(log_odds: float) -> str:
    if abs(log_odds) > np.log(10_000):
        written = "10,000+"
    else:
        times = np.exp(abs(log_odds))
        written = f"{times:.2g}" if times < 99 else f"{times:,.0f}"
    return f"{written} : 1" if log_odds >= 0 else f"1 : {written}"


def chernoff_bound(now: Settings, at: Curve) -> str:
    error = now.stakes.cost(at)
    exponent = exponents(now.world).chernoff
    bound = np.exp(-now.count * exponent)
    return markup.formula(
        Term(r"\Pr(\text{err})", percent(error), "this test"),
        r"\le" if error <= bound else ">",
        Term(r"e^{-nC}", percent(bound), "Chernoff bound"),
        r"\quad",
        Term("C", number(exponent), "nats a reading"),
    )


def verdict(now: Settings, at: Curve, bayes: Curve) -> str:
    cost = now.stakes.cost(at)
    numbers = [
        ("missed", percent(at.miss, 1), P.colour),
        ("false alarms", percent(at.false_alarm, 1), Q.colour),
    ]
    if now.section == "one":
        sentence = _one_reading(now, at, bayes)
        numbers.append(("cost a case", number(cost), "transparent"))
    else:
        readings = counted(now.count, "independent reading")
        sentence = f"With {readings}, this test misjudges <b>{percent(cost)}</b> of people."
        if now.rule != "bayes":
            sentence += f" [Bayes' threshold] would misjudge {percent(now.stakes.cost(bayes))}."
    if now.model == "fitted":
        sentence += " These models are one draw."
    return markup.verdict(explained(sentence, SYMBOLS), *numbers)


def _one_reading(now: Settings, at: Curve, bayes: Curve) -> str:
    least = now.stakes.cost(bayes)
    excess = now.stakes.cost(at) - least
    if now.rule == "bayes":
        how = "is the cheapest " + ("there is" if now.model == "exact" else "for right models")
    elif abs(excess) <= _ABOUT_EQUAL * least:
        how = "costs about as much as [Bayes' threshold]"
    else:
        way = "more" if excess > 0 else "less"
        how = f"costs {number(abs(excess))} {way} than [Bayes' threshold]"
    evidence = evidence_at(now, patient(now))
    called = "ill" if evidence > at.threshold else "well"
    return (
        f"Patient x is <b>called {called}</b>: their [evidence] is {number(evidence, digits=2)}, "
        f"against a [threshold] of {number(at.threshold, digits=2)}, which {how}."
    )
