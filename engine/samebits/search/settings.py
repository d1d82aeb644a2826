"""What each search is asked to do. These types are its options, its file and its stored form."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from samebits.base import files
from samebits.base.errors import InputError, error_context, unknown_name
from samebits.scenes.key_types import MAX_ANT_STEPS, Table

MAX_ITEMS = 10**15
MAX_SHARDS = 10_000


def _number(least: float, most: float, words: str) -> Meta:
    return Meta(ge=least, le=most, description=words)


_Seed = Annotated[int, _number(0, (1 << 63) - 1, "Every draw derives from it.")]
_Tiling = Annotated[str, Meta(description="A tiling that `samebits tilings` lists.")]
_Rule = Annotated[str, Meta(description="A rule's notation or name.")]
_Neighbours = Annotated[
    Literal["edge", "touch"] | None, Meta(description="In place of the rule's usual ones.")
]
_Soups = Annotated[int, _number(1, MAX_ITEMS, "How many soups.")]
_Side = Annotated[int, _number(1, 1024, "A soup's side, in unit cells or the widths of tiles.")]
_Density = Annotated[float, _number(0, 1, "Each cell's chance of being set.")]
_Cells = Annotated[int, _number(64, 1 << 20, "About how many cells the world has.")]
_Boundary = Annotated[Literal["dead", "wrap"], Meta(description="What lies past the edge.")]
_Patience = Annotated[int, _number(48, 10_000_000, "How long a run may take to settle.")]
_Length = Annotated[int, _number(1, 10_000_000, "How long each run is.")]
_Period = Annotated[int, _number(1, 1 << 16, "The longest period that is looked for.")]
_Population = Annotated[int, _number(1, 1 << 20, "A run is given up past so many cells.")]
_Tries = Annotated[int, _number(1, MAX_ITEMS, "How many candidates.")]
_Round = Annotated[int, _number(1, 1 << 16, "So many are bred from the same parents.")]


class Settings(Table, frozen=True, tag_field="kind", tag=str.lower):
    @property
    def kind(self) -> str:
        return type(self).__name__.lower()


class Hunt(Settings, frozen=True):
    """Name the objects that soups leave on an endless tiling."""

    rule: _Rule = "B3/S23"
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    soups: _Soups = 10_000
    seed: _Seed = 0
    side: _Side = 16
    density: _Density = 0.5
    generations: _Patience = 50_000
    population: _Population = 20_000
    period: _Period = 1024


class Bounded(Settings, frozen=True):
    """Name the objects that soups leave on a grid or a patch."""

    rule: _Rule = "B3/S23"
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    cells: _Cells = 4096
    boundary: _Boundary = "dead"
    soups: _Soups = 1000
    seed: _Seed = 0
    side: _Side = 16
    density: _Density = 0.5
    generations: _Patience = 10_000
    period: _Period = 1024


class Census(Settings, frozen=True):
    """Run many rules on the same soups, and class their fates."""

    rules: Annotated[
        tuple[str, ...],
        Meta(min_length=1, description="Each may have optional digits [678] and ranges {2..9}."),
    ] = ("B3[678]/S23[4]",)
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    cells: _Cells = 4096
    boundary: _Boundary = "dead"
    soups: Annotated[int, _number(1, 1024, "How many soups each rule gets.")] = 8
    seed: _Seed = 0
    side: _Side = 16
    density: _Density = 0.5
    generations: _Length = 1000
    period: _Period = 256


class Ants(Settings, frozen=True):
    """Prove which ants and turmites build highways."""

    tiling: _Tiling = "square"
    turns: Annotated[tuple[str, ...], Meta(min_length=1, description="The turns.")] = ("L", "R")
    colours: Annotated[int, _number(2, 48, "The longest string, or a table's colours.")] = 4
    states: Annotated[int, _number(1, 4, "Above 1, tables take the place of strings.")] = 1
    samples: Annotated[int, _number(0, MAX_ITEMS, "Draw so many, in place of trying all.")] = 0
    seed: _Seed = 0
    rules: Annotated[tuple[str, ...], Meta(description="Try just these.")] = ()
    tile: Annotated[int, _number(0, 10_000, "The ant's first tile in the unit cell.")] = 0
    heading: Annotated[int, _number(0, 1000, "Its first heading.")] = 0
    steps: Annotated[int, _number(2, MAX_ANT_STEPS, "How long a proof may take.")] = 1_000_000


class Collide(Settings, frozen=True):
    """Find every way in which two objects meet, and what is left."""

    objects: Annotated[
        tuple[str, ...], Meta(min_length=2, max_length=2, description="Two names from a hunt.")
    ] = ("xq4_153", "xq4_153")
    rule: _Rule = "B3/S23"
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    generations: _Patience = 50_000
    population: _Population = 20_000
    period: _Period = 1024


class Pile(Settings, frozen=True):
    """Settle a pile of sand on one cell of an endless tiling."""

    grains: Annotated[int, _number(1, 1 << 24, "How many.")] = 100_000
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None


class Mover(Settings, frozen=True):
    """Follow a glider across an aperiodic tiling."""

    rule: _Rule = "SpectreGlider"
    tiling: _Tiling = "spectre"
    neighbours: _Neighbours = None
    states: Annotated[
        tuple[Annotated[int, Meta(ge=0, le=255)], ...],
        Meta(min_length=1, description="Of the middle tile, and then of its edge neighbours."),
    ] = (1, 3)
    rings: Annotated[int, _number(1, 10_000_000, "How many rings of tiles to go.")] = 1000
    cells: Annotated[int, _number(500, 1 << 20, "About how many the window has.")] = 2500
    generations: Annotated[int, _number(1, MAX_ITEMS, "How long it may take.")] = 10_000_000


class Evolve(Settings, frozen=True):
    """Breed priority tables in which two cells travel far and stay few."""

    tiling: _Tiling = "spectre"
    neighbours: _Neighbours = None
    states: Annotated[int, _number(2, 16, "The states of a table.")] = 4
    tries: _Tries = 10_000
    round: _Round = 100
    kept: Annotated[int, _number(1, 10_000, "How many of the best are kept.")] = 50
    seed: _Seed = 0
    cells: _Cells = 4096
    generations: _Length = 100
    population: _Population = 64


class Explore(Settings, frozen=True):
    """Keep the most structured run of each density and activity."""

    tilings: Annotated[
        tuple[str, ...], Meta(min_length=1, max_length=64, description="The tilings to draw from.")
    ] = ("square", "hex", "triangle", "3.6.3.6")
    tries: _Tries = 2000
    round: _Round = 64
    seed: _Seed = 0
    cells: _Cells = 4096
    generations: _Length = 200


AnySettings = Hunt | Bounded | Census | Ants | Collide | Pile | Mover | Evolve | Explore
KINDS: dict[str, type[Settings]] = {kind.__name__.lower(): kind for kind in get_args(AnySettings)}


def from_data(data: dict[str, Any]) -> Settings:
    """From keys, `kind` among them."""
    from samebits.scenes import parsing

    kind = next((value for key, value in data.items() if key.strip().lower() == "kind"), None)
    if (name := str(kind).strip().lower()) not in KINDS:
        missing = InputError(f"give a kind of search. Valid: {', '.join(KINDS)}")
        raise missing if kind is None else unknown_name("kind of search", str(kind), KINDS)
    keys = {key: value for key, value in data.items() if key.strip().lower() != "kind"}
    return parsing.converted(keys, KINDS[name])


class _Sharing(msgspec.Struct):
    shards: Annotated[int, Meta(ge=1, le=MAX_SHARDS)] = 1


def read(path: Path) -> tuple[Settings, int]:
    """A search's TOML file: its settings, and in how many shards a book runs it."""
    from samebits.scenes import parsing

    with error_context(path):
        data = parsing.decoded(files.read(path), json=False)
        own = {key: data.pop(key) for key in list(data) if key.strip().lower() == "shards"}
        return from_data(data), parsing.converted(own, _Sharing).shards
