"""The four sections of the experiments, each drawn as far as its results are known."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from lrcore.experiment.rejection import RowFacts
from lrcore.experiment.runs import FIRST_PASS, GATES, METHODS, TRUE_LABELS
from lrcore.helpers.batches import split_rows
from lrcore.sources import Task
from pages.boards.experiment import figures, results, tables, words
from pages.boards.experiment.figures import BLANK
from pages.boards.experiment.results import Key, result
from pages.boards.experiment.settings import Settings
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Chart, Choice, Item, Table
from pages.boards.kit.match_graph import Drawn, chart, match_graph

MOST_ROWS, CONTENDERS = 2000, 7
# With no more scores and groups than these, one sequential pass keeps up with a drag.
_QUICK_SCORES, _QUICK_GROUPS = 300_000, 20


class Section(NamedTuple):
    verdict: str
    stage: Sequence[Item]
    grid: str
    below: Sequence[Item] = ()
    controls: Sequence[Item] = ()


class Study(NamedTuple):
    """A setting with its scored rows."""

    now: Settings
    task: Task
    key: Key

    @classmethod
    def of(cls, now: Settings) -> Self:
        task = results.scored(now.origin)
        per_group = now.per_group and task.groups is not None
        return cls(now, task, Key(now.origin, per_group, now.gate, now.seed))

    @property
    def noun(self) -> str:
        return words.group_noun(self.now.source)

    @property
    def scopes(self) -> dict[bool, Key]:
        """The paper's one D and, where there are groups, ours."""
        offered = (False, True) if self.task.group_count else (False,)
        return {per_group: self.key._replace(per_group=per_group) for per_group in offered}

    def soon(self, key: Key, step: str, *arguments: Hashable) -> Any:
        """A result of one sequential pass: at once on a small task, or else later."""
        if self.task.scores.size <= _QUICK_SCORES and self.task.group_count <= _QUICK_GROUPS:
            return result(key, step, *arguments)
        return cache.later(result, key, step, *arguments)

    def chart(self, name: str, title: str, drawn: Drawn | None, about: str = "") -> Chart:
        """A chart may be shown elsewhere, so its title says when it is simulated."""
        title = f"{title} (simulated)" if self.task.simulated else title
        return chart(name, title, drawn or BLANK, about)


def empty(verdict: str) -> Section:
    return Section(verdict, [chart("blank", "", BLANK)], '"blank" 1fr / 1fr')


def _errors(study: Study) -> Section:
    scopes, task = study.scopes, study.task
    first = {scope: study.soon(key, "run", "Sequential") for scope, key in scopes.items()}
    verdict, changes, strategies, estimates = words.PENDING, None, None, None
    if all(first.values()):
        tests = {scope: run.comparison for scope, run in first.items()}
        verdict = words.errors_verdict(tests, study.noun)
        plain = results.experiment(study.key).plain
        parts = [_change_by_part(study, plain, run.winners) for run in first.values()]
        changes = figures.changes(tests, parts, study.noun)

        by_method = {}
        for scope, key in scopes.items():
            runs = cache.later(results.runs, key)
            played = runs[task.sizes[-1]] if runs else {"Sequential": first[scope]}
            by_method[scope] = {name: run.comparison for name, run in played.items()}
        strategies = figures.dots(list(METHODS), by_method)

        found = {scope: cache.later(result, key, "estimates") for scope, key in scopes.items()}
        by_estimate = {scope: found[scope] or {FIRST_PASS: tests[scope]} for scope in scopes}
        if ours := found.get(True):  # the other estimates know no groups
            by_estimate[True] = {name: ours[name] for name in (FIRST_PASS, TRUE_LABELS)}
        estimates = figures.dots(list(by_estimate[False]), by_estimate)
    dots = f"Bars are all rows; a dot is one {study.noun if task.group_count else 'class'}."
    stage = [
        study.chart("changes", "Does it help?", changes, dots),
        study.chart("strategies", "Error by tournament", strategies, "With 95% intervals."),
        study.chart("estimates", "Error by estimate of D", estimates),
    ]
    grid = '"changes strategies" 4fr "changes estimates" 3fr / 4fr 5fr'
    return Section(verdict, stage, grid, cache.later(tables.of_errors, study.key) or ())


def _change_by_part(study: Study, before: np.ndarray, after: np.ndarray) -> dict[str, float]:
    """The change in the error of each group that has labels or, with no groups, of each class."""
    labels, groups = study.task.labels, study.task.groups
    known = labels >= 0
    change = ((after != labels).astype(int) - (before != labels))[known]
    if groups is None:
        return {study.task.classes[n]: change[rows].mean() for n, rows in split_rows(labels[known])}
    return {f"{study.noun} {n + 1}": change[rows].mean() for n, rows in split_rows(groups[known])}


