"""The scales, limits and ticks of a plot's axes."""

import math
from typing import Any

import numpy as np
lazy from matplotlib import ticker

from samebits.drawing.plots.chart import Chart
from samebits.drawing.plots.layout import Layout

_STEPS = (1, 2, 5, 10)
_DIGIT_EMS = 0.6
_MOST_IN_FULL = 1e9
"""Whole numbers below this are written with all their digits."""


def set_scales(axes: Any, chart: Chart, layout: Layout) -> None:
    """Set the limits and the ticks of axes whose lines have been drawn."""
    _set_limits(axes, chart)
    room = {"x": layout.axes_width, "y": layout.height}
    for key, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        low, high = axis.get_view_interval()
        is_whole = all(isinstance(n, int) for line in chart.lines for n in getattr(line, key))
        is_whole = is_whole and high - low >= 1 and max(-low, high) < _MOST_IN_FULL
        digits = len(f"{max(-low, high):,.0f}") if is_whole else 4
        tick_ems = digits * _DIGIT_EMS + 1.5 if key == "x" else 2.5
        most = min(max(int(room[key] / tick_ems), 2), 9)
        if getattr(chart, key).is_log:
            _set_log_ticks(axis, most)
        else:
            axis.set_major_locator(ticker.MaxNLocator(most, integer=is_whole, steps=_STEPS))
            if is_whole:
                axis.set_major_formatter(_in_full)
    if chart.names:
        turned = {"rotation": layout.names_angle, "ha": "right", "rotation_mode": "anchor"}
        turned |= {"va": "center"} if layout.names_angle == 90 else {}
        axes.set_xticks(
            range(len(chart.names)), layout.names, **turned if layout.names_angle else {}
        )
        axes.set_xlim(-0.5, len(chart.names) - 0.5)


def _set_limits(axes: Any, chart: Chart) -> None:
    """Without a range, y fits the points within x's, and starts at 0 unless one is negative."""
    has_bars = chart.is_sweep or chart.error_style == "bars" or any(e.errors for e in chart.lines)
    axes.set_xmargin(0.03 if has_bars else 0)
    first, last = chart.x.range or (-math.inf, math.inf)
    pieces = [
        np.column_stack((chart.x.places(line.x), chart.y.places(values)))
        for line in chart.lines
        for values in (line.y, line.low, line.high)
        if values
    ]
    x, y = (points := np.concatenate([np.empty((0, 2)), *pieces])).T
    shown = points[(first <= x) & (x <= last) & ~np.isnan(y)]
    if len(shown):
        axes.ignore_existing_data_limits = True
        axes.update_datalim(shown)
        axes.autoscale_view()
    if chart.x.range:
        axes.set_xlim(chart.x.range)
    if chart.y.range:
        axes.set_ylim(chart.y.range)
    elif not chart.y.is_log and (shown[:, 1] >= 0).all():
        axes.set_ylim(bottom=0)


def _set_log_ticks(axis: Any, most: int) -> None:
    """Number the powers of ten. A short axis has too few, so it gets numbers between them."""
    low, high = axis.get_view_interval()
    decades = math.log10(high) - math.log10(low)
    axis.set_minor_formatter(ticker.NullFormatter())
    if decades < 1:
        axis.set_major_locator(ticker.MaxNLocator(min(most, 6), steps=_STEPS, min_n_ticks=3))
        axis.set_minor_locator(ticker.NullLocator())
        axis.set_major_formatter(ticker.ScalarFormatter())
    elif decades < 2:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if 3 * decades <= most else (1, 3)))
        every = ticker.LogFormatterSciNotation(minor_thresholds=(math.inf, math.inf))
        axis.set_major_formatter(_in_full if low >= 1e-3 and high < 1e5 else every)


def _in_full(number: float, _: object) -> str:
    text = f"{number:z,.0f}" if abs(number) >= 1 else f"{number:zg}"
    return text.replace("-", "\N{MINUS SIGN}")
