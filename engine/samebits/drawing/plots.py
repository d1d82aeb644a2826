"""Plots. matplotlib draws them, so a pin (a stored hash) covers their numbers, not their pixels."""

import hashlib
import io
import json
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy import matplotlib.figure
lazy from matplotlib import style, ticker

from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing.frames import Frame
from samebits.drawing.palettes import Palette
from samebits.drawing.renderers import FigureRenderer
from samebits.drawing.sizes import DEFAULT_SIDE, check_size

_LEAST_WIDTH = 200
_DASHES = ("-", "--", "-.", ":")
_MOST_DOTS = 40
_SETTINGS_LOCK = threading.Lock()  # matplotlib's settings are global


class Line(NamedTuple):
    """One line of a plot. `low` and `high` are empty, or the ends of an interval for each point."""

    measure: str
    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


class Chart(NamedTuple):
    """The lines and the axes of a plot."""

    lines: list[Line]
    x_label: str
    y_label: str = ""
    is_sweep: bool = False
    names: Sequence[str] = ()
    """What x = 0, 1 and so on stand for, if the values are not numbers."""


class PlotRenderer(FigureRenderer):
    """A chart as a still that is twice as wide as it is high."""

    def __init__(self, chart: Chart, palette: Palette, width: int | None) -> None:
        if (width := width or DEFAULT_SIDE) < _LEAST_WIDTH:
            raise InputError(f"figure.width: a plot needs at least {_LEAST_WIDTH} pixels")
        self.chart, self._palette, self.size = chart, palette, (width, width // 2)
        check_size(*self.size)
        data = [line[1:] if line.low else line[1:4] for line in chart.lines]
        text = json.dumps(data, separators=(",", ":"))
        self.data_hash = hashlib.sha256(text.encode()).hexdigest()

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The one frame."""
        data = _draw(self.chart, self._palette, self.size, "rgba")
        yield Frame(np.frombuffer(data, np.uint8).reshape(self.size[1], -1, 4))

    def check_vector(self) -> None:
        """Every plot can be drawn as SVG."""

    def svg(self) -> str:
        """The plot as an SVG document."""
        return _draw(self.chart, self._palette, self.size, "svg").decode()

    def values(self) -> dict[str, list[float]]:
        """The points and the intervals of each line, under names such as wait.line0."""
        lines = enumerate(self.chart.lines)
        return {f"{line.measure}.line{i}": [*line.y, *line.low, *line.high] for i, line in lines}


def _draw(chart: Chart, palette: Palette, size: tuple[int, int], kind: str) -> bytes:
    """Draw a chart of `size` pixels, in the format `kind`: "rgba" or "svg".

    It is always 7.5 inches wide, so that the layout is the same at every size. An extra 0.01 pixel
    keeps rounding from losing a whole one.
    """
    paper, ink = f"#{palette.background:06x}", f"#{palette.text:06x}"
    settings: dict[str, Any] = {"svg.hashsalt": "samebits", "text.parse_math": False}
    settings |= dict.fromkeys(["axes.spines.top", "axes.spines.right"], False)
    settings |= dict.fromkeys(["figure.facecolor", "axes.facecolor"], paper)
    settings |= dict.fromkeys(["axes.edgecolor", "axes.labelcolor"], ink)
    settings |= dict.fromkeys(["text.color", "xtick.color", "ytick.color"], ink)
    with _SETTINGS_LOCK, style.context(["default", settings]):
        dpi = size[0] / 7.5
        inches = (size[0] + 0.01) / dpi, (size[1] + 0.01) / dpi
        plot = matplotlib.figure.Figure(inches, dpi, layout="constrained")
        axes, drawn = plot.add_subplot(xlabel=chart.x_label, ylabel=chart.y_label), []
        for i in range(len(chart.lines)):
            lap, ink_index = divmod(i, len(palette.inks))
            colour, dashes = f"#{palette.inks[ink_index]:06x}", _DASHES[lap % len(_DASHES)]
            drawn.append(_draw_line(axes, chart, i, colour, dashes))
        _set_scales(axes, chart)
        if any(line.label for line in chart.lines):
            labels = [line.label for line in chart.lines]
            plot.legend(drawn, labels, loc="outside right upper", frameon=False)
        file = io.BytesIO()
        plot.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()


def _draw_line(axes: Any, chart: Chart, index: int, colour: str, dashes: str) -> Any:
    """Draw one of a chart's lines with its intervals, and give its artist for the legend.

    There is nothing between one name and the next, so over names the points are not joined. Each
    line's points are then moved a little sideways, to keep their intervals apart.
    """
    line, offset = chart.lines[index], (index + 0.5) / len(chart.lines) - 0.5
    if chart.names:
        x = [place + 0.4 * offset for place in line.x]
        axes.vlines(x[: len(line.low)], line.low, line.high, color=colour, linewidth=1.6)
        return axes.plot(x, line.y, "o", color=colour, clip_on=False)[0]
    if line.low:
        axes.fill_between(line.x, line.low, line.high, color=colour, alpha=0.2, linewidth=0)
    dots = {"marker": "o", "markersize": 3} if chart.is_sweep and len(line.x) <= _MOST_DOTS else {}
    style = {"color": colour, "linestyle": dashes, "linewidth": 1.2}
    return axes.plot(line.x, line.y, clip_on=not dots, **style, **dots)[0]


def _set_scales(axes: Any, chart: Chart) -> None:
    """Start y at 0 unless a value is negative, and give whole numbers and names their ticks."""
    axes.set_xmargin(0.03 if chart.is_sweep else 0)
    if all(y >= 0 for line in chart.lines for y in (*line.y, *line.low)):
        axes.set_ylim(bottom=0)
    for axis, key in ((axes.xaxis, "x"), (axes.yaxis, "y")):
        if all(isinstance(n, int) for line in chart.lines for n in getattr(line, key)):
            axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
            axis.set_major_formatter("{x:,.0f}")
    if chart.names:
        crowded = sum(map(len, chart.names)) > 70
        slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        axes.set_xticks(range(len(chart.names)), chart.names, **slant)
        axes.set_xlim(-0.5, len(chart.names) - 0.5)
