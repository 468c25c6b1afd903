"""What a table holds and what its columns are for, as far as the user has not said.

A role is taken only on a clear sign, and a note records it. Otherwise a `Question` is raised.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lrcore.tables.files.columns import Table
from lrcore.tables.files.kinds import Kind, guess_kind
from lrcore.tables.files.messages import Note, Question
from lrcore.tables.files.roles import clear_target, guess_group, likely_targets, need_columns
from lrcore.tables.files.scores import guess_label, is_probability, naming_columns

_CHOSEN_KINDS: tuple[Kind, ...] = ("number", "category", "ignore")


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
    need_columns(table)
    kinds = {name: kind for kind in _CHOSEN_KINDS for name in chosen.get(kind, ())}
    target, group = chosen.get("target"), chosen.get("group")
    taken = [table.column(name).name for name in (*kinds, group) if name]
    guesses = []
    holds = chosen.get("holds") or _holds(table, taken)
    if holds == "scores" and not chosen.get("holds"):
        guesses.append(Note("Took the columns as a model's scores.", "holds", ["features"]))
    if not target and (holds == "features" or "target" not in chosen):
        likely = likely_targets(table, taken)
        if holds == "features":
            target = clear_target(table, likely, new)
        elif naming_columns(table, list(table.columns.values())):
            target = guess_label(table)
        elif likely:  # One score is of no use without the true classes.
            target = clear_target(table, likely)
        if target:
            others = [name for name in likely if name != target]
            guesses.append(Note(f"Took {target!r} as the target.", "target", others))
    if "group" in chosen:
        group = group or ""
    elif group := guess_group(table, [target and table.column(target).name, *taken]):
        guesses.append(Note(f"Took {group!r} as the group.", "group", [""]))
    return Roles(holds, target, group, kinds, guesses)


def _holds(table: Table, taken: list[str]) -> str:
    """Scores, if one column names others. A lone probability, or no classes, could be either."""
    columns = [column for name, column in table.columns.items() if name not in taken]
    if naming_columns(table, columns):
        return "scores"
    likely = likely_targets(table, taken)
    numbers = [c for c in columns if c.name not in likely and guess_kind(c) == "number"]
    if not likely or (len(likely) == len(numbers) == 1 and is_probability(numbers[0])):
        raise Question("what do the columns hold?", "holds", ["features", "scores"])
    return "features"