def _cycles(study: Study) -> Section:
    verdict, lengths, counts, coverage = words.PENDING, None, None, None
    if facts := study.soon(study.key, "facts"):
        verdict = words.cycles_verdict(facts, study.noun)
        lengths = figures.error_given(facts.error_by(facts.top_cycle), "classes in the top cycle")
        counts = figures.error_given(facts.error_by(facts.triangles), "triangles in the top cycle")
        coverage = figures.coverage(facts.coverage())
    about = f"With 95% intervals. A level of under {figures.FEWEST_ROWS} rows is left out."
    stage = [
        study.chart("lengths", "Figure 1. Error by cycle length", lengths, about),
        study.chart("coverage", "Error with doubtful rows set aside", coverage),
    ]
    below = [
        *(cache.later(tables.of_cycles, study.key) or ()),
        replace(study.chart("counts", "Error by number of cycles", counts, about), span=6),
    ]
    return Section(verdict, stage, '"lengths coverage" 1fr / 2fr 3fr', below)


def _rounds(study: Study) -> Section:
    key, gates = study.key, None
    curves = {
        scope: cache.later(result, each._replace(gate=None), "by_gate")
        for scope, each in study.scopes.items()
    }
    known = {scope: list(curve.values()) for scope, curve in curves.items() if curve}
    if len(known) == len(curves):
        gates = figures.by_gate(known, key.per_group, GATES.index(key.gate))
    verdict, rounds = cache.later(_figure_2, key) or (words.PENDING, None)
    stage = [
        study.chart("rounds", "Figure 2. Error by round", rounds, "The band is a 95% interval."),
        study.chart("gate", "Error by gate", gates, "Click a point to choose its gate."),
    ]
    return Section(verdict, stage, '"rounds gate" 1fr / 1fr 1fr')


@cache.remembered
def _figure_2(key: Key) -> tuple[str, Drawn]:
    played = results.experiment(key)
    winners = {x: result(key, "winners", x, results.ROUNDS) for x in ("RAND500", "RAND1000")}
    runs = {name: [played.compare(played.plain, x) for x in winners[name]] for name in winners}
    ceiling = result(key, "ceiling", "RAND1000")
    later = played.compare(*winners["RAND1000"][[0, -1]])
    verdict = words.rounds_verdict(runs["RAND1000"], ceiling, later)
    return verdict, figures.rounds(runs, ceiling, words.STYLES[key.per_group])


def _rows(study: Study) -> Section:
    now = study.now
    facts = study.soon(study.key, "facts")
    if not facts:
        return empty(words.PENDING)
    kinds = facts.kinds()
    titles = {kind: f"{kind.capitalize()} ({len(rows):,})" for kind, rows in kinds.items()}
    choice = [Choice("kind", "Rows", now.kind, titles)]
    rows = kinds[now.kind]
    if not len(rows):
        none = markup.verdict(f"No row is {now.kind} here. Try another kind, or another gate.")
        return empty(none)._replace(controls=choice)

    row = now.row if now.row in rows else int(rows[0])
    number = results.row_numbers(now.origin)[row]
    names = [*study.task.classes, "unknown"]
    answers = (names[each[row]] for each in (facts.labels, facts.plain, facts.winners))
    title = f"Row {number:,}: its top contenders"
    stage = [
        study.chart("contenders", title, _contenders(study.key, row), "Arrows point at winners."),
        replace(_listing(study.key, now.kind), chosen=row),
    ]
    grid = '"contenders row" 1fr / 1fr 1fr'
    return Section(words.row_verdict(number, *answers), stage, grid, controls=choice)


@cache.remembered
def _contenders(key: Key, row: int) -> Drawn:
    played = results.experiment(key)
    classes, game = played.row_game(row, CONTENDERS)
    winner = int(np.argmax(classes == result(key, "facts").winners[row]))
    return match_graph([played.task.classes[each] for each in classes], game, winner)


@cache.remembered
def _listing(key: Key, kind: str) -> Table:
    facts: RowFacts = result(key, "facts")
    names = np.array([*results.scored(key.origin).classes, "unknown"])
    every = facts.kinds()[kind]
    rows = every[:MOST_ROWS]
    columns = {
        "Row": results.row_numbers(key.origin)[rows],
        "Truth": names[facts.labels[rows]],
        "Plain": names[facts.plain[rows]],
        "Corrected": names[facts.winners[rows]],
        "Top cycle": facts.top_cycle[rows],
        "Confidence": [f"{each:.2f}" for each in facts.confidence[rows]],
    }
    cut = f" The first {MOST_ROWS:,} are listed." if len(every) > MOST_ROWS else ""
    about = f"{words.KINDS[kind]}{cut} Click a row to see its game."
    return Table("row", f"{kind.capitalize()} rows", columns, about, values=rows.tolist())


SECTIONS: dict[str, Callable[[Study], Section]] = {
    "errors": _errors,
    "cycles": _cycles,
    "rounds": _rounds,
    "rows": _rows,
}
