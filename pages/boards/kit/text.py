"""Numbers as people read them, and users' text kept as text."""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def in_html(text: object) -> str:
    return html.escape(str(text))


def number(value: float, sign: bool = False, digits: int = 3) -> str:
    """`digits` decimals where that is readable, with a true minus sign."""
    value = 0.0 if abs(value) < 1e-12 else value
    plus = "+" if sign and value else ""
    if value and not 10.0**-digits <= abs(value) < 1e4:
        return _power(format(value, f"{plus}.1e"))
    return format(value, f"{plus}.{digits}f").replace("-", "−")


def percent(share: float, digits: int = 2) -> str:
    """Always in per cent, and with two significant figures however small."""
    if 0 < share < 1e-6:
        return _power(f"{100 * share:.1e}") + "%"
    return f"{100 * share:.2g}%" if 0 < share < 10.0 ** (-1 - digits) else f"{share:.{digits}%}"


def percents(*shares: float) -> list[str]:
    """Shares that are compared: with up to four decimals, if it takes that to tell them apart."""
    tries = ([percent(share, digits) for share in shares] for digits in (2, 3, 4))
    return max(tries, key=lambda written: len(set(written)))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(names: Sequence[str], width: int) -> list[str]:
    """Each name in about `width` letters, keeping the part that tells it from the most like it."""

    starts = Counter(name[:n] for name in names for n in range(len(name) + 1))

    def short(name: str) -> str:
        shared = max(n for n in range(len(name) + 1) if starts[name[:n]] > 1 or not n)
        if len(name) > width and shared > width - 3:
            name = f"{name[:4]}…{name[min(shared - 3, len(name) - width + 5) :]}"
        return name if len(name) <= width else name[: width - 1] + "…"

    shown = [short(name) for name in names]
    return [f"{n}. {x}" if shown.count(x) > 1 else x for n, x in enumerate(shown, start=1)]


def explained(sentence: str, meanings: Mapping[str, str]) -> str:
    """Give each `[term]` of some HTML its meaning on hover."""

    def tag(found: re.Match[str]) -> str:
        meaning = meanings.get(found[1])
        return f'<abbr title="{in_html(meaning)}">{found[1]}</abbr>' if meaning else found[0]

    return re.sub(r"\[([^]]+)]", tag, sentence)


def _power(scientific: str) -> str:
    factor, _, exponent = scientific.partition("e")
    factor = factor.replace("-", "−")
    return f"{factor}×10{str(int(exponent)).translate(_RAISED)}" if exponent else factor
