"""An array of errors whose entries are worked out when they are first read."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


class ErrorCurve(np.lib.mixins.NDArrayOperatorsMixin):
    """Reads as a NumPy array. An index or a slice costs those entries alone; other use costs all.

    `first[k]` is the first entry that is known to equal entry k, and `compute` takes such indices.
    `values` are NaN where they are not yet known.
    """

    def __init__(
        self, compute: Callable[[np.ndarray], np.ndarray], first: np.ndarray, values: np.ndarray
    ) -> None:
        self._compute, self._first, self._values = compute, first, values

    def __getitem__(self, index: Any) -> Any:
        wanted = self._first[index]
        missing = np.intersect1d(wanted, np.flatnonzero(np.isnan(self._values)))
        if len(missing):
            self._values[missing] = self._compute(missing)
        return self._values[wanted]

    def __len__(self) -> int:
        return len(self._first)

    def __iter__(self) -> Iterator[float]:
        return iter(self[:])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        if "out" in options:  # `error *= 100` gives a new array, and leaves the path as it was
            options["out"] = tuple(map(np.asarray, options["out"]))
        plain = (each[:] if isinstance(each, ErrorCurve) else each for each in inputs)
        return getattr(ufunc, method)(*plain, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self[:], name)

    def __repr__(self) -> str:
        return repr(self[:])

    def __str__(self) -> str:
        return str(self[:])
