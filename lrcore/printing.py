"""How a record of arrays prints."""

from typing import Any

import numpy as np


def brief(record: Any) -> str:
    """A named tuple's fields, one a line, with long arrays cut short."""
    with np.printoptions(precision=4, threshold=8, edgeitems=2):
        fields = [f"  {name}: {' '.join(str(x).split())}" for name, x in record._asdict().items()]
    return "\n".join([type(record).__name__, *fields])
