"""The limits of scenes, the types of their values, and the base of their tables.

A table is a group of keys, as in TOML.
"""

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

FORMAT = 1
MAX_SIDE = 1 << 20
MAX_CELLS = 1 << 30
MAX_COORDINATE = 1 << 32
MAX_GENERATION = 10**15
MAX_AUTOMATA = 64
MAX_FRAMES = 10_000
MAX_PANELS = 1024
MAX_ANT_STEPS = 50_000_000
MAX_RUNS = 1_000_000
MAX_DEPTH = 200
NO_FILES = "a scene inside a picture or a request cannot name a file"

Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Coordinate = Annotated[int, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Generations = Annotated[int, Meta(ge=0, le=MAX_GENERATION)]
Interval = Annotated[int, Meta(ge=1, le=MAX_GENERATION)]
PanelCount = Annotated[int, Meta(ge=1, le=MAX_PANELS)]
Length = Annotated[float, Meta(ge=-1e6, le=1e6)]
Extent = Annotated[float, Meta(ge=0.1, le=1e6)]
Points = Annotated[tuple[tuple[Length, Length], ...], Meta(max_length=1000)]
Chance = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}$")]
Measures = dict[str, int | float]
_SCENE = {"$ref": "#/$defs/Scene"}
InnerScene = Annotated[Any, Meta(extra={"scene": ()}, extra_json_schema=_SCENE)]
"""A scene inside another. msgspec cannot choose among the subclasses of `Scene`, so the parser
converts each value with the mark "scene", unless it has one of the types that the mark lists."""
_SCENE_OR_TEXT = {"anyOf": [{"type": "string"}, _SCENE, {"type": "null"}]}
SCENE_OR_FILE = Meta(extra={"scene": (str, type(None))}, extra_json_schema=_SCENE_OR_TEXT)


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a scene file: frozen, and with no unknown keys."""


class Vary(Table, frozen=True):
    """A key, and the values that it takes."""

    key: str
    """The key's path, as `tiling.family` or `automata.0.start.random`, or a model's parameter."""
    values: Annotated[tuple[Any, ...], Meta(min_length=1, max_length=MAX_PANELS)] | None = None
    """The values that the key takes."""
    range: tuple[int, int] | None = None
    """In place of `values`: `[first, last]` gives the whole numbers between them, with both."""
    template: str | None = None
    """Text in which `{}` stands for each value, as in `"W{}"`. `{:03}` pads it with zeros."""


def cleared[AnyTable: Table](table: AnyTable, *keys: str) -> AnyTable:
    """A copy of a table with these keys back at their defaults."""
    defaults = {field.name: field.default for field in _fields(type(table)) if field.name in keys}
    return msgspec.structs.replace(table, **defaults)


def plain(value: Any) -> Any:
    """A table as dicts and lists, without the keys that are at their default."""
    if isinstance(value, Table):
        items = ((field, getattr(value, field.name)) for field in _fields(type(value)))
        return {field.name: plain(item) for field, item in items if item != field.default}
    if isinstance(value, tuple) and value and isinstance(value[0], Table):
        return [plain(item) for item in value]
    if isinstance(value, dict) and isinstance(next(iter(value.values()), None), Table):
        return {key: plain(item) for key, item in value.items()}
    return value


_fields = cache(msgspec.structs.fields)
