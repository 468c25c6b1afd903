"""Every symbol on screen, with its meaning in one line."""

import re
from html import escape

CORRECTION = {
    "i, j": "The two classes. Class i is blue and solid, class j orange and dashed.",
    "μ, Σ": "A class's mean and covariance. Δ is μᵢ − μⱼ, tr the trace and |Σ| the determinant.",
    "D(i‖j)": "KL divergence: the mean evidence for i over j, in nats, on data from class i.",
    "D(j‖i)": "KL divergence: the mean evidence for j over i, in nats, on data from class j.",
    "Dᵢⱼ": "Half the difference of the two divergences. Positive when class i is the wider.",
    "D̂ᵢⱼ": "Dᵢⱼ for the models' log-ratio, averaged over true data. The paper subtracts it.",
    "L̂ᵢⱼ": "The models' log-likelihood ratio at a point: ln p̂(x|i) − ln p̂(x|j).",
    "Rᵢⱼ": "The log prior odds, ln P(i) − ln P(j).",
    "Sᵢⱼ": "The score of a match: class i wins when it is positive.",
    "α*": "The offset that brings the models' score closest to the true one, in least squares.",
    "offset": "A constant added to the score before it is compared with zero.",
    "Pr(err)": "The probability that a test picks the wrong class.",
    "Bayes": "The test that knows the true densities. No test has a lower error.",
}
GAME = {name: CORRECTION[name] for name in ("Dᵢⱼ", "Sᵢⱼ", "Pr(err)")} | {
    "cycle": "Classes that beat each other in a ring, as in rock, paper, scissors.",
    "flipped": "A match that the less likely class wins, because of the correction.",
    "outright winner": "A class that beats all the others. It wins in any order of play.",
    "top cycle": "The smallest set of classes that beats every class outside it.",
    "2^H": "The typical number of winners over random orders; H is their entropy in bits.",
    "cyclic share": "The part of ‖D‖² that no bias a class can explain. Only it makes cycles.",
    "gate": "Correct a pair only if its divergence is within this multiple of the usual nearest.",
}
FORESTS = {
    "p, q": "The two classes. p is blue and solid, q orange and dashed.",
    "p̂, q̂": "Forest models of p and q: each keeps only the dependences along its edges.",
    "k": "The most edges that each forest may have. At 0 the test is naive Bayes.",
    "J": "D(p‖q) + D(q‖p): how far apart the true classes are, in nats.",
    "Ĵ": "How far apart the forests' log-ratio puts the two classes, on average. It can exceed J.",
    "ψ": "What an edge adds to Ĵ. Discriminative learning ranks edges by it.",
    "I": "Mutual information of two variables within one class. Chow-Liu ranks edges by it.",
    "Σ": "A class's covariance matrix.",
    "J bounds": "Limits from J on the Bayes error. They do not bound a forest's error.",
    "ROC": "The share of p found against the share of q mistaken for p, over all thresholds.",
    "AUC": "The area under the ROC: the chance that a row of p outscores a row of q.",
} | {name: CORRECTION[name] for name in ("Pr(err)", "Bayes")}

_MEANINGS = CORRECTION | GAME | FORESTS


def explained(html: str) -> str:
    """Turn each `[symbol]` into the symbol with its meaning on hover."""

    def tag(found: re.Match[str]) -> str:
        return f'<abbr title="{escape(_MEANINGS[found[1]])}">{found[1]}</abbr>'

    return re.sub(r"\[([^]]+)]", tag, html)
