"""What a rule family provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from samebits.automata.rules.form import Form
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood

MAX_STATES = 256

Look = Literal["states", "fading", "cycle", "levels", "heights", "amounts"]
"""What the states are: unlike things, decay, a ring, rising levels, grains, or a continuum."""


@dataclass(frozen=True)
class Rule:
    """A parsed rule."""

    notation: str
    """Its one spelling. A suffix is no part of that: it sets `neighbours` or `tilings`."""
    form: Form
    states: int
    neighbours: Neighbourhood | None = None
    """The neighbours that it insists on."""
    tilings: tuple[str, ...] = ()
    """The tilings that it needs, if it does not run on all."""
    look: Look = "states"
    mixed: bool = False
    """Whether a random start draws among all the states, unless it names one."""
    colours: Mapping[int, int] = field(default_factory=dict)
    """The colours that it asks for, by state."""
    golly: Mapping[Neighbourhood, str] = field(default_factory=dict)
    """How Golly spells it, for the neighbours with which Golly runs it the same."""
    short: str = ""
    """A line that stands for a notation of many."""

    @property
    def label(self) -> str:
        return self.short or self.notation

    def in_golly(self, neighbours: Neighbourhood, size: tuple[int, int] | None) -> str | None:
        """Golly's spelling, if it runs the rule the same. It enlarges a grid to twice a range."""
        small = size and min(size) < self.form.min_golly_side
        return None if small else self.golly.get(neighbours)


@dataclass(frozen=True)
class Family:
    """A notation and its meaning.

    `version` must rise whenever a rule comes to do something else: the semantics pin insists.
    That pin runs the `examples`, so between them they should use all that the family can do.
    `parse` gives a rule, or another spelling to read in its place, or None if the text is not of
    this family. `neighbourhoods` are those that a scene may choose, the default first.
    """

    id: str
    version: int
    examples: tuple[str, ...]
    parse: Callable[[str], Rule | str | None]
    neighbourhoods: tuple[Neighbourhood, ...] = ("touch", "edge")
    names: Mapping[str, str] = field(default_factory=dict)
