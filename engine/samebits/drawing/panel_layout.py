"""Placing labelled panels in rows, over a legend. A figure without panels has no margin."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes
from samebits.base.errors import InputError
from samebits.drawing import painting, polygons
from samebits.drawing.canvas import Drawable, Fill, Item, Label, Placed
from samebits.drawing.legends import Entry, Legend
from samebits.drawing.palettes import Palette
from samebits.drawing.sizes import DEFAULT_SIDE, check_size
from samebits.drawing.text.lettering import Lettering

# These lengths are in the lettering's units.
_GAP = 12
"""Between panels, and around them."""
_ARROW_LENGTH, _ARROW_THICKNESS = 24, 2
_LABEL_GAP = 4
_LABEL_GAP_DOTS = 3
"""The same for the pixel font, in its dots."""
_MOST_IN_ONE_ROW = 6


class Style(NamedTuple):
    """How a whole figure is laid out."""

    palette: Palette
    lettering: Lettering
    columns: int | None = None
    width: int | None = None
    has_arrows: bool = False


class PanelLayout:
    """The places of `count` panels. Fit each panel to `room` pixels, and then call `arrange`."""

    def __init__(self, style: Style, count: int) -> None:
        self._style, self._lettering, self.room = style, style.lettering, DEFAULT_SIDE
        usual = count if count <= _MOST_IN_ONE_ROW else math.isqrt(count - 1) + 1
        self._columns = min(style.columns or usual, count)
        self._gap = round(_GAP * style.lettering.unit)
        self._arrow = round(_ARROW_LENGTH * style.lettering.unit) * style.has_arrows
        self._items: list[Item] = []
        self._label_places: list[tuple[int, int]] = []
        if count:
            free = (style.width or DEFAULT_SIDE) - self._gap - self._arrow * (self._columns - 1)
            self.room = free // self._columns - self._gap
        if self.room < 1:
            raise InputError(f"figure.width: there is no room for {self._columns} columns")

    def arrange(
        self, panels: Sequence[Drawable], labels: Sequence[str], legend: Sequence[Sequence[Entry]]
    ) -> tuple[int, int]:
        """Place the panels and the legend, and give the figure's width and height."""
        if self._columns:
            width, height = self._arrange_rows(panels, labels, self._fit_labels(panels, labels))
        else:
            width, height = panels[0].size
            self._items = [Placed(panels[0])]
        if legend:
            width, height = self._add_legend(legend, width, height + self._gap * (not labels))
        self.size = width, height
        check_size(width, height)
        return self.size

    def _fit_labels(self, panels: Sequence[Drawable], labels: Sequence[str]) -> int:
        """Choose the largest lettering in which all labels fit, and give the width of a column."""
        widest = max(panel.size[0] for panel in panels)
        wanted = min(max(map(self._lettering.width, labels)), self.room)
        slot = self.room if self._style.width else max(widest, wanted)
        for lettering in self._style.lettering.shrinking():
            longest = max(labels, key=lettering.width)
            if lettering.width(longest) <= slot + self._gap // 2 + self._arrow:
                self._lettering = lettering
                return slot
        problem = f"a label of {len(longest)} characters does not fit under a panel"
        advice = "Shorten it, break it with \\n, or use fewer columns or a greater width"
        raise InputError(f"figure: {problem} {slot} pixels wide. {advice}")

    def _arrange_rows(
        self, panels: Sequence[Drawable], labels: Sequence[str], slot: int
    ) -> tuple[int, int]:
        lettering, pitch, top = self._lettering, slot + self._gap + self._arrow, self._gap
        is_pixel = lettering.font == "pixel"
        below = _LABEL_GAP_DOTS * lettering.dot if is_pixel else round(_LABEL_GAP * lettering.unit)
        label_height = below + max(map(lettering.height, labels)) if any(labels) else 0
        for first in range(0, len(panels), self._columns):
            row = panels[first : first + self._columns]
            bottom = top + max(panel.size[1] for panel in row)
            for i, panel in enumerate(row):
                middle = self._gap + i * pitch + slot // 2
                corner = middle - panel.size[0] // 2, bottom - panel.size[1]
                self._items.append(Placed(panel, corner))
                self._label_places.append((middle, bottom + below))
                if i and self._arrow:
                    self._add_arrow(self._gap / 2 + i * pitch, (top + bottom) // 2)
            top = bottom + label_height + self._gap
        return self._style.width or self._columns * pitch + self._gap - self._arrow, top

    def _add_arrow(self, right: float, y: int) -> None:
        thickness = _ARROW_THICKNESS * self._style.lettering.unit
        arrow = polygons.arrow((right - self._arrow, y), (right, y), thickness)
        self._items.append(Fill([arrow], self._style.palette.text))

    def _add_legend(
        self, groups: Sequence[Sequence[Entry]], width: int, top: int
    ) -> tuple[int, int]:
        """Put the legend under the panels. With no width set, it may widen a narrow figure."""
        room = (self._style.width or max(width, DEFAULT_SIDE // 2)) - 2 * self._gap
        legend = Legend(groups, self._lettering, self._style.palette, room)
        wider = max(width, legend.width + 2 * self._gap)
        self._shift((wider - width) // 2)
        self._items += legend.items(wider // 2, top)
        return wider, top + legend.height + self._gap

    def _shift(self, right: int) -> None:
        self._label_places = [(x + right, y) for x, y in self._label_places]
        for i, item in enumerate(self._items):
            if isinstance(item, Placed):
                self._items[i] = Placed(item.picture, (item.corner[0] + right, item.corner[1]))
            elif isinstance(item, Fill):
                self._items[i] = item._replace(
                    outlines=[np.add(each, (right, 0)) for each in item.outlines]
                )

    def items(self, labels: Sequence[str]) -> Iterator[Item]:
        """Yield all that the figure shows, with each label after its panel."""
        texts = zip(labels, self._label_places, strict=True)
        for item in self._items:
            yield item
            if labels and isinstance(item, Placed):
                text, place = next(texts)
                yield Label(text, *place, self._lettering, self._style.palette.text)

    def draw(self, labels: Sequence[str], smooth: bool) -> Bytes:
        """The figure as RGBA pixels, of shape (height, width, 4)."""
        match self._items:
            case [Placed(only)] if not self._columns:
                return only.draw()
        pixels = painting.blank(self.size, self._style.palette.background)
        return painting.paint(pixels, self.items(labels), smooth)
