"""The clear signs that a column holds the classes, or the groups."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from lrcore.tables.files.cells import are_whole
from lrcore.tables.files.columns import Column, Table
from lrcore.tables.files.kinds import FEW, value_kind
from lrcore.tables.files.messages import Question
from lrcore.tables.files.names import match

TRUTH = re.compile(
    r"(true[ _]?)?(class|label|target)|truth|outcome|diagnosis|species|y[ _]?true", re.I
)
_GROUP = re.compile(
    r"(group|speaker|subject|patient|participant|person|customer|client|user|session|batch|site|"
    r"device)([ _.-]?id)?",
    re.I,
)


def likely_targets(table: Table, taken: Collection[str] = ()) -> list[str]:
    """The columns that could hold the classes, the last column first, then by fewest values."""
    columns = [column for name, column in reversed(table.columns.items()) if name not in taken]
    likely = [c for c in columns if TRUTH.fullmatch(c.name) or _may_be_classes(c)]
    likely.sort(key=lambda column: column is not columns[0] and len(column.distinct))
    return [column.name for column in likely if not _is_grouping(column)]


def clear_target(table: Table, likely: list[str], new: Table | None = None) -> str:
    """The one of `likely` that the file marks, `new` lacks, a name gives away, or that is alone."""
    if table.target:
        return table.target
    if new is not None and new.has_header and table.has_header:
        found = match(likely, list(new.columns))
        likely = [name for name, index in zip(likely, found, strict=True) if index < 0] or likely
    likely = list(filter(TRUTH.fullmatch, likely)) or likely
    if len(likely) != 1:
        choices = likely or list(table.columns)[::-1]
        raise Question("no column stands out as the classes. Which is it?", "target", choices)
    return likely[0]


def _is_grouping(column: Column) -> bool:
    """A column called just `group` is as often the classes."""
    return bool(_GROUP.fullmatch(column.name)) and column.name.lower() != "group"


def _may_be_classes(column: Column) -> bool:
    head = column.cells[:5000].drop_null()
    stray = len(head) < min(len(column.cells) / 2, FEW)  # such as remarks beside the table
    if stray or not 1 < len(head.unique()) <= min(max(len(head) / 3, 2), len(head) - 1):
        return False
    kind = value_kind(column)
    return kind == "category" or (kind == "number" and are_whole(column.numbers.values[:5000]))


def guess_group(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """A column named like a speaker, a site or a device, whose values repeat."""
    for name, column in table.columns.items():
        named = name not in taken and _GROUP.fullmatch(name)
        if named and 3 <= len(column.labels.names) < len(table):
            return name
    return None


def group_codes(column: Column) -> np.ndarray:
    """Each row's group, numbered as they appear. The rows that name no group form one together."""
    return pd.factorize(column.labels.codes)[0]


def need_columns(table: Table) -> None:
    if len(table.columns) < 2:
        raise Question("the file is not a table, or has another separator", "separator")
