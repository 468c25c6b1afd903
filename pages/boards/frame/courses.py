"""A course: steps through the screens. Each step is a setting, and a lens on its board."""

from typing import Annotated, Any

from msgspec import Meta, field

from pages.boards import PAGES, PATHS, screen
from pages.boards.kit.links import Scenario
from pages.boards.kit.records import FieldError, Name, Record, one_of

MOST_STEPS = 100
NONE = "none"  # TOML has no null

Prose = Annotated[str, Meta(max_length=4000)]
Names = tuple[Name, ...]
Bound = int | float | str | None  # a number, or the name of another reading


class Condition(Record, frozen=True, omit_defaults=True):
    """Part of a goal: a reading lies past its bound, by more than `by`."""

    reading: Name
    below: Bound = None
    above: Bound = None
    by: float = 0.0

    def __post_init__(self) -> None:
        if (self.below is None) == (self.above is None):
            raise ValueError("it needs one of “below” and “above”")

    @property
    def bound(self) -> Bound:
        return self.above if self.below is None else self.below


def _view(page: str) -> str:
    """A page's path stands for its first view."""
    return next(iter(PAGES[page].views)) if page in PAGES else page


class Step(Record, frozen=True, omit_defaults=True, eq=False):
    """Where `controls`, `handles` or `layers` is None, the page offers its usual ones."""

    title: Name = ""
    chapter: Name = ""  # that this step begins
    page: Annotated[str, _view, one_of(*PATHS)] = ""
    note: Prose = ""
    text: Prose = ""  # on the stage
    question: Prose = ""
    choices: Annotated[Names, Meta(max_length=8)] = ()
    correct: Bound = None  # one of the choices, or a number
    within: Annotated[float, Meta(ge=0)] = 0.0
    answer: Prose = ""
    goal: tuple[Condition, ...] = ()
    own_seed: bool = False
    controls: Names | None = None
    handles: Names | None = None  # and clicks
    layers: Names | None = None
    show: Names = ()  # in place of the page's stage
    stacked: bool = False  # those, one above another
    hide: Names = ()
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read_field(cls, name: str, value: object) -> Any:
        stands_alone = name == "goal" and isinstance(value, dict)
        return super().read_field(name, [value] if stands_alone else value)

    def scenario(self) -> Scenario:
        given = swapped(self.settings, NONE, None) | {"lesson": self.title}
        opening = screen(self.page).settings().changed(**given)
        return opening.changed(hidden=[x for x in opening.hidden if x not in (self.layers or ())])

    def check(self) -> None:
        if not self.title.strip():
            raise FieldError("title", "a step needs one")
        if self.choices and self.correct not in self.choices:
            raise FieldError("correct", "it must be one of the choices, word for word")
        if isinstance(self.correct, str) and not self.choices:
            raise FieldError("correct", "it must be a number, or the step needs “choices”")

    @property
    def takes_reply(self) -> bool:
        """Whether its question wants a choice, a number or free text, and not just a thought."""
        return bool(self.question) and (self.correct is not None or not self.answer)

    @property
    def is_handed_in(self) -> bool:
        return bool(self.goal) or self.takes_reply


class Course(Record, frozen=True):
    title: Name = "My course"
    steps: tuple[Step, ...] = ()

    def find(self, title: str) -> Step | None:
        return next((step for step in self.steps if step.title == title), None)

    def neighbours(self, step: Step) -> tuple[str, str]:
        """The titles before and after a step's. Past either end there is none."""
        titles = ["", *(each.title for each in self.steps), ""]
        place = titles.index(step.title)
        return titles[place - 1], titles[place + 1]

    def chapter_of(self, step: Step) -> str:
        so_far = self.steps[: self.steps.index(step) + 1]
        return next((each.chapter for each in reversed(so_far) if each.chapter), "")


def swapped(value: Any, old: object, new: object) -> Any:
    """Settings, and those of their pin, with `new` for each value that is `old`."""
    if isinstance(value, dict):
        return {name: swapped(each, old, new) for name, each in value.items()}
    return new if value == old else value
