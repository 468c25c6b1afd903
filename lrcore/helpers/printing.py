"""How a record of arrays prints."""

from typing import Any, TypeVar

import numpy as np

Record = TypeVar("Record")


def brief(record: type[Record]) -> type[Record]:
    """Make a named tuple print its fields one a line, with long arrays cut short."""

    def show(self: Any) -> str:
        with np.printoptions(precision=4, threshold=8, edgeitems=2):
            lines = [f"  {name}: {' '.join(str(x).split())}" for name, x in self._asdict().items()]
        return "\n".join([record.__name__, *lines])

    record.__repr__ = show  # type: ignore[method-assign]
    return record
