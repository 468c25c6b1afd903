"""The experiments' screen: four sections, each drawn as far as its results are known."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lrcore.experiment.rejection import RowFacts
from lrcore.experiment.runs import FIRST_PASS, GATES, METHODS, TRUE_LABELS
from lrcore.experiment_scenario import ExperimentScenario
from lrcore.sources import Task
from lrcore.words import VOCABULARIES
from pages.boards.experiment import figures, results, tables, words
from pages.boards.experiment.figures import BLANK
from pages.boards.experiment.results import Key, result
from pages.boards.experiment.settings import Settings, has_upload
from pages.boards.kit import cache, markup
from pages.boards.kit.items import Button, Chart, Choice, Item, Note, Slider, Table
from pages.boards.kit.match_graph import Drawn, match_graph
from pages.boards.kit.screen import Board, slider
from pages.boards.kit.text import counted, in_html

ROUNDS, MOST_ROWS, CONTENDERS = 6, 2000, 7
QUICK_SCORES = 300_000  # with no more, one sequential pass keeps up with a drag
_WORKING = markup.verdict("Working…")
_SLIDERS = {
    "noise": ("Noise", 0.1, "How far a frame strays from its phone's sound."),
    "mismatch": ("Model mismatch", 0.1, "The pull of neighbouring phones, which the models miss."),
    "shift": ("Shared shift", 0.1, "An offset that a speaker's or group's rows share."),
    "classes": ("Classes", 1, "How many classes compete."),
    "training_rows": ("Training rows a class", 1, "Fewer rows give worse models."),
}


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

    @property
    def noun(self) -> str:
        return words.group_noun(self.now.source)

    @property
    def scopes(self) -> dict[bool, Key]:
        """The paper's one D and, where there are groups, ours."""
        offered = (False, True) if _groups(self.task) else (False,)
        return {apart: self.key._replace(per_group=apart) for apart in offered}

    def soon(self, key: Key, step: str, *arguments: Hashable) -> Any:
        """A result of one sequential pass: at once on a small task, or else later."""
        if self.task.scores.size <= QUICK_SCORES and _groups(self.task) <= 20:
            return result(key, step, *arguments)
        return cache.later(result, key, step, *arguments)

    def chart(self, name: str, title: str, drawn: Drawn | None, about: str = "") -> Chart:
        """A chart may be shown elsewhere, so its title says when it is simulated."""
        figure, data = drawn or BLANK
        return Chart(
            name, title + " (simulated)" * self.task.simulated, figure, lambda: data, about
        )


def board(now: Settings) -> Board:
    origin = results.Origin(ExperimentScenario(**now.recipe), now.without().upload)
    noun = words.group_noun(now.source)
    task = _task(origin)
    about, first, errors = words.ABOUT[now.source], None, 0
    if isinstance(task, Task):
        key = Key(origin, now.per_group and _groups(task) > 0, now.gate, now.seed)
        study = Study(now, task, key)
        if run := study.soon(key, "run", "Sequential"):
            first = run.comparison
            errors = round(first.before.value * (task.labels >= 0).sum())
        section = _SECTIONS[now.section](study)
        sizes = counted(len(task.labels), "row"), counted(len(task.classes), "class", "classes")
        about += f" {', '.join(sizes)}, {counted(_groups(task), noun)}."
    else:
        refusal = task and markup.verdict(f"The experiment cannot run: {in_html(task)}.")
        blank = Chart("blank", "", BLANK[0], dict)
        section = Section(refusal or _WORKING, [blank], '"blank" 1fr / 1fr')
    sources = {name: x for name, x in words.SOURCES.items() if name != "own" or has_upload(now)}
    scopes = {False: "One for all: the paper's", True: f"One a {noun}: ours"}
    side = [
        Note("formula", words.formula(first, errors), "formula"),
        Choice("source", "Data", now.source, sources),
        Choice("per_group", "Correction", now.per_group, scopes, "tabs", help=words.SYMBOLS["D"]),
        Slider(
            "gate-step",
            "Gate: how many pairs to correct",
            GATES.index(now.gate),
            range(len(GATES)),
            list(words.GATE_NAMES.values()),
            help=words.SYMBOLS["Gate"],
        ),
        Choice("section", "Results", now.section, words.SECTIONS, "tabs"),
        *section.controls,
        Note("verdict", section.verdict, "verdict"),
        Note("about", f"<small>{about}</small>"),
    ]
    return Board(side, section.stage, section.grid, section.below)


