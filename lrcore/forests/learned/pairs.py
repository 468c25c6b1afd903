"""The rows of each class, and the pairs of classes in one fixed order."""

import numpy as np

from lrcore.helpers.batches import split_rows


def class_rows(y: np.ndarray) -> list[np.ndarray]:
    narrow = y.astype(np.min_scalar_type(y.max()))  # NumPy sorts these by radix
    return [rows for _, rows in split_rows(narrow)]


def class_pairs(n_classes: int) -> np.ndarray:
    """pairs × 2: every (i, j) with i < j."""
    return np.column_stack(np.triu_indices(n_classes, 1))


def pair_numbers(n_classes: int) -> np.ndarray:
    """Entry (i, j) is the place of that pair, in either order, in `class_pairs`."""
    i, j = class_pairs(n_classes).T
    numbers = np.zeros((n_classes, n_classes), dtype=int)
    numbers[i, j] = numbers[j, i] = np.arange(len(i))
    return numbers


def facing(owners: np.ndarray, i: int, j: int) -> tuple[np.ndarray, ...]:
    """The index in `owners` of class i's forest against j, and then of j's against i."""
    theirs = np.isin(owners, (i, j))
    places = np.argwhere(theirs & theirs.all(axis=1, keepdims=True))
    return tuple((places if i < j else places[::-1]).T)
