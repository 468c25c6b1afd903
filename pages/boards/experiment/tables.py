"""The paper's Tables 1 to 4: this task's rows, then the published ones."""

from collections.abc import Sequence

from lrcore.experiment import published
from lrcore.significance import Rate
from pages.boards.experiment import results
from pages.boards.experiment.results import Key
from pages.boards.experiment.words import SCOPES, p_value, with_test
from pages.boards.kit import cache
from pages.boards.kit.items import Table
from pages.boards.kit.text import percent

STRATEGIES = ("RAND1", "RAND500", "RAND1000", "World Cup", "Tree")
_AGAINST = "Each p is against sequential."


@cache.remembered
def of_errors(key: Key) -> list[Table]:
    first, second = {}, {}
    for size, runs in results.runs(key).items():
        x = runs["Sequential"].comparison
        first[size] = [
            _rate(x.before),
            _rate(x.after),
            _change(x.before.value, x.after.value),
            f"{x.fixed:,} / {x.broken:,}",
            p_value(x.p_paired),
            p_value(x.p_proportions),
        ]
        second[size] = [percent(x.after.value), *(_tested(key, size, n) for n in STRATEGIES)]
    pairs = zip(published.ERRORS["Plain"], published.ERRORS["Sequential"], strict=True)
    printed = [_printed("Plain"), _printed("Sequential"), [_change(*pair) for pair in pairs]]
    head = ["Plain", "Corrected", "Change", "Fixed / broken", "Paired test", "The paper's test"]
    names = ["Sequential", *STRATEGIES]
    return [
        _table(key, 1, "Error with and without the correction", head, first, printed),
        _table(key, 2, "Error by strategy", names, second, [*map(_printed, names[:-1])], _AGAINST),
    ]


@cache.remembered
def of_cycles(key: Key) -> list[Table]:
    third, fourth = {}, {}
    for size, runs in results.runs(key).items():
        third[size] = [f"{x:.4f}" for name in published.SPREADS for x in runs[name].spread or ()]
        fourth[size] = [percent(runs["Sequential"].comparison.after.value)]
        for name in published.CYCLES:
            fourth[size] += [_tested(key, size, name), f"{100 * (runs[name].cycles or 0):.2f}"]
    spreads, moments, cycles, met = [], [], ["Sequential"], [_printed("Sequential")]
    for name, rows in published.SPREADS.items():
        spreads += [f"{name}: {moment}" for moment in ("mean", "variance", "maximum")]
        moments += [[f"{x:.4f}" for x in column] for column in zip(*rows, strict=True)]
    for name, counts in published.CYCLES.items():
        cycles += [name, f"{name}: cycles in 100 rows"]
        met += [_printed(name), [f"{count:.2f}" for count in counts]]
    return [
        _table(key, 3, "2^H, a row's typical number of winners", spreads, third, moments),
        _table(key, 4, "Strategies that act on a cycle", cycles, fourth, met, _AGAINST),
    ]


def _table(
    key: Key,
    number: int,
    title: str,
    head: Sequence[str],
    rows: dict[int, list[str]],
    printed: Sequence[list[str]],
    about: str = "",
) -> Table:
    """`rows` are by vocabulary size. `printed` are columns: the paper may lack the last ones."""
    here = "Simulated" if results.task(key.origin).simulated else "Here"
    names = [f"{here}, {size} classes, {SCOPES[key.per_group]}" for size in rows]
    columns = {"Task": names + [f"Published, {size} words" for size in published.SIZES]}
    for place, name in enumerate(head):
        theirs = printed[place] if place < len(printed) else ["–"] * len(published.SIZES)
        columns[name] = [row[place] for row in rows.values()] + theirs
    about += " The published rows are of another corpus: compare the pattern only."
    return Table(f"table-{number}", f"Table {number}. {title}", columns, about.strip())


def _tested(key: Key, size: int, method: str) -> str:
    runs = results.runs(key)[size]
    answers = runs["Sequential"].winners, runs[method].winners
    return with_test(results.experiment(key, size).compare(*answers))


def _rate(rate: Rate) -> str:
    return f"{percent(rate.value)} ({100 * rate.low:.1f}–{100 * rate.high:.1f})"


def _printed(method: str) -> list[str]:
    return [f"{error:.2f}%" for error in published.ERRORS[method]]


def _change(before: float, after: float) -> str:
    return f"{after / before - 1:+.1%}".replace("-", "−") if before else "–"
