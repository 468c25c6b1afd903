"""What each event does to the setting."""

import re
from typing import Any

from lrcore import splits
from lrcore.forests.trees import tree_labels
from pages.boards.forests.settings import Settings


def changed(now: Settings, event: str, value: Any) -> Settings:
    match event:
        case "source" | "pair":
            return _other_classes(now, **{event: value})
        case "first" | "second" if {value, getattr(now, event)} == {now.first, now.second}:
            return now.changed(first=now.second, second=now.first)
        case "method" | "dim" | "samples":
            return now.changed(**{event: value}, picked=None)
        case "pointed" if now.panel == "covariances":  # a panel that the user chose stays
            return now.changed(pointed=value, panel="edge")
        case "variable" if now.picked in (None, value):  # a second click lets it go
            return now.changed(picked=value if now.picked is None else None)
        case "variable":
            return _toggled(now, [now.picked, value], now.into)
        case "typed-edge":
            return _toggled(now, [int(n) - 1 for n in re.findall(r"\d+", str(value))], now.into)
        case "edge" | "candidates" if isinstance(value, list) and value:
            return _toggled(now, value[1:], value[0])
        case "clear":
            return now.changed(hand=((), ()), picked=None)
    return now.changed(**{event: value})


def _other_classes(now: Settings, source: str = "given", **typed: object) -> Settings:
    """Whatever named a variable or a row of the old classes starts afresh."""
    method = now.kruskal if now.method == "hand" else now.method
    new = now.reset("hand", "picked", "pointed", "row", "step")
    new = new.changed(source=source, method=method, **typed)
    return new.changed(**splits.closest_pair(new.study.table)) if new.study.is_table else new


def _toggled(now: Settings, ends: list, into: str) -> Settings:
    """The second graph's forests become the user's own, with this edge put in or taken out.

    k follows their size, so that Kruskal has as many edges as the user.
    """
    if not now.study.is_exact:
        raise ValueError("forests are made by hand only for true classes, not for rows")
    dim = now.study.dim
    if len(ends) != 2 or ends[0] == ends[1] or not all(end in range(dim) for end in ends):
        raise ValueError(f"an edge joins two different variables from 1 to {dim}, such as 1 {dim}")
    s, t = edge = int(min(ends)), int(max(ends))
    hand = dict(zip("ij", now.forests(now.compared[1]), strict=True))
    sides = [side for side in hand if into in (side, "both")]
    lacking = [side for side in sides if edge not in hand[side]]
    for side in lacking:
        labels = tree_labels(hand[side], dim)
        if labels[s] == labels[t]:
            raise ValueError(
                f"{s + 1} – {t + 1} would close a loop in class {side}'s forest; "
                "take out an edge between them first"
            )
        hand[side].append(edge)
    if not lacking:
        for side in sides:
            hand[side].remove(edge)
    new = now.changed(method="hand", hand=list(hand.values()), picked=None)
    return new.changed(k=new.size("hand"))
