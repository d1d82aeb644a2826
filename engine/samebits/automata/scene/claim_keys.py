"""The keys of a scene that say what must be true. runtime/claims/registry.py has their checks."""

from typing import Annotated

from msgspec import Meta

from samebits.scenes.key_types import MAX_ANT_STEPS, Coordinate, Count, Generations, Interval, Table
from samebits.scenes.keys import Claims


class Highway(Table, frozen=True):
    """What one ant does for ever, alone on the empty open plane."""

    onset: Annotated[int, Meta(ge=0, le=MAX_ANT_STEPS)]
    """After so many steps, and no fewer, what it reads and does repeats."""
    period: Annotated[int, Meta(ge=1, le=MAX_ANT_STEPS)]
    """The fewest steps in which it does."""
    displacement: tuple[Coordinate, Coordinate]
    """How far they take it, as in the other claims."""


class AutomataClaims(Claims, frozen=True):
    """What must be true of the cells."""

    population: Count | None = None
    """The count of non-zero cells when the commands end."""
    counts: tuple[Count, ...] | None = None
    """Then, how many cells of the first field are in state 1, state 2, and so on to the last."""
    lost: Count | None = None
    """Then, how many grains have fallen off the rim."""
    period: Interval | None = None
    """From there, cells and ants first recur after this many generations."""
    displacement: tuple[Coordinate, Coordinate] | None = None
    """They recur this many unit cells along, and rows down. Where rows lean, down leans too."""
    dies: bool | Generations | None = None
    """Whether it is empty, and stays so, when the figure ends; or the first empty generation."""
    never_reaches_edge: bool | None = None
    """No step up to the figure's end puts a non-zero cell or an ant on the rim."""
    highway: Highway | None = None
    """The scene's ant builds this highway. It is proved, however few steps the commands run."""
