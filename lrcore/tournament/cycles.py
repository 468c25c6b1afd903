"""Whether and how each row's game cycles. Nothing here builds n × N × N or lists all cycles."""

from typing import Literal, NamedTuple

import numpy as np

from lrcore.helpers.batches import blocks
from lrcore.helpers.printing import brief
from lrcore.tournament.matches import Index, Matches

OnCycle = Literal["count", "skip", "break"]

_FIRST_QUOTA = 4  # members of a top cycle whose rivals are sought in the first round
_SEARCH_CELLS = 1 << 21  # a search takes many rounds, so large batches repay their overhead
_FIRST_LINKS = 16  # room for a chain of champions, which is about ln N long


@brief
class Played(NamedTuple):
    """Each row's winner and, where the strategy looks for cycles, those it met in play."""

    winners: np.ndarray
    cycles: np.ndarray | None = None
    longest: np.ndarray | None = None


class Challenge(NamedTuple):
    """One match of `watch_cycles`, and the cycle that it closed, if any."""

    champion: int
    player: int
    cycle: tuple[int, ...] = ()


def meet(matches: Matches, rows: np.ndarray, i: Index, j: Index) -> np.ndarray:
    """The winner of i against j on each of `rows`."""
    return np.where(matches.beats(rows, i, j), i, j)


