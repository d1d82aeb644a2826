"""What a rule family provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from samebits.rules.forms import Form
from samebits.tilings.periodic import Neighbourhood

MAX_STATES = 256


@dataclass(frozen=True)
class Rule:
    """A parsed rule.

    `notation` is its one spelling. A suffix is no part of that: it sets `neighbours` or `tiling`,
    which are what the rule insists on. `fading` says that the states after 1 are stages of decay.
    `golly` is how Golly spells the rule, if it has one that runs the same.
    """

    notation: str
    form: Form
    states: int
    neighbours: Neighbourhood | None = None
    tiling: str | None = None
    fading: bool = False
    golly: str | None = None


@dataclass(frozen=True)
class Family:
    """A notation and its meaning.

    `version` must rise whenever a rule comes to do something else: the semantics pin insists.
    That pin runs the `examples`, so between them they should use all that the family can do.
    `parse` gets text in capitals with no spaces, and returns None if it is not of this family.
    `neighbourhoods` are those that a scene may choose, the default first.
    """

    id: str
    version: int
    examples: tuple[str, ...]
    parse: Callable[[str], Rule | None]
    neighbourhoods: tuple[Neighbourhood, ...]
    names: Mapping[str, str] = field(default_factory=dict)
