"""A student's work on one course. The browser keeps it, and it is saved as the hand-in."""

import hashlib
import math
import unicodedata
from typing import Annotated

import msgspec
from msgspec import Meta, field, structs

from pages.boards.frame.courses import Prose, Step
from pages.boards.kit.links import Moves, Scenario
from pages.boards.kit.records import Name, Record

VERSION = 1
MOST_BYTES = 2_000_000  # a hundred steps, each with the most moves and the longest reply
TO_DO = "○"


class Attempt(Record, frozen=True, omit_defaults=True):
    """`moves` met the goal, from the opening with this `seed`."""

    moves: Moves = ()
    seed: int = 0
    reply: Prose = ""


class HandIn(Record, frozen=True):
    lrcore_hand_in: Annotated[int, Meta(ge=1, le=VERSION)]
    course: Name
    student: Name = ""
    steps: dict[Name, Attempt] = field(default_factory=dict)

    def attempt(self, step: Step) -> Attempt:
        return self.steps.get(step.title, Attempt())

    def noting(self, step: Step, **changes: object) -> "HandIn":
        steps = self.steps | {step.title: self.attempt(step).changed(**changes)}
        return structs.replace(self, steps=steps)

    @property
    def who(self) -> str:
        """The student's name, however it was spaced or capitalised."""
        return " ".join(unicodedata.normalize("NFKC", self.student).casefold().split())

    def opening(self, step: Step) -> Scenario:
        """A student's own seed follows from their name, so another's moves are of no use."""
        opening = step.scenario()
        if not (step.own_seed and self.who):
            return opening
        digest = hashlib.sha256(f"{self.who}\n{step.title}".encode()).digest()
        return opening.changed(seed=int.from_bytes(digest) % opening.bounds("seed")[1])

    def has_met(self, step: Step) -> bool:
        attempt = self.attempt(step)
        return bool(attempt.moves) and (
            not step.own_seed or attempt.seed == self.opening(step).seed
        )

    def sign(self, step: Step) -> str:
        """How far the student is with a step that is handed in."""
        reply = self.attempt(step).reply
        if (step.goal and not self.has_met(step)) or (step.takes_reply and not reply):
            return TO_DO
        return "✓" if step.correct is None or is_right(step, reply) else "✗"

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode() + "\n"


def read_hand_in(text: str, course: str) -> HandIn:
    if len(text) > MOST_BYTES:
        raise ValueError(f"a hand-in is at most {MOST_BYTES // 10**6} MB")
    try:
        work = msgspec.json.decode(text.removeprefix("\ufeff"), type=HandIn)
    except (msgspec.DecodeError, RecursionError) as error:
        why = str(error).replace("`", "")[:200]
        raise ValueError(f"this is not a hand-in of format {VERSION} ({why})") from None
    if work.course != course:
        raise ValueError(f"this hand-in is for the course {work.course!r}")
    return work


def is_right(step: Step, reply: str) -> bool:
    """The rounding lets a reply at the very edge of `within` count."""
    if isinstance(step.correct, int | float):
        return round(abs(as_number(reply) - step.correct), 12) <= step.within
    return reply == step.correct


def as_number(reply: str) -> float:
    """NaN if it is none. A per cent sign is the unit that was asked for, and changes nothing."""
    try:
        return float(reply.replace("−", "-").strip(" %"))
    except ValueError:
        return math.nan
