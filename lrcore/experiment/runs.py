"""The paper's tables and figures, rerun on any task.

Errors count labelled rows only. No method but `TRUE_LABELS` sees a test label.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lrcore.batches import Progress, blocks, split_rows, stages
from lrcore.correction import correction_matrix, from_divergences
from lrcore.experiment.rejection import RowFacts, top_two_gap
from lrcore.lazy import lazy
from lrcore.one_row import RowGame
from lrcore.significance import Comparison, compare
from lrcore.sources import Task
from lrcore.tournament.matches import Corrected
from lrcore.tournament.strategies import Game, play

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
    """Of 2^H over the rows."""

    mean: float
    variance: float
    maximum: float


class Run(NamedTuple):
    """One method against the plain scores. `cycles`: the mean number of cycles met in play."""

    comparison: Comparison
    spread: Spread | None
    cycles: float | None


@dataclass(frozen=True, eq=False)
class Experiment:
    """A task cut into vocabularies of `size` classes, with one D for each, or for each group."""

    task: Task
    size: int
    per_group: bool = False
    gate: float | None = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.size not in self.task.sizes:
            raise ValueError(f"this task has vocabularies of {self.task.sizes}, not {self.size}")

    def run(self, method: str, progress: Progress = None) -> Run:
        """One cell of Tables 1, 2 and 4, and for RANDn three of Table 3."""
        strategy, tournaments = METHODS[method]
        meets_cycles = strategy in ("skip", "break")
        winners, spread, met = np.zeros((3, len(self.task.labels)))
        for part, game in self._games(strategy, tournaments, progress):
            winners[part.rows] = game.winners + part.classes.start
            spread[part.rows] = game.typical_winners if tournaments > 1 else 1
            met[part.rows] = game.met.cycles if meets_cycles else 0
        return Run(
            self._compare(winners),
            Spread(spread.mean(), spread.var(), spread.max()) if tournaments > 1 else None,
            met.mean() if meets_cycles else None,
        )

    def estimates(self, progress: Progress = None) -> dict[str, Comparison]:
        """Every estimate of D that the task allows, and the ceiling."""
        result = {}
        for name, _ in stages(self.task.folds[0].estimates, progress):
            winners = np.zeros_like(self.plain)
            for fold in self.task.folds:
                for rows, classes in self._vocabularies(fold.rows):
                    correction = from_divergences(fold.estimates[name][classes, classes], self.gate)
                    game = play(self.task.scores[rows, classes], correction)
                    winners[rows] = game.winners + classes.start
            result[name] = self._compare(winners)
        result[FIRST_PASS] = self.run("Sequential").comparison
        result[TRUE_LABELS] = self.ceiling("Sequential")
        return result

    def ceiling(self, method: str, progress: Progress = None) -> Comparison:
        """Figure 2's bottom line: D from the true test labels."""
        winners = np.zeros_like(self.plain)
        for part, game in self._games(*METHODS[method], progress, cheat=True):
            winners[part.rows] = game.winners + part.classes.start
        return self._compare(winners)

    def iterations(self, method: str, rounds: int, progress: Progress = None) -> list[Comparison]:
        """Figure 2's middle lines: D estimated again from each round's winners."""
        strategy, tournaments = METHODS[method]
        winners = np.zeros((rounds, len(self.plain)), dtype=int)
        for part, report in stages(self.parts, progress):
            scores, labels = self.task.scores[part], None
            for turn, step in stages(range(rounds), report):
                correction = correction_matrix(scores, labels, self.gate)
                labels = play(
                    scores, correction, strategy, None, tournaments, self.seed, step
                ).winners
                winners[turn, part.rows] = labels + part.classes.start
        return [self._compare(each) for each in winners]

    def by_gate(self, progress: Progress = None) -> dict[float | None, Comparison]:
        return {
            gate: replace(self, gate=gate).run("Sequential").comparison
            for gate, _ in stages(GATES, progress)
        }

    def facts(self, progress: Progress = None) -> RowFacts:
        """What Figure 1 and the coverage curves are drawn from, under the sequential strategy."""
        winners, top_cycle, triangles = np.zeros((3, len(self.plain)), dtype=int)
        margin, confidence = np.zeros((2, len(self.plain)))
        for (rows, classes), game in self._games("sequential", 1, progress):
            winners[rows] = game.winners + classes.start
            margin[rows], confidence[rows] = top_two_gap(game.matches.scores), game.confidence
            top_cycle[rows] = game.top_cycle.sum(axis=1)
            triangles[rows] = game.top_triangles
        return RowFacts(
            self.task.labels, self.plain, winners, margin, confidence, top_cycle, triangles
        )

    def row_game(self, row: int, limit: int) -> tuple[np.ndarray, RowGame]:
        """Up to `limit` contenders of one row, and the game among them.

        The true class, the plain choice, the sequential winner and a cycle through it come first.
        """
        part = next(part for part in self.parts if row in part.rows)
        scores, correction = self.task.scores[[row], part.classes], self._correction(part)
        game, first = play(scores, correction), part.classes.start
        winner, whole = game.winners[0], RowGame(game.matches)
        cycle = whole.example_cycles(1, winner)[0] if len(game.open_rows) else ()
        named = [self.task.labels[row] - first, self.plain[row] - first, winner, *cycle]
        wanted = dict.fromkeys([*named, *whole.contenders(limit)])
        top = np.sort([each for each in wanted if each >= 0][:limit])
        return top + first, RowGame(Corrected(scores[:, top], correction[np.ix_(top, top)]))

    @lazy
    def parts(self) -> list[Part]:
        groups = self.task.groups
        if groups is None or not self.per_group:
            groups = np.zeros_like(self.task.labels)
        return [part for _, rows in split_rows(groups) for part in self._vocabularies(rows)]

    @lazy
    def plain(self) -> np.ndarray:
        """Each row's largest score within its vocabulary."""
        winners = np.zeros_like(self.task.labels)
        for rows, classes in self.parts:
            winners[rows] = self.task.scores[rows, classes].argmax(axis=1) + classes.start
        return winners

    def _vocabularies(self, rows: np.ndarray) -> Iterator[Part]:
        for number, members in split_rows(self.task.labels[rows].clip(min=0) // self.size):
            yield Part(rows[members], slice(number * self.size, (number + 1) * self.size))

    def _correction(self, part: Part, cheat: bool = False) -> np.ndarray:
        labels = self.task.labels[part.rows] - part.classes.start if cheat else None
        return correction_matrix(self.task.scores[part], labels, self.gate)

    def _games(
        self, strategy: str, tournaments: int, progress: Progress, cheat: bool = False
    ) -> Iterator[tuple[Part, Game]]:
        """The games of each part, a block of rows at a time so that no step takes long."""
        for part, report in stages(self.parts, progress):
            correction = self._correction(part, cheat)
            for some, step in stages(list(blocks(len(part.rows), self.size**2, 1 << 29)), report):
                piece = Part(part.rows[some], part.classes)
                scores = self.task.scores[piece]
                yield piece, play(scores, correction, strategy, None, tournaments, self.seed, step)

    def _compare(self, winners: np.ndarray) -> Comparison:
        labels = self.task.labels
        return compare((self.plain != labels)[labels >= 0], (winners != labels)[labels >= 0])
