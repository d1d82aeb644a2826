"""The scene model: one set of types for TOML, JSON, the JSON Schema and the manual's reference.

Every default here is frozen for the format's version. The config hash leaves out keys at their
default, so a new key moves no stored hash.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from samebits.automata.scene.automaton_keys import Automaton, Command, Reseed, Script
from samebits.automata.scene.claim_keys import Claims
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.automata.tilings.registry import Options
from samebits.models.keys import Model, Outcome, Vary
from samebits.scenes.key_types import (
    FORMAT,
    MAX_AUTOMATA,
    MAX_CELLS,
    MAX_FRAMES,
    MAX_PANELS,
    MAX_PICTURE_SIDE,
    MAX_RUNS,
    Colour,
    Coordinate,
    Extent,
    Generations,
    Interval,
    Length,
    Name,
    PanelCount,
    Points,
    Side,
    Table,
)

START_KEYS = ("seed", "generation", "tiling", "automata", "script", "reseed", "model")
"""The keys of a scene that decide its first state."""


class Tiling(Table, frozen=True):
    """The cells and their boundary. Without it, a pattern has its own grid or the open plane."""

    family: str = "square"
    """A tiling that `samebits tilings` lists."""
    size: tuple[Side, Side] | None = None
    """Width and height, in unit cells."""
    cells: Annotated[int, Meta(ge=1, le=MAX_CELLS)] | None = None
    """In place of `size`: about this many cells, in a square. With neither, about 4,096."""
    level: Annotated[int, Meta(ge=0)] | None = None
    """For an aperiodic tiling, in place of `cells`: a supertile of this level."""
    centre: tuple[Coordinate, Coordinate] = (0, 0)
    """For an aperiodic tiling: cuts the `cells` about this point, which becomes `[0, 0]`."""
    boundary: Literal["dead", "wrap", "live", "open"] = "dead"
    """Past the edge there is nothing, the other side, or cells in state 1; or there is no edge."""
    grid: Name | None = None
    """On squares, in place of a size and a boundary: one of Golly's grids, such as `"K40*,20"`."""
    parameters: tuple[Length, ...] = ()
    """For an isohedral type: how far its corners move from those of its Laves tile."""
    edges: Annotated[tuple[Points, ...], Meta(max_length=6)] = ()
    """For an isohedral type: the points of each class of edge, between [0, 0] and [1, 0]."""
    bend: Length = 0.0
    """For an isohedral type: how far to curve the edges that `edges` leaves out. Try 0.08."""
    polygons: tuple[Points, ...] = ()
    """With `family = "polygons"`: the tiles of a unit cell, each a list of `[x, y]`."""
    vectors: tuple[tuple[Length, Length], tuple[Length, Length]] | None = None
    """With those: the two translations. The first is turned to point right."""

    @property
    def is_open(self) -> bool:
        """Whether a resolved one has no end in some direction."""
        return self.boundary == "open" or bool(self.grid and not self.size)

    @property
    def options(self) -> Options:
        return Options(self.parameters, self.edges, self.bend, self.polygons, self.vectors)


class Animation(Table, frozen=True):
    """Frames that begin where the commands end."""

    frames: Annotated[int, Meta(ge=1, le=MAX_FRAMES)] = 60
    """How many."""
    every: Interval = 1
    """Generations from one frame to the next."""
    ms: Annotated[int, Meta(ge=20, le=60_000)] = 50  # browsers slow down shorter frames
    """Milliseconds for each frame."""
    poster: int = 0
    """The frame that is the still. -1 is the last."""
    also: tuple[Literal["apng", "gif"], ...] = ()
    """Files to build beside the WebP."""


class Highlight(Table, frozen=True):
    """A marked cell."""

    cell: tuple[Coordinate, ...]
    """`[x, y]` or `[x, y, tile]`."""
    neighbours: Neighbourhood | None = None
    """Marks these neighbours too, in a second colour."""


