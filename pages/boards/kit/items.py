"""What a board is made of. An item's name is unique on its board, and is the event that it sends.

All text is plain, except a `Note`'s. `span` is in twelfths of the region's width. An item whose
`scrub` names a slider holds a frame for each of its values, which the browser picks by itself.
"""

import hashlib
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import msgspec

from lrcore.helpers.lazy import lazy
from pages.boards.kit.figures import BLANK, Figure
from pages.boards.kit.records import as_list
from pages.boards.kit.theme import INK

Columns = Mapping[str, Any]  # equally long columns, by name
Data = Columns | Callable[[], Columns]  # what an item exports, or a way to work that out if asked


def encode(value: object) -> bytes:
    """JSON, with NaN as null."""
    return msgspec.json.encode(value, enc_hook=as_list)


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    _: KW_ONLY
    span: int = 12

    @lazy
    def encoded(self) -> tuple[str, bytes]:
        """A digest and the JSON, worked out once: a cached item costs nothing to show again."""
        fields = {name: value for name, value in vars(self).items() if not callable(value)}
        fields.pop("data", None)  # only an export needs it
        if isinstance(self, Table):  # as pairs, since JavaScript reorders keys that are numbers
            fields["columns"] = [(str(name), cells) for name, cells in self.columns.items()]
        body = encode(fields | {"kind": type(self).__name__})
        return hashlib.blake2s(body, digest_size=8).hexdigest(), body


@dataclass(frozen=True, eq=False)
class Control(Item):
    """An item that a step of a course may leave out."""

    label: str
    _: KW_ONLY
    help: str = ""


@dataclass(frozen=True, eq=False)
class Slider(Control):
    """Moves through `stops`. `words` has a readout for each, where the bare number will not do."""

    value: float
    stops: Sequence[float]
    words: Sequence[str] = ()
    play: bool = False
    steppers: bool = False


@dataclass(frozen=True, eq=False)
class Choice(Control):
    """`options` maps values, which may be None or numbers, to their titles."""

    value: Any
    options: Mapping[Any, str] | Sequence[tuple[Any, str]]
    look: Literal["menu", "tabs"] = "menu"

    def __post_init__(self) -> None:
        if isinstance(self.options, Mapping):
            object.__setattr__(self, "options", list(self.options.items()))


@dataclass(frozen=True, eq=False)
class Button(Control):
    """Sends `value`, as the event `event` if that is given. With `pressed`, it is a switch."""

    value: Any = True
    event: str = ""
    pressed: bool | None = None
    disabled: bool = False
    primary: bool = False
    symbol: str = ""  # shown in place of the label


@dataclass(frozen=True, eq=False)
class Entry(Control):
    """One line of text, sent on Enter or on leaving it."""

    value: str


@dataclass(frozen=True, eq=False)
class Text(Entry):
    """A box of text, sent as it is typed."""

    lines: int = 3


@dataclass(frozen=True, eq=False)
class Ticks(Control):
    """Boxes, each a value, its title and whether it is ticked. Switching one sends its value."""

    boxes: Sequence[tuple[str, str, bool]]

    @classmethod
    def of(cls, name: str, label: str, titles: Mapping[str, str], on: Container[str]) -> Self:
        return cls(name, label, [(x, title, x in on) for x, title in titles.items()], span=4)


@dataclass(frozen=True, eq=False)
class Form(Control):
    """Boxes of text, by label, sent together as a list. What was typed stays until it is used."""

    boxes: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Opener(Control):
    """Sends the text of a small file that the user picks."""

    accept: str


@dataclass(frozen=True, eq=False)
class Download(Control):
    """`make` runs only when the file is asked for."""

    filename: str
    make: Callable[[], bytes | str]


@dataclass(frozen=True, eq=False)
class Code(Control):
    """Text with a button to copy it. A link's is its query, which the host makes an address."""

    text: str
    is_link: bool = False


@dataclass(frozen=True, eq=False)
class Note(Item):
    """HTML, or a piece of it a frame. Users' text must pass through `text.in_html`."""

    html: str | Sequence[str]
    look: Literal["plain", "title", "formula", "verdict", "lesson", "goal", "claim", "page"] = (
        "plain"
    )
    scrub: str = ""


@dataclass(frozen=True, eq=False)
class Table(Item):
    """Cells as shown, the first of each row its heading. `data`, if given, is exported instead.

    With `values`, a click on a row sends that row's value, and the `chosen` one is marked.
    """

    title: str
    columns: Columns
    about: str = ""
    data: Data | None = None
    values: Sequence[Any] = ()
    chosen: Any = None


@dataclass(frozen=True, eq=False)
class Chart(Item):
    """`data` gives the numbers that the chart shows. `height`, in pixels, holds off the stage."""

    title: str
    figure: Figure
    data: Data
    about: str = ""
    height: int = 320
    scrub: str = ""

    @classmethod
    def awaited(cls, name: str, title: str, height: int = 320) -> Self:
        """Holds the place of a chart that is still to be worked out."""
        return cls(name, title, BLANK, {}, height=height)

    @property
    def layers(self) -> list[str]:
        return [each["legendgroup"] for each in self.figure["data"] if each.get("legendgroup")]


@dataclass(frozen=True)
class Handle:
    """A point of a chart that is dragged, or moved with the arrow keys. It sends [x, y]."""

    name: str
    label: str
    x: float
    y: float
    colour: str = INK
    shape: Literal["disc", "diamond", "ring"] = "disc"
    axes: Literal["x", "y", "xy"] = "xy"
    text: str = ""
    follows_clicks: bool = False
    layer: str = ""  # it is hidden with this layer
    fixed: bool = False  # only a marker, in a step that does not offer it


@dataclass(frozen=True, eq=False)
class Handles(Item):
    """The handles on one chart. They travel apart from it, so moving them redraws nothing."""

    chart: str
    handles: Sequence[Handle]
