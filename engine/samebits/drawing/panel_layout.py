"""Placing labelled panels in rows. A figure without panels is one picture with no margin."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samebits.base.arrays import Bytes
from samebits.base.errors import InputError
from samebits.drawing import font
from samebits.drawing.palettes import Palette
from samebits.drawing.renderers import PanelRenderer
from samebits.drawing.sizes import DEFAULT_SIDE, check_size

_GAP = 12
"""The pixels between panels, and around them."""
_LABEL_GAP = 3
"""The font's dots between a panel and its label."""
_MOST_IN_ONE_ROW = 6


class Place(NamedTuple):
    """A panel with its top left corner, and the middle of the top of its label, in pixels."""

    renderer: PanelRenderer
    corner: tuple[int, int] = (0, 0)
    label_at: tuple[int, int] = (0, 0)


class PanelLayout:
    """The places of `count` panels. Fit each panel to `room` pixels, and then call `arrange`."""

    def __init__(
        self, palette: Palette, count: int, columns: int | None, width: int | None
    ) -> None:
        self.palette, self.text_scale, self.room = palette, 2, DEFAULT_SIDE
        usual = count if count <= _MOST_IN_ONE_ROW else math.isqrt(count - 1) + 1
        self._columns, self._width = min(columns or usual, count), width
        if count:
            self.room = ((width or DEFAULT_SIDE) - _GAP) // self._columns - _GAP
        if self.room < 1:
            raise InputError(f"figure.width: there is no room for {self._columns} columns")

    def arrange(self, renderers: Sequence[PanelRenderer], labels: Sequence[str]) -> tuple[int, int]:
        """Place the panels, and give the figure's width and height.

        Labels are drawn at scale 2 if the longest then fits under a panel, and otherwise at scale
        1.
        """
        if not self._columns:
            self.places, self.size = [Place(renderers[0])], renderers[0].size
            return self.size
        longest = max(map(len, labels)) * font.ADVANCE
        widest = max(renderer.size[0] for renderer in renderers)
        slot = self.room if self._width else max(widest, min(2 * longest, self.room))
        self.text_scale = 2 if 2 * longest <= slot + _GAP // 2 else 1
        if longest > slot + _GAP // 2:
            label, panel = f"{longest // font.ADVANCE} characters", f"a panel {slot} pixels wide"
            advice = "Shorten it, or use fewer columns or a greater width"
            raise InputError(f"figure: a label of {label} does not fit under {panel}. {advice}")
        label_height = (font.HEIGHT + _LABEL_GAP) * self.text_scale if longest else 0
        self.places, top = [], _GAP
        for first in range(0, len(renderers), self._columns):
            row = renderers[first : first + self._columns]
            bottom = top + max(renderer.size[1] for renderer in row)
            for i, renderer in enumerate(row):
                middle = _GAP + i * (slot + _GAP) + slot // 2
                corner = middle - renderer.size[0] // 2, bottom - renderer.size[1]
                label_at = middle, bottom + _LABEL_GAP * self.text_scale
                self.places.append(Place(renderer, corner, label_at))
            top = bottom + label_height + _GAP
        self.size = self._width or self._columns * (slot + _GAP) + _GAP, top
        check_size(*self.size)
        return self.size

    def draw(self, labels: Sequence[str]) -> Bytes:
        """The figure as RGBA pixels, of shape (height, width, 4)."""
        if not self._columns:
            return self.places[0].renderer.draw()
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        pixels[...] = (*self.palette.background.to_bytes(3), 255)
        for place, label in zip(self.places, labels, strict=True):
            picture, (left, top) = place.renderer.draw(), place.corner
            pixels[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
            if label:
                font.draw_text(pixels, label, *place.label_at, self.text_scale, self.palette.text)
        return pixels