class Panel(Table, frozen=True):
    """One of several pictures side by side. It shows this scene unless it names another."""

    label: Annotated[str, Meta(max_length=200)] = ""
    """ASCII text under it. `{generation}` and `{population}` stand for its numbers."""
    scene: "str | Scene | None" = None
    """Another scene's file, named from this one's folder."""
    set: dict[str, Any] | None = None
    """Keys to change in this scene, as in `{ tiling.boundary = "wrap" }`."""


class Sheet(Vary, frozen=True):
    """A contact sheet: a panel of this scene for each value of one key."""


class Filmstrip(Table, frozen=True):
    """Panels of later and later generations, from where the commands end."""

    frames: PanelCount = 5
    """How many."""
    every: Interval = 1
    """Generations from one to the next."""


class Plot(Table, frozen=True):
    """Measures up to where the commands end, with lines for each panel; or those of a sweep."""

    every: Interval = 1
    """Generations from one point to the next."""
    measures: Annotated[tuple[Name, ...], Meta(max_length=16)] = ()
    """Which to show. Without it: the population of automata, or all that a model gives."""
    x_label: Annotated[str, Meta(max_length=80)] = ""
    """Words for the horizontal axis."""
    y_label: Annotated[str, Meta(max_length=80)] = ""
    """Words for the vertical axis."""


class Figure(Table, frozen=True):
    """How the world is shown."""

    alt: str = ""
    """What the picture shows, for readers who cannot see it. A page needs it."""
    caption: str = ""
    """Plain text. `{population}` and the scene's other numbers are filled in."""
    credit: str = ""
    """A line under the caption. Without it, the name, author and comments of the pattern files."""
    width: Annotated[int, Meta(ge=1, le=MAX_PICTURE_SIDE)] | None = None
    """In pixels. Without it or `zoom`, the longer side is at most 960."""
    zoom: Annotated[float, Meta(gt=0, le=MAX_PICTURE_SIDE)] | None = None
    """In place of `width`: pixels for a unit of length, such as the side of a regular tile."""
    crop: tuple[int, int, int, int] | None = None
    """Shows only `[x, y, width, height]`, in unit cells."""
    window: tuple[Extent, Extent] | None = None
    """In place of `crop`: shows only this width and height about the centre, in units of length."""
    colour: Literal["state", "age", "tile", "orientation"] = "state"
    """What colours a cell that is not 0. A bare tiling goes by `tile` unless by `orientation`."""
    palette: str | Annotated[tuple[Colour, ...], Meta(min_length=2, max_length=256)] = "paper"
    """`paper`, `night` or `print`; or colours such as `"#14284b"`, that of state 0 first."""
    background: Colour | None = None
    """The colour of outlines and margins, in place of the palette's."""
    outline: Annotated[float, Meta(ge=0, le=100)] = 0.0
    """The width of lines between tiles, in pixels. It is thinned where it would hide them."""
    smooth: bool = True
    """Blends the pixels that tiles share. A GIF never does."""
    trail: Annotated[int, Meta(ge=0, le=100_000)] = 0
    """Tints empty cells that were non-zero within this many generations."""
    ants: bool = False
    """Draws each ant as an arrowhead."""
    highlight: Annotated[tuple[Highlight, ...], Meta(max_length=1000)] = ()
    """Cells and neighbourhoods to mark."""
    animation: Animation | None = None
    """Makes a WebP beside the still."""
    panels: Annotated[tuple[Panel, ...], Meta(max_length=MAX_PANELS)] = ()
    """Labelled pictures side by side."""
    sheet: Sheet | None = None
    """Panels over the values of a key."""
    filmstrip: Filmstrip | None = None
    """Panels over time."""
    columns: PanelCount | None = None
    """Panels in a row."""
    plot: Plot | None = None
    """Plots numbers in place of drawing the world."""
    svg: bool = False
    """Builds the still as SVG too, for print."""


class Record(Table, frozen=True):
    """What the scene reached. samebits writes this into the files that it saves."""

    version: str
    """The release that wrote it."""
    generation: int
    """The generation."""
    hash: str
    """The state hash."""
    cells_hash: str
    """The hash of the cells alone."""
    picture: str | None = None
    """In a picture, the hash of what it shows."""
    data: str | None = None
    """In a plot, the hash of its numbers."""
    outcome: Outcome | None = None
    """Of a model or a sweep."""
    values: dict[str, list[float]] | None = None
    """In the picture of a model with tolerances, the numbers that stand for it."""
    sketch: str | None = None
    """There too, unless it is a plot, a sketch of its pixels."""


