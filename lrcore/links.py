"""A page's whole state as one bounded record, and as a link or a small JSON file.

Links and files spell out every field, so a later change of defaults cannot alter them.
"""

import json
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, ValidationError

VERSION = 1
MOST_BYTES = 60_000


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Opened(NamedTuple):
    """What could be used of a link or a file, and one sentence for each thing that could not."""

    scenario: Any
    notices: list[str]


class Scenario(Record):
    """Every field has a default, and bounds that limit the work it can ask for."""

    view: ClassVar[str]

    def changed(self, **changes: Any) -> Self:
        """A checked copy. An impossible value raises a ValueError that names the cause."""
        try:
            return self.model_validate(dict(self) | changes)
        except ValidationError as error:
            raise ValueError(_cause(error.errors()[0])) from None

    def to_link(self) -> str:
        """The query string, without its question mark."""
        fields = {"v": VERSION, "view": self.view} | self.model_dump(mode="json")
        return urlencode({name: _spell(value) for name, value in fields.items()}, safe=",:")

    def to_json(self) -> str:
        settings = self.model_dump(mode="json")
        return json.dumps({"lrcore": VERSION, "view": self.view, "settings": settings}) + "\n"

    @classmethod
    def from_link(cls, query: Mapping[str, str]) -> Opened:
        """Open a decoded query string. Parameters that are not ours are passed over."""
        if query.get("view", cls.view) != cls.view or query.get("v", str(VERSION)) != str(VERSION):
            return Opened(cls(), ["The link is for another page or version: showing the defaults."])
        given = {name: query[name] for name in cls.model_fields if name in query}
        if sum(map(len, given.values())) > MOST_BYTES:
            return Opened(cls(), ["The link is too long: showing the defaults."])
        return cls._salvage({name: _read(text) for name, text in given.items()})

    @classmethod
    def from_json(cls, content: bytes | str) -> Opened:
        """Open a saved scenario. A file that is not one for this page raises a ValueError."""
        if len(content) > MOST_BYTES:
            raise ValueError(f"a scenario file is at most {MOST_BYTES // 1000} kB")
        saved = _read(content)
        if not isinstance(saved, dict) or not isinstance(saved.get("settings"), dict):
            raise ValueError("this is not a scenario file saved by lrcore")
        if saved.get("lrcore") != VERSION:
            raise ValueError(f"this version of lrcore reads scenario files of format {VERSION}")
        if saved.get("view") != cls.view:
            raise ValueError(f"this scenario was saved on another page than {cls.view}")
        return cls._salvage(saved["settings"])

    @classmethod
    def _salvage(cls, given: dict[str, Any]) -> Opened:
        """Keep the good values; each bad one falls back to its default."""
        try:
            return Opened(cls.model_validate(given), [])
        except ValidationError as error:
            causes = {(each["loc"] or ("",))[0]: _cause(each) for each in error.errors()[::-1]}
        if not causes.keys() & given.keys():
            return Opened(cls(), [f"Showing the defaults: {cause}." for cause in causes.values()])
        rest = cls._salvage({name: value for name, value in given.items() if name not in causes})
        notices = {
            f"“{name}” is back at its default: {cause}."
            if name in cls.model_fields
            else "An unknown setting was left out."
            for name, cause in causes.items()
        }
        return Opened(rest.scenario, sorted(notices) + rest.notices)


def _spell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _read(text: bytes | str) -> Any:
    """JSON where it is JSON; otherwise the bare word."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _cause(error: Mapping[str, Any]) -> str:
    message = str(error["msg"]).removeprefix("Value error, ")
    return message[0].lower() + message[1:]
