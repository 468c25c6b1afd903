"""Many sequential tournaments at once: the histogram of winners behind RANDn and 2^H."""

import numpy as np

from lrcore.helpers.batches import Progress, blocks
from lrcore.tournament.cycles import meet, top_cycles
from lrcore.tournament.matches import Matches


def random_orders(classes: int, tournaments: int, seed: int) -> np.ndarray:
    """tournaments × N: successive `permutation(N)` of `np.random.default_rng(seed)`."""
    orders = np.tile(np.arange(classes), (tournaments, 1))
    return np.random.default_rng(seed).permuted(orders, axis=1, out=orders)


def count_winners(
    matches: Matches, rows: np.ndarray, orders: np.ndarray, progress: Progress = None
) -> np.ndarray:
    """len(rows) × N: how many of the sequential tournaments in `orders` each class wins.

    Only the order within a row's top cycle matters, so only its members play.
    """
    tournaments, size = orders.shape
    counts = np.zeros((len(rows), size), dtype=np.int32)
    steps = orders.T.astype(np.int32, order="C")
    if tournaments * 8 <= size:  # too few to repay finding the top cycles
        for part in blocks(len(rows), tournaments, cells=1 << 14):
            champions = np.tile(steps[0], (len(rows[part]), 1))
            for players in steps[1:]:
                champions = meet(matches, rows[part, None], champions, players)
            counts[part] = _histogram(champions, size)
        return counts

    members = top_cycles(matches, rows)
    widths = _round_up(members.sum(axis=1), size)
    places = np.argsort(orders, axis=1).T.astype(np.int32, order="C")
    done = 0
    for width in np.unique(widths).tolist():
        alike = np.flatnonzero(widths == width)
        for part in blocks(len(alike), max(width**2, 400 * tournaments), cells=6_400_000):
            some = alike[part]
            if width == size:
                players, turns = matches.classes[None], steps[:, None]
            else:  # outsiders fill the spare places: they cannot change a winner
                players = np.argsort(~members[some], axis=1, kind="stable")[:, :width]
                turns = _turns(places[players])
            champions = _run(matches, rows[some], players, turns)
            counts[some[:, None], players] = _histogram(champions, width)
            done += len(some)
            if progress:
                progress(done / len(rows))
    return counts


def typical_winners(counts: np.ndarray) -> np.ndarray:
    """2^H of each histogram along the last axis."""
    share = counts / counts.sum(axis=-1, keepdims=True)
    return np.exp2(-(share * np.log2(share, out=np.zeros_like(share), where=share > 0)).sum(-1))


def _round_up(widths: np.ndarray, size: int) -> np.ndarray:
    """Few distinct widths, so that rows share batches; all N where sorting would cost more."""
    step = 2 ** np.maximum(np.log2(widths).astype(int) - 2, 0)
    return np.where(widths > size / 2, size, -(-widths // step) * step)


def _turns(places: np.ndarray) -> np.ndarray:
    """rows × players × tournaments of places in the order → turn × rows × tournaments."""
    width = places.shape[1]
    bits = width.bit_length()
    keys = places.astype(np.int32 if places.max() < 1 << (31 - bits) else np.int64) << bits
    keys |= np.arange(width, dtype=np.int32)[:, None]
    keys.sort(axis=1)
    keys &= (1 << bits) - 1
    return keys.transpose(1, 0, 2)


def _run(matches: Matches, rows: np.ndarray, players: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """rows × tournaments of winners, as places in `players`, by one table look-up a match."""
    width = players.shape[1]
    players = np.broadcast_to(players, (len(rows), width))
    # Line r·width + a of the table: on row r, does each player dethrone player a?
    row, champion = np.divmod(np.arange(len(rows) * width), width)
    dethrones = np.empty((len(row), width), dtype=bool)
    for part in blocks(len(row), width):
        line, holder = row[part], players[row[part], champion[part]]
        if width == len(matches.classes):
            dethrones[part] = matches.beaten_by(rows[line], holder)
        else:
            dethrones[part] = matches.beats(rows[line, None], players[line], holder[:, None])
    first_cell = np.arange(len(rows), dtype=np.int32)[:, None] * width**2
    line_start = np.broadcast_to(turns[0] * width, (len(rows), turns.shape[2])).copy()
    for turn in turns[1:]:  # arithmetic, as a masked copy is slow when champions change often
        line_start += dethrones.take(first_cell + line_start + turn) * (turn * width - line_start)
    return line_start // width


def _histogram(champions: np.ndarray, size: int) -> np.ndarray:
    cells = champions + size * np.arange(len(champions))[:, None]
    return np.bincount(cells.ravel(), minlength=len(champions) * size).reshape(-1, size)
