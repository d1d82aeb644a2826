"""The keys that all scenes share. Each source adds its keys in a subclass of `Scene`.

One set of types serves TOML, JSON, the JSON Schema and the manual's reference. Every default is
frozen for the format's version. The config hash leaves out keys at their default, so a new key
moves no stored hash.

The docstring under each key is its entry in the manual's reference, where it is read alone.
"""

from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from samebits.scenes.figure_keys import Figure, LabelText
from samebits.scenes.key_types import (
    FORMAT,
    MAX_PANELS,
    MAX_RUNS,
    Generations,
    InnerScene,
    Measures,
    Table,
    Vary,
    cleared,
)

METADATA = ("title", "claims", "outputs", "quotes", "freeze")
"""The keys at the top of a scene that change neither its run nor its pictures."""


class Command(Table, frozen=True):
    """One entry of the log, which loading a scene replays. It has one of these keys."""

    step: Generations = 0
    """Run this many generations."""


class Claims(Table, frozen=True):
    """What must be true. Claims are checked on states, and accepting a pin cannot override one."""

    measures: dict[str, int | float | str | tuple[float, float]] | None = None
    """The final value of each measure, recorded text or table cell, or a range `[min, max]`."""


class Output(Table, frozen=True):
    """How a page shows one of a scene's tables, or one of a program's several figures."""

    caption: str = ""
    """The caption, in which the scene's numbers are filled in."""
    alt: str = ""
    """For a figure, what it shows, for readers who cannot see it."""
    formats: dict[str, str] | None = None
    """For a table, the format of each column in Python's notation, as in `{ mean = ".2f" }`."""
    headers: dict[str, str] | None = None
    """For a table, the heading of each column, in place of its name."""


class Outcome(Table, frozen=True):
    """What a model or a sweep gave, and from which code and seeds. It holds no timings."""

    models: dict[str, dict[str, int | str]]
    """Each model's `version`, and the SHA-256 of its files (`source`) and Python files (`code`)."""
    config: str
    """The scene's config hash."""
    seed: int
    """The scene's seed."""
    seeds: dict[str, int]
    """The seed of each random stream of a single run. Empty for a sweep."""
    scope: Literal["exact", "tolerance"]
    """Whether other machines give the same bits, or the same measures within tolerances."""
    decisions: Literal["reproduced", "sealed"]
    """`reproduced` if the model made all decisions, or `sealed` if it was given actions."""
    log_hash: str
    """The SHA-256 that the decision log ends on."""
    measures: Measures
    """The final value of each measure, by name."""


class Record(Table, frozen=True):
    """What the scene reached. samebits writes this into the files that it saves."""

    version: str
    """The release of samebits that wrote the file."""
    generation: int
    """The generation that the scene reached."""
    hash: str
    """The state hash."""
    cells_hash: str
    """The hash of the cells alone."""
    picture: str | None = None
    """In a picture, the hash of what it shows."""
    data: str | None = None
    """In a plot, the hash of its numbers."""
    outcome: Outcome | None = None
    """What a model or a sweep gave."""
    values: dict[str, list[float]] | None = None
    """In the picture of a model with tolerances, the numbers that are compared in place of hashes.
    """
    sketch: str | None = None
    """In the picture of a model with tolerances, a summary of the pixels. A plot has none."""
    content: dict[str, str] | None = None
    """For a program, an image or a model's matplotlib figure, summaries of what it shows."""
    encoded: str | None = None
    """In a PDF or an SVG, a hash that covers the fonts too. In an MP4, the hash of the video."""


class Sweep(Table, frozen=True):
    """Runs of the scene for every combination of some keys' values, each under several seeds."""

    vary: Annotated[tuple[Vary, ...], Meta(max_length=8)] = ()
    """The keys to vary. A plot has the first along its horizontal axis."""
    replications: Annotated[int, Meta(ge=1, le=MAX_RUNS)] = 1
    """How often each combination is run. The runs take the scene's seed, that plus 1, and so on."""
    arms: Annotated[tuple[InnerScene, ...], Meta(max_length=MAX_PANELS)] = ()
    """The scene of each combination. samebits writes these into the files that it saves."""
    interval: Literal["t", "bootstrap"] | None = None
    """The method for the 95% intervals. By default `t`, or `bootstrap` if `arms` are listed."""

    @property
    def interval_method(self) -> str:
        """The method of a normalised sweep, which spells the bootstrap by leaving the key out."""
        return self.interval or "bootstrap"

    @property
    def runs(self) -> int:
        """How many runs a normalised sweep has in all."""
        return len(self.arms) * self.replications


