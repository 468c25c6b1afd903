"""Many sequential tournaments at once: the histogram of winners behind RANDn and 2^H."""

from functools import partial, reduce

import numpy as np

from lrcore.helpers.batches import Progress, blocks, split_rows
from lrcore.tournament.cycles import meet, top_cycles
from lrcore.tournament.matches import Matches

_CLASSES_AN_ORDER = 8  # with fewer orders than one for so many classes, all classes simply play
_BATCH_CELLS = 6_400_000  # of the tables of who beats whom, in one batch of rows
_CELLS_AN_ORDER = 400  # so that a batch plays at most 16,000 tournaments, which stay in the cache


def random_orders(classes: int, tournaments: int, seed: int) -> np.ndarray:
    """tournaments × N: successive `permutation(N)` of `np.random.default_rng(seed)`."""
    orders = np.tile(np.arange(classes), (tournaments, 1))
    return np.random.default_rng(seed).permuted(orders, axis=1, out=orders)


def count_winners(
    matches: Matches, rows: np.ndarray, orders: np.ndarray, progress: Progress = None
) -> np.ndarray:
    """len(rows) × N: how many of the sequential tournaments in `orders` each class wins.

    Only the order within a row's top cycle matters, so only its members play. Rows whose top
    cycles are of like size play together, with outsiders, who cannot win, in the spare places.
    """
    tournaments, size = orders.shape
    counts = np.zeros((len(rows), size), dtype=np.int32)
    entering = orders.T.astype(np.int32, order="C")  # turn × tournaments: who enters
    if tournaments * _CLASSES_AN_ORDER <= size:
        for part in blocks(len(rows), tournaments, cells=1 << 14):
            champions = reduce(partial(meet, matches, rows[part, None]), entering)
            counts[part] = _histogram(champions, size)
        return counts

    members = top_cycles(matches, rows)
    turn_of = np.argsort(entering, axis=0).astype(np.int32)  # class × tournaments
    done = 0
    widths = 2 ** np.ceil(np.log2(members.sum(axis=1))).astype(int)  # so that rows share batches
    for width, alike in split_rows(widths.clip(max=size)):
        for part in blocks(len(alike), max(width**2, _CELLS_AN_ORDER * tournaments), _BATCH_CELLS):
            some = alike[part]
            if width == size:
                players, turns = matches.classes[None], entering[:, None]
            else:
                players = np.argsort(~members[some], axis=1, kind="stable")[:, :width]
                turns = np.argsort(turn_of[players], axis=1).astype(np.int32).swapaxes(0, 1)
            champions = _champions(matches, rows[some], players, turns)
            counts[some[:, None], players] = _histogram(champions, width)
            done += len(some)
            if progress:
                progress(done / len(rows))
    return counts


def typical_winners(counts: np.ndarray) -> np.ndarray:
    """2^H = 1 / ∏ share^share, of each histogram along the last axis."""
    share = counts / counts.sum(axis=-1, keepdims=True)
    return 1 / (share**share).prod(axis=-1)


def _champions(
    matches: Matches, rows: np.ndarray, players: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """rows × tournaments of winners, as places in `players`, by one table look-up a match.

    Line r·width + a of the table says, for row r, whether each player dethrones player a. A
    tournament's whole state is then where its champion's line starts.
    """
    width = players.shape[1]
    players = np.broadcast_to(players, (len(rows), width))
    row_of_line = np.arange(len(rows)).repeat(width)
    champion_of_line = players.ravel()
    dethrones = np.empty((players.size, width), dtype=bool)
    for part in blocks(*dethrones.shape):
        row, champion = row_of_line[part], champion_of_line[part]
        if width == len(matches.classes):
            dethrones[part] = matches.beaten_by(rows[row], champion)
        else:
            dethrones[part] = matches.beats(rows[row, None], players[row], champion[:, None])
    first_cell = np.arange(len(rows), dtype=np.int32)[:, None] * width**2
    line_start = turns[0] * width + np.zeros_like(first_cell)
    for turn in turns[1:]:  # arithmetic, as a masked copy is slow when champions change often
        line_start += dethrones.take(first_cell + line_start + turn) * (turn * width - line_start)
    return line_start // width


def _histogram(champions: np.ndarray, size: int) -> np.ndarray:
    cells = champions + size * np.arange(len(champions))[:, None]
    return np.bincount(cells.ravel(), minlength=len(champions) * size).reshape(-1, size)
