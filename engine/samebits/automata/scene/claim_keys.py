"""The keys of a scene that say what must be true. runtime/claims/registry.py has their checks."""

from typing import Annotated

from msgspec import Meta

from samebits.scenes.key_types import MAX_ANT_STEPS, Coordinate, Count, Generations, Interval, Table
from samebits.scenes.keys import Claims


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
    """With `period`: the unit cells along and rows down moved. Where rows lean, down leans too."""
    dies: bool | Generations | None = None
    """Whether the world is empty for good when the figure ends; or its first empty generation."""
    never_reaches_edge: bool | None = None
    """No step puts a non-zero cell or an ant on the edge, up to the figure's end or a `period`."""
    highway: Highway | None = None
    """The scene's ant builds this highway. It is proved, however few steps the commands run."""
