"""The keys of a scene of automata: its tiling, its automata, and how cells are shown."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from samebits.automata.scene.automaton_keys import AutomataCommand, Automaton, Reseed, Script
from samebits.automata.scene.claim_keys import AutomataClaims
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.automata.tilings.registry import TilingOptions
from samebits.scenes import key_types
from samebits.scenes.figure_keys import Figure
from samebits.scenes.key_types import (
    Colour,
    Coordinate,
    Extent,
    Interval,
    Length,
    Name,
    Points,
    Side,
    Table,
)
from samebits.scenes.keys import Scene

_VIEW_KEYS = "crop", "window", "follow", "slice", "inset"
_STYLE_KEYS = "colour", "outline", "outline_colour", "trail", "ants", "highlight", "rules"


class Tiling(Table, frozen=True):
    """The cells and their boundary. Without it, a pattern has its saved grid or the open plane."""

    family: str = "square"
    """A tiling that `samebits tilings` lists."""
    size: tuple[Side, Side] | None = None
    """Width and height, in unit cells."""
    cells: Annotated[int, Meta(ge=1, le=key_types.MAX_CELLS)] | None = None
    """In place of `size`: about this many cells, in a square. With neither, about 4,096."""
    level: Annotated[int, Meta(ge=0)] | None = None
    """For an aperiodic tiling, in place of `cells`: a supertile of this level."""
    centre: tuple[Coordinate, Coordinate] = (0, 0)
    """For an aperiodic tiling: cuts the `cells` about this point, which becomes `[0, 0]`."""
    boundary: Literal["dead", "wrap", "live", "open"] = "dead"
    """`dead` or `live` cells beyond the edge, `wrap` for a torus, or `open` for no edge."""
    grid: Name | None = None
    """On squares, in place of a size and a boundary: one of Golly's grids, such as `"K40*,20"`."""
    parameters: tuple[Length, ...] = ()
    """For an isohedral type: how far the tile's corners move from where its Laves tile has them."""
    edges: Annotated[tuple[Points, ...], Meta(max_length=6)] = ()
    """For an isohedral type: the points of each class of edge, between [0, 0] and [1, 0]."""
    bend: Length = 0.0
    """For an isohedral type: how far to curve the edges that `edges` leaves out. Try 0.08."""
    polygons: tuple[Points, ...] = ()
    """With `family = "polygons"`: the tiles of a unit cell, each a list of `[x, y]`."""
    vectors: tuple[tuple[Length, Length], tuple[Length, Length]] | None = None
    """With `polygons`: the two translations that repeat them. The first is turned to face right."""

    @property
    def is_open(self) -> bool:
        """Whether a normalised tiling has no end in some direction."""
        return self.boundary == "open" or bool(self.grid and not self.size)

    @property
    def options(self) -> TilingOptions:
        """The keys that shape the tiles."""
        return TilingOptions(self.parameters, self.edges, self.bend, self.polygons, self.vectors)


class Highlight(Table, frozen=True):
    """A marked cell."""

    cell: tuple[Coordinate, ...]
    """`[x, y]` or `[x, y, tile]`."""
    neighbours: Neighbourhood | None = None
    """Marks the cell's neighbours of this kind too, in a second colour."""
    range: Annotated[int, Meta(ge=1, le=100)] = 1
    """Marks all the cells within this many steps from neighbour to neighbour."""
    circular: bool = False
    """On squares, keeps of those only the disc that Larger than Life's `NC` counts."""


class Inset(Table, frozen=True):
    """A part of the world that is shown again, enlarged, in a corner of the picture."""

    box: tuple[Coordinate, Coordinate, Side, Side]
    """`[x, y, width, height]`, as for `crop`."""
    corner: Literal["top-left", "top-right", "bottom-left", "bottom-right"] = "top-right"
    """The corner in which it stands."""
    size: Annotated[float, Meta(ge=0.05, le=0.9)] = 0.4
    """The inset's maximum size, as a fraction of the picture's width and height."""


class Slice(Table, frozen=True):
    """One line of cells over time, which runs down the picture from where the commands end."""

    row: Coordinate | None = None
    """The y of the cells. With neither this nor `column`, it is the middle row."""
    column: Coordinate | None = None
    """In place of `row`: the x of the cells, of which the top one is drawn on the left."""
    generations: Annotated[int, Meta(ge=1, le=key_types.MAX_FRAMES)] = 100
    """How many generations are shown."""
    every: Interval = 1
    """Generations from one that is shown to the next."""


class CellFigure(Figure, frozen=True):
    """How cells are shown."""

    panel_keys: ClassVar[tuple[str, ...]] = Figure.panel_keys + _VIEW_KEYS + _STYLE_KEYS

    crop: tuple[int, int, int, int] | None = None
    """Shows only `[x, y, width, height]`, in unit cells."""
    window: tuple[Extent, Extent] | None = None
    """In place of `crop`: shows only this width and height about the centre, in units of length."""
    follow: bool = False
    """Keeps the non-zero cells in the middle of the `window`, or of a whole torus."""
    slice: Slice | None = None
    """Shows a space-time diagram of one row or column."""
    inset: Inset | None = None
    """Shows a part enlarged, with a box round that part."""
    colour: Literal["state", "age", "tile", "orientation"] = "state"
    """What a non-zero cell's colour shows. With no automata, all but `orientation` mean `tile`."""
    outline: Annotated[float, Meta(ge=0, le=100)] = 0.0
    """The width of lines between tiles, in pixels. It is thinned where it would hide them."""
    outline_colour: Colour | None = None
    """The colour of those lines, in place of the background's."""
    trail: Annotated[int, Meta(ge=0, le=100_000)] = 0
    """Tints empty cells that were non-zero within this many generations."""
    ants: bool = False
    """Draws each ant as an arrowhead."""
    highlight: Annotated[tuple[Highlight, ...], Meta(max_length=1000)] = ()
    """Cells and neighbourhoods to mark."""
    rules: Annotated[tuple[str, ...], Meta(max_length=32)] = ()
    """Other rules that a reader may give the first automaton, under "Run here"."""

    @property
    def later_steps(self) -> int:
        """How many generations past the end of the commands the animation or the slice goes."""
        return (
            (self.slice.generations - 1) * self.slice.every if self.slice else self.animation_steps
        )


class AutomataScene(Scene, frozen=True):
    """A scene of cellular automata."""

    table = "automata"
    command_type = AutomataCommand

    preset: str | None = None
    """A name from `samebits presets`. It gives the first automaton, and a default tiling."""
    tiling: Tiling | None = None
    """The shape and number of the cells, and their boundary."""
    automata: Annotated[tuple[Automaton, ...], Meta(max_length=key_types.MAX_AUTOMATA)] = ()
    """The rules. With none, the figure shows the bare tiling."""
    script: Script | None = None
    """Which automata run when."""
    reseed: Annotated[tuple[Reseed, ...], Meta(max_length=key_types.MAX_AUTOMATA)] = ()
    """Policies that put in new cells as the world runs."""
    commands: tuple[AutomataCommand, ...] = ()
    claims: AutomataClaims = AutomataClaims()
    figure: CellFigure = CellFigure()
