"""What a table holds and what its columns are for, as far as the user has not said.

A role is taken only on a clear sign, and a note records it. Otherwise a `Question` is raised.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lrcore.tables.files.cells import are_whole
from lrcore.tables.files.columns import Column, Table
from lrcore.tables.files.kinds import FEW, Kind, guess_kind, value_kind
from lrcore.tables.files.messages import Note, Question
from lrcore.tables.files.names import match
from lrcore.tables.files.scores import is_probability, naming_columns

_TRUTH = re.compile(
    r"(?i)(true[ _]?)?(class|label|target)|truth|outcome|diagnosis|species|y[ _]?true"
)
_GROUP = re.compile(
    r"(?i)(group|speaker|subject|patient|participant|person|customer|client|user|session|batch|"
    r"site|device)([ _.-]?id)?"
)
_CHOSEN_KINDS: tuple[Kind, ...] = ("number", "category", "ignore")
_SAMPLE = 5000  # rows that are enough to tell whether a column could hold the classes


class Roles(NamedTuple):
    holds: str  # "features" or "scores"
    target: str | None  # Only scores can do without one.
    group: str | None  # "" if the user said that there is none
    kinds: dict[str, Kind]
    guesses: list[Note]


def guess_roles(table: Table, chosen: Mapping[str, Any], new: Table | None = None) -> Roles:
    """The roles in `table`, from which `new` is to be predicted.

    `chosen` may have `holds`, `target` and `group`, and lists of columns under `number`,
    `category` and `ignore`.

    >>> from lrcore import samples
    >>> guess_roles(samples.load("vowel"), {}).guesses
    ["Took 'vowel' as the target.", "Took 'speaker' as the group."]
    """
    holds, target, group = map(chosen.get, ("holds", "target", "group"))
    kinds = {name: kind for kind in _CHOSEN_KINDS for name in chosen.get(kind, ())}
    *_, free = table.split(None, group, kinds)
    likely = [] if holds and target else _likely_targets(free)
    has_named_scores = holds != "features" and naming_columns(table, free)
    guesses = []
    if not holds and has_named_scores:
        holds = "scores"
        guesses.append(Note("Took the columns as a model's scores.", "holds", ["features"]))
    holds = holds or _features_or_ask(free, likely)
    if not target and (holds == "features" or "target" not in chosen):
        if has_named_scores:
            target = guess_label(table)
        elif likely or holds == "features":  # One score is of no use without the true classes.
            target = _clear_target(table, likely, new)
        if target:
            others = [name for name in likely if name != target]
            guesses.append(Note(f"Took {target!r} as the target.", "target", others))
    if "group" in chosen:
        group = group or ""
    elif group := guess_group(table, [target, *kinds]):
        guesses.append(Note(f"Took {group!r} as the group.", "group", [""]))
    return Roles(holds, target, group, kinds, guesses)


def _features_or_ask(columns: list[Column], likely: list[str]) -> str:
    """A table with no classes, or with a lone probability beside them, could be scores."""
    numbers = [c for c in columns if c.name not in likely and guess_kind(c) == "number"]
    if not likely or (len(likely) == len(numbers) == 1 and is_probability(*numbers)):
        raise Question("what do the columns hold?", "holds", ["features", "scores"])
    return "features"


def _likely_targets(columns: list[Column]) -> list[str]:
    """The columns that could hold the classes, the last column first, then by fewest values."""
    likely = list(filter(_may_be_classes, reversed(columns)))
    likely.sort(key=lambda column: column is not columns[-1] and len(column.distinct))
    return [column.name for column in likely]


def _may_be_classes(column: Column) -> bool:
    if _TRUTH.fullmatch(column.name):
        return True
    # A column called just `group` is as often the classes.
    is_grouping = _GROUP.fullmatch(column.name) and column.name.lower() != "group"
    head = column.cells[:_SAMPLE].drop_null()
    stray = len(head) < min(len(column.cells) / 2, FEW)  # such as remarks beside the table
    if is_grouping or stray or not 1 < len(head.unique()) <= max(len(head) / 3, 2):
        return False
    kind = value_kind(column)
    return kind == "category" or (kind == "number" and are_whole(column.numbers.values))


def _clear_target(table: Table, likely: list[str], new: Table | None) -> str:
    """The one of `likely` that `new` lacks, that a name gives away, or that is alone."""
    if new and new.has_header and table.has_header:
        likely = [name for name in likely if match([name], list(new.columns)) < 0] or likely
    likely = list(filter(_TRUTH.fullmatch, likely)) or likely
    if len(likely) != 1:
        choices = likely or list(table.columns)[::-1]
        raise Question("no column stands out as the classes. Which is it?", "target", choices)
    return likely[0]


def guess_label(table: Table) -> str | None:
    """The column whose values name the score columns, unless it is the model's own answer."""
    naming = naming_columns(table, list(table.columns.values()))
    others = [name for name, agreement in naming.items() if agreement < 1]
    candidates = [*filter(_TRUTH.fullmatch, naming), *others]
    return next((name for name in candidates if "pred" not in name.lower()), None)


def guess_group(table: Table, taken: Iterable[str | None] = ()) -> str | None:
    """A column named like a speaker, a site or a device, whose values repeat."""
    for column in table.split(None, None, filter(None, taken))[-1]:
        if _GROUP.fullmatch(column.name) and 3 <= len(column.labels.names) < len(table):
            return column.name
    return None
