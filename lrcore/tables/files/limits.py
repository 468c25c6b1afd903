"""The largest inputs that are read. Anything past them is refused before the work starts.

Together they keep a command within 4 GB of memory.
"""

LIMITS = {
    "MB": 256,
    "MB when unpacked": 512,
    "rows": 2_000_000,
    "columns": 4_000,
    "cells": 50_000_000,
    "cells in a workbook": 5_000_000,
    "classes": 1_000,
}


def check(unit: str, count: float) -> None:
    if count > LIMITS[unit]:
        raise ValueError(f"the table is over the limit of {LIMITS[unit]:,} {unit}")


def check_shape(rows: int, columns: int) -> None:
    check("rows", rows)
    check("columns", columns)
    check("cells", rows * columns)
