"""The shape of a plot of a given width: its height, and where its legend and its labels go.

Lengths are in ems, units of the text's size, so one layout serves for any resolution.
"""

import math
from typing import NamedTuple

from samebits.drawing.plots.chart import Chart
from samebits.drawing.plots.fonts import text_width, wrap

LEAST_EMS = 12
"""The narrowest plot."""
_WIDE_EMS = 40
"""From this width on, a plot is half as high as wide. A narrower one is three quarters as high."""
_Y_AXIS = 5
"""About what the vertical axis takes with its numbers and its label."""
_LINE = 1.25
HANDLE, HANDLE_GAP, COLUMN_GAP, ROW_GAP = 1.6, 0.5, 1.2, 0.3
"""The lengths in a legend. A handle is the sample of a line."""


class Layout(NamedTuple):
    """A plot's size, and its labels with their line breaks."""

    width: float
    height: float
    axes_width: float
    x_label: str
    y_label: str
    names: list[str]
    names_angle: int
    legend: dict[int, str]
    """The label of each line that has one."""
    legend_columns: int
    """The columns of a legend above the axes, or 0 if it is at their right."""


def lay_out(chart: Chart, width: float) -> Layout:
    """Lay out a chart. What needs more room makes the plot higher, and not its axes smaller."""
    height = width * (0.5 if width >= _WIDE_EMS else 0.75)
    entry, axes_width = HANDLE + HANDLE_GAP, width - _Y_AXIS
    labelled = ((i, line.label.text) for i, line in enumerate(chart.lines) if line.label.text)
    legend = {i: wrap(text, width - entry - 1) for i, text in labelled}
    y_label, columns = wrap(chart.y.label.text, height - 4), 0
    axes_width -= _LINE * y_label.count("\n")
    if legend:
        entry += max(map(text_width, legend.values()))
        row = _LINE * max(text.count("\n") + 1 for text in legend.values()) + ROW_GAP
        if width >= _WIDE_EMS and entry <= width / 4 and row * len(legend) <= height - 1:
            axes_width -= entry + 1
        else:
            most = max(int((width - 1 + COLUMN_GAP) / (entry + COLUMN_GAP)), 1)
            rows = math.ceil(len(legend) / most)
            columns, height = math.ceil(len(legend) / rows), height + rows * row
    x_label = wrap(chart.x.label.text, axes_width - 1)
    names, angle, names_height = _lay_out_names(chart, axes_width)
    height += names_height + _LINE * x_label.count("\n")
    return Layout(width, height, axes_width, x_label, y_label, names, angle, legend, columns)


def _lay_out_names(chart: Chart, axes_width: float) -> tuple[list[str], int, float]:
    """The names along the horizontal axis, their angle, and the height that turning them takes."""
    names = [name.text for name in chart.names]
    longest, room = max(map(text_width, names), default=0), axes_width / max(len(names), 1)
    if longest <= room - 0.5:
        return names, 0, 0
    angle, sine = (30, 0.5) if room >= 2.5 and longest <= axes_width / 2 else (90, 1)
    return names, angle, max(longest * sine - 1, 0)
