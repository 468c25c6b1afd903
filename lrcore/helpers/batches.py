"""Cutting long work into short steps, and reporting on it."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Item = TypeVar("Item")
Progress = Callable[[float], object] | None  # told the fraction done; it may raise, to stop


def blocks(count: int, width: int, cells: int = 1 << 16) -> Iterator[slice]:
    """Cut `count` rows of `width` cells into slices that stay in the processor's cache."""
    step = max(cells // max(width, 1), 1)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def split_rows(groups: ArrayLike) -> Iterator[tuple[int, np.ndarray]]:
    """Each distinct value of `groups`, in order, with the rows that hold it."""
    order = np.argsort(groups, kind="stable")
    values, starts = np.unique(np.asarray(groups)[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts)[1:], strict=True)


def part_of(progress: Progress, start: float, end: float) -> Callable[[float], object]:
    """For work that takes `progress` from `start` to `end`."""
    return lambda done: progress and progress(start + (end - start) * done)


def stages(items: Collection[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Each item, with a callback for its own equal share of the progress."""
    for done, item in enumerate(items):
        share = part_of(progress, done / len(items), (done + 1) / len(items))
        yield item, share
        share(1)