def leaders(matches: Matches, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A member of each row's top cycle, and whether it wins outright, by beating all others.

    Each leader gives way to the best-scoring class that beats it and every earlier leader. The
    last one beats each other class, or beats a leader that did, so it is in the top cycle.
    """
    size = len(matches.classes)
    leader = matches.scores.argmax(axis=1)[rows]
    outright = np.ones(len(rows), dtype=bool)
    candidates = np.ones((len(rows), size), dtype=bool)  # they beat every leader so far
    live = np.arange(len(rows))
    while len(live):
        replaced = []
        for part in blocks(len(live), size):
            some = live[part]
            rivals = matches.beaten_by(rows[some], leader[some])
            outright[some] = unbeaten = ~rivals.any(axis=1)
            some = some[~unbeaten]
            candidates[some] &= rivals[~unbeaten]
            some = some[candidates[some].any(axis=1)]
            leader[some] = best_among(matches.scores[rows[some]], candidates[some])
            replaced.append(some)
        live = np.concatenate(replaced)
    return leader, outright


def top_cycles(matches: Matches, rows: np.ndarray) -> np.ndarray:
    """len(rows) × N: the members of the smallest set that beats every class outside it.

    The leader is a member, and so is whoever beats a member. Each round asks a quota of the
    members who beats them. A few often bring in nearly everyone: it is then cheaper to ask each
    of the classes left outside whether it beats a member.
    """
    size = len(matches.classes)
    members = leaders(matches, rows)[0][:, None] == matches.classes
    for part in blocks(len(rows), size, _SEARCH_CELLS):
        live = np.arange(part.start, part.stop)
        unasked = members[live]
        quota = _FIRST_QUOTA
        while len(live):
            outside = ~members[live]
            few_left = (outside.sum(axis=1) <= unasked.sum(axis=1).clip(max=2 * quota))[:, None]
            asked = unasked & (unasked.cumsum(axis=1) <= quota) & ~few_left
            found = outside & _rivals_of_any(matches, rows[live], asked)
            found |= _beating_any(matches, rows[live], outside & few_left, unasked)
            members[live] |= found
            unasked = (unasked & ~asked & ~few_left) | found
            growing = unasked.any(axis=1)
            live, unasked = live[growing], unasked[growing]
            quota = min(2 * quota, size)
    return members


def _rivals_of_any(matches: Matches, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Every class that beats one of its row's `targets`. Rivals are merged eight to a byte."""
    size = len(matches.classes)
    found = np.zeros_like(targets)
    row, target = np.nonzero(targets)
    for part in blocks(len(row), size):
        starts = np.flatnonzero(np.diff(row[part], prepend=-1))
        rivals = np.packbits(matches.beaten_by(rows[row[part]], target[part]), axis=1)
        merged = np.bitwise_or.reduceat(rivals, starts)
        found[row[part][starts]] |= np.unpackbits(merged, axis=1, count=size).view(bool)
    return found


def _beating_any(
    matches: Matches, rows: np.ndarray, among: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The classes `among` some that beat one of their row's `targets`."""
    found = np.zeros_like(among)
    row, player = np.nonzero(among)
    for part in blocks(len(row), among.shape[1]):
        victims = ~matches.beaten_by(rows[row[part]], player[part])
        found[row[part], player[part]] = (victims & targets[row[part]]).any(axis=1)
    return found


def count_triangles(wins: np.ndarray, size: Index) -> np.ndarray:
    """The number of 3-cycles among `size` classes, from their wins: C(size, 3) − Σ C(wins, 2)."""
    pairs = np.einsum("...i,...i->...", wins, wins - 1, dtype=np.int64) // 2
    return size * (size - 1) * (size - 2) // 6 - pairs


def best_among(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The column of each row's largest score `among` some; the first of equals."""
    top = np.where(among, scores, -np.inf).max(axis=1, keepdims=True)
    return (among & (scores == top)).argmax(axis=1)


def watch_cycles(
    matches: Matches, order: np.ndarray, action: OnCycle, log: list[Challenge] | None = None
) -> Played:
    """A sequential tournament that keeps its chain of champions and looks for cycles in it.

    When a new champion loses to earlier ones, the chain from the earliest of them is a cycle.
    "skip" then starts afresh with the next two players, or falls back on the largest score if
    fewer remain. "break" drops the cycle's lowest score and, unless that was the newcomer, lets
    the newcomer challenge again. "count" plays on. For a single row, `log` gathers the matches.
    """
    chains = _Chains(matches, order[0])
    cycles, longest = np.zeros((2, len(matches.rows)), dtype=int)
    stranded = np.zeros(len(matches.rows), dtype=bool)
    for place, player in enumerate(order.tolist()[1:], start=1):
        rows = matches.rows
        while len(rows):
            if log is not None and chains.length[0]:
                log.append(Challenge(int(chains.champion[0]), player))
            rows, start = chains.challenge(rows, player)
            if not len(rows):
                break
            cycles[rows] += 1
            longest[rows] = np.maximum(longest[rows], chains.length[rows] - start)
            if log:
                cycle = chains.links[0, start[0] : chains.length[0]]
                log[-1] = log[-1]._replace(cycle=tuple(cycle.tolist()))
            if action == "skip":
                chains.length[rows] = 0
                stranded[rows] = len(order) - place <= 2
            if action != "break":
                break
            rows = chains.drop_weakest(rows, start)
    chains.champion[stranded] = matches.scores[stranded].argmax(axis=1)
    return Played(chains.champion, cycles, longest)


class _Chains:
    """Each row's champions so far: its first `length` links, each of which beat the one before."""

    def __init__(self, matches: Matches, first: int) -> None:
        self.matches = matches
        self.links = np.full((len(matches.rows), _FIRST_LINKS), first)
        self.length = np.ones_like(matches.rows)
        self.champion = self.links[:, 0].copy()

    def challenge(self, rows: np.ndarray, player: int) -> tuple[np.ndarray, np.ndarray]:
        """Add `player` wherever it wins. Gives the rows where it closes a cycle, and from where."""
        rows = rows[
            self.matches.beats(rows, player, self.champion[rows]) | (self.length[rows] == 0)
        ]
        if not len(rows):
            return rows, rows
        length = self.length[rows]
        places = np.arange(length.max() + 1)
        if len(places) > self.links.shape[1]:
            self.links = np.tile(self.links, 2)
        lost = self.matches.beats(rows[:, None], self.links[rows, : len(places)], player)
        lost &= places < length[:, None]
        self.links[rows, length] = self.champion[rows] = player
        self.length[rows] += 1
        cyclic = lost.any(axis=1)
        return rows[cyclic], lost[cyclic].argmax(axis=1)

    def drop_weakest(self, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Take out each cycle's lowest score, or of equals the highest class.

        Gives the rows where that was not the newcomer, which steps back to challenge again.
        """
        length = self.length[rows]
        places = np.arange(length.max())
        links = self.links[rows, : len(places)]
        outside = (places < start[:, None]) | (places >= length[:, None])
        weakest = np.lexsort((-links, self.matches.scores[rows[:, None], links], outside))[:, 0]
        kept = places[:-1] + (places[:-1] >= weakest[:, None])
        self.links[rows, : len(places) - 1] = np.take_along_axis(links, kept, axis=1)
        again = weakest < length - 1
        self.length[rows] -= 1 + again
        self.champion[rows] = self.links[rows, self.length[rows] - 1]
        return rows[again]
