"""What the screen says."""

from lrcore.offsets import OffsetStudy
from pages.boards.correction.settings import MOST_DIMENSIONS, Settings
from pages.boards.correction.study import applied, fit, study
from pages.boards.kit import markup
from pages.boards.kit.markup import Term
from pages.boards.kit.text import counted, explained, in_html, number, percents
from pages.boards.kit.theme import CORRECTED, PLAIN, TRUTH

SYMBOLS = {
    "i, j": "The two classes. Class i is blue and solid, class j orange and dashed.",
    "model": "The density that the test believes a class to have. It may be wrong.",
    "L̂ᵢⱼ": "The models' evidence for i at x: the log-likelihood ratio, ln p̂(x|i) − ln p̂(x|j).",
    "Rᵢⱼ": "The log prior odds, ln P(i) − ln P(j).",
    "D(i‖j)": "KL divergence: i's mean margin of true evidence over j, in nats, on data from i.",
    "Dᵢⱼ": "Half of D(i‖j) − D(j‖i). In one dimension it is positive when class i is the wider; "
    "in more, shape and direction count too.",
    "D̂ᵢⱼ": "The correction: Dᵢⱼ estimated with the models' evidence. It is taken off i's score.",
    "first pass": "The paper's estimate: the plain test's own answers serve as the labels.",
    "round": "Each further round labels the data again, with the corrected test.",
    "offset": "A constant added to i's score. The correction's is −D̂ᵢⱼ.",
    "α*": "The offset that brings the models' evidence closest to the true, in least squares.",
    "E[L]": "The mean of the true evidence over both classes.",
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

FORMULAS = (
    "<p><b>For Gaussian classes</b>, Dᵢⱼ is the sum of</p><table>"
    + "".join(
        f"<tr><td>{name}</td><td>{markup.maths(tex)}</td></tr>"
        for name, tex in {
            "trace": r"\frac14 \mathrm{tr}(\Sigma_i\Sigma_j^{-1}-\Sigma_j\Sigma_i^{-1})",
            "mean": r"\frac14 \Delta^\top(\Sigma_j^{-1}-\Sigma_i^{-1})\Delta",
            "log-det": r"\frac12 \ln(\det\Sigma_j/\det\Sigma_i)",
        }.items()
    )
    + "</table><p>The paper's equations 2 and 3 print only the first two, which is right when "
    "the determinants are equal.</p>"
)


def formula(now: Settings) -> str:
    return markup.formula(
        Term(r"\hat L_{ij}", "at x", "models' evidence"),
        "+",
        Term("R_{ij}", number(study(now).log_odds), "log prior odds"),
        "-",
        Term(r"\hat D_{ij}", number(-applied(now).mark.offset), "the correction", CORRECTED.colour),
        Term("> 0", "", "then say i"),
    )


def verdict(now: Settings) -> str:
    found = study(now)
    plain, corrected, bayes = percents(
        found.plain.error, applied(now).mark.error, found.bayes_error
    )
    return markup.verdict(
        _outcome(now, plain == corrected),
        ("plain error", plain, PLAIN.colour),
        ("cheating" if now.estimate == "true-labels" else "corrected", corrected, CORRECTED.colour),
        ("best possible", bayes, TRUTH.colour),
    )


def working(now: Settings) -> str:
    """The applied bars, in a sentence."""
    (offset, _), (for_i, for_j) = applied(now)
    if not (for_i or for_j):
        return ""
    cases = {
        "first-pass": "<b>The paper's way:</b> taking the test's own answers as labels,",
        "closed-form": "On cases drawn from <b>the models themselves</b>,",
        "true-labels": "With the true labels, which <b>the paper calls cheating</b>,",
    }[now.estimate]
    said = f"{cases} i's cases lead by {number(for_i)} on average, and j's by {number(for_j)}."
    if offset:
        said += f" Half the gap comes off {'i' if offset < 0 else 'j'}'s score."
    return f"<small>{said}</small>"


def _outcome(now: Settings, alike: bool) -> str:
    found, ((offset, error), margins) = study(now), applied(now)
    if not offset:
        why = "the two classes' mean margins are equal"
        if now.estimate == "first-pass" and not any(margins):
            why = (
                "the test always gives the same answer"
                if now.rounds
                else "round 0 is the plain test"
            )
        return f"<b>No correction:</b> {why}."
    side, best = "i" if offset < 0 else "j", found.best.offset
    if alike or abs(error - found.plain.error) < 0.002 * error:
        return f"<b>Next to no change:</b> the handicap on class {side} barely moves the error."
    how = " with true labels" * (now.estimate == "true-labels")
    if error < found.plain.error:
        why = f"the models gave class {side} too much room, and the correction takes some back"
        return f"<b>It helps{how}:</b> {why}."
    if now.model == "exact":
        why = "exact models leave nothing to correct"
    elif best * offset > 0 and abs(best) < abs(offset):
        why = f"it overshoots; a smaller handicap on class {side} is best"
    else:
        why = f"this handicap on class {side} costs more than it gains"
    return f"<b>It hurts{how}:</b> {why}."


def assumption(found: OffsetStudy) -> str:
    alpha, cheating = found.least_squares.offset, found.corrected.offset
    at_alpha, at_best = percents(found.least_squares.error, found.best.error)
    rows = {
        "E[L], which the paper takes to be 0": found.mean_log_ratio,
        "+ the effect of unequal priors": alpha - cheating - found.mean_log_ratio,
        "− [D̂ᵢⱼ] from true labels": -cheating,
        "= [α*], the least cost": alpha,
    }
    cells = "".join(f"<tr><td>{name}</td><td>{number(x)}</td></tr>" for name, x in rows.items())
    return explained(
        "<p><b>How far is the paper's assumption from true?</b> It looks for the [offset] α that "
        "brings the models' evidence closest to the true evidence L. It takes the priors to be "
        "equal, and L to average 0 over both classes. The answer is then −D̂ᵢⱼ.</p>"
        f"<table>{cells}</table><p>The least cost need not give the least error: that "
        f"is {at_alpha} at α*, and {at_best} at the best offset, {number(found.best.offset)}.</p>",
        {term: SYMBOLS[term] for term in ("offset", "D̂ᵢⱼ", "α*")},
    )


def columns(now: Settings) -> tuple[str, str]:
    """Which of a table's columns the Gaussians cover: in brief, and by name."""
    every, (_, used, gaps) = (
        list(map(str, now.upload.features().features)),
        fit(now.upload, now.first, now.second),
    )
    brief = (
        f"Errors are those of Gaussians fitted to {len(used)} of {counted(len(every), 'column')}"
    )
    full = f"<p><b>Columns used:</b> {_some(used)}.</p>"
    if now.upload.features().features[used[0]].dtype == "category":
        full += "<p>No column of numbers varies within both classes, so each category counts "
        full += "as 1 for its commonest value, and 0 for the others.</p>"
    if left := [name for name in every if name not in used]:
        why = f"categories beside numbers, constant in a class, or beyond {MOST_DIMENSIONS}"
        full += f"<p><b>Left out</b> ({why}): {_some(left)}.</p>"
    if gaps:
        full += f"<p>{counted(gaps, 'gap')} took the mean of the class.</p>"
    return f"<small>{brief}, named below.</small>", full


def _some(names: list[str]) -> str:
    return in_html(", ".join(names[:50])) + f" and {len(names) - 50:,} more" * (len(names) > 50)