def simulation(now: Settings) -> list[Item]:
    """The tool that sets the simulated tasks."""
    items: list[Item] = []
    if "vocabulary" in now.recipe:
        sizes = {size: str(size) for size in VOCABULARIES}
        items.append(Choice("vocabulary", "Words", now.vocabulary, sizes, span=0))
    for name, (label, step, about) in _SLIDERS.items():
        if name in now.recipe:
            items.append(slider(now, name, label, step, help=about, span=2 + (step == 1)))
    if not items:
        real = "These rows are real, so only the orders of play are drawn. Choose simulated data "
        items.append(Note("real", f"{real}to set its noise and bias.", span=0))
    return [*items, Button("reseed", "Draw again", span=0)]


def _task(origin: results.Origin) -> Task | str | None:
    """The scored rows, or why there are none, or None while they are being scored."""
    if origin.recipe.source == "words":
        return cache.later(results.task, origin)
    refusal = cache.later(results.refusal, origin) if origin.recipe.source == "own" else ""
    return results.task(origin) if refusal == "" else refusal


def _errors(study: Study) -> Section:
    scopes, task = study.scopes, study.task
    first = {apart: study.soon(key, "run", "Sequential") for apart, key in scopes.items()}
    verdict, changes, strategies, estimates = _WORKING, None, None, None
    if all(first.values()):
        tests = {apart: run.comparison for apart, run in first.items()}
        verdict = words.errors_verdict(tests, study.noun)
        plain = results.experiment(study.key).plain
        by_group = [_change_by_group(task, plain, run.winners) for run in first.values()]
        changes = figures.changes(tests, by_group, study.noun)
        by_method, by_estimate = {}, {}
        for apart, key in scopes.items():
            runs = cache.later(results.runs, key)
            played = runs[task.sizes[-1]] if runs else {"Sequential": first[apart]}
            by_method[apart] = {name: run.comparison for name, run in played.items()}
        given = cache.later(results.estimates, study.key.origin, 0) if task.folds else None
        for apart, key in scopes.items():
            found = cache.later(result, key, "estimates") or {FIRST_PASS: tests[apart]}
            shown = [*(() if apart else given or ()), FIRST_PASS, TRUE_LABELS]
            by_estimate[apart] = {name: found[name] for name in shown if name in found}
        strategies = figures.dots(list(METHODS), by_method)
        estimates = figures.dots([*(given or ()), FIRST_PASS, TRUE_LABELS], by_estimate)
    dots = f"Bars are all rows; a dot is one {study.noun}." if _groups(task) else ""
    stage = [
        study.chart("changes", "Does it help?", changes, dots),
        study.chart("strategies", "Error by tournament", strategies, "With 95% intervals."),
        study.chart("estimates", "Error by estimate of D", estimates),
    ]
    grid = '"changes strategies" 4fr "changes estimates" 3fr / 1fr 1fr'
    return Section(verdict, stage, grid, cache.later(tables.of_errors, study.key) or ())


def _cycles(study: Study) -> Section:
    facts = study.soon(study.key, "facts")
    lengths = facts and figures.error_given(
        facts.error_by(facts.top_cycle), "classes in the top cycle"
    )
    counts = facts and figures.error_given(facts.error_by(facts.triangles), "triangles in it")
    coverage = facts and figures.coverage(facts.coverage())
    stage = [
        study.chart("lengths", "Figure 1. Error by cycle length", lengths, "With 95% intervals."),
        study.chart("counts", "Error by number of cycles", counts),
        study.chart("coverage", "Error with doubtful rows set aside", coverage),
    ]
    verdict = words.cycles_verdict(facts, study.noun) if facts else _WORKING
    grid = '"lengths counts" 1fr "lengths coverage" 1fr / 1fr 1fr'
    return Section(verdict, stage, grid, cache.later(tables.of_cycles, study.key) or ())


