"""The four sections of the experiments. Each is None until its first results are known."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lrcore.experiment.runs import FIRST_PASS, Experiment
from lrcore.helpers.batches import split_rows
from pages.boards.experiment import figures, results, tables, words
from pages.boards.experiment.results import result, soon
from pages.boards.experiment.settings import ROUNDS, Settings
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Chart, Choice, Item, Table
from pages.boards.kit.match_graph import ARROWS, match_graph

MOST_ROWS, CONTENDERS = 2000, 7


class Section(NamedTuple):
    verdict: str
    stage: Sequence[Item] = ()
    grid: str = ""
    below: Sequence[Item] = ()
    controls: Sequence[Item] = ()


def _errors(now: Settings, key: Settings) -> Section | None:
    played = results.experiment(key)
    noun = now.noun if played.task.group_count else "class"
    tests, parts, by_method, by_estimate = {}, {}, {}, {}
    scopes = results.scopes(key)
    for scope, each in scopes.items():
        if not (first := soon(each, "run", "Sequential")):
            return None
        tests[scope] = first.comparison
        parts[scope] = _change_by_part(played, first.winners, noun)
    for scope, each in scopes.items():
        runs = cache.later(results.runs, each, played.size) or {}
        by_method[scope] = {"Sequential": tests[scope]} | {x: runs[x].comparison for x in runs}
        by_estimate[scope] = cache.later(result, each, "estimates") or {FIRST_PASS: tests[scope]}
    stage = [
        figures.changes(tests, parts, noun),
        figures.dots("strategies", "Error by tournament", by_method),
        figures.dots("estimates", "Error by estimate of D", by_estimate),
    ]
    grid = '"changes strategies" 4fr "changes estimates" 3fr / 4fr 5fr'
    return Section(words.errors_verdict(tests, noun), stage, grid, tables.numbered(key, 1, 2))


def _change_by_part(played: Experiment, winners: np.ndarray, noun: str) -> dict[str, float]:
    """In points, for each group that has labels or, with no groups, for each class."""
    labels, groups = played.task.labels, played.task.groups
    known = labels >= 0
    change = (100 * (winners != labels) - 100 * (played.plain != labels))[known]
    if groups is None:
        return {
            played.task.classes[n]: change[rows].mean() for n, rows in split_rows(labels[known])
        }
    return {f"{noun} {n + 1}": change[rows].mean() for n, rows in split_rows(groups[known])}


def _cycles(now: Settings, key: Settings) -> Section | None:
    if not (facts := soon(key, "facts")):
        return None
    lengths, counts = "Error by cycle length", "Error by number of cycles"
    return Section(
        words.cycles_verdict(facts, now.noun),
        [
            figures.error_given("lengths", lengths, facts, facts.top_cycle, "classes"),
            figures.coverage(facts),
        ],
        '"lengths coverage" 1fr / 2fr 3fr',
        [
            *tables.numbered(key, 3, 4),
            figures.error_given("counts", counts, facts, facts.triangles, "triangles"),
        ],
    )


def _rounds(now: Settings, key: Settings) -> Section | None:
    curves = {}
    for scope, each in results.scopes(key.reset("gate")).items():
        if not (curve := cache.later(result, each, "by_gate")):
            return None
        curves[scope] = curve
    verdict, rounds = cache.later(_figure_2, key) or (words.PENDING, Chart.awaited("rounds", "…"))
    stage = [rounds, figures.by_gate(curves, key.per_group, now.gate)]
    return Section(verdict, stage, '"rounds gate" 1fr / 1fr 1fr')


@cache.remembered
def _figure_2(key: Settings) -> tuple[str, Chart]:
    played = results.experiment(key)
    winners = result(key, "winners", "RAND1000", ROUNDS)
    rounds = [played.compare(played.plain, each) for each in winners]
    ceiling = result(key, "ceiling", "RAND1000").after.value
    verdict = words.rounds_verdict(played.compare(winners[0], winners[-1]), ROUNDS, ceiling)
    fewer = result(key, "iterations", "RAND500", ROUNDS)
    return verdict, figures.rounds(fewer, rounds, ceiling, key.per_group)


def _rows(now: Settings, key: Settings) -> Section | None:
    if not (facts := soon(key, "facts")):
        return None
    kinds = facts.kinds()
    titles = {kind: f"{kind.capitalize()} ({len(rows):,})" for kind, rows in kinds.items()}
    choice = [Choice("kind", "Rows", now.kind, titles)]
    rows = kinds[now.kind][:MOST_ROWS].tolist()
    if not rows:
        none = markup.verdict(f"No row is {now.kind} here. Try another kind, or another gate.")
        return Section(none, controls=choice)

    row = now.row if now.row in rows else rows[0]
    listing = replace(_listing(key, now.kind), chosen=row)
    number, *answers, _, _ = (column[rows.index(row)] for column in listing.columns.values())
    stage = [_contenders(key, row, number), listing]
    grid = '"contenders row" 1fr / 1fr 1fr'
    return Section(words.row_verdict(number, *answers), stage, grid, controls=choice)


@cache.remembered
def _contenders(key: Settings, row: int, number: int) -> Chart:
    played = results.experiment(key)
    classes, game = played.row_game(row, CONTENDERS)
    winner = int(np.argmax(classes == result(key, "facts").winners[row]))
    drawn = match_graph([played.task.classes[each] for each in classes], game, winner)
    title = f"Row {number:,}: its top contenders"
    return Chart("contenders", title, *drawn, ARROWS)


@cache.remembered
def _listing(key: Settings, kind: str) -> Table:
    facts = result(key, "facts")
    names = np.array([*results.scored(key.origin).classes, "unknown"])
    rows = facts.kinds()[kind][:MOST_ROWS]
    columns = {
        "Row": results.row_numbers(key)[rows],
        "Truth": names[facts.labels[rows]],
        "Plain": names[facts.plain[rows]],
        "Corrected": names[facts.winners[rows]],
        "Top cycle": facts.top_cycle[rows],
        "Confidence": facts.confidence[rows].round(2),
    }
    cut = f" The first {MOST_ROWS:,} are listed." if len(rows) == MOST_ROWS else ""
    about = f"{words.KINDS[kind]}{cut} Click a row to see its game."
    return Table("row", f"{kind.capitalize()} rows", columns, about, values=rows.tolist())


SECTIONS: dict[str, Callable[[Settings, Settings], Section | None]] = {
    "errors": _errors,
    "cycles": _cycles,
    "rounds": _rounds,
    "rows": _rows,
}
