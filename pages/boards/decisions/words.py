"""What /decisions says: its formulas, its verdict and its script."""

import numpy as np

from pages.boards.decisions.panels import Curve
from pages.boards.decisions.settings import Settings, threshold
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import explained, number, percent
from pages.boards.kit.theme import P, Q

SYMBOLS = {
    "i, j": "The two classes. Class i, the ill, is blue and solid; j, the well, orange and dashed.",
    "likelihood ratio": "How many times likelier the reading is for the ill than for the well.",
    "threshold": "The test says ill when the log-likelihood ratio is above it.",
    "Bayes' threshold": "The one with the least expected cost, if the models are right.",
    "Neyman-Pearson": "The threshold that finds the most ill people at a set rate of false alarms.",
    "ROC": "The share of the ill found against the share of the well alarmed, over all thresholds.",
    "Pr(err)": "The probability of either mistake, at Bayes' threshold for equal costs.",
    "C": "The Chernoff information: with right models, Pr(err) falls as exp(−nC) in the long run.",
    "Bhattacharyya bound": "A looser bound, in closed form. It is Chernoff's for equal spreads.",
    "Stein's rate": "With false alarms held fixed, misses fall as exp(−n D(j‖i)) in the long run.",
}


def bayes_rule(prior: float, evidence: float) -> str:
    """Bayes' rule in odds, where `evidence` is the log-likelihood ratio."""
    before = np.log(prior / (1 - prior))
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
    times = np.exp(min(abs(log_odds), 10))
    written = f"{times:.2g}" if times < 99 else f"{times:,.0f}" if times < 1e4 else "10,000+"
    return f"{written} : 1" if log_odds >= 0 else f"1 : {written}"


def chernoff_bound(now: Settings, error: float, exponent: float) -> str:
    bound = np.exp(-now.count * exponent)
    return markup.formula(
        Term(r"\Pr(\text{err})", percent(error), "exact"),
        r"\le" if error <= bound else ">",
        Term(r"e^{-nC}", percent(bound), "Chernoff bound"),
        r"\quad",
        Term("C", number(exponent), "nats a reading"),
    )


def verdict(now: Settings, at: Curve, bayes: Curve, evidence: float) -> str:
    stakes = now.stakes
    cost, usual = stakes.cost(at), stakes.cost(bayes)
    if now.section == "many":
        start = f"With {now.count} independent readings" if now.count > 1 else "With one reading"
        sentence = f"{start}, this test misjudges <b>{percent(cost)}</b> of people."
    else:
        if abs(cost - usual) <= 0.005 * usual:
            right = now.model == "exact"
            how = "the cheapest there is" if right else "the cheapest if the models were right"
            how = how if now.rule == "bayes" else "which costs about as much as [Bayes' threshold]"
        else:
            gap, way = number(abs(cost - usual)), "more" if cost > usual else "less"
            how = f"which costs {gap} {way} than [Bayes' threshold]"
        called = "ill" if evidence > at.threshold else "well"
        sentence = f"Patient x is <b>called {called}</b> by this threshold, {how}."
    numbers = [("missed", percent(at.miss, 1), P.colour)]
    numbers.append(("false alarms", percent(at.false_alarm, 1), Q.colour))
    third = [("cost a case", number(cost), "transparent")] * (now.section == "one")
    return markup.verdict(explained(sentence, SYMBOLS), *numbers, *third)


def script(now: Settings) -> str:
    if now.source == "random":
        classes = f"p, q = lrcore.examples.random_pair({now.dim}, seed={now.seed})"
    else:
        classes = "p = lrcore.{!r}\nq = lrcore.{!r}".format(*now.pair.classes())
    models = {
        "exact": "p, q",
        "shifted": f"lrcore.offsets.shifted_models(p, q, shift={now.shift})",
        "diagonal": "lrcore.offsets.diagonal_models(p, q)",
        "fitted": f"lrcore.offsets.fitted_models(p, q, {now.samples}, seed={now.seed})",
    }[now.model]
    chosen = {
        "bayes": f"lrcore.ratio_test.bayes_threshold{tuple(now.stakes)}",
        "neyman-pearson": f"test.threshold_at({now.level})",
        "hand": str(threshold(now)),
    }[now.rule]
    return f"""import lrcore

{classes}
models = {models}
test = lrcore.RatioTest(p, q, models, observations={now.count})
threshold = {chosen}
miss, false_alarm = test.rates(threshold)

print("Threshold", threshold)
print("Missed", miss)
print("False alarms", false_alarm)
print("Area under the ROC", test.auc)
print("Chernoff information", lrcore.chernoff_information(p, q))
"""
