"""Laying a matplotlib figure out again for a width on paper.

The figure is resized, which leaves its text at the same size in points. If the text has to be
larger or smaller, the figure is laid out at another width and scaled as a whole, so that lines and
markers stay in proportion to the text, and no artist is changed.
"""

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib.layout_engine import PlaceHolderLayoutEngine, TightLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from samebits.scenes.figure_keys import Print

_READABLE_POINTS = 6.0, 12.0
_USUAL_POINTS = Print("1in").text_size
_PADDING = 0.4
"""Around the figure and between its axes, as a share of the font's size."""
_FITTING_PASSES = 4
_SHRINKING = 0.85
_LEAST_ROOM = 0.6
"""The axes are crowded if they keep less than this of their share of the figure."""
type _Legends = list[tuple[Any, int]]


class Layout(NamedTuple):
    """How a figure is arranged for print. Lengths are in inches, before any scaling."""

    size: tuple[float, float]
    positions: dict[Any, Bbox]
    """The place of each axes."""
    box: Bbox
    """The part of the figure that is printed."""


@contextmanager
def preserved(figure: Any) -> Iterator[None]:
    """Undo what resizing and drawing do in the block, since the script may go on to use it."""
    size, engine = figure.get_size_inches().copy(), figure.get_layout_engine()
    margins = dict(vars(figure.subplotpars))
    states = [
        (axes, axes.get_position(original=True), axes.get_in_layout(), axes.viewLim.frozen())
        for axes in figure.axes
    ]
    try:
        yield
    finally:
        figure.set_size_inches(size, forward=False)
        if figure.get_layout_engine() is not engine:
            figure.set_layout_engine(engine)
        figure.subplotpars.update(**margins)
        for axes, position, is_in_layout, limits in states:
            axes.set_position(position)
            axes.set_in_layout(is_in_layout)
            axes.viewLim.set(limits)


@contextmanager
def arranged(figure: Any, layout: Layout) -> Iterator[None]:
    """Give a figure a layout for the length of the block."""
    with preserved(figure):
        figure.set_size_inches(layout.size, forward=False)
        if figure.get_layout_engine():
            figure.set_layout_engine("none")
        for axes in layout.positions.keys() & set(figure.axes):
            axes.set_position(layout.positions[axes])
        yield


def lay_out(figure: Any, size: Print, options: dict[str, Any]) -> Layout:
    """The layout of a figure for a width, with the same shape. `options` are those of savefig.

    If labels would crowd out the axes, the text gets smaller, as far as it stays readable.
    """
    with preserved(figure):
        figure.draw_without_rendering()  # which writes the ticks' labels
        points, legends = _commonest_text_size(figure), list(_outer_legends(figure))
        room = _share_of_axes(figure, figure.bbox_inches)
    scale = _text_scale(points, size, size.inches / figure.get_figwidth())
    least = _READABLE_POINTS[0] / points if size.text_size == _USUAL_POINTS else scale
    while True:
        with preserved(figure), warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            layout = _fit(figure, size.inches / scale, options, legends)
            is_crowded = _share_of_axes(figure, layout.box) < room * _LEAST_ROOM
        is_crowded |= any("layout not applied" in str(each.message) for each in complaints)
        if not is_crowded or scale <= least:
            return layout
        scale = max(scale * _SHRINKING, least)


def _share_of_axes(figure: Any, box: Bbox) -> float:
    """How much of a box in inches lies inside the axes."""
    shares = (math.prod(axes.get_position().size) for axes in figure.axes)
    return float(sum(shares) * math.prod(figure.get_size_inches()) / math.prod(box.size))


def _outer_legends(figure: Any) -> Iterator[tuple[Any, int]]:
    """Yield each legend of the figure whose middle lies beside all its axes, with its side.

    Sides are numbered as a box's extents are: left, bottom, right, top.
    """
    for legend in figure.legends if figure.axes else ():
        inner = Bbox.union([axes.get_window_extent() for axes in figure.axes])
        x, y = legend.get_window_extent().get_points().mean(axis=0)
        gaps = [inner.x0 - x, inner.y0 - y, x - inner.x1, y - inner.y1]
        if max(gaps) > 0:
            yield legend, gaps.index(max(gaps))


def _room_beside(figure: Any, legends: _Legends) -> Any:
    """The extents of what the legends leave of the figure. A tight layout would overlook them."""
    extents = [0.0, 0.0, 1.0, 1.0]
    for legend, side in legends:
        edge = (
            legend.get_window_extent().transformed(figure.transFigure.inverted()).extents[side - 2]
        )
        extents[side] = (max if side < 2 else min)(extents[side], edge)
    return tuple(extents)


def _commonest_text_size(figure: Any) -> float:
    """The size in points that most characters have."""
    sizes = Counter[float]()
    for text in _visible_texts(figure):
        sizes[float(text.get_fontsize())] += len(text.get_text())
    return max(+sizes, key=sizes.__getitem__, default=_USUAL_POINTS)


def _visible_texts(artist: Any) -> Iterator[Text]:
    if isinstance(artist, Text):
        yield artist
    for child in artist.get_children():
        if child.get_visible():
            yield from _visible_texts(child)


def _text_scale(points: float, size: Print, whole: float) -> float:
    """By how much to scale text of this size. `whole` would scale it with the whole figure."""
    smallest, largest = _READABLE_POINTS
    if size.text_size != _USUAL_POINTS or points < smallest:
        return size.text_size / points
    if points <= largest:
        return 1.0
    return min(max(whole, size.text_size / points), 1.0)


def _fit(figure: Any, width: float, options: dict[str, Any], legends: _Legends) -> Layout:
    """Resize a figure until it and whatever sticks out of it are `width` inches wide."""
    shape, inner = figure.get_figheight() / figure.get_figwidth(), width
    is_resized = abs(figure.get_figwidth() / width - 1) > 0.01
    for _ in range(_FITTING_PASSES):
        figure.set_size_inches(inner, inner * shape, forward=False)
        if is_resized and _takes_tight_layout(figure):
            TightLayoutEngine(pad=_PADDING, rect=_room_beside(figure, legends)).execute(figure)
        figure.draw_without_rendering()
        box = _printed_box(figure, options)
        if abs(box.width / width - 1) < 0.01:
            break
        inner = min(max(inner * width / box.width, width / 2), width * 2)
    if box.width < width * 1.005:
        box = Bbox.from_bounds(box.x0 - (width - box.width) / 2, box.y0, width, box.height)
    positions = {axes: axes.get_position(original=True) for axes in figure.axes}
    return Layout(tuple(figure.get_size_inches()), positions, box)


def _takes_tight_layout(figure: Any) -> bool:
    """Whether a figure has no layout engine at work, and has all its axes on grids."""
    engine = figure.get_layout_engine()
    is_idle = engine is None or isinstance(engine, PlaceHolderLayoutEngine)
    return is_idle and all(axes.get_subplotspec() for axes in figure.axes)


def _printed_box(figure: Any, options: dict[str, Any]) -> Bbox:
    """The figure with all that sticks out of it, or only what is drawn if the script crops it."""
    drawn = figure.get_tightbbox(bbox_extra_artists=options.get("bbox_extra_artists"))
    drawn = drawn.padded(0.03)
    if options.get("bbox_inches") == "tight":
        return Bbox(drawn.get_points())
    return Bbox.union([Bbox(drawn.get_points()), figure.bbox_inches])
