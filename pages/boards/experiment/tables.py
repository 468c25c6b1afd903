"""The paper's Tables 1 to 4: this task's rows, then the published ones."""

from lrcore.experiment import published
from lrcore.experiment.runs import METHODS, Spread
from pages.boards.experiment import results
from pages.boards.experiment.settings import Settings
from pages.boards.experiment.words import SCOPES, p_value
from pages.boards.kit import cache
from pages.boards.kit.items import Table
from pages.boards.kit.text import percent

Row = dict[str, float]  # by heading: a method's name heads its error, and "p" ends a p-value's

_MET = "cycles in 100 rows"
_STRATEGIES = ("RAND1", "RAND500", "RAND1000", "World Cup", "Tree")
# The title and the headings of each table.
_TABLES = {
    1: (
        "Error with and without the correction",
        ["Plain", "Sequential", "Saved", "Change", "Fixed", "Broken", "Paired p", "The paper's p"],
    ),
    2: (
        "Error by strategy, and p against sequential",
        ["Sequential", *(x for name in _STRATEGIES for x in (name, f"{name}: p"))],
    ),
    3: (
        "2^H, a row's typical number of winners",
        [f"{name}: {moment}" for name in published.SPREADS for moment in Spread._fields],
    ),
    4: (
        "Strategies that act on a cycle, and p against sequential",
        ["Sequential", *(x for n in published.CYCLES for x in (n, f"{n}: p", f"{n}: {_MET}"))],
    ),
}


def numbered(key: Settings, *numbers: int) -> list[Table]:
    """These tables, once they are known."""
    tables = cache.later(_tables, key)
    return [tables[number] for number in numbers] if tables else []


@cache.remembered
def _tables(key: Settings) -> dict[int, Table]:
    task = results.scored(key.origin)
    here = f"{SCOPES[key.per_group]} D, {'simulated' if task.simulated else 'here'}"
    rows = {f"{here}, {size} classes": _ours(key, size) for size in task.sizes}
    rows |= {f"Published, {size} words": _theirs(n) for n, size in enumerate(published.SIZES)}
    for row in rows.values():
        row["Saved"] = row["Plain"] - row["Sequential"]
        if row["Plain"]:
            row["Change"] = -row["Saved"] / row["Plain"]
    tables, tasks = {}, {"Task": list(rows)}
    about = "The published rows are of another corpus: compare the pattern only."
    for n, (title, headings) in _TABLES.items():
        data = {name: [row.get(name) for row in rows.values()] for name in headings}
        shown = {name: [_written(name, value) for value in data[name]] for name in headings}
        tables[n] = Table(f"table-{n}", f"Table {n}. {title}", tasks | shown, about, tasks | data)
    return tables


def _ours(key: Settings, size: int) -> Row:
    runs, played = results.runs(key, size), results.experiment(key, size)
    first = runs["Sequential"].comparison
    row = {"Plain": first.before.value, "Fixed": first.fixed, "Broken": first.broken}
    row |= {"Paired p": first.p_paired, "The paper's p": first.p_proportions}
    for name, run in runs.items():
        row |= _cells(name, run.comparison.after.value, 100 * (run.cycles or 0.0), run.spread or ())
        row[f"{name}: p"] = played.compare(runs["Sequential"].winners, run.winners).p_paired
    return row


def _theirs(place: int) -> Row:
    row: Row = {}
    for name, errors in published.ERRORS.items():
        met = published.CYCLES[name][place] if name in published.CYCLES else 0
        spread = published.SPREADS[name][place] if name in published.SPREADS else ()
        row |= _cells(name, errors[place] / 100, met, spread)
    return row


def _cells(method: str, error: float, met: float, spread: tuple[float, ...]) -> Row:
    details = zip([_MET, *Spread._fields], [met, *spread], strict=False)
    return {method: error} | {f"{method}: {what}": value for what, value in details}


def _written(heading: str, value: float | None) -> str:
    if value is None:
        return "–"
    if heading in (*METHODS, "Plain", "Saved", "Change"):
        return percent(value).replace("-", "−")
    if heading.endswith(" p"):
        return p_value(value).lstrip("p =")
    return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