class Scene(Table, frozen=True):
    """What to run, the commands to apply to it, and how to show the result."""

    table: ClassVar[str] = ""
    """The name of the source's entry point, which is also the table that selects the source."""
    command_type: ClassVar[type[Command]] = Command
    parameter_path: ClassVar[tuple[str, ...]] = ()
    """Where a sweep or a panel looks for a varied key that is not one of the scene's."""

    format: Annotated[int, Meta(ge=1, le=FORMAT)] = 1
    """The version of the scene format."""
    title: str = ""
    """A name for the gallery."""
    seed: int = 0
    """The number from which every random stream is derived."""
    generation: Generations = 0
    """The number of the first generation."""
    commands: tuple[Command, ...] = ()
    """What is done to the world, in order. Loading the scene replays these."""
    sweep: Sweep | None = None
    """Runs the scene many times, over values of its keys and over seeds."""
    claims: Claims = Claims()
    """What must be true of the run. A false claim fails the build."""
    figure: Figure = Figure()
    """How the scene is drawn."""
    outputs: dict[str, Output] | None = None
    """Captions and formats for recorded tables and for further figures, by their names."""
    quotes: Annotated[tuple[LabelText, ...], Meta(max_length=1000)] = ()
    """More entries for `figures/numbers.tex`, written as in a page: `["g:.2f", "g±error"]`."""
    freeze: bool = False
    """Keeps the accepted result in `pins/frozen/`, so that no build has to run the scene again."""

    @property
    def steps(self) -> int:
        """The generations that the commands run."""
        return sum(command.step for command in self.commands)

    @property
    def last_generation(self) -> int:
        """The generation in which the commands end."""
        return self.generation + self.steps

    @property
    def shown_steps(self) -> int:
        """How far past the commands a normalised scene's animation or filmstrip goes."""
        same_start = (panel for _, panel in self.panels if panel.starts_like(self))
        longest = max([self.steps, *(panel.steps for panel in same_start)])
        return longest - self.steps + max(each.figure.later_steps for each in self.all_scenes)

    @property
    def total_steps(self) -> int:
        """The generations of all the runs of a normalised scene."""
        if self.sweep is None:
            return self.steps
        return sum(int(arm.steps) for arm in self.sweep.arms) * self.sweep.replications

    @property
    def panels(self) -> list[tuple[str, Self]]:
        """The label and the scene of each panel of a normalised scene."""
        return [(panel.label, panel.scene) for panel in self.figure.panels]

    @property
    def all_scenes(self) -> list[Self]:
        """A normalised scene, and then the scenes of its panels and of its sweep's arms."""
        arms = self.sweep.arms if self.sweep else ()
        return [self, *(panel for _, panel in self.panels), *arms]

    @property
    def start(self) -> dict[str, Any]:
        """The keys that decide the first state, with their values."""
        others = ("format", "commands", "sweep", "figure", *METADATA)
        return {key: getattr(self, key) for key in self.__struct_fields__ if key not in others}

    def starts_like(self, other: Scene) -> bool:
        """Whether both scenes have the same first state."""
        return self.start == other.start

    def with_figure(self, **keys: Any) -> Self:
        """A copy with these keys of the figure replaced."""
        return replace(self, figure=replace(self.figure, **keys))

    def with_formats(self, kinds: Collection[str]) -> Self:
        """A copy whose figure has these formats too, or the scene itself if it has them all."""
        added = {*kinds} - {*self.figure.extra_formats}
        formats = tuple(sorted({*self.figure.formats, *added}))
        return self.with_figure(formats=formats) if added else self

    def with_credit(self, credits: list[str]) -> Self:
        """A copy that credits these authors, unless the figure already has a credit."""
        joined = " ".join(dict.fromkeys(filter(None, credits)))
        return self.with_figure(credit=self.figure.credit or joined)

    def without_metadata(self) -> Self:
        """A copy without `METADATA` and the captions, which change neither run nor picture."""
        return cleared(self, *METADATA).with_figure(alt="", caption="", credit="")
