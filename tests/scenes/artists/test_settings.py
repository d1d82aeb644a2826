"""Settings that a script makes in passing. Each case makes one way with 0, and another with 1."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import dates, ticker
from matplotlib.figure import Figure

from samebits.scenes.content.comparing import content_difference
from tests.scenes.artists.gallery import content

X = np.linspace(1, 10, 20)
ZONES = UTC, ZoneInfo("Asia/Tokyo")


def plot_days(axes, zone=UTC):
    start = datetime(2020, 1, 1, tzinfo=UTC).astimezone(zone)
    axes.twiny().plot([start, start + timedelta(200)], [1, 2])
    return axes.figure.axes[-1].xaxis


def name_tick(axis, at, v):
    axis.set_major_formatter(lambda value, _: "ab"[v] if np.isclose(value, at, atol=0) else "")


def name_multiple(axes, v):
    axes.xaxis.set_major_locator(ticker.MultipleLocator(np.pi))
    name_tick(axes.xaxis, 2 * np.pi, v)


def zoom(axes, v):
    axes.axis("equal")
    axes.axis(np.array([-1, 1, -1, 1]) * [12, 0.3][v])


def in_3d(axes):
    return axes.figure.add_subplot(projection="3d")


CASES = {
    "name of a tick": (lambda a, v: name_tick(a.xaxis, 4, v), "x axis, ticks, labels"),
    "name within limits": (
        lambda a, v: (a.set_xlim(5, 5.1), name_tick(a.xaxis, 5.04, v)),
        "labels",
    ),
    "name of a decade": (lambda a, v: (a.set_yscale("log"), name_tick(a.yaxis, 100, v)), "labels"),
    "name of a multiple": (name_multiple, "labels"),
    "name on a second axis": (
        lambda a, v: name_tick(a.secondary_xaxis(1, (np.negative, np.negative)).xaxis, -4, v),
        "labels",
    ),
    "name on a colorbar": (
        lambda a, v: name_tick(a.figure.colorbar(a.scatter(X, X, c=X)).ax.yaxis, 6, v),
        "labels",
    ),
    "zone of the data": (lambda a, v: plot_days(a, ZONES[v]), "zone=(+0900)"),
    "zone of a format": (
        lambda a, v: plot_days(a).set_major_formatter(dates.DateFormatter("%H", ZONES[v])),
        "zone=(+0900)",
    ),
    "zoom with an equal aspect": (zoom, "x axis, limits"),
    "zoom in 3-D": (lambda a, v: in_3d(a).set_box_aspect(None, zoom=1 - v / 2), "box"),
    "offset text": (lambda a, v: a.yaxis.get_offset_text().set_visible(not v), "offset text"),
    "position": (lambda a, v: a.set_position([0.1, 0.1, [0.8, 0.7][v], 0.8]), "position"),
    "count of ticks": (lambda a, v: a.locator_params(nbins=[8, 2][v]), "nbins=2"),
    "count of decades": (
        lambda a, v: (a.set_yscale("log"), a.locator_params("y", numticks=[9, 2][v])),
        "numticks=2",
    ),
    "one hidden label": (lambda a, v: a.get_xticklabels()[3].set_visible(not v), "tick 3"),
    "one red label": (lambda a, v: a.get_xticklabels()[2].set_color("kr"[v]), "tick 2"),
    "length of keys": (lambda a, v: a.legend(["a"], handlelength=2 * v), "legend 0, layout"),
    "size of cells": (lambda a, v: a.table([["a"]]).scale(1, 1 + v), "height of a cell"),
    "sticky edges": (lambda a, v: setattr(a, "use_sticky_edges", not v), "not sticky"),
    "place of a label": (
        lambda a, v: (a.set_ylabel("E"), a.yaxis.set_label_coords(v / 2, 0.5)),
        "label, style",
    ),
    "place of a title": (lambda a, v: a.set_title("T", y=1 - v / 2), "title, style"),
    "place of a figure's title": (lambda a, v: a.figure.suptitle("T", x=0.5 - v / 4), "title"),
}
RC_CASES = {
    "date.converter": "concise",
    "date.autoformatter.month": "%b",
    "timezone": "Asia/Tokyo",
    "hatch.linewidth": 5,
    "font.sans-serif": ["STIXGeneral"],
    "mathtext.fontset": "cm",
    "axes.autolimit_mode": "round_numbers",
}


def figure_with(setting, v):
    axes = Figure().subplots()
    axes.plot(X, X**2)
    setting(axes, v)
    return axes.figure


@pytest.mark.parametrize("case", CASES)
def test_a_setting_is_pinned(case):
    setting, words = CASES[case]
    assert words in content_difference(*(content(figure_with(setting, v)) for v in (0, 1)))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_a_setting_reads_the_same_after_a_layout(case):
    pinned, figure = content(figure_with(CASES[case][0], 1)), figure_with(CASES[case][0], 1)
    figure.draw_without_rendering()
    if case != "position":  # a layout puts a subplot back in its cell
        figure.subplots_adjust(left=0.5)
        figure.draw_without_rendering()
    assert content(figure) == pinned


@pytest.mark.parametrize("key", RC_CASES)
def test_a_setting_in_rcparams_is_pinned(key):
    def pin(settings):
        with mpl.rc_context(settings):
            axes = Figure().subplots()
            axes.bar(np.array(["2020-01", "2020-08"], "M8[D]"), [1, 2], hatch="/")
            axes.set_title("$x^2$")
            return content(axes.figure)

    assert content_difference(pin({}), pin({key: RC_CASES[key]}))
