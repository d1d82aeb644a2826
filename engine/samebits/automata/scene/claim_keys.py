"""The keys of a scene that say what must be true. runtime/claims/registry.py has their checks."""

from typing import Annotated, Literal

from msgspec import Meta

from samebits.scenes.key_types import (
    MAX_ANT_STEPS,
    MAX_CELLS,
    Coordinate,
    Count,
    Generations,
    Interval,
    Table,
)
from samebits.scenes.keys import Claims

WITHIN, SETTLING, OBJECT_PERIOD = 10_000, 50_000, 1024
"""By default: the longest period that `identify` looks for, the generations that `census` waits,
and the longest period of the objects that it counts."""
LONGEST_RUN = 1_000_000
"""The most that any of those may be."""
IDENTITY_CLAIMS = (
    "kind",
    "apgcode",
    "min_population",
    "max_population",
    "heat",
    "bounding_box",
    "min_rule",
    "max_rule",
    "min_isotropic_rule",
    "max_isotropic_rule",
)
"""The claims that are checked against `identify`."""
_ObjectName = Annotated[str, Meta(pattern=r"^x[spq][0-9]+_[-0-9a-z_]+$")]


class Highway(Table, frozen=True):
    """What one ant does for ever, alone on the empty open plane."""

    onset: Annotated[int, Meta(ge=0, le=MAX_ANT_STEPS)]
    """The number of steps after which what the ant reads and does first begins to repeat."""
    period: Annotated[int, Meta(ge=1, le=MAX_ANT_STEPS)]
    """The fewest steps in which the ant's moves then repeat."""
    displacement: tuple[Coordinate, Coordinate]
    """How far the ant moves in one period: unit cells along, and rows down."""


class AutomataClaims(Claims, frozen=True):
    """What must be true of the cells."""

    population: Count | None = None
    """The count of non-zero cells when the commands end."""
    counts: tuple[Count, ...] | None = None
    """How many cells of the first field are in state 1, 2 and so on, when the commands end."""
    lost: Count | None = None
    """How many grains have fallen off the edge when the commands end."""
    period: Interval | None = None
    """The fewest generations, from the end of the commands, after which cells and ants recur."""
    displacement: tuple[Coordinate, Coordinate] | None = None
    """With `period`: unit cells moved right, and rows moved down. Slanted rows slant it too."""
    kind: Literal["still", "oscillator", "ship"] | None = None
    """What the pattern is when the commands end, as `samebits identify` says."""
    apgcode: str | None = None
    """The pattern's name, whatever its place, phase and orientation."""
    min_population: Count | None = None
    """The least population of the pattern's phases."""
    max_population: Count | None = None
    """The greatest population of the pattern's phases."""
    heat: Annotated[float, Meta(ge=0, le=MAX_CELLS)] | None = None
    """How many cells change in a generation, on average over a period, to two decimal places."""
    bounding_box: tuple[Count, Count] | None = None
    """The width and height, in unit cells, that hold all its phases, or any one of a ship's."""
    min_rule: str | None = None
    """The rule of its family with the fewest births and survivals in which the pattern works."""
    max_rule: str | None = None
    """The rule of its family with the most births and survivals in which the pattern works."""
    min_isotropic_rule: str | None = None
    """The same as `min_rule`, among isotropic rules on squares."""
    max_isotropic_rule: str | None = None
    """The same as `max_rule`, among isotropic rules on squares."""
    objects: dict[_ObjectName, Count] | None = None
    """The count of each apgcode that the pattern settles into, as `samebits census` says."""
    dies: bool | Generations | None = None
    """Whether the world is empty for good when the figure ends; or its first empty generation."""
    never_reaches_edge: bool | None = None
    """No step puts a non-zero cell or an ant on the edge, up to the figure's end or a `period`."""
    highway: Highway | None = None
    """The scene's ant builds this highway. It is proved, however few steps the commands run."""
