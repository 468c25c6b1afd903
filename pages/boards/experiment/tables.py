"""The paper's Tables 1 to 4: this task's rows, then the published ones."""

from collections.abc import Sequence

from lrcore.experiment import published
from lrcore.experiment.runs import METHODS, Spread
from pages.boards.experiment import results
from pages.boards.experiment.results import Key
from pages.boards.experiment.words import SCOPES, p_value
from pages.boards.kit import cache
from pages.boards.kit.items import Table
from pages.boards.kit.text import percent

Row = dict[str, float]  # by heading: a method's name heads its error, and "p" ends a p-value's

_STRATEGIES = ("RAND1", "RAND500", "RAND1000", "World Cup", "Tree")
_AGAINST = "Each p is against sequential. "


@cache.remembered
def of_errors(key: Key) -> list[Table]:
    rows = _rows(key)
    first = [
        "Plain",
        "Sequential",
        "Saved",
        "Change",
        "Fixed",
        "Broken",
        "Paired p",
        "The paper's p",
    ]
    second = [heading for name in _STRATEGIES for heading in (name, f"{name}: p")]
    return [
        _table(1, "Error with and without the correction", rows, first),
        _table(2, "Error by strategy", rows, ["Sequential", *second], _AGAINST),
    ]


@cache.remembered
def of_cycles(key: Key) -> list[Table]:
    rows = _rows(key)
    third = [heading for name in published.SPREADS for heading in _moments(name)]
    fourth = [x for name in published.CYCLES for x in (name, f"{name}: p", _met(name))]
    return [
        _table(3, "2^H, a row's typical number of winners", rows, third),
        _table(4, "Strategies that act on a cycle", rows, ["Sequential", *fourth], _AGAINST),
    ]


def _rows(key: Key) -> dict[str, Row]:
    """All that the tables show, by task."""
    here = "Simulated" if results.scored(key.origin).simulated else "Here"
    rows = {
        f"{here}, {size} classes, {SCOPES[key.per_group]}": _ours(key, size)
        for size in results.runs(key)
    }
    rows |= {f"Published, {size} words": _theirs(n) for n, size in enumerate(published.SIZES)}
    for row in rows.values():
        row["Saved"] = row["Plain"] - row["Sequential"]
        if row["Plain"]:
            row["Change"] = row["Sequential"] / row["Plain"] - 1
    return rows


def _ours(key: Key, size: int) -> Row:
    runs, played = results.runs(key)[size], results.experiment(key, size)
    first = runs["Sequential"].comparison
    row = {"Plain": first.before.value, "Fixed": first.fixed, "Broken": first.broken}
    row |= {"Paired p": first.p_paired, "The paper's p": first.p_proportions}
    for name, run in runs.items():
        row[name] = run.comparison.after.value
        row[f"{name}: p"] = played.compare(runs["Sequential"].winners, run.winners).p_paired
        row[_met(name)] = 100 * (run.cycles or 0.0)
        row.update(zip(_moments(name), run.spread or (), strict=False))
    return row


def _theirs(place: int) -> Row:
    row = {name: errors[place] / 100 for name, errors in published.ERRORS.items()}
    row |= {_met(name): counts[place] for name, counts in published.CYCLES.items()}
    for name, spreads in published.SPREADS.items():
        row.update(zip(_moments(name), spreads[place], strict=True))
    return row


def _moments(method: str) -> list[str]:
    return [f"{method}: {moment}" for moment in Spread._fields]


def _met(method: str) -> str:
    return f"{method}: cycles in 100 rows"


def _table(
    number: int, title: str, rows: dict[str, Row], headings: Sequence[str], about: str = ""
) -> Table:
    data = {name: [row.get(name) for row in rows.values()] for name in headings}
    shown = {name: [_written(name, value) for value in data[name]] for name in headings}
    tasks = {"Task": list(rows)}
    about += "The published rows are of another corpus: compare the pattern only."
    return Table(
        f"table-{number}", f"Table {number}. {title}", tasks | shown, about, lambda: tasks | data
    )


def _written(heading: str, value: float | None) -> str:
    if value is None:
        return "–"
    if heading in (*METHODS, "Plain", "Saved", "Change"):
        return percent(value).replace("-", "−")
    if heading.endswith(" p"):
        return p_value(value).removeprefix("p ").removeprefix("= ")
    return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
