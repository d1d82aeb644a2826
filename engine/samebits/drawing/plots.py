"""Plots. matplotlib draws them, so their numbers are pinned, not their pixels."""

import io
import threading
from typing import Any

import numpy as np

from samebits.automata.view.framing import USUAL_SIDE, check_size
from samebits.base.arrays import Bytes
from samebits.base.errors import InputError
from samebits.drawing.palettes import palette_of
from samebits.scenes.keys import Figure, Scene
from samebits.scenes.stepping import series
from samebits.scenes.stepping.series import Chart, Line

_SMALLEST = 200
_DASHES = ("-", "--", "-.", ":")
_MOST_DOTS = 40
_SETTINGS = threading.Lock()  # matplotlib's are global


def size_of(scene: Scene) -> tuple[int, int]:
    """Width and height in pixels, or a refusal of the plot."""
    series.check(scene)
    width = scene.figure.width or USUAL_SIDE
    if width < _SMALLEST:
        raise InputError(f"figure.width: a plot needs at least {_SMALLEST} pixels")
    check_size(width, width // 2)
    return width, width // 2


def as_pixels(chart: Chart, figure: Figure, size: tuple[int, int]) -> Bytes:
    return np.frombuffer(_drawn(chart, figure, size, "rgba"), np.uint8).reshape(size[1], -1, 4)


def as_svg(chart: Chart, figure: Figure, size: tuple[int, int]) -> str:
    return _drawn(chart, figure, size, "svg").decode()


def _drawn(chart: Chart, figure: Figure, size: tuple[int, int], kind: str) -> bytes:
    import matplotlib.figure
    from matplotlib import style

    palette = palette_of(figure)
    paper, ink = f"#{palette.background:06x}", f"#{palette.text:06x}"
    settings = {
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], paper),
        **dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor"], ink),
        **dict.fromkeys(["xtick.color", "ytick.color"], ink),
        **dict.fromkeys(["axes.spines.top", "axes.spines.right", "text.parse_math"], False),
        "svg.hashsalt": "samebits",
    }
    with _SETTINGS, style.context(["default", settings]):
        # The layout is the same at every size. The extra keeps rounding from losing a pixel.
        dpi = size[0] / 7.5
        inches = (size[0] + 0.01) / dpi, (size[1] + 0.01) / dpi
        plot = matplotlib.figure.Figure(inches, dpi, layout="constrained")
        axes, drawn = plot.add_subplot(xlabel=chart.x_label, ylabel=chart.y_label), []
        for i, line in enumerate(chart.lines):
            dashes, number = divmod(i, len(palette.inks))
            look = {"color": f"#{palette.inks[number]:06x}", "linestyle": _DASHES[dashes % 4]}
            drawn.append(_line(axes, chart, line, look, (i + 0.5) / len(chart.lines) - 0.5))
        _scales(axes, chart)
        if any(line.label for line in chart.lines):
            labels = [line.label for line in chart.lines]
            plot.legend(drawn, labels, loc="outside right upper", frameon=False)
        file = io.BytesIO()
        plot.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()


def _line(axes: Any, chart: Chart, line: Line, look: dict[str, str], aside: float) -> Any:
    if chart.names:  # there is nothing between one name and the next
        x = [place + 0.4 * aside for place in line.x]
        axes.vlines(x[: len(line.low)], line.low, line.high, color=look["color"], linewidth=1.6)
        return axes.plot(x, line.y, "o", color=look["color"], clip_on=False)[0]
    if line.low:
        axes.fill_between(line.x, line.low, line.high, color=look["color"], alpha=0.2, linewidth=0)
    dots = {"marker": "o", "markersize": 3} if chart.swept and len(line.x) <= _MOST_DOTS else {}
    return axes.plot(line.x, line.y, linewidth=1.2, clip_on=not dots, **look, **dots)[0]


def _scales(axes: Any, chart: Chart) -> None:
    from matplotlib import ticker

    axes.set_xmargin(0.03 if chart.swept else 0)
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
