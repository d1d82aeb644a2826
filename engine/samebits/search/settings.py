"""The settings of each kind of search.

One type gives a kind its command-line options, the keys of its TOML file and its stored form. Its
docstring and descriptions are the command's help. Never change a default: a job's id leaves out
the settings that are at their default.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from samebits.base import files
from samebits.base.errors import InputError, error_context, unknown_name
from samebits.scenes.key_types import MAX_ANT_STEPS, Table
lazy from samebits.scenes.reading import parsing

MAX_ITEMS = 10**15
MAX_SHARDS = 10_000


def _between(least: float, most: float, description: str) -> Meta:
    return Meta(ge=least, le=most, description=description)


def _list(description: str, least: int = 1, most: int | None = None) -> Meta:
    return Meta(min_length=least, max_length=most, description=description)


_Seed = Annotated[int, _between(0, (1 << 63) - 1, "The seed of all random draws.")]
_Tiling = Annotated[str, Meta(description="A tiling that `samebits tilings` lists.")]
_Rule = Annotated[str, Meta(description="A rule's notation or name.")]
_Neighbourhood = Literal["edge", "touch"] | None
_Neighbours = Annotated[
    _Neighbourhood, Meta(description="The neighbourhood, in place of the rule's usual one.")
]
_Soups = Annotated[int, _between(1, MAX_ITEMS, "How many soups.")]
_Side = Annotated[int, _between(1, 1024, "A soup's side, in unit cells or a patch's tile widths.")]
_Density = Annotated[float, _between(0, 1, "Each cell's chance of being set.")]
_Cells = Annotated[int, _between(64, 1 << 20, "About how many cells the world has.")]
_Boundary = Annotated[Literal["dead", "wrap"], Meta(description="What lies past the edge.")]
_SettlingTime = Annotated[int, _between(48, 10_000_000, "The generations allowed to settle.")]
_RunLength = Annotated[int, _between(1, 10_000_000, "The generations of each run.")]
_Period = Annotated[int, _between(1, 1 << 16, "The longest period that is looked for.")]
_Population = Annotated[int, _between(1, 1 << 20, "Abandon a run whose population exceeds this.")]
_Symmetry = Annotated[str, Meta(description="The soups' symmetry, such as C2_4 or D8_1.")]
_Trial = Annotated[
    int, _between(0, 10_000, "Give up if 3 in 4 of this many first soups never settle. 0: never.")
]
_Tries = Annotated[int, _between(1, MAX_ITEMS, "How many candidate rules to run.")]
_Round = Annotated[
    int, _between(1, 1 << 16, "The candidates bred before parents are chosen again.")
]
_Rules = Annotated[tuple[str, ...], _list("Rules. [67] tries each subset, and {2..9} each number.")]
_Tilings = Annotated[tuple[str, ...], _list("The tilings to draw from.", 1, 64)]
_States = tuple[Annotated[int, Meta(ge=0, le=255)], ...]


def _kind_of(class_name: str) -> str:
    return class_name.removesuffix("Settings").lower()


class Settings(Table, frozen=True, tag_field="kind", tag=_kind_of):
    """The base of each kind's settings. The class `HuntSettings` is for the kind "hunt"."""

    @property
    def kind(self) -> str:
        """The name of the kind of search, as on the command line."""
        return _kind_of(type(self).__name__)


class HuntSettings(Settings, frozen=True):
    """Run soups on an infinite tiling, and count the objects that they leave."""

    rule: _Rule = "B3/S23"
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    soups: _Soups = 10_000
    seed: _Seed = 0
    side: _Side = 16
    density: _Density = 0.5
    generations: _SettlingTime = 50_000
    population: _Population = 20_000
    period: _Period = 1024
    symmetry: _Symmetry = "C1"
    trial: _Trial = 40


class BoundedSettings(Settings, frozen=True):
    """Run soups on a grid or a patch, and count the objects that they leave."""

    rule: _Rule = "B3/S23"
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    cells: _Cells = 4096
    boundary: _Boundary = "dead"
    soups: _Soups = 1000
    seed: _Seed = 0
    side: _Side = 16
    density: _Density = 0.5
    generations: _SettlingTime = 10_000
    period: _Period = 1024


class CensusSettings(Settings, frozen=True):
    """Run many rules on the same soups, and classify the outcomes."""

    rules: _Rules = ("B3[678]/S23[4]",)
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    cells: _Cells = 4096
    boundary: _Boundary = "dead"
    soups: Annotated[int, _between(1, 1024, "How many soups each rule gets.")] = 8
    seed: _Seed = 0
    side: _Side = 16
    density: _Density = 0.5
    generations: _RunLength = 1000
    period: _Period = 256


