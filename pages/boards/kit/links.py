"""A screen's whole state as one bounded record, and as a link or a small JSON file.

Links and files spell out every setting, so a later change of defaults cannot alter them.
"""

import json
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlencode

from msgspec import Meta, structs

from pages.boards.kit.cache import NO_UPLOAD, Upload
from pages.boards.kit.records import Name, Record, plain

VERSION = 2
MOST_BYTES = 60_000
MOST_MOVES = 100
# The fields that leave a board as it is.
FRAMING = ("lesson", "moves", "cited", "tool", "under", "sweep", "against", "pinned")

Layers = Annotated[tuple[Name, ...], Meta(max_length=60)]
Move = tuple[Name, Annotated[str, Meta(max_length=4000)]]  # an event, and its value as JSON
Moves = Annotated[tuple[Move, ...], Meta(max_length=MOST_MOVES)]


class Scenario(Record, frozen=True):
    """Every field has a default, and bounds that limit the work it can ask for."""

    view: ClassVar[str]
    defaults_1: ClassVar[dict[str, Any]] = {}  # format 1's defaults, where they differ
    lessons_1: ClassVar[tuple[str, ...]] = ()  # the titles of the lessons that format 1 numbered

    seed: Annotated[int, Meta(ge=0, le=10**9)] = 0
    hidden: Layers = ()  # those that are switched off
    lesson: Name = ""  # the title of a step of a course
    moves: Moves = ()  # made towards that step's goal
    cited: Name = ""  # the claim whose link led here
    tool: Name = ""
    under: Name = ""  # the tool that Share covers
    sweep: Name = ""
    against: Name = ""  # a second parameter, which makes the sweep a map
    upload: Upload = NO_UPLOAD  # this tab's; a link holds only its stamp
    pinned: Self | None = None  # setting A of a comparison

    @classmethod
    def read_field(cls, name: str, value: object) -> Any:
        match name, value:
            case "upload", str(stamp):
                return Upload(stamp=stamp)  # stands in until it is matched with the tab's
            case "pinned", dict(given):
                settings = {name: each for name, each in given.items() if name not in FRAMING}
                return cls().changed(**settings)
            case "pinned", Scenario() as other:
                return other.reset(*FRAMING)
            case "pinned", None:
                return None
            case "upload" | "pinned", _:
                raise ValueError("it is not as lrcore saves it")
        return super().read_field(name, value)

    @property
    def uses_upload(self) -> bool:
        return getattr(self, "source", None) == "own"

    def reset(self, *names: str) -> Self:
        """With these fields at their defaults."""
        return structs.replace(self, **{name: self.fields()[name].default for name in names})

    def without(self, *names: str) -> Self:
        """A key for the cache: these fields, and all that only frames a board, at their default."""
        unused = () if self.uses_upload else ("upload",)
        return self.reset(*names, *unused, "hidden", *FRAMING)

    def settings(self) -> dict[str, Any]:
        saved = structs.asdict(self)
        saved["upload"] = self.upload.stamp if self.uses_upload else ""
        saved["pinned"] = self.pinned and self.pinned.settings()
        optional = (*FRAMING, "upload")
        return plain({name: x for name, x in saved.items() if x or name not in optional})

    def to_link(self) -> str:
        """The query string, without its question mark."""
        return self.link_of(self.settings())

    def link_of(self, settings: dict[str, Any]) -> str:
        fields = {"v": VERSION, "view": self.view} | settings
        return urlencode({name: _spell(value) for name, value in fields.items()}, safe=",:")

    def to_json(self) -> str:
        saved = {"lrcore": VERSION, "view": self.view, "settings": self.settings()}
        return json.dumps(saved) + "\n"

    @classmethod
    def from_format_1(cls, given: dict[str, Any]) -> dict[str, Any]:
        now = cls.defaults_1 | given
        if isinstance(now.get("lesson"), int):
            now["lesson"] = dict(enumerate(cls.lessons_1, start=1)).get(now["lesson"], "")
        if isinstance(now.get("pinned"), dict):
            now["pinned"] = cls.from_format_1(now["pinned"] | {"pinned": None})
        return {"tool": "sweep"} | now if now.get("sweep") else now

    @classmethod
    def salvage(cls, given: dict[str, Any]) -> tuple[Self, list[str]]:
        """The good values, and a sentence for each bad one, which falls back to its default."""
        good, notices = {}, set()
        for name, value in given.items():
            try:
                good[name] = cls.read_field(name, value)
            except ValueError as error:
                notices.add(
                    f"“{name}” is back at its default: {error}."
                    if name in cls.fields()
                    else "An unknown setting was left out."
                )
        scenario = cls(**good)
        try:
            scenario.check()
        except ValueError as error:
            return cls(), [*sorted(notices), f"Showing the defaults: {error}."]
        return scenario, sorted(notices)


def read(text: str) -> Any:
    """JSON where it is JSON; otherwise the bare word."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _spell(value: Any) -> str:
    bare = isinstance(value, str) and read(value) == value
    return value if bare else json.dumps(value, separators=(",", ":"))
