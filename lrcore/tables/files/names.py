"""Names of columns and classes: tidying them, matching them and quoting them in messages."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np


class Question(ValueError):
    """Several readings fit. The setting called `option` takes one of `choices`."""

    def __init__(self, question: str, option: str, choices: Sequence[str]) -> None:
        super().__init__(question, option, choices)
        self.option, self.choices = option, list(choices)

    def __str__(self) -> str:
        return f"{self.args[0]} Choose with --{self.option}: {listed(self.choices)}"


def tidy(text: str | None) -> str:
    """Text without stray spaces, and with each accent in one form."""
    return " ".join(unicodedata.normalize("NFC", text or "").strip("\0\ufeff\u200b").split())


def loosely(name: str) -> str:
    """What the spellings of one name share: `Very_good.` is `very good`, and `07.0` is `7`."""
    name = re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", unicodedata.normalize("NFKC", name))
    return re.sub(r"_|(?<=[^\W\d])[.-](?=[^\W\d])", " ", name.casefold()).removesuffix(".")


def match(names: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """The index in `known` of each name, or −1.

    `1.0` finds `1`. `Cat` finds `cat` and `7` finds `007`, unless another name has a claim on it.
    """
    place = {name: i for i, name in enumerate(known)}
    found = [place.get(name, place.get(re.sub(r"(?<=\d)[.,]0+$", "", name), -1)) for name in names]
    alike = defaultdict(list)
    for i in set(place.values()) - set(found):
        alike[loosely(known[i])].append(i)
    for position, name in enumerate(names):
        if found[position] < 0 and len(alike[loosely(name)]) == 1:
            found[position] = alike[loosely(name)].pop()
    return np.array(found, int)


def listed(names: Sequence[str] | Sequence[int], most: int = 8) -> str:
    """A few names or numbers for a one-line message."""
    shown = ", ".join(repr(name[:40] if isinstance(name, str) else name) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
