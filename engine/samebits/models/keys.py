"""The part of the scene model for users' own simulations, and for varying a key."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from samebits.scenes.key_types import MAX_PANELS, Name, Table

Measures = dict[str, int | float]


class Model(Table, frozen=True):
    """Your own simulation."""

    name: Name
    """`"file:Class"` for a class in the book's `models/file.py`, or an installed entry point."""
    parameters: dict[str, Any] | None = None
    """Keywords for the class."""
    seeds: dict[str, int] | None = None
    """Seeds for single streams, in place of the scene's, as in `{ orders = 7 }`."""
    actions: tuple[Any, ...] = ()
    """What each step is given, from the first on. A run that takes any is sealed."""
    inputs: tuple[Annotated[str, Meta(max_length=1000)], ...] = ()
    """Files, folders and globs that it reads outside `models/`, named from the book's root."""
    environment: tuple[Name, ...] = ()
    """The environment variables that it reads."""


class Vary(Table, frozen=True):
    """A key, and the values that it takes."""

    key: str
    """As in `tiling.family` or `automata.0.start.random`, or the name of a model's parameter."""
    values: Annotated[tuple[Any, ...], Meta(min_length=1, max_length=MAX_PANELS)] | None = None
    """Its values."""
    range: tuple[int, int] | None = None
    """In place of `values`: whole numbers from the first to the last."""
    template: str | None = None
    """Text in which `{}` stands for each value, as in `"W{}"`. `{:03}` pads it with zeros."""


class Outcome(Table, frozen=True):
    """What a model or a sweep gave, and from what. It holds no clock."""

    models: dict[str, dict[str, int | str]]
    """Each model's `version`, and the SHA-256 of its files (`source`) and Python files (`code`)."""
    config: str
    """The scene's config hash."""
    seed: int
    """The scene's seed."""
    seeds: dict[str, int]
    """Of a single run, the seed of each stream."""
    scope: Literal["exact", "tolerance"]
    """Whether other machines give the same bits, or the same measures within tolerances."""
    decisions: Literal["reproduced", "sealed"]
    """Whether the model made all decisions, or some came from outside as actions."""
    log_hash: str
    """The SHA-256 that the decision log ends on."""
    measures: Measures
    """By name."""
