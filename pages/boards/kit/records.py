"""Frozen records whose fields are checked one by one, so that an error can name its field.

A field's annotation is its whole rule: a type, msgspec's bounds, and any functions to pass.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, inspect, structs

Name = Annotated[str, Meta(max_length=120)]
Index = Annotated[int, Meta(ge=0, le=10**4)]


def one_of(*allowed: str) -> Callable[[str], str]:
    """The rule of a field whose values are the keys of some table."""

    def check(value: str) -> str:
        if value not in allowed:
            raise ValueError(f"it must be one of {', '.join(allowed)}")
        return value

    return check


class FieldError(ValueError):
    def __init__(self, name: str, cause: object) -> None:
        super().__init__(f"for “{name}”, {cause}")
        self.name = name


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The constructor trusts its arguments; `changed` checks them."""

    @classmethod
    @cache
    def fields(cls) -> dict[str, structs.FieldInfo]:
        return {field.name: field for field in structs.fields(cls)}

    @classmethod
    def bounds(cls, name: str) -> tuple[Any, Any]:
        """The least and the greatest value of a field."""
        (meta,) = cls.fields()[name].type.__metadata__
        return meta.ge, meta.le

    @classmethod
    def read_field(cls, name: str, value: object) -> Any:
        if name not in cls.fields():
            raise ValueError(f"there is no such name; the names are {', '.join(cls.fields())}")
        kind = cls.fields()[name].type
        try:
            value = msgspec.convert(plain(value), kind, strict=False)
        except (msgspec.ValidationError, RecursionError) as error:
            raise ValueError(_wanted(kind, error)) from None
        for check in filter(callable, getattr(kind, "__metadata__", ())):
            value = check(value)
        return value

    def changed(self, /, **changes: Any) -> Self:
        """A checked copy. An impossible value raises a ValueError that names the cause."""
        for name, value in changes.items():
            try:
                changes[name] = self.read_field(name, value)
            except ValueError as error:
                raise FieldError(name, error) from None
        new = structs.replace(self, **changes)
        new.check()
        return new

    def check(self) -> None:
        """Raise a ValueError if the fields, each good alone, do not fit together."""


def plain(value: object) -> Any:
    """Records as dicts, and NumPy's numbers as Python's."""
    return msgspec.to_builtins(value, enc_hook=as_list)


def as_list(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _wanted(kind: object, error: Exception) -> str:
    match inspect.type_info(kind):
        case inspect.LiteralType(values=values):
            return f"it must be one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=low, le=high) if high:
            return f"it must be a whole number from {low} to {high}"
        case inspect.FloatType(ge=low, le=high) if high:
            return f"it must be a number from {low:g} to {high:g}"
    message = re.sub(r"`array( \| null)?`", "a list in [brackets]", str(error))
    message = message.replace("`str`", "text")
    return message[0].lower() + message[1:].replace("`", "")
