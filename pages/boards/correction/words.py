"""What the screen says."""

from lrcore.classes.gaussian import correction_terms
from lrcore.offsets import OffsetStudy
from pages.boards.correction.settings import Settings
from pages.boards.correction.study import DRAWS, applied, classes, margins, plain_error, study
from pages.boards.kit import markup
from pages.boards.kit.luck import Luck
from pages.boards.kit.markup import Term, maths
from pages.boards.kit.text import explained, number, percents
from pages.boards.kit.theme import CORRECTED, PLAIN, TRUTH

_SLIGHT = 0.002  # a change by this share of the error is next to none
_A_LITTLE = 0.05  # of the correction: if this much helps, the whole overshoots

SYMBOLS = {
    "i, j": "The two classes. Class i is blue and solid, class j orange and dashed.",
    "model": "The density that the test believes a class to have. It may be wrong.",
    "L̂ᵢⱼ": "The models' evidence for i at x: the log-likelihood ratio, ln p̂(x|i) − ln p̂(x|j).",
    "Rᵢⱼ": "The log prior odds, ln P(i) − ln P(j). With a hat, those that the test assumes.",
    "D(i‖j)": "KL divergence: i's mean margin of true evidence over j, in nats, on data from i.",
    "Dᵢⱼ": "Half of D(i‖j) − D(j‖i). In one dimension it is positive when class i is the wider; "
    "in more, shape and direction count too.",
    "D̂ᵢⱼ": "The correction: Dᵢⱼ estimated with the models' evidence. It is taken off i's score.",
    "first pass": "The paper's estimate: the plain test's own answers serve as the labels.",
    "round": "Each further round labels the data again, with the corrected test.",
    "offset": "A constant added to i's score. The correction's is −D̂ᵢⱼ.",
    "α*": "The offset that brings the models' score closest to the true one, in least squares.",
    "E[L]": "The mean of the true evidence over both classes.",
    "draw": "One set of training samples. Fitted models differ from draw to draw.",
    "μ, Σ": "A class's mean and covariance. Δ is μᵢ − μⱼ, tr the trace and det the determinant.",
    "Pr(err)": "The probability that a test picks the wrong class.",
    "Bayes": "The test that knows the true densities. No test has a lower error.",
}

HOW = explained(
    "<p><b>Three ways to estimate the correction.</b> Each averages the models' evidence for i "
    "over i's cases, and for j over j's. [D̂ᵢⱼ] is half the gap.</p>"
    "<p><b>First pass</b> is the paper's procedure. It needs no labels: a case counts as i's if "
    "the plain test says i. Each further [round] asks the corrected test instead.</p>"
    "<p><b>Models alone</b> takes the cases from the models, in closed form. It never sees the "
    "data, so it cannot notice a shift.</p>"
    "<p><b>True labels</b> uses the answers that the test is meant to find. The paper calls this "
    "cheating.</p>",
    SYMBOLS,
)

# The trace, mean and log-determinant terms of Dᵢⱼ.
_IN_ONE_DIMENSION = (
    r"\frac14\left(\frac{\sigma_i^2}{\sigma_j^2}-\frac{\sigma_j^2}{\sigma_i^2}\right)",
    r"\frac14(\mu_i-\mu_j)^2\left(\frac1{\sigma_j^2}-\frac1{\sigma_i^2}\right)",
    r"\frac12\ln\frac{\sigma_j^2}{\sigma_i^2}",
)
_IN_SEVERAL = (
    r"\frac14\mathrm{tr}(\Sigma_i\Sigma_j^{-1}-\Sigma_j\Sigma_i^{-1})",
    r"\frac14\Delta^\top(\Sigma_j^{-1}-\Sigma_i^{-1})\Delta",
    r"\frac12\ln\frac{\det\Sigma_j}{\det\Sigma_i}",
)


def formula(now: Settings) -> str:
    log_odds = number(study(now).log_odds)
    prior = Term("R_{ij}", log_odds, "log prior odds")
    if now.assumed != now.prior:
        prior = Term(r"\hat R_{ij}", log_odds, "assumed log odds")
    return markup.formula(
        Term(r"\hat L_{ij}", "at x", "models' evidence"),
        "+",
        prior,
        "-",
        Term(r"\hat D_{ij}", number(-applied(now).offset), "the correction", CORRECTED.colour),
        Term("> 0", "", "then say i"),
    )


