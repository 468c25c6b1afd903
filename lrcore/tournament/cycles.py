"""Whether and how each row's game cycles. Nothing here builds n × N × N or lists all cycles."""

from typing import Literal, NamedTuple

import numpy as np

from lrcore.helpers.batches import blocks
from lrcore.helpers.printing import brief
from lrcore.tournament.matches import Index, Matches

OnCycle = Literal["count", "skip", "break"]
Sequel = Literal["", "restart", "fall back", "drop"]


@brief
class Outcome(NamedTuple):
    """Each row's winner and, where the strategy looks for cycles, those it met in play."""

    winners: np.ndarray
    cycles: np.ndarray | None = None
    longest: np.ndarray | None = None


class Challenge(NamedTuple):
    """One match of `watch_cycles`, the cycle that it closed, and what followed."""

    champion: int
    player: int
    cycle: tuple[int, ...] = ()
    then: Sequel = ""
    dropped: int = -1


def meet(matches: Matches, rows: np.ndarray, i: Index, j: Index) -> np.ndarray:
    """The winner of i against j on each of `rows`."""
    return np.where(matches.beats(rows, i, j), i, j)


def leaders(matches: Matches, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A member of each row's top cycle, and whether it wins outright, by beating all others.

    Each leader gives way to the best-scoring class that beats it and every earlier leader. The
    last one beats each other class, or beats a leader that did, so it is in the top cycle.
    """
    size = len(matches.classes)
    leader, outright = matches.scores.argmax(axis=1)[rows], np.ones(len(rows), dtype=bool)
    live, candidates = np.arange(len(rows)), np.ones((len(rows), size), dtype=bool)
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

    The leader is a member, and so is whoever beats a member.
    """
    size = len(matches.classes)
    members = leaders(matches, rows)[0][:, None] == matches.classes
    for part in blocks(len(rows), size, cells=1 << 21):
        some, inside = rows[part], members[part]
        live, unasked, quota = np.arange(len(some)), inside.copy(), 4
        while len(live):
            # A few members often bring in nearly everyone. Then it is cheaper to ask the rest.
            outside = ~inside[live]
            few_left = outside.sum(axis=1) <= np.minimum(unasked.sum(axis=1), 2 * quota)
            asked = unasked & ((unasked.cumsum(axis=1) <= quota) & ~few_left[:, None])
            found = outside & _rivals_of_any(matches, some[live], asked)
            found |= _beating_any(matches, some[live], outside & few_left[:, None], unasked)
            inside[live] |= found
            unasked = (unasked & ~asked & ~few_left[:, None]) | found
            growing = unasked.any(axis=1)
            live, unasked, quota = live[growing], unasked[growing], min(2 * quota, size)
    return members


def _rivals_of_any(matches: Matches, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Every class that beats one of its row's `targets`."""
    found, size = np.zeros_like(targets), targets.shape[1]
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


def watch_cycles(
    matches: Matches, order: np.ndarray, action: OnCycle, log: list[Challenge] | None = None
) -> Outcome:
    """A sequential tournament that keeps its chain of champions and looks for cycles in it.

    When a new champion loses to earlier ones, the chain from the earliest of them is a cycle.
    "skip" then starts afresh with the next two players, or falls back on the largest score if
    fewer remain. "break" drops the cycle's lowest score and, unless that was the newcomer, lets
    the newcomer challenge again. "count" plays on. For a single row, `log` gathers the matches.
    """
    count, size = matches.scores.shape
    chain = np.full((count, min(size, 16)), order[0])
    depth = np.ones(count, dtype=int)
    champion = chain[:, 0].copy()
    cycles, longest = np.zeros((2, count), dtype=int)
    stranded = np.zeros(count, dtype=bool)
    for place, player in enumerate(order[1:], start=1):
        if depth.max(initial=0) == chain.shape[1]:
            chain = np.hstack([chain, chain])
        rows = matches.rows
        while len(rows):
            if log is not None and depth[0]:
                log.append(Challenge(int(champion[0]), int(player)))
            rows = rows[matches.beats(rows, player, champion[rows]) | (depth[rows] == 0)]
            if not len(rows):
                break
            slots = np.arange(depth[rows].max() + 1)
            lost = matches.beats(rows[:, None], chain[rows, : len(slots)], player)
            lost &= slots < depth[rows, None]
            chain[rows, depth[rows]] = champion[rows] = player
            depth[rows] += 1
            cyclic = lost.any(axis=1)
            rows, start = rows[cyclic], lost[cyclic].argmax(axis=1)
            cycles[rows] += 1
            longest[rows] = np.maximum(longest[rows], depth[rows] - start)
            if log and len(rows):
                log[-1] = log[-1]._replace(cycle=tuple(chain[0, start[0] : depth[0]].tolist()))
            if action == "skip":
                depth[rows], stranded[rows] = 0, size - place <= 2
                if log and len(rows):
                    log[-1] = log[-1]._replace(then="fall back" if stranded[0] else "restart")
            if action != "break" or not len(rows):
                break
            links = chain[rows, : len(slots)]
            in_cycle = (slots >= start[:, None]) & (slots < depth[rows, None])
            weakest = _weakest(matches.scores[rows[:, None], links], links, in_cycle)
            if log:
                log[-1] = log[-1]._replace(then="drop", dropped=int(links[0, weakest[0]]))
            closed_up = slots[:-1] + (slots[:-1] >= weakest[:, None])
            chain[rows, : len(slots) - 1] = np.take_along_axis(links, closed_up, axis=1)
            again = weakest < depth[rows] - 1
            depth[rows] -= 1 + again
            champion[rows] = chain[rows, depth[rows] - 1]
            rows = rows[again]
    champion[stranded] = matches.scores[stranded].argmax(axis=1)
    return Outcome(champion, cycles, longest)


def best_among(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The column of each row's largest score `among` some; the first of equals."""
    top = np.where(among, scores, -np.inf).max(axis=1, keepdims=True)
    return (among & (scores == top)).argmax(axis=1)


def _weakest(scores: np.ndarray, classes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The column of each row's lowest score `among` some; of equals, the highest class."""
    bottom = np.where(among, scores, np.inf).min(axis=1, keepdims=True)
    return np.where(among & (scores == bottom), classes, -1).argmax(axis=1)
