"""The paper's tables and figures, rerun on any task.

Errors count labelled rows only, and are judged over the task's groups if it has any. No method
but `TRUE_LABELS` sees a test label.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lrcore.correction import correction_matrix, from_divergences
from lrcore.experiment.rejection import RowFacts, top_two_gap
from lrcore.helpers.batches import Progress, split_rows, stages
from lrcore.helpers.lazy import lazy
from lrcore.one_row import RowGame
from lrcore.significance import Comparison, compare
from lrcore.sources import Task
from lrcore.tournament.matches import Corrected
from lrcore.tournament.strategies import STRATEGIES, Game, play

FIRST_PASS, TRUE_LABELS = "First-pass labels", "True labels (cheating)"
GATES = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, None)
# The paper's names for its runs: strategy and number of tournaments.
METHODS = {
    "Sequential": ("sequential", 1),
    "Tree": ("tree", 1),
    "RAND1": ("random", 1),
    "RAND500": ("random", 500),
    "RAND1000": ("random", 1000),
    "World Cup": ("world-cup", 1),
    "Skip": ("skip", 1),
    "Break": ("break", 1),
}


class Part(NamedTuple):
    """Rows that share one D, and the run of classes among which they choose."""

    rows: np.ndarray
    classes: slice


class Spread(NamedTuple):
    """Of 2^H, the typical number of winners of a row over random orders."""

    mean: float
    variance: float
    maximum: float


class Run(NamedTuple):
    """One method's `winners`, and their `comparison` with the plain scores.

    RANDn has a `spread`. Skip and break have `cycles`, the mean number met in a row's play.
    """

    comparison: Comparison
    spread: Spread | None
    cycles: float | None
    winners: np.ndarray

    def __repr__(self) -> str:
        more = f"\nmean 2^H {self.spread.mean:.4f}" if self.spread else ""
        more += "" if self.cycles is None else f"\n{100 * self.cycles:.2f} cycles met in 100 rows"
        return f"{self.comparison}{more}"


@dataclass(frozen=True, eq=False)
class Experiment:
    """The first paper's experiment on one task.

    Parameters
    ----------
    task
        Scores and labels, from `lrcore.sources`.
    size
        One of `task.sizes`. The classes are cut into vocabularies of this many.
    per_group
        One D for each group of rows, in place of the paper's one for all.
    gate
        Which pairs of classes are corrected; see `correction.from_divergences`.
    seed
        For the random orders of play.

    >>> from lrcore import Gaussian, sources
    >>> task = sources.gaussian_task([Gaussian(mean, 1) for mean in (0, 2, 4)])
    >>> Experiment(task, size=3).run("sequential").comparison.groups
    6
    """

    task: Task
    size: int
    per_group: bool = False
    gate: float | None = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.size not in self.task.sizes:
            raise ValueError(f"this task has vocabularies of {self.task.sizes}, not {self.size}")

    def run(self, method: str, progress: Progress = None) -> Run:
        """A cell of Tables 1 to 4. `method` is a name in `METHODS`, or a strategy of `play`."""
        strategy, tournaments = _strategy(method)
        meets_cycles = STRATEGIES[strategy].on_cycle != "count"
        winners = np.zeros_like(self.plain)
        spread, met = np.zeros((2, len(winners)))
        for _, (rows, classes), game in self._games(method, progress):
            winners[rows] = game.winners + classes.start
            if tournaments > 1:
                spread[rows] = game.typical_winners
            if meets_cycles:
                met[rows] = game.met.cycles
        return Run(
            self.compare(self.plain, winners),
            Spread(spread.mean(), spread.var(), spread.max()) if tournaments > 1 else None,
            met.mean() if meets_cycles else None,
            winners,
        )

    def winners(
        self, method: str, rounds: int = 1, cheat: bool = False, progress: Progress = None
    ) -> np.ndarray:
        """rounds × n. The first round takes D from the plain answers, or with `cheat` from the
        true labels; each later one takes it from the last one's winners."""
        winners = np.zeros((rounds, len(self.plain)), dtype=int)
        for number, (rows, classes), game in self._games(method, progress, rounds, cheat):
            winners[number, rows] = game.winners + classes.start
        return winners

    def compare(self, before: np.ndarray, after: np.ndarray) -> Comparison:
        """Any two sets of answers, one a row, such as the winners of two methods."""
        labels, groups = self.task.labels, self.task.groups
        known = labels >= 0
        groups = None if groups is None else groups[known]
        return compare((before != labels)[known], (after != labels)[known], groups)

    def iterations(self, method: str, rounds: int, progress: Progress = None) -> list[Comparison]:
        """Figure 2's middle lines: each round against the plain scores."""
        return [
            self.compare(self.plain, x) for x in self.winners(method, rounds, progress=progress)
        ]

    def ceiling(self, method: str, progress: Progress = None) -> Comparison:
        """Figure 2's bottom line: D from the true test labels."""
        return self.compare(self.plain, self.winners(method, cheat=True, progress=progress)[0])

    def estimates(self, progress: Progress = None) -> dict[str, Comparison]:
        """The sequential strategy under every estimate of D that the task allows."""
        winners: dict[str, np.ndarray] = {}
        for fold, _ in stages(self.task.folds, progress):
            for name, divergences in fold.estimates().items():
                answers = winners.setdefault(name, self.plain.copy())
                for rows, classes in self._vocabularies(fold.rows):
                    correction = from_divergences(divergences[classes, classes], self.gate)
                    game = play(self.task.scores[rows, classes], correction)
                    answers[rows] = game.winners + classes.start
        (winners[FIRST_PASS],) = self.winners("Sequential")
        (winners[TRUE_LABELS],) = self.winners("Sequential", cheat=True)
        return {name: self.compare(self.plain, answers) for name, answers in winners.items()}

    def by_gate(self, progress: Progress = None) -> dict[float | None, Comparison]:
        """The sequential strategy at each of `GATES`."""
        return {
            gate: replace(self, gate=gate).run("Sequential").comparison
            for gate, _ in stages(GATES, progress)
        }

    def facts(self, progress: Progress = None) -> RowFacts:
        """What Figure 1 and the coverage curves are drawn from, under the sequential strategy."""
        winners, top_cycle, triangles = np.zeros((3, len(self.plain)), dtype=int)
        margin, confidence = np.zeros((2, len(self.plain)))
        for _, part, game in self._games("Sequential", progress):
            winners[part.rows] = game.winners + part.classes.start
            margin[part.rows] = top_two_gap(self.task.scores[part])
            confidence[part.rows] = game.confidence
            top_cycle[part.rows] = game.top_cycle.sum(axis=1)
            triangles[part.rows] = game.top_triangles
        measures = margin, confidence, top_cycle, triangles
        return RowFacts(self.task.labels, self.task.groups, self.plain, winners, *measures)

    def row_game(self, row: int, limit: int) -> tuple[np.ndarray, RowGame]:
        """Up to `limit` contenders of one row, and the game among them.

        The true class, the plain choice, the sequential winner and a cycle through it come first.
        """
        part = next(part for part in self._parts if row in part.rows)
        first = part.classes.start
        scores = self.task.scores[[row], part.classes]
        correction = correction_matrix(self.task.scores[part], gate=self.gate)
        game = play(scores, correction)
        whole = RowGame(game.matches)
        (winner,) = game.winners
        cycle = whole.example_cycles(1, winner)[0] if len(game.open_rows) else ()
        named = [self.task.labels[row] - first, self.plain[row] - first, winner, *cycle]
        wanted = dict.fromkeys([*named, *whole.contenders(limit)])
        top = np.sort([each for each in wanted if each >= 0][:limit])
        return top + first, RowGame(Corrected(scores[:, top], correction[np.ix_(top, top)]))

    @lazy
    def plain(self) -> np.ndarray:
        """Each row's largest score within its vocabulary."""
        winners = np.zeros_like(self.task.labels)
        for part in self._parts:
            winners[part.rows] = self.task.scores[part].argmax(axis=1) + part.classes.start
        return winners

    @lazy
    def _parts(self) -> list[Part]:
        groups = self.task.groups
        if groups is None or not self.per_group:
            groups = np.zeros_like(self.task.labels)
        return [part for _, rows in split_rows(groups) for part in self._vocabularies(rows)]

    def _vocabularies(self, rows: np.ndarray) -> Iterator[Part]:
        """Each row plays within the run of `size` classes that holds its label."""
        for number, members in split_rows(self.task.labels[rows].clip(min=0) // self.size):
            yield Part(rows[members], slice(number * self.size, (number + 1) * self.size))

    def _games(
        self, method: str, progress: Progress, rounds: int = 1, cheat: bool = False
    ) -> Iterator[tuple[int, Part, Game]]:
        """The game of each round, counted from 0, in each part."""
        strategy, tournaments = _strategy(method)
        for part, in_part in stages(self._parts, progress):
            scores = self.task.scores[part]
            labels = self.task.labels[part.rows] - part.classes.start if cheat else None
            for number, in_round in stages(range(rounds), in_part):
                correction = correction_matrix(scores, labels, self.gate)
                game = play(scores, correction, strategy, None, tournaments, self.seed, in_round)
                yield number, part, game
                labels = game.winners


def _strategy(method: str) -> tuple[str, int]:
    """`play`'s own names are taken too; its "random" is RAND1000, as there."""
    known = {name: (name, 1) for name in STRATEGIES} | {"random": METHODS["RAND1000"]} | METHODS
    if method not in known:
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    return known[method]
