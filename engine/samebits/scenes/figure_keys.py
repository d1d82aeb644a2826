"""The keys of [figure] that all sources share. As in `keys.py`, the manual is made from them."""

import re
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from samebits.base.errors import InputError
from samebits.drawing.sizes import MAX_PICTURE_SIDE, POINTS_PER_INCH
from samebits.scenes.key_types import (
    MAX_COORDINATE,
    MAX_FRAMES,
    MAX_PANELS,
    SCENE_OR_FILE,
    Colour,
    Interval,
    Name,
    PanelCount,
    Table,
    Vary,
)

_PER_INCH = {"cm": 2.54, "mm": 25.4, "in": 1, "pt": POINTS_PER_INCH}
_PRINT_WIDTH = r"^ *([0-9]+\.?[0-9]*|\.[0-9]+) *([cCmM][mM]|[iI][nN]|[pP][tT]) *$"
PLOT_STYLE = ("width", "palette", "background", "font", "text_size", "print", "formats")
"""The keys that a plot takes from a book's samebits.toml."""
LabelText = Annotated[str, Meta(max_length=200)]
_Number = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_AxisEnd = Annotated[float, Meta(ge=-1e200, le=1e200)]
Position = Annotated[tuple[_Number, ...], Meta(min_length=2, max_length=3)]


class Animation(Table, frozen=True):
    """Frames that begin where the commands end."""

    frames: Annotated[int, Meta(ge=1, le=MAX_FRAMES)] = 60
    """The number of frames."""
    every: Interval = 1
    """Generations from one frame to the next."""
    ms: Annotated[int, Meta(ge=20, le=60_000)] = 50  # browsers slow down shorter frames
    """How long each frame is shown, in milliseconds."""
    poster: int = 0
    """The frame that serves as the still picture, counted from 0. -1 is the last."""
    also: tuple[Literal["apng", "gif"], ...] = ()
    """The same as these in the figure's `formats`."""


class Panel(Table, frozen=True):
    """One of several pictures side by side. It shows this scene unless it names another."""

    label: LabelText = ""
    """Text under the panel. `{generation}` and `{population}` stand for its numbers."""
    scene: Annotated[Any, SCENE_OR_FILE] = None
    """The file of another scene to show, named from this scene's folder."""
    set: dict[str, Any] | None = None
    """Keys to change in the panel's scene, as in `{ tiling.boundary = "wrap" }`."""


class Sheet(Vary, frozen=True):
    """A contact sheet: a panel of this scene for each value of one key."""

    labels: LabelText | tuple[LabelText, ...] = "{}"
    """A label for each panel, or one in which `{}` stands for the value, as in `"p = {}"`."""


class Filmstrip(Table, frozen=True):
    """Panels of later and later generations, from where the commands end."""

    frames: PanelCount = 5
    """The number of panels."""
    every: Interval = 1
    """Generations from one panel to the next."""
    label: LabelText = "{generation}"
    """The label of each panel."""


class Plot(Table, frozen=True):
    """Measures up to where the commands end, with lines for each panel; or those of a sweep."""

    every: Interval = 1
    """Generations from one point to the next."""
    measures: Annotated[tuple[Name, ...], Meta(max_length=16)] = ()
    """The measures to plot. By default, the population of automata, or all that a model gives."""
    x_label: LabelText = ""
    """The label of the horizontal axis. Maths goes between dollar signs."""
    y_label: LabelText = ""
    """The label of the vertical axis."""
    x_scale: Literal["linear", "log"] = "linear"
    """The scale of the horizontal axis."""
    y_scale: Literal["linear", "log"] = "linear"
    """The scale of the vertical axis."""
    x_range: tuple[_AxisEnd, _AxisEnd] | None = None
    """`[left, right]`. By default the axis fits the points."""
    y_range: tuple[_AxisEnd, _AxisEnd] | None = None
    """`[bottom, top]`. By default the axis fits the points, and if it is linear, reaches to 0."""
    errors: Annotated[dict[Name, Name], Meta(max_length=16)] | None = None
    """For a measure, the measure that is its error, as in `{ m = "m_err" }`."""
    error_style: Literal["band", "bars"] | None = None
    """How errors and intervals are drawn. By default bars over names, or for up to 40 `errors`."""


class Mark(Table, frozen=True):
    """A tinted region, a text, an arrow or a scale bar; or a text with a region or an arrow."""

    box: tuple[_Number, _Number, _Number, _Number] | None = None
    """Tints `[x, y, width, height]`, which is measured as `crop` is, or in a model's units."""
    cells: Annotated[tuple[Position, ...], Meta(max_length=10_000)] = ()
    """Tints these cells, each `[x, y]` or `[x, y, tile]`."""
    tint: bool = True
    """`false` gives a region only its border, so that its cells keep their colours."""
    text: LabelText = ""
    """A text, which is filled in as a panel's label is."""
    at: Position | None = None
    """The middle of the text, or the tail of the arrow. By default the text is above the region."""
    to: Position | None = None
    """Draws an arrow from `at` to here."""
    scale: Annotated[float, Meta(gt=0, le=1e90)] | None = None
    """Draws a bar that is this many units of length long, by default in a free corner."""
    colour: Colour | None = None
    """By default, each region has the next of six hues, and all else has the colour of text."""


