"""What each event does to the setting."""

import re
from typing import Any

import numpy as np

from lrcore import offsets, splits
from lrcore.classes.error import Models
from pages.boards.correction.settings import EXAMPLES, Settings
from pages.boards.correction.study import classes, study
from pages.boards.kit import geometry
from pages.boards.kit.typed import Pair

_ASIDE = 0.5  # standard deviations by which models leave their classes, to be picked up


def changed(now: Settings, event: str, value: Any) -> Settings:
    match event:
        case "source" if isinstance(value, str) and value in EXAMPLES:
            return now.changed(**EXAMPLES[value])
        case "source" if value == "own":
            model = now.model if now.uses_upload else "diagonal"
            return now.changed(
                source=value, model=model, **splits.closest_pair(now.upload.features())
            )
        case "source" | "pair":
            # Dragged models that no longer fit the classes give way to shifted ones.
            new = now.changed(source="given", model="shifted").changed(**{event: value})
            return new.changed(model=now.model) if now.model != "hand" or new.hand_fits else new
        case "first" | "second" if value in (now.first, now.second):
            swapped = now.changed(first=now.second, second=now.first)
            return now if value == getattr(now, event) else swapped
        case "assumed_prior" if value == now.prior:  # it follows the true prior again
            return now.reset(event)
        case "rounds":
            return now.changed(rounds=value, estimate="first-pass")
        case "model" if value == "hand" and not now.hand_fits:
            models = study(now).models
            return _by_hand(now, models if apart(now) else offsets.shifted_models(*models, _ASIDE))
    if grip := re.fullmatch(r"(model-)?([ij])([012])", event):
        of_model, side, number = grip.groups()
        pair = study(now).models if of_model else classes(now)
        moved = _dragged(pair, "ij".index(side), int(number), value)
        return _by_hand(now, moved) if of_model else _given(now, moved)
    return now.changed(**{event: value})


def draggable(now: Settings) -> bool:
    """A table's classes are not: their numbers would then travel in the link."""
    return not now.uses_upload and classes(now)[0].dim <= 2


def apart(now: Settings) -> bool:
    """Whether the models have means of their own, by which to pick them up."""
    return now.model not in ("exact", "diagonal")


def _dragged(pair: Models, side: int, grip: int, to: Any) -> Models:
    match to:
        case [int() | float(), int() | float()] if grip <= pair[0].dim <= 2:
            moved = geometry.move_grip(pair[side], grip, np.array(to[: pair[0].dim]))
            return (pair[0], moved) if side else (moved, pair[1])
    raise ValueError("a handle moves a class of one or two variables to a point [x, y]")


def _given(now: Settings, truth: Models, **more: Any) -> Settings:
    if not draggable(now):
        raise ValueError("only generated classes in one or two dimensions can be dragged")
    return now.changed(source="given", pair=Pair.values(*truth), **more)


def _by_hand(now: Settings, models: Models) -> Settings:
    return _given(now, classes(now), model="hand", hand=Pair.values(*models))
