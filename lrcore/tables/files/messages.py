"""What the reader has to say. It names a cause, and carries the setting as data.

So the command can name its flag, and the page its control.
"""

from collections.abc import Sequence
from typing import Self

Choices = Sequence[str | int]


class Question(ValueError):
    """A refusal that the setting called `option` would settle, perhaps with one of `choices`."""

    def __init__(self, text: str, option: str, choices: Choices = ()) -> None:
        super().__init__(text, option, choices)
        self.option = option
        self.choices = list(choices)

    def __str__(self) -> str:
        names = [choice for choice in self.choices if choice]
        return f"{self.args[0]} {listed(names)}".strip()


class Note(str):
    """A sentence on what was assumed. Giving `option` one of `choices` undoes the assumption."""

    option: str | None
    choices: Choices

    def __new__(cls, text: str, option: str | None = None, choices: Choices = ()) -> Self:
        note = super().__new__(cls, text)
        note.option = option
        note.choices = choices
        return note


def listed(names: Choices, most: int = 8) -> str:
    """A few names or numbers for a one-line message."""
    shown = ", ".join(repr(name[:40] if isinstance(name, str) else name) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
