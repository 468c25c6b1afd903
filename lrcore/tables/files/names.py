"""Names of columns and classes: tidying them and matching them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from lrcore.tables.files.messages import listed


def tidy(text: str | None) -> str:
    """Text without stray spaces, and with each accent in one form."""
    return " ".join(unicodedata.normalize("NFC", text or "").strip("\0\ufeff\u200b").split())


def loosely(name: str) -> str:
    """What the spellings of one name share: `Very_good.` is `very good`, and `07.0` is `7`."""
    name = re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", unicodedata.normalize("NFKC", name))
    return re.sub(r"_|(?<=[^\W\d])[.-](?=[^\W\d])", " ", name.casefold()).removesuffix(".")


def match(names: Sequence[str], known: Sequence[str], shared: bool = False) -> np.ndarray:
    """The index in `known` of each name, or −1.

    A name that is not there as it is spelt finds the only one like it: `1.0` finds `1`, `Cat`
    finds `cat` and `7` finds `007`. Unless they may be `shared`, no two names find the same one.
    """
    place = {name: i for i, name in enumerate(known)}
    found = [place.get(name, place.get(name.removesuffix(".0"), -1)) for name in names]
    alike = defaultdict(list)
    for i in set(place.values()) - set(() if shared else found):
        alike[loosely(known[i])].append(i)
    for position, name in enumerate(names):
        if found[position] < 0 and len(only := alike[loosely(name)]) == 1:
            found[position] = only[0] if shared else only.pop()
    return np.array(found, int)


def find(what: str, name: str, names: list[str]) -> str:
    """The column or sheet called `name`, in any letter case, or at that position, from 1."""
    for known in names, [str(i + 1) for i in range(len(names))]:
        if (index := match([tidy(name)], known)[0]) >= 0:
            return names[index]
    raise ValueError(f"there is no {what} {name!r}; there are {listed(names)}")


def lookalikes(names: Sequence[str]) -> list[str]:
    """The names that differ from another only in case or punctuation."""
    counts = Counter(map(loosely, names))
    return [name for name in names if counts[loosely(name)] > 1]