class Print(Table, frozen=True):
    """The size of the figure on paper. Every file of the figure has this one layout."""

    width: Annotated[str, Meta(pattern=_PRINT_WIDTH, max_length=20)]
    """In `cm`, `mm`, `in` or `pt`, as in `"8.6cm"`. It overrides `width` and `zoom`."""
    dpi: Annotated[int, Meta(ge=30, le=2400)] = 300
    """Pixels per inch."""
    text_size: Annotated[float, Meta(ge=4, le=72)] = 9.0
    """The size of text in points."""

    @property
    def inches(self) -> float:
        """The width in inches."""
        match = re.match(_PRINT_WIDTH, self.width)
        assert match is not None
        return float(match[1]) / _PER_INCH[match[2].lower()]

    @property
    def pixels(self) -> int:
        """The width in pixels."""
        return round(self.inches * self.dpi)

    def dpi_of(self, pixels: int) -> float:
        """The dpi at which a picture that is this many pixels wide has this width."""
        return self.dpi if pixels == self.pixels else pixels / self.inches


class Figure(Table, frozen=True):
    """How the world is shown."""

    panel_keys: ClassVar[tuple[str, ...]] = ("palette", "background", "smooth", "marks")
    """The keys that each panel has for itself. The others belong to the whole figure."""

    alt: str = ""
    """What the picture shows, for readers who cannot see it. A page needs it."""
    caption: str = ""
    """Text under the figure, with links and maths. Quotes such as `{population}` are filled in."""
    credit: str = ""
    """A line under the caption. By default, the name, author and comments of the pattern files."""
    width: Annotated[int, Meta(ge=1, le=MAX_PICTURE_SIDE)] | None = None
    """The width in pixels. With neither this nor `zoom`, the longer side is at most 960."""
    zoom: Annotated[float, Meta(gt=0, le=MAX_PICTURE_SIDE)] | None = None
    """In place of `width`: pixels for a unit of length, such as the side of a regular tile."""
    palette: str | Annotated[tuple[Colour, ...], Meta(min_length=2, max_length=256)] = "paper"
    """A palette such as `night`, a colour map such as `viridis`, or colours, state 0's first."""
    background: Colour | None = None
    """The colour of outlines and margins, in place of the palette's."""
    smooth: bool = True
    """Anti-aliases the edges of tiles. A GIF is never anti-aliased."""
    animation: Animation | None = None
    """Animates the figure, as a WebP file beside the still picture."""
    panels: Annotated[tuple[Panel, ...], Meta(max_length=MAX_PANELS)] = ()
    """Labelled pictures side by side."""
    sheet: Sheet | None = None
    """A contact sheet: a panel for each value of one key."""
    filmstrip: Filmstrip | None = None
    """A row of panels that show later and later generations."""
    columns: PanelCount | None = None
    """The number of panels in each row."""
    plot: Plot | None = None
    """Plots numbers in place of drawing the world."""
    font: Literal["pixel", "sans"] = "pixel"
    """The font of labels. `pixel` has only ASCII, and `sans` is Source Sans Pro."""
    text_size: Annotated[int, Meta(ge=6, le=400)] | None = None
    """The size of text in pixels, by default 20. `print` has a size in points in its place."""
    marks: Annotated[tuple[Mark, ...], Meta(max_length=200)] = ()
    """Regions, texts, arrows and scale bars that are drawn over the world."""
    legend: bool | Annotated[tuple[LabelText, ...], Meta(max_length=256)] = False
    """`true` names the colours, or gives a colour bar. A list gives the names, from state 0 on."""
    letters: bool = False
    """Begins the panels' labels with (a), (b) and so on."""
    arrows: bool = False
    """Draws an arrow from each panel to the next."""
    same_scale: bool = False
    """Draws all panels at one scale: the greatest at which each fits."""
    formats: tuple[Literal["pdf", "svg", "mp4", "gif", "apng"], ...] = ()
    """Files to build beside the PNG and, of an animation, the WebP."""
    print: Print | None = None
    """The size on paper."""
    svg: bool = False
    """The same as `svg` in `formats`."""

    @property
    def extra_formats(self) -> list[str]:
        """The endings of the files to build beside PNG and WebP, whichever key asks for them."""
        also = self.animation.also if self.animation else ()
        return sorted({*self.formats, *also, *["svg"] * self.svg})

    @property
    def later_steps(self) -> int:
        """How many generations past the end of the commands the picture shows."""
        return self.animation_steps

    @property
    def poster(self) -> int:
        """The number of the frame that serves as the still picture."""
        return self.animation.poster if self.animation else 0

    def poster_among(self, frames: int) -> int:
        """The poster's number from 0, among so many frames. Refuses one past either end."""
        if not -frames <= self.poster < frames:
            valid = f"a frame from 0 to {frames - 1}, or -1 for the last"
            raise InputError(f"animation.poster is {valid}, not {self.poster}")
        return self.poster % frames

    @property
    def animation_steps(self) -> int:
        """The generations from the first frame of the animation to the last, or 0."""
        return (self.animation.frames - 1) * self.animation.every if self.animation else 0
