"""The scene model: one set of types for TOML, JSON and the published JSON Schema.

Every default here is frozen for the format's version. The config hash leaves out keys at their
default, so a new key moves no stored hash.
"""

from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from samebits.tilings.periodic import Neighbourhood

FORMAT = 1
MAX_SIDE = 1 << 20
MAX_CELLS = 1 << 30
MAX_GENERATION = 10**15
MAX_AUTOMATA = 64
MAX_PICTURE_SIDE = 16383  # the most that WebP can hold
MAX_FRAMES = 10_000

Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Coordinate = Annotated[int, Meta(ge=-MAX_CELLS, le=MAX_CELLS)]
Generations = Annotated[int, Meta(ge=0, le=MAX_GENERATION)]
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}$")]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Tiling(Table, frozen=True):
    """The cells and their boundary."""

    family: str = "square"
    size: tuple[Side, Side] | None = None
    cells: Annotated[int, Meta(ge=1, le=MAX_CELLS)] | None = None
    boundary: Literal["dead", "wrap", "live"] = "dead"


class Start(Table, frozen=True):
    """What an automaton puts on its field before the first generation."""

    cells: tuple[tuple[Coordinate, ...], ...] | None = None
    random: Annotated[float, Meta(ge=0, le=1)] | None = None
    pattern: str | None = None
    rle: str | None = None
    ants: tuple[tuple[Coordinate, ...], ...] | None = None
    size: tuple[Side, Side] | None = None
    at: tuple[Coordinate, Coordinate] | None = None
    state: Annotated[int, Meta(ge=1, le=255)] = 1


class Automaton(Table, frozen=True):
    """A rule on a field of cells."""

    rule: str | None = None
    start: Start | Literal["empty"] | None = None
    steps_per_gen: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    neighbours: Neighbourhood | None = None
    field: Name | None = None
    name: Name | None = None


class Command(Table, frozen=True):
    """One entry of the log."""

    step: Generations = 0


class Claims(Table, frozen=True):
    """What must be true once the commands have run."""

    population: Annotated[int, Meta(ge=0)] | None = None


class Animation(Table, frozen=True):
    """Frames that begin where the commands end."""

    frames: Annotated[int, Meta(ge=1, le=MAX_FRAMES)] = 60
    every: Annotated[int, Meta(ge=1, le=MAX_GENERATION)] = 1
    ms: Annotated[int, Meta(ge=20, le=60_000)] = 50  # browsers slow down shorter frames
    poster: int = 0
    also: tuple[Literal["apng", "gif"], ...] = ()


class Figure(Table, frozen=True):
    """How the world is shown."""

    alt: str = ""
    caption: str = ""
    width: Annotated[int, Meta(ge=1, le=MAX_PICTURE_SIDE)] | None = None
    colour: Literal["state", "age"] = "state"
    palette: str | Annotated[tuple[Colour, ...], Meta(min_length=2, max_length=256)] = "paper"
    background: Colour | None = None
    outline: Annotated[float, Meta(ge=0, le=100)] = 0.0
    smooth: bool = True
    animation: Animation | None = None


class Record(Table, frozen=True):
    """What the scene reached when samebits wrote it."""

    version: str
    generation: int
    hash: str
    cells_hash: str
    picture: str | None = None


class Scene(Table, frozen=True):
    """A starting point, the log of what was done to it, and how to show the result."""

    format: Annotated[int, Meta(ge=1, le=FORMAT)] = 1
    title: str = ""
    seed: int = 0
    generation: Generations = 0
    tiling: Tiling | None = None
    automata: Annotated[tuple[Automaton, ...], Meta(max_length=MAX_AUTOMATA)] = ()
    commands: tuple[Command, ...] = ()
    claims: Claims = Claims()
    figure: Figure = Figure()
    record: Record | None = None


def plain(value: Any) -> Any:
    """A model as dicts and lists, without the keys that are at their default."""
    if isinstance(value, Table):
        items = ((field, getattr(value, field.name)) for field in _fields(type(value)))
        return {field.name: plain(item) for field, item in items if item != field.default}
    if isinstance(value, tuple) and value and isinstance(value[0], Table):
        return [plain(item) for item in value]
    return value


_fields = cache(msgspec.structs.fields)


def json_schema() -> str:
    """The schema of scenes, in TOML and in JSON alike."""
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Scene),
    }
    return msgspec.json.format(msgspec.json.encode(schema)).decode()
