"""Which column holds the classes, and which the groups."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from lrcore.tables.files.columns import Column, Table
from lrcore.tables.files.kinds import are_whole, guess_kind, value_kind
from lrcore.tables.files.names import Question, match

TRUTH = re.compile(
    r"(true[ _]?)?(class|label|target)|truth|outcome|diagnosis|species|y[ _]?true", re.I
)
_GROUP = re.compile(
    r"(group|speaker|subject|patient|participant|person|customer|client|user|session|batch|site|"
    r"device)([ _.-]?id)?",
    re.I,
)


def likely_targets(table: Table, new: Table | None = None) -> list[str]:
    """The column that stands out as the classes, or else all that could be, the likeliest first.

    A column stands out if `new`, the table to predict, lacks it; or by its name; or by having few
    values, alone in the table or alone of its two ends.
    """
    need_columns(table)
    if table.target:
        return [table.target]
    columns = list(table.columns.values())
    few = [column for column in reversed(columns) if _may_be_classes(column)]
    if new is not None and new.has_header and table.has_header:
        found = match([column.name for column in few], list(new.columns))
        lacking = [column for column, index in zip(few, found, strict=True) if index < 0]
        if lacking := [column for column in lacking if not _is_grouping(column)]:
            return [c.name for c in [c for c in lacking if TRUTH.fullmatch(c.name)] or lacking]
    if named := [column.name for column in columns if TRUTH.fullmatch(column.name)]:
        return named
    first, last = next((c for c in columns if guess_kind(c) != "identifier"), None), columns[-1]
    ends = [last] * (last in few)
    if first and first in few and first is not last:
        # A speaker, a rating beside worded classes, or one of a run of votes does not stand out.
        rating = value_kind(first) == "number" and len(first.labels.names) > 2
        rating = rating and bool(ends) and value_kind(last) != "number"
        ends += [first] * (not _is_grouping(first) and not rating)
        ends = [c for c in ends if sum(o.labels.names == c.labels.names for o in few) < 3] or ends
    if not few or (not ends and len(last.labels.names) == 1):
        return [last.name]  # which `dataset` may then refuse, saying why
    return [column.name for column in (ends if len(ends) == 1 else dict.fromkeys(ends + few))]


def guess_target(table: Table, new: Table | None = None) -> str:
    """The one column of `likely_targets`. If there are several, a `Question` is raised."""
    names = likely_targets(table, new)
    if len(names) > 1:
        raise Question("no column stands out as the classes. Which is it?", "target", names)
    return names[0]


def _is_grouping(column: Column) -> bool:
    """A column called just `group` is as often the classes."""
    return bool(_GROUP.fullmatch(column.name)) and column.name.lower() != "group"


def _may_be_classes(column: Column) -> bool:
    head = column.cells[:5000]
    if not 1 < len(head.unique().drop_null()) <= max(len(head) / 3, 2):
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
        raise ValueError("the file is not a table: it has one column, or needs --separator")
