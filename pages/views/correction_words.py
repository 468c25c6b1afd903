"""What /correction says: the verdict, the formulas with their numbers, and the script."""

from lrcore.offsets import OffsetStudy
from lrcore.scenarios import CorrectionScenario
from pages.ui.downloads import gaussians_source
from pages.ui.symbols import explained
from pages.ui.text import number, percent


def verdict(study: OffsetStudy, exact: bool) -> str:
    plain, corrected, best = study.plain, study.corrected, study.best
    change = f"from {percent(plain.error)} to {percent(corrected.error)}"
    if corrected.offset == 0:
        return (
            "<b>No correction here:</b> the two divergences are equal, as for exact models "
            f"with equal covariances, so the error stays at {percent(plain.error)}."
        )
    if abs(corrected.error - plain.error) <= 1e-9 * plain.error:
        return f"<b>The correction changes nothing here:</b> the error is {percent(plain.error)}."
    favoured = "i" if corrected.offset < 0 else "j"
    if corrected.error < plain.error:
        return (
            f"<b>The correction helps here:</b> the error falls {change}, because the models give "
            f"class {favoured} too much room and the correction takes some back."
        )
    if exact:
        why = "the models are exact, so the plain test is already the best there is"
    elif best.offset * corrected.offset <= 0:
        why = f"it penalises class {favoured}, which these models do not favour"
    else:
        why = f"it overshoots: {number(corrected.offset)}, where {number(best.offset)} is best"
    return f"<b>The correction hurts here:</b> the error rises {change}, because {why}."


def formulas(study: OffsetStudy) -> str:
    terms, (forth, back), (forth_hat, back_hat) = study.terms, study.divergences, study.estimated
    truth = {
        "[D(i‖j)] and [D(j‖i)]": f"{number(forth)} and {number(back)}",
        "trace term, ¼ tr(ΣᵢΣⱼ⁻¹ − ΣⱼΣᵢ⁻¹)": number(terms.trace),
        "+ mean term, ¼ Δᵀ(Σⱼ⁻¹ − Σᵢ⁻¹)Δ": number(terms.mean),
        "+ log-determinant term, ½ ln(|Σⱼ| / |Σᵢ|)": number(terms.log_det),
        "= [Dᵢⱼ] = ½ (D(i‖j) − D(j‖i))": f"<b>{number(terms.total)}</b>",
        "as the paper prints it: the first two terms": number(terms.printed),
    }
    test = {
        f"[D̂ᵢⱼ] = ½ ({number(forth_hat)} − {number(back_hat)})": (
            f"<b>{number(-study.corrected.offset)}</b>"
        ),
        f"[Rᵢⱼ] = ln({study.prior:.3g} / {1 - study.prior:.3g})": number(study.log_odds),
        "[α*], and the best [offset]": (
            f"{number(study.least_squares.offset)} and {number(study.best.offset)}"
        ),
        "[Pr(err)] at the best offset, and for [Bayes]": (
            f"{percent(study.best.error)} and {percent(study.bayes_error)}"
        ),
    }
    return explained(
        f"<p><b>The true classes</b></p>{_table(truth)}"
        "<p><b>The test:</b> say i when [Sᵢⱼ] = [L̂ᵢⱼ] + [Rᵢⱼ] − [D̂ᵢⱼ] is above 0</p>" + _table(test)
    )


def _table(rows: dict[str, str]) -> str:
    cells = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in rows.items())
    return f"<table>{cells}</table>"


def script(scenario: CorrectionScenario, study: OffsetStudy) -> str:
    classes = (
        f"p, q = examples.random_pair({scenario.dim}, seed={scenario.seed})"
        if scenario.source == "random"
        else gaussians_source(study.p, study.q)
    )
    models = {
        "exact": "p, q",
        "fitted": f"offsets.fitted_models(p, q, {scenario.samples}, seed={scenario.seed})",
        "diagonal": "offsets.diagonal_models(p, q)",
        "shifted": f"offsets.shifted_models(p, q, shift={scenario.shift}, scale={scenario.scale})",
    }[scenario.model]
    return f"""import lrcore
from lrcore import {"examples, " * (scenario.source == "random")}offsets

{classes}
models = {models}
study = offsets.OffsetStudy(p, q, models, prior={scenario.prior})

print("D_ij", lrcore.kl_correction(p, q))
print("D_ij of the models, on true data", -study.corrected.offset)
print("Pr(err), plain", study.plain.error)
print("Pr(err), corrected", study.corrected.error)
print("Pr(err), Bayes", study.bayes_error)
"""
