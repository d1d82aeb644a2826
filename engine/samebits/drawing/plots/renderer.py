"""A chart as a figure: as pixels, SVG and PDF, and as the pictures that a web page shows."""

import hashlib
import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from samebits.base.heartbeat import Progress
from samebits.drawing.frames import Frame
from samebits.drawing.palettes import Palette, mix
from samebits.drawing.plots import fonts
from samebits.drawing.plots.chart import Chart
from samebits.drawing.plots.layout import lay_out
from samebits.drawing.plots.painting import Colours, Paper, paint
from samebits.drawing.plots.svg_text import finish_text
from samebits.drawing.renderers import FigureRenderer, PagePicture
from samebits.drawing.sizes import CSS_DPI, PAGE_TEXT_PIXELS, check_size

_WHITE = 0xFFFFFF
_NARROW_EMS, _WIDE_EMS = 22, 43
"""The widths in a page: of a phone's screen within its margins, and of a column of text."""


class PlotSize(NamedTuple):
    """The width of a plot, and the size of its text."""

    pixels: int
    inches: float
    text_points: float

    @property
    def ems(self) -> float:
        """The width in units of the text's size."""
        return self.inches * 72 / self.text_points


class PlotRenderer(FigureRenderer):
    """A chart as a still. Without `is_sans`, its type is matplotlib's DejaVu Sans."""

    def __init__(self, chart: Chart, palette: Palette, width: PlotSize, is_sans: bool) -> None:
        self.chart, self._palette, self._width, self._is_sans = chart, palette, width, is_sans
        with fonts.using_font(is_sans):
            for label in chart.labels:
                fonts.check_label(label)
            self._layout = lay_out(chart, width.ems)
        self.size = width.pixels, int(width.pixels * (self._layout.height / self._layout.width))
        check_size(*self.size)
        data = [line[1:6] if line.low else line[1:4] for line in chart.lines]
        text = json.dumps(data, separators=(",", ":"))
        self.data_hash = hashlib.sha256(text.encode()).hexdigest()

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The one frame."""
        yield Frame(np.frombuffer(self._draw("rgba"), np.uint8).reshape(self.size[1], -1, 4))

    def svg(self) -> str:
        """The plot as an SVG document, with real text and the fonts for it."""
        return self._draw("svg").decode()

    def pdf(self) -> bytes:
        """The plot as a PDF document, with TrueType fonts."""
        return self._draw("pdf")

    def _draw(self, kind: str) -> bytes:
        dpi = self._width.pixels / self._width.inches
        spare = 0.01 if kind == "rgba" else 0  # keeps rounding from losing a whole pixel
        inches = (self.size[0] + spare) / dpi, (self.size[1] + spare) / dpi
        paper = Paper(inches, dpi, self._width.text_points)
        with fonts.using_font(self._is_sans):
            data = paint(self.chart, self._layout, _colours(self._palette), paper, kind)
            return finish_text(data.decode()).encode() if kind == "svg" else data

    def page_pictures(self) -> dict[str, PagePicture]:
        """A wide and a narrow layout. A plot on white has both for dark pages too."""
        themes = {"": _colours(self._palette)}
        if self._palette.background == _WHITE:
            themes["-dark"] = _dark_colours(self._palette)
        wide, pictures = min(max(self._width.ems, _NARROW_EMS), _WIDE_EMS), {}
        with fonts.using_font(self._is_sans):
            for name, ems in (("wide", wide), ("narrow", _NARROW_EMS)):
                layout = lay_out(self.chart, ems)
                size = round(ems * PAGE_TEXT_PIXELS), round(layout.height * PAGE_TEXT_PIXELS)
                inches = size[0] / CSS_DPI, size[1] / CSS_DPI
                paper = Paper(inches, 2 * CSS_DPI, PAGE_TEXT_PIXELS * 72 / CSS_DPI)
                for theme, colours in themes.items():
                    svg = paint(self.chart, layout, colours, paper, "svg").decode()
                    pictures[name + theme] = PagePicture(finish_text(svg), size)
        return pictures

    def values(self) -> dict[str, list[float]]:
        """The points and the intervals of each line, under names such as wait.line0.

        Errors that a measure gives have its name, and so its tolerance.
        """
        values = {}
        for i, line in enumerate(self.chart.lines):
            ends = () if line.errors else (*line.low, *line.high)
            values[f"{line.measure}.line{i}"] = [*line.y, *ends]
            if line.errors:
                values[f"{line.error_measure}.errors{i}"] = list(line.errors)
        return values


def _colours(palette: Palette) -> Colours:
    inks = [f"#{ink:06x}" for ink in palette.inks]
    return Colours(f"#{palette.background:06x}", f"#{palette.text:06x}", inks)


def _dark_colours(palette: Palette) -> Colours:
    """The colours on a dark page, which shows through. Dark inks become light."""
    inks = []
    for ink in palette.inks:
        red, green, blue = ink.to_bytes(3)
        luma = (2 * red + 7 * green + blue) // 10
        inks.append(mix(ink, _WHITE, 255 - 2 * luma, 255 - luma) if luma < 90 else ink)
    return Colours("none", "#dddddd", [f"#{ink:06x}" for ink in inks])
