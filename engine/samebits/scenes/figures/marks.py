"""Drawing a figure's marks over one of its worlds: regions, texts, arrows and scale bars."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from operator import le

import numpy as np

from samebits.base.arrays import Bytes, Floats
from samebits.base.errors import InputError, error_context
from samebits.drawing import painting, polygons
from samebits.drawing.canvas import Fill, Item, Label, Placed, Shape
from samebits.drawing.palettes import REGION_HUES, mix, parse_colour
from samebits.drawing.polygons import Point, Rectangle
from samebits.drawing.renderers import PanelRenderer
from samebits.drawing.text.lettering import Lettering
from samebits.scenes.figure_keys import Mark

_HAIR = 0.01
"""A region that only touches the picture's edge is not in it."""
_REGION_OPACITY, _BACKING_OPACITY = 4, 15
# These lengths are in the lettering's units.
_PADDING, _MARGIN, _LINE, _HALO, _BAR = 4, 8, 2, 1, 4


class MarkedPanel:
    """A panel with its marks, and over those its inset.

    `fill_in` puts the world's present numbers into a text.
    """

    def __init__(
        self,
        panel: PanelRenderer,
        marks: Sequence[Mark],
        lettering: Lettering,
        fill_in: Callable[[str], str],
        smooth: bool,
    ) -> None:
        self._panel, self._marks, self._fill_in, self._smooth = panel, marks, fill_in, smooth
        self.size, self.palette, self._unit = panel.size, panel.palette, lettering.unit
        self._regions: dict[tuple[Mark, int], tuple[Rectangle | None, list[Fill]]] = {}
        self._taken: list[Rectangle] = []
        """What the inset and the texts so far cover, which a text with no `at` keeps clear of."""
        for smaller in lettering.shrinking():
            self._lettering = smaller
            if all(self._fits(self._text_of(mark)) for mark in marks):
                break
        self._items()  # which refuses a bad mark before any long work

    def draw(self) -> Bytes:
        """RGBA pixels, of shape (height, width, 4)."""
        return painting.paint(self._panel.draw(), self._items(), self._smooth)

    def shapes(self) -> list[Shape]:
        """The same as shapes."""
        return [*self._panel.shapes(), *self._items()]

    def _items(self) -> list[Item]:
        """All the regions, then the other marks, and then the inset."""
        regions: list[Item] = []
        others: list[Item] = []
        hues, inset = cycle(REGION_HUES), self._panel.inset()
        self._taken = [(*i.corner, *i.picture.size) for i in inset if isinstance(i, Placed)]
        for i, mark in enumerate(self._marks):
            colour = parse_colour(mark.colour) if mark.colour else None
            with error_context(f"figure.marks[{i}]"):
                if mark.scale:
                    others += self._scale_bar(mark, mark.scale, colour)
                elif not (mark.box or mark.cells):
                    others += self._pointer(mark, colour, self.palette.background, None)
                else:
                    hue = next(hues) if colour is None else colour
                    bounds, fills = self._region(mark, hue)
                    regions += fills
                    backing = mix(self.palette.background, hue, 1, 4)
                    others += self._pointer(mark, None, backing, bounds) if bounds else ()
        return regions + others + inset

    def _text_of(self, mark: Mark) -> str:
        """A mark's text as it is now. That of a scale bar is by default its length."""
        if mark.text or not mark.scale:
            return self._fill_in(mark.text)
        unit = self._panel.length_unit.removesuffix("s" * (mark.scale == 1))
        return f"{mark.scale:,.15g} {unit}".strip()

    def _region(self, mark: Mark, hue: int) -> tuple[Rectangle | None, list[Fill]]:
        """The visible bounds of a region, its tint and its border. Later frames reuse them."""
        if self._panel.is_following or (mark, hue) not in self._regions:
            outlines = self._panel.region(mark.box, mark.cells)
            border = polygons.boundary(outlines, _LINE * self._unit)
            fills = [Fill(outlines if mark.tint else [], hue, _REGION_OPACITY), Fill(border, hue)]
            self._regions[mark, hue] = self._visible_bounds(outlines), fills
        return self._regions[mark, hue]

    def _is_in_sight(self, box: Rectangle, what: str) -> bool:
        """Whether any of a box shows. Only a view that follows may leave a mark out."""
        spans = zip(box[:2], box[2:], self.size, strict=True)
        is_in_sight = all(-length <= start <= side for start, length, side in spans)
        if not (is_in_sight or self._panel.is_following):
            raise InputError(f"{what} is outside the picture. Move it, or show more with `crop`")
        return is_in_sight

    def _visible_bounds(self, outlines: list[Floats]) -> Rectangle | None:
        """The box round the part of a region that is in the picture."""
        corners = np.concatenate(outlines or [np.full((1, 2), -1.0)])
        low, high = corners.min(axis=0), corners.max(axis=0)
        if not self._is_in_sight((*(low + _HAIR), *(high - low - 2 * _HAIR)), "its region"):
            return None
        low, high = low.clip(0, self.size), high.clip(0, self.size)
        return *low, *(high - low)

    def _locate(self, position: Sequence[float], key: str) -> Point | None:
        with error_context(key):
            point = self._panel.locate(position)
        written = ", ".join(f"{number:g}" for number in position)
        return point if self._is_in_sight((*point, 0, 0), f"{key}: [{written}]") else None

    def _pointer(
        self, mark: Mark, colour: int | None, backing: int, region: Rectangle | None
    ) -> Iterator[Item]:
        """Yield a mark's arrow and its text."""
        ink, text = self.palette.text if colour is None else colour, self._text_of(mark)
        start = self._locate(mark.at, "at") if mark.at else region and self._beside(region, text)
        if start is None:
            return
        box = self._kept_inside(start, self._text_size(text))
        self._taken += [box] * bool(text)
        if mark.to and (end := self._locate(mark.to, "to")):
            start = _leave_box(box, end) if text else start
            line, halo = _LINE * self._unit, _HALO * self._unit
            yield Fill([polygons.arrow(start, end, line, halo)], self.palette.background)
            yield Fill([polygons.arrow(start, end, line)], ink)
        if text:
            yield Fill([polygons.rectangle(*box)], backing, _BACKING_OPACITY)
            yield self._label(text, box, ink)

    def _label(self, text: str, box: Rectangle, ink: int) -> Label:
        top = box[1] + (box[3] - self._lettering.height(text)) / 2
        return Label(text, round(box[0] + box[2] / 2), round(top), self._lettering, ink)

    def _padded_size(self, text: str) -> tuple[int, int]:
        padding = round(_PADDING * self._unit)
        return self._lettering.width(text) + 2 * padding, self._lettering.height(text) + padding

    def _fits(self, text: str) -> bool:
        return not text or all(map(le, self._padded_size(text), self.size, strict=True))

    def _text_size(self, text: str) -> tuple[int, int]:
        if not self._fits(text):
            problem = f"{text!r} does not fit in a picture of {self.size[0]} by {self.size[1]}"
            raise InputError(f"{problem}. Give a shorter `text`, or make the picture larger")
        return self._padded_size(text)

    def _first_clear(self, middles: list[Point], size: tuple[int, int]) -> Point:
        """The first middle at which a box covers no other text and no inset, or else the first."""
        for middle in middles:
            box = self._kept_inside(middle, size)
            if not any(polygons.overlap(box, other) for other in self._taken):
                return middle
        return middles[0]

    def _beside(self, region: Rectangle, text: str) -> Point:
        """The middle of a text above a region if there is room, or else below, or further off."""
        (left, top, width, height), size = region, self._text_size(text)
        reaches = [(rows + 0.5) * size[1] + _LINE * self._unit / 2 for rows in range(3)]
        heights = [y for reach in reaches for y in (top - reach, top + height + reach)]
        inside = [y for y in heights if size[1] / 2 <= y <= self.size[1] - size[1] / 2]
        return self._first_clear([(left + width / 2, y) for y in inside or heights], size)

    def _kept_inside(self, middle: Point, size: tuple[int, int]) -> Rectangle:
        """A box about a point, moved as little as brings it into the picture."""
        spans = zip(middle, size, self.size, strict=True)
        left, top = (min(max(round(at - side / 2), 0), room - side) for at, side, room in spans)
        return left, top, *size

    def _scale_bar(self, mark: Mark, length: float, colour: int | None) -> Iterator[Item]:
        padding, thickness, margin = (round(n * self._unit) for n in (_PADDING, _BAR, _MARGIN))
        text, pixels = self._text_of(mark), length * self._panel.scale
        if not 1 <= pixels <= self.size[0] - 2 * padding:
            most = (self.size[0] - 2 * padding) / self._panel.scale
            valid = f"from {1 / self._panel.scale:.3g} to {most:.3g} in this picture"
            raise InputError(f"scale: a bar's length is {valid}, not {length:g}")
        wide, high = self._text_size(text)
        size = max(wide, round(pixels) + 2 * padding), high + thickness + padding
        x, y = margin + size[0] / 2, margin + size[1] / 2
        corners = [(a, b) for b in (self.size[1] - y, y) for a in (x, self.size[0] - x)]
        if middle := self._locate(mark.at, "at") if mark.at else self._first_clear(corners, size):
            left, top, width, _ = box = self._kept_inside(middle, size)
            self._taken.append(box)
            ink = self.palette.text if colour is None else colour
            yield Fill([polygons.rectangle(*box)], self.palette.background, _BACKING_OPACITY)
            yield self._label(text, (left, top, width, high), ink)
            start = left + round((width - pixels) / 2)
            yield Fill([polygons.rectangle(start, top + high, pixels, thickness)], ink)


def _leave_box(box: Rectangle, target: Point) -> Point:
    """Where the line from a box's middle to a target crosses the box's edge."""
    left, top, width, height = box
    x, y = left + width / 2, top + height / 2
    dx, dy = target[0] - x, target[1] - y
    share = 1 / max(2 * abs(dx) / width, 2 * abs(dy) / height, 1)
    return x + dx * share, y + dy * share