class Sweep(Table, frozen=True):
    """Runs of the scene for every combination of some keys' values, each under several seeds."""

    vary: Annotated[tuple[Vary, ...], Meta(max_length=8)] = ()
    """The keys. A plot has the first along its horizontal axis."""
    replications: Annotated[int, Meta(ge=1, le=MAX_RUNS)] = 1
    """The runs of each combination. They take the scene's seed, the next number, and so on."""
    arms: "Annotated[tuple[Scene, ...], Meta(max_length=MAX_PANELS)]" = ()
    """The scene of each combination. samebits writes these into the files that it saves."""
    interval: Literal["t", "bootstrap"] | None = None
    """How the 95% intervals are made. Without it: `t`, or `bootstrap` if `arms` are listed."""

    @property
    def interval_method(self) -> str:
        """That of a resolved sweep."""
        return self.interval or "bootstrap"

    @property
    def runs(self) -> int:
        return len(self.arms) * self.replications


class Scene(Table, frozen=True):
    """A starting point, the log of what was done to it, and how to show the result."""

    format: Annotated[int, Meta(ge=1, le=FORMAT)] = 1
    """The version of the scene format."""
    title: str = ""
    """A name for the gallery."""
    seed: int = 0
    """Every random stream derives from it."""
    generation: Generations = 0
    """The number of the first generation."""
    preset: str | None = None
    """One that `samebits presets` lists. It gives the first automaton and the tiling's family."""
    tiling: Tiling | None = None
    """The cells."""
    automata: Annotated[tuple[Automaton, ...], Meta(max_length=MAX_AUTOMATA)] = ()
    """The rules. With none, the figure shows the bare tiling."""
    script: Script | None = None
    """Which automata run when."""
    reseed: Annotated[tuple[Reseed, ...], Meta(max_length=MAX_AUTOMATA)] = ()
    """Policies that put in new cells as the world runs."""
    model: Model | None = None
    """Your own simulation, in place of a tiling and automata."""
    commands: tuple[Command, ...] = ()
    """The log."""
    sweep: Sweep | None = None
    """Makes it many runs."""
    claims: Claims = Claims()
    """What must be true."""
    figure: Figure = Figure()
    """How to show it."""
    record: Record | None = None
    """What a saved scene reached."""

    @property
    def steps(self) -> int:
        """The generations that the commands run."""
        return sum(command.step for command in self.commands)

    @property
    def shown_steps(self) -> int:
        """How far past the commands a resolved scene's animation or filmstrip goes."""
        animation = self.figure.animation
        same = (own for _, own in self.panels if own.starts_like(self))
        panels = max((own.steps - self.steps for own in same), default=0)
        return max(panels, 0) + ((animation.frames - 1) * animation.every if animation else 0)

    @property
    def total_steps(self) -> int:
        """The generations of all the runs of a resolved scene."""
        if self.sweep is None:
            return self.steps
        return sum(arm.steps for arm in self.sweep.arms) * self.sweep.replications

    @property
    def models(self) -> list[Model]:
        """Those that a resolved scene runs, in its panels and arms too."""
        scenes = (self, *(own for _, own in self.panels), *(self.sweep.arms if self.sweep else ()))
        return [scene.model for scene in scenes if scene.model]

    @property
    def model_names(self) -> list[str]:
        return sorted({model.name for model in self.models})

    def starts_like(self, other: "Scene") -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in START_KEYS)

    @property
    def panels(self) -> "list[tuple[str, Scene]]":
        """The labels and scenes of a resolved scene's panels."""
        return [(p.label, p.scene) for p in self.figure.panels if isinstance(p.scene, Scene)]


def wordless(scene: Scene) -> Scene:
    """The scene without what only a page or a check reads."""
    figure = replace(scene.figure, alt="", caption="", credit="")
    return replace(scene, title="", claims=Claims(), figure=figure, record=None)