def _rounds(study: Study) -> Section:
    key, verdict, rounds, gates = study.key, _WORKING, None, None
    curves = {
        apart: cache.later(result, each._replace(gate=None), "by_gate")
        for apart, each in study.scopes.items()
    }
    each = {apart: list(curve.values()) for apart, curve in curves.items() if curve}
    if len(each) == len(curves):
        gates = figures.by_gate(each, key.per_group, GATES.index(key.gate))
    if found := cache.later(_figure_2, key):
        verdict, rounds = found
    stage = [
        study.chart("rounds", "Figure 2. Error by round", rounds, "The band is a 95% interval."),
        study.chart("gate", "Error by gate", gates, "Click a point to choose its gate."),
    ]
    return Section(verdict, stage, '"rounds gate" 1fr / 1fr 1fr')


@cache.remembered
def _figure_2(key: Key) -> tuple[str, Drawn]:
    played = results.experiment(key)
    winners = {name: result(key, "winners", name, ROUNDS) for name in ("RAND500", "RAND1000")}
    runs = {name: [played.compare(played.plain, x) for x in winners[name]] for name in winners}
    ceiling = result(key, "ceiling", "RAND1000")
    later = played.compare(*winners["RAND1000"][[0, -1]])
    verdict = words.rounds_verdict(runs["RAND1000"], ceiling, later)
    return verdict, figures.rounds(runs, ceiling, words.STYLES[key.per_group])


def _rows(study: Study) -> Section:
    now, facts = study.now, study.soon(study.key, "facts")
    kinds = facts.kinds() if facts else dict.fromkeys(words.KINDS, np.zeros(0))
    titles = {kind: f"{kind.capitalize()} ({len(rows):,})" for kind, rows in kinds.items()}
    choice = Choice("kind", "Rows", now.kind, titles)
    if not len(rows := kinds[now.kind]):
        none = markup.verdict(f"No row is {now.kind} here. Try another kind, or another gate.")
        blank = study.chart("contenders", "No row to draw", None)
        return Section(none if facts else _WORKING, [blank], '"contenders" 1fr / 1fr', (), [choice])
    row, names = now.row if now.row in rows else int(rows[0]), [*study.task.classes, "unknown"]
    answers = (names[each[row]] for each in (facts.labels, facts.plain, facts.winners))
    title, drawn = f"Row {row + 1:,}: its top contenders", _contenders(study.key, row)
    stage = [
        study.chart("contenders", title, drawn, "Arrows point at the winner."),
        replace(_listing(study.key, now.kind), chosen=row),
    ]
    grid = '"contenders row" 1fr / 1fr 1fr'
    return Section(words.row_verdict(row, *answers), stage, grid, (), [choice])


@cache.remembered
def _contenders(key: Key, row: int) -> Drawn:
    played = results.experiment(key)
    classes, game = played.row_game(row, CONTENDERS)
    winner = int(np.argmax(classes == result(key, "facts").winners[row]))
    return match_graph([played.task.classes[each] for each in classes], game, winner)


@cache.remembered
def _listing(key: Key, kind: str) -> Table:
    facts: RowFacts = result(key, "facts")
    names, every = np.array([*results.task(key.origin).classes, "unknown"]), facts.kinds()[kind]
    rows = every[:MOST_ROWS]
    columns = {
        "Row": [str(row + 1) for row in rows],
        "Truth": names[facts.labels[rows]],
        "Plain": names[facts.plain[rows]],
        "Corrected": names[facts.winners[rows]],
        "Top cycle": facts.top_cycle[rows],
        "Confidence": [f"{each:.2f}" for each in facts.confidence[rows]],
    }
    cut = f" The first {MOST_ROWS:,} are listed." * (len(rows) < len(every))
    about = f"{words.KINDS[kind]}{cut} Click a row to see its game."
    return Table("row", f"{kind.capitalize()} rows", columns, about, values=rows.tolist())


def _groups(task: Task) -> int:
    return 0 if task.groups is None else int(task.groups.max()) + 1


def _change_by_group(task: Task, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The change in the error of each group that has labels."""
    if task.groups is None:
        return np.zeros(0)
    known = task.labels >= 0
    change = (after != task.labels).astype(int) - (before != task.labels)
    rows = np.bincount(task.groups[known])
    return np.bincount(task.groups[known], change[known])[rows > 0] / rows[rows > 0]


_SECTIONS: dict[str, Callable[[Study], Section]] = {
    "errors": _errors,
    "cycles": _cycles,
    "rounds": _rounds,
    "rows": _rows,
}
