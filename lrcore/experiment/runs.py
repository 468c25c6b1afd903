"""The paper's tables and figures, rerun on any task.

Errors count labelled rows only, and are judged over the task's groups if it has any. No method
but `TRUE_LABELS` sees a test label.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lrcore.correction import correction_matrix, from_divergences
from lrcore.experiment.rejection import RowFacts, top_two_gap
from lrcore.helpers.batches import Progress, split_rows, stages
from lrcore.helpers.lazy import lazy
from lrcore.helpers.printing import brief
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


class Spread(NamedTuple):
    """Of 2^H, the typical number of winners of a row over random orders."""

    mean: float
    variance: float
    maximum: float


@brief
class Run(NamedTuple):
    """One method's `winners`, and their `comparison` with the plain scores.

    RANDn has a `spread`. Skip and break have `cycles`, the mean number met in a row's play.
    """

    comparison: Comparison
    spread: Spread | None
    cycles: float | None
    winners: np.ndarray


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
        games = self._games(method, self.plain, progress)
        spread = cycles = None
        if tournaments > 1:
            typical = self._by_row(game.typical_winners for game in games)
            spread = Spread(typical.mean(), typical.var(), typical.max())
        if STRATEGIES[strategy].on_cycle != "count":
            cycles = self._by_row(game.met.cycles for game in games).mean()
        winners = self._answers(games)
        return Run(self.compare(self.plain, winners), spread, cycles, winners)

    def winners(
        self, method: str, rounds: int = 1, cheat: bool = False, progress: Progress = None
    ) -> np.ndarray:
        """rounds × n. The first round takes D from the plain answers, or with `cheat` from the
        true labels; each later one takes it from the last one's winners."""
        labels = [self.task.labels if cheat else self.plain]
        for _, in_round in stages(range(rounds), progress):
            labels.append(self._answers(self._games(method, labels[-1], in_round)))
        return np.array(labels[1:])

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
        """The sequential strategy under every estimate of D that the task allows.

        Those that are known before the test rows are seen know nothing of their groups.
        """
        winners: dict[str, np.ndarray] = {}
        for fold, _ in stages(() if self.per_group else self.task.folds, progress):
            for name, divergences in fold.estimates().items():
                answers = winners.setdefault(name, self.plain.copy())
                for first, members in split_rows(self._first[fold.rows]):
                    rows, classes = fold.rows[members], slice(first, first + self.size)
                    correction = from_divergences(divergences[classes, classes], self.gate)
                    answers[rows] = play(self._scores(rows), correction).winners + first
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
        games = self._games("Sequential", self.plain, progress)
        return RowFacts(
            self.task.labels,
            self.task.groups,
            self.plain,
            self._answers(games),
            self._by_row(top_two_gap(game.matches.scores) for game in games),
            self._by_row(game.confidence for game in games),
            self._by_row(game.top_cycle.sum(axis=1) for game in games),
            self._by_row(game.top_triangles for game in games),
        )

    def row_game(self, row: int, limit: int) -> tuple[np.ndarray, RowGame]:
        """Up to `limit` contenders of one row, and the game among them.

        The true class, the plain choice, the sequential winner and a cycle through it come first.
        """
        part = next(rows for rows in self._parts if row in rows)
        first, scores = self._first[row], self._scores([row])
        correction = correction_matrix(self._scores(part), gate=self.gate)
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
        return self._by_row(self._scores(rows).argmax(axis=1) for rows in self._parts) + self._first

    @lazy
    def _first(self) -> np.ndarray:
        """Each row plays within the run of `size` classes that holds its label: its first class."""
        return self.task.labels.clip(min=0) // self.size * self.size

    @lazy
    def _parts(self) -> list[np.ndarray]:
        """The rows that share each D: those of one vocabulary, and perhaps of one group."""
        groups = self.task.groups if self.per_group and self.task.groups is not None else 0
        return [rows for _, rows in split_rows(groups * len(self.task.classes) + self._first)]

    def _scores(self, rows: np.ndarray | list[int]) -> np.ndarray:
        """Of rows that share a vocabulary, for its classes."""
        first = self._first[rows[0]]
        return self.task.scores[rows, first : first + self.size]

    def _games(self, method: str, labels: np.ndarray, progress: Progress) -> list[Game]:
        """The game of each part, with D from these labels."""
        strategy, tournaments = _strategy(method)
        games = []
        for rows, in_part in stages(self._parts, progress):
            scores = self._scores(rows)
            correction = correction_matrix(scores, labels[rows] - self._first[rows], self.gate)
            games.append(play(scores, correction, strategy, None, tournaments, self.seed, in_part))
        return games

    def _by_row(self, by_part: Iterable) -> np.ndarray:
        return np.hstack(list(by_part))[np.hstack(self._parts).argsort()]

    def _answers(self, games: list[Game]) -> np.ndarray:
        return self._by_row(game.winners for game in games) + self._first


def _strategy(method: str) -> tuple[str, int]:
    """`play`'s own names are taken too; its "random" is RAND1000, as there."""
    known = {name: (name, 1) for name in STRATEGIES} | {"random": METHODS["RAND1000"]} | METHODS
    if method not in known:
        raise ValueError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    return known[method]
