"""The paper's Tables 1 to 4 as HTML, with its published rows under ours, and the verdicts."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from lrcore.experiment import published
from lrcore.experiment.rejection import Rejection
from lrcore.experiment.runs import Run
from lrcore.significance import Comparison, Rate

Runs = Mapping[int, Mapping[str, Run]]  # by vocabulary size, then by method
STRATEGIES = ("RAND1", "RAND500", "RAND1000", "World Cup", "Tree")
ELSEWHERE = "As published, on PHONEBOOK: another corpus, so compare the pattern only"


def table_1(runs: Runs, origin: str) -> str:
    def ours(size: int) -> list[str]:
        result = runs[size]["Sequential"].comparison
        return [
            _rate(result.before),
            _rate(result.after),
            _change(result.before.value, result.after.value),
            f"{result.fixed:,} / {result.broken:,}",
            _p(result.p_proportions),
            _p(result.p_paired),
        ]

    def theirs(n: int) -> list[str]:
        change = _change(published.ERRORS["Plain"][n], published.ERRORS["Sequential"][n])
        return [_printed("Plain", n), _printed("Sequential", n), change, "–", "–", "–"]

    head = [
        "Plain",
        "Corrected",
        "Change in errors",
        "Fixed / broken",
        "Proportions test",
        "Paired test",
    ]
    return _table(
        "Table 1. Error with and without the correction", head, origin, runs, ours, theirs
    )


def table_2(runs: Runs, origin: str) -> str:
    def ours(size: int) -> list[str]:
        results = [runs[size][name].comparison for name in STRATEGIES]
        return [_rate(results[0].before), *map(_tested, results)]

    def theirs(n: int) -> list[str]:
        return [_printed(name, n) for name in ("Plain", *STRATEGIES)]

    title = "Table 2. Error by strategy, with the paired test against plain"
    return _table(title, ["Plain", *STRATEGIES], origin, runs, ours, theirs)


def table_3(runs: Runs, origin: str) -> str:
    def ours(size: int) -> list[str]:
        return [f"{x:.4f}" for name in published.SPREADS for x in runs[size][name].spread or ()]

    def theirs(n: int) -> list[str]:
        return [f"{x:.4f}" for rows in published.SPREADS.values() for x in rows[n]]

    head = [x for name in published.SPREADS for x in (f"{name}: mean", "variance", "maximum")]
    title = "Table 3. 2<sup>H</sup>, the typical number of winners a row has over random orders"
    return _table(title, head, origin, runs, ours, theirs)


def table_4(runs: Runs, origin: str) -> str:
    def ours(size: int) -> list[str]:
        cells = [_rate(runs[size]["Skip"].comparison.before)]
        for run in (runs[size][name] for name in published.CYCLES):
            cells += [_tested(run.comparison), f"{100 * (run.cycles or 0):.2f}"]
        return cells

    def theirs(n: int) -> list[str]:
        cells = [_printed("Plain", n)]
        for name, cycles in published.CYCLES.items():
            cells += [_printed(name, n), f"{cycles[n]:.2f}"]
        return cells

    head = ["Plain", *(x for name in published.CYCLES for x in (name, "cycles met in 100 rows"))]
    return _table("Table 4. Strategies that act on a cycle", head, origin, runs, ours, theirs)


def correction_verdict(result: Comparison) -> str:
    if not result.fixed and not result.broken:
        return (
            f"<b>The correction changes nothing here:</b> the error stays {result.after.value:.2%}."
        )
    if result.p_paired >= 0.05:
        finding = "No clear difference here"
    else:
        finding = f"The correction {'helps' if result.fixed > result.broken else 'hurts'} here"
    return (
        f"<b>{finding}:</b> the error goes from {result.before.value:.2%} to "
        f"{result.after.value:.2%}. Rows fixed: {result.fixed:,}; broken: {result.broken:,} "
        f"(paired test, {_p(result.p_paired)})."
    )


def cycle_verdict(found: Rejection, p: float) -> str:
    if not found.rejected:
        return "<b>Every labelled row has an outright winner,</b> so the order never matters here."
    if p >= 0.05:
        finding = "Cycles show no clear gain over the plain score margin"
    else:
        way = "better" if found.by_cycles > found.by_margin else "worse"
        finding = f"Cycles point to errors {way} than the plain score margin does"
    return (
        f"<b>{finding}</b> ({_p(p)}). Rejecting the {found.rejected:,} cyclic rows catches "
        f"{found.by_cycles:,} errors. Rejecting as many by the margin catches {found.by_margin:,}, "
        f"and by the corrected confidence {found.by_confidence:,}."
    )


def rounds_verdict(results: Sequence[Comparison], ceiling: Comparison) -> str:
    return (
        f"<b>From {ceiling.before.value:.2%} uncorrected,</b> the error is "
        f"{results[0].after.value:.2%} after one round and {results[-1].after.value:.2%} after "
        f"{len(results)} (RAND1000). Cheating with the true labels gives {ceiling.after.value:.2%}."
    )


def _table(
    title: str,
    head: Sequence[str],
    origin: str,
    sizes: Iterable[int],
    ours: Callable[[int], list[str]],
    theirs: Callable[[int], list[str]],
) -> str:
    def row(cells: Iterable[object], tag: str = "td") -> str:
        style = "text-align: right; vertical-align: top; white-space: nowrap"
        return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in cells) + "</tr>"

    def heading(text: str) -> str:
        return f'<tr><th colspan="{len(head) + 1}" style="font-weight: 400"><i>{text}</i></th></tr>'

    lines = [row(["Classes", *head], "th"), heading(origin)]
    lines += [row([size, *ours(size)]) for size in sizes]
    lines.append(heading(ELSEWHERE))
    lines += [row([size, *theirs(n)]) for n, size in enumerate(published.SIZES)]
    table = f"<table>{''.join(lines)}</table>"
    return f'<p><b>{title}</b></p><div style="overflow-x: auto" tabindex="0">{table}</div>'


def _rate(rate: Rate) -> str:
    return f"<b>{rate.value:.2%}</b> <small>({100 * rate.low:.1f}–{100 * rate.high:.1f})</small>"


def _tested(result: Comparison) -> str:
    return f"{_rate(result.after)}<br><small>{_p(result.p_paired)}</small>"


def _printed(method: str, n: int) -> str:
    return f"{published.ERRORS[method][n]:.2f}%" if method in published.ERRORS else "–"


def _change(before: float, after: float) -> str:
    return f"{after / before - 1:+.0%}".replace("-", "−") if before else "–"


def _p(value: float) -> str:
    return "p &lt; 0.0001" if value < 1e-4 else f"p = {value:.2g}"
