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


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a scene file: frozen, and with no unknown keys."""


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