class AntsSettings(Settings, frozen=True):
    """Prove which ants and turmites build highways."""

    tiling: _Tiling = "square"
    turns: Annotated[tuple[str, ...], _list("The turns that an ant may make.")] = ("L", "R")
    colours: Annotated[int, _between(2, 48, "An ant's most colours, or a turmite's.")] = 4
    states: Annotated[int, _between(1, 4, "1 searches ants, and more turmites.")] = 1
    samples: Annotated[
        int, _between(0, MAX_ITEMS, "Sample this many rules, in place of trying all.")
    ] = 0
    seed: _Seed = 0
    rules: Annotated[tuple[str, ...], Meta(description="Rules to try, in place of all.")] = ()
    tile: Annotated[int, _between(0, 10_000, "The ant's first tile in the unit cell.")] = 0
    heading: Annotated[int, _between(0, 1000, "The ant's first heading.")] = 0
    steps: Annotated[int, _between(2, MAX_ANT_STEPS, "The most steps for a proof.")] = 1_000_000


class CollideSettings(Settings, frozen=True):
    """Find every way in which two objects meet, and what is left."""

    objects: Annotated[tuple[str, ...], _list("Two names from a hunt.", 2, 2)] = ("xq4_153",) * 2
    rule: _Rule = "B3/S23"
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None
    generations: _SettlingTime = 50_000
    population: _Population = 20_000
    period: _Period = 1024


class PileSettings(Settings, frozen=True):
    """Settle a pile of sand on one cell of an endless tiling."""

    grains: Annotated[int, _between(1, 1 << 24, "The grains in the pile.")] = 100_000
    tiling: _Tiling = "square"
    neighbours: _Neighbours = None


class MoverSettings(Settings, frozen=True):
    """Follow a glider across an aperiodic tiling."""

    rule: _Rule = "SpectreGlider"
    tiling: _Tiling = "spectre"
    neighbours: _Neighbours = None
    states: Annotated[_States, _list("The start: the middle tile, then its neighbours.")] = (1, 3)
    rings: Annotated[int, _between(1, 10_000_000, "How many rings of tiles to go.")] = 1000
    cells: Annotated[int, _between(500, 1 << 20, "Cells in the patch that follows it.")] = 2500
    generations: Annotated[int, _between(1, MAX_ITEMS, "The most generations.")] = 10_000_000


class EvolveSettings(Settings, frozen=True):
    """Breed priority tables in which a start of two cells becomes a small glider."""

    tiling: _Tiling = "spectre"
    neighbours: _Neighbours = None
    states: Annotated[int, _between(2, 16, "The states of a table.")] = 4
    tries: _Tries = 10_000
    round: _Round = 100
    kept: Annotated[int, _between(1, 10_000, "How many of the best are kept.")] = 50
    seed: _Seed = 0
    cells: _Cells = 4096
    generations: _RunLength = 100
    population: _Population = 64


class ExploreSettings(Settings, frozen=True):
    """Breed rules, and keep the most structured run for each density and activity."""

    tilings: _Tilings = ("square", "hex", "triangle", "3.6.3.6")
    tries: _Tries = 2000
    round: _Round = 64
    seed: _Seed = 0
    cells: _Cells = 4096
    generations: _RunLength = 200


_SoupSettings = HuntSettings | BoundedSettings | CensusSettings
_PatternSettings = AntsSettings | CollideSettings | PileSettings | MoverSettings
AnySettings = _SoupSettings | _PatternSettings | EvolveSettings | ExploreSettings
KINDS: dict[str, type[Settings]] = {_kind_of(kind.__name__): kind for kind in get_args(AnySettings)}


def from_data(data: dict[str, Any]) -> Settings:
    """Check the keys of a search, `kind` among them, and return them as that kind's settings."""
    kind = next((value for key, value in data.items() if key.strip().lower() == "kind"), None)
    if kind is None:
        raise InputError(f"give a kind of search. Valid: {', '.join(KINDS)}")
    if (name := str(kind).strip().lower()) not in KINDS:
        raise unknown_name("kind of search", str(kind), KINDS)
    keys = {key: value for key, value in data.items() if key.strip().lower() != "kind"}
    return parsing.converted(keys, KINDS[name])


class _Sharding(Struct):
    shards: Annotated[int, Meta(ge=1, le=MAX_SHARDS)] = 1


def read(path: Path) -> tuple[Settings, int]:
    """Read a search's TOML file. Return its settings, and in how many shards a book runs it."""
    with error_context(path):
        data = parsing.decoded(files.read(path), json=False)
        sharding = {key: data.pop(key) for key in list(data) if key.strip().lower() == "shards"}
        return from_data(data), parsing.converted(sharding, _Sharding).shards
