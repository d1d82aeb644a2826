"""Drawing a chart with matplotlib, in one layout and one set of colours."""

import io
from typing import Any, NamedTuple

import numpy as np
lazy import matplotlib.figure

from samebits.drawing.plots import layout as layouts
from samebits.drawing.plots.chart import MOST_MARKERS, Chart
from samebits.drawing.plots.layout import Layout
from samebits.drawing.plots.scales import set_scales

_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>p"
_MOST_VECTOR_INTERVALS = 5000
"""matplotlib simplifies long lines, but not bands or bars. Past this many, they become pixels."""
_METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_IN_EMS = {
    "font.size": 1,
    "lines.linewidth": 0.12,
    "lines.markersize": 0.4,
    "lines.markeredgewidth": 0.07,
    "axes.linewidth": 0.07,
    "axes.labelpad": 0.4,
    "axes.titlepad": 0.4,
    **{f"{axis}tick.major.size": 0.35 for axis in "xy"},
    **{f"{axis}tick.major.pad": 0.3 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.07 for axis in "xy"},
    **{f"{axis}tick.minor.size": 0.2 for axis in "xy"},
    **{f"{axis}tick.minor.width": 0.06 for axis in "xy"},
}
_SETTINGS = {
    "svg.hashsalt": "samebits",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType, as journals refuse Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.use_mathtext": True,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.3,
    "legend.handlelength": layouts.HANDLE,
    "legend.handletextpad": layouts.HANDLE_GAP,
    "legend.columnspacing": layouts.COLUMN_GAP,
    "legend.labelspacing": layouts.ROW_GAP,
}


class Colours(NamedTuple):
    """Colours as matplotlib names them."""

    background: str
    text: str
    inks: list[str]


class Paper(NamedTuple):
    """What a plot is drawn on."""

    inches: tuple[float, float]
    dpi: float
    text_points: float


def paint(chart: Chart, layout: Layout, colours: Colours, paper: Paper, kind: str) -> bytes:
    """Draw a chart as "rgba", "svg" or "pdf". Call it within `fonts.using_font`."""
    settings: dict[Any, Any] = {key: ems * paper.text_points for key, ems in _IN_EMS.items()}
    settings |= dict.fromkeys(["figure.facecolor", "axes.facecolor"], colours.background)
    settings |= dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "text.color"], colours.text)
    settings |= dict.fromkeys(["xtick.color", "ytick.color"], colours.text)
    pad = 0.3 * paper.text_points / 72
    settings |= {f"figure.constrained_layout.{side}_pad": pad for side in "wh"}
    settings |= _SETTINGS
    with matplotlib.rc_context(settings):
        figure = matplotlib.figure.Figure(paper.inches, paper.dpi, layout="constrained")
        axes = figure.add_subplot(xlabel=layout.x_label, ylabel=layout.y_label)
        axes.set_xscale("log" if chart.x.is_log else "linear")
        axes.set_yscale("log" if chart.y.is_log else "linear")
        drawn = [_draw_line(axes, chart, i, colours.inks) for i in range(len(chart.lines))]
        set_scales(axes, chart, layout)
        if note := chart.note():
            axes.set_title(note, loc="right", fontsize="small")
        if layout.legend:
            place: Any = "outside upper center" if layout.legend_columns else "outside right upper"
            handles, columns = [drawn[i] for i in layout.legend], layout.legend_columns or 1
            figure.legend(handles, list(layout.legend.values()), loc=place, ncols=columns)
        figure.savefig(file := io.BytesIO(), format=kind, metadata=_METADATA.get(kind))
    return file.getvalue()


def _draw_line(axes: Any, chart: Chart, index: int, inks: list[str]) -> Any:
    """Draw one of a chart's lines with its intervals, and give its artist for the legend.

    There is nothing between one name and the next, so over names the points are not joined. Each
    line's points are then moved a little sideways, to keep their intervals apart.
    """
    line, (lap, ink) = chart.lines[index], divmod(index, len(inks))
    offset = 0.4 * ((index + 0.5) / len(chart.lines) - 0.5) if chart.names else 0
    x, y = chart.x.places(line.x) + offset, chart.y.places(line.y)
    low, high = np.array([line.low, line.high], np.float64)
    is_short = len(x) <= MOST_MARKERS
    usual = "bars" if chart.names or (line.errors and is_short) else "band"
    has_bars = bool(line.low) and (chart.error_style or usual) == "bars"
    common = {"color": inks[ink], "rasterized": len(x) > _MOST_VECTOR_INTERVALS}
    if has_bars:
        thin = matplotlib.rcParams["axes.linewidth"]
        axes.vlines(x, low, high, linewidth=thin, **common)
        if is_short:
            axes.plot([*x, *x], [*low, *high], "_", **common)
    elif line.low:
        axes.fill_between(x, low, high, alpha=0.25, linewidth=0, **common)
    has_markers = chart.names or (is_short and (chart.is_sweep or has_bars))
    is_clipped = not (chart.x.holds(line.x) and chart.y.holds(line.y))
    gaps = np.pad(np.isnan(x + y), 1, constant_values=True)
    if not has_markers and (alone := gaps[:-2] & ~gaps[1:-1] & gaps[2:]).any():
        axes.plot(x[alone], y[alone], ".", clip_on=is_clipped, **common)  # as no line reaches them
    return axes.plot(
        x,
        y,
        color=inks[ink],
        linestyle="none" if chart.names else _DASHES[lap % len(_DASHES)],
        marker=_MARKERS[index % len(_MARKERS)] if has_markers else "none",
        clip_on=is_clipped or not has_markers,
    )[0]