def verdict(now: Settings, found: OffsetStudy, luck: Luck | None) -> str:
    """For fitted models it speaks of the mean over draws, once `luck` has come."""
    errors = [plain_error(now), applied(now).error]
    names = ["plain error", "cheating" if now.estimate == "true-labels" else "corrected"]
    plain, corrected = percents(*errors)
    if luck:
        sentence = f"{luck.sentence('the correction')} This draw: {plain}\xa0→\xa0{corrected}."
        errors = [luck.baseline.mean(), luck.method.mean()]
        names[0] = "mean plain"
    elif now.model == "fitted":
        sentence = f"<b>This is one draw,</b> which may be luck. The mean of {DRAWS} follows."
    else:
        sentence = _outcome(now, alike=plain == corrected)
    if found.knows_truth:
        errors.append(found.bayes_error)
        names.append("best possible")
    colours = PLAIN.colour, CORRECTED.colour, TRUTH.colour
    return markup.verdict(sentence, *zip(names, percents(*errors), colours, strict=False))


def _outcome(now: Settings, alike: bool) -> str:
    offset, error = applied(now)
    if not offset:
        why = "the two classes' mean margins are equal"
        if now.estimate == "first-pass" and not now.rounds:
            why = "round 0 is the plain test"
        elif now.estimate == "first-pass" and not any(margins(now, "first-pass")):
            why = "the test always gives the same answer"
        return f"<b>No correction:</b> {why}."

    loser = "class i" if offset < 0 else "class j"
    saved = plain_error(now) - error
    how = " with true labels" if now.estimate == "true-labels" else ""
    if alike or abs(saved) < _SLIGHT * error:
        return f"<b>Next to no change:</b> taking room from {loser} barely moves the error."
    if saved > 0:
        return f"<b>It helps{how}:</b> the plain test gave {loser} too much room."
    return f"<b>It hurts{how}:</b> {_why_it_hurts(now, offset, loser)}."


def _why_it_hurts(now: Settings, offset: float, loser: str) -> str:
    if now.models_are_right and now.assumed == now.prior:
        return "exact models leave nothing to correct"
    if study(now).errors(_A_LITTLE * offset) < plain_error(now):
        return f"it overshoots; taking less room from {loser} would help"
    if (now.prior - now.assumed) * offset < 0:
        return f"it takes room from {loser}, which is commoner than the test assumes"
    return f"taking room from {loser} costs more than it gains"


def derivation(found: OffsetStudy) -> str:
    """From the paper's cost to its correction, with the size of each term that it drops."""
    cheating = -found.evidence.mean.mean()
    wrong_prior = found.true_log_odds - found.log_odds
    unequal = found.alpha - cheating - found.mean_log_ratio - wrong_prior
    rows = {
        "−[D̂ᵢⱼ] from true labels: the paper keeps this": cheating,
        "+ E[L], which it takes to be 0": found.mean_log_ratio,
        "+ the effect of unequal priors on E[L̂]": unequal,
        "+ R − R̂, the effect of a wrong prior": wrong_prior,
        "= [α*]": found.alpha,
    }
    cells = "".join(f"<tr><td>{name}</td><td>{number(x)}</td></tr>" for name, x in rows.items())
    cost = maths(r"\mathcal{L}(\alpha)=E[(L+R-\hat L-\hat R-\alpha)^2]", True)
    least = maths(r"\alpha^*=E[L]-E[\hat L]+R-\hat R", True)
    return explained(
        "<p><b>Where the correction comes from.</b> The paper looks for the [offset] α that "
        f"brings the models' score closest to the true score:</p>{cost}"
        f"<p>A mean square is least at the mean, so</p>{least}<table>{cells}</table>"
        "<p>The least cost need not give the least error.</p>",
        {term: SYMBOLS[term] for term in ("offset", "D̂ᵢⱼ", "α*")},
    )


def equations(now: Settings) -> str:
    """The paper's equation 2, or in several dimensions its equation 3, term by term."""
    p, q = classes(now)
    terms = correction_terms(p, q)
    spreads, means, log_det = _IN_ONE_DIMENSION if p.dim == 1 else _IN_SEVERAL
    written = markup.formula(
        Term("D_{ij}", number(terms.total), "by definition", TRUTH.colour),
        "=",
        Term(spreads, number(terms.trace), "from the spreads"),
        "+",
        Term(means, number(terms.mean), "from the means"),
        "+",
        Term(log_det, number(terms.log_det), "not printed"),
    )
    which = "Equation 2, for one variable" if p.dim == 1 else "Equation 3, for several variables"
    whose = "these classes" if now.shape == "gaussian" else "the Gaussians, before i has its shape"
    return (
        f"<p><b>{which}</b>, with the numbers of {whose}.</p>"
        f'<div class="lr-formula">{written}</div>'
        f"<p>The paper prints only the first two terms, which give <b>{number(terms.printed)}</b>. "
        "That is right only when the determinants are equal. With equal covariances all three "
        "terms are 0.</p>"
    )
