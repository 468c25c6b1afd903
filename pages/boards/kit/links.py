"""A screen's whole state as one bounded record, and as a link or a small JSON file.

Links and files spell out every setting, so a later change of defaults cannot alter them.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self
from urllib.parse import urlencode

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

VERSION = 2
MOST_BYTES = 60_000

Name = Annotated[str, Field(max_length=120)]
Index = Annotated[int, Field(ge=0, le=10**4)]


def one_of(*allowed: str) -> AfterValidator:
    """A bound for a field whose values are the keys of some table."""

    def check(value: str) -> str:
        if value not in allowed:
            raise ValueError(f"it must be one of {', '.join(allowed)}")
        return value

    return AfterValidator(check)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Opened(NamedTuple):
    """What could be used of a link or a file, and one sentence for each thing that could not."""

    scenario: Any
    notices: list[str]


class Scenario(Record):
    """Every field has a default, and bounds that limit the work it can ask for."""

    view: ClassVar[str]
    defaults_1: ClassVar[dict[str, Any]] = {}  # format 1's defaults, where they differ
    lessons_1: ClassVar[tuple[str, ...]] = ()  # the titles of the lessons that format 1 numbered

    seed: int = Field(default=0, ge=0, le=10**9)
    hidden: Annotated[tuple[Name, ...], Field(max_length=60)] = ()  # layers that are switched off
    lesson: Name = ""  # the title of a step of a course
    tool: Name = ""
    sweep: Name = ""
    upload: Name = ""  # the stamp of the upload in use
    pinned: Self | None = None  # setting A of a comparison

    @field_validator("pinned")
    @classmethod
    def _only_settings(cls, pinned: Self | None) -> Self | None:
        around = {"pinned": None, "lesson": "", "tool": "", "sweep": ""}
        return pinned and pinned.model_copy(update=around)

    @property
    def uses_upload(self) -> bool:
        return getattr(self, "source", None) == "own"

    @classmethod
    def bounds(cls, name: str) -> tuple[Any, Any]:
        """The least and the greatest value of a field."""
        given = cls.model_fields[name].metadata
        low, high = (
            next(getattr(x, end) for x in given if hasattr(x, end)) for end in ("ge", "le")
        )
        return low, high

    def changed(self, **changes: Any) -> Self:
        """A checked copy. An impossible value raises a ValueError that names the cause."""
        try:
            return self.model_validate(dict(self) | changes)
        except ValidationError as error:
            raise ValueError(cause(error.errors()[0], named=True)) from None

    def without(self, *names: str) -> Self:
        """A key for the cache: these fields, and all that only frames a board, at their default."""
        fields = type(self).model_fields
        return self.model_copy(update={n: fields[n].default for n in (*names, "hidden", *AROUND)})

    def settings(self) -> dict[str, Any]:
        fields = self.model_dump(mode="json")
        return {name: value for name, value in fields.items() if value or name not in AROUND}

    def to_link(self) -> str:
        """The query string, without its question mark."""
        fields = {"v": VERSION, "view": self.view} | self.settings()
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
    def salvage(cls, given: dict[str, Any]) -> Opened:
        """Keep the good values; each bad one falls back to its default."""
        try:
            return Opened(cls.model_validate(given), [])
        except ValidationError as error:
            causes = {(each["loc"] or ("",))[0]: cause(each) for each in error.errors()[::-1]}
        if not causes.keys() & given.keys():
            return Opened(cls(), [f"Showing the defaults: {why}." for why in causes.values()])
        rest = cls.salvage({name: value for name, value in given.items() if name not in causes})
        notices = {
            f"“{name}” is back at its default: {why}."
            if name in cls.model_fields
            else "An unknown setting was left out."
            for name, why in causes.items()
        }
        return Opened(rest.scenario, sorted(notices) + rest.notices)


AROUND = ("lesson", "tool", "sweep", "upload", "pinned")  # fields that leave a board as it is


def read(text: str) -> Any:
    """JSON where it is JSON; otherwise the bare word."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def cause(error: Mapping[str, Any], named: bool = False) -> str:
    """One of pydantic's errors, as the end of a sentence."""
    message = str(error["msg"]).removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = "There is no such setting"
    where = f"for “{error['loc'][0]}”, " if named and error["loc"] else ""
    return where + message[0].lower() + message[1:]


def _spell(value: Any) -> str:
    bare = isinstance(value, str) and read(value) == value
    return value if bare else json.dumps(value, separators=(",", ":"))
