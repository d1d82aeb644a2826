"""Panels as SVG: the same polygons and colours that the rasteriser gets, and real text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from xml.sax.saxutils import escape

import numpy as np

from samebits.base.arrays import Ints
from samebits.base.errors import InputError
from samebits.drawing.font import BASELINE, HEIGHT
from samebits.drawing.marks import OPAQUE, SUBPIXELS, Label, Mark, to_subpixels
from samebits.drawing.panel_layout import PanelLayout

MAX_CELLS = 1 << 21
_POLYGONS_AT_ONCE = 1 << 12
_UNITS = 100
"""Inside a panel, coordinates are whole hundredths of a pixel."""


def check_size(layout: PanelLayout) -> None:
    """Refuse panels that have no SVG form, or that show too many cells between them."""
    if (count := sum(place.renderer.count_shapes() for place in layout.places)) > MAX_CELLS:
        raise InputError(f"an SVG shows at most {MAX_CELLS:,} cells, not {count:,}: crop it")


def as_svg(layout: PanelLayout, labels: Sequence[str]) -> str:
    """The SVG document of some panels, with a label under each that has one."""
    (width, height), ink = layout.size, layout.palette.text
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        f'<rect width="100%" height="100%" fill="#{layout.palette.background:06x}"/>',
    ]
    for place, label in zip_longest(layout.places, labels):
        (x, y), (wide, high) = place.corner, place.renderer.size
        parts += [
            f'<svg x="{x}" y="{y}" width="{wide}" height="{high}" '
            f'viewBox="0 0 {wide * _UNITS} {high * _UNITS}">',
            f'<rect width="100%" height="100%" fill="#{place.renderer.palette.background:06x}"/>',
            *place.renderer.svg_elements(),
            "</svg>",
        ]
        if label:
            middle, top = place.label_at
            parts.append(_text(Label(label, middle, top, layout.text_scale, ink), unit=1))
    return "\n".join([*parts, "</svg>\n"])


def _text(label: Label, unit: int) -> str:
    """A text element, in coordinates of which `unit` make a pixel."""
    x, y = label.middle * unit, (label.top + BASELINE * label.scale) * unit
    size = HEIGHT * label.scale * unit
    return (
        f'<text x="{x}" y="{y}" font-size="{size}" fill="#{label.colour:06x}" '
        f'font-family="sans-serif" text-anchor="middle">{escape(label.text)}</text>'
    )


def path_data(corners: Ints) -> str:
    """The `d` attribute for polygons of shape (count, corners, 2), given in subpixels."""
    points = (corners * _UNITS + SUBPIXELS // 2) // SUBPIXELS
    points[:, 1:] = np.diff(points, axis=1)
    template = "M%d %dl" + " ".join(["%d %d"] * (points.shape[1] - 1)) + "z"
    parts = (points[i : i + _POLYGONS_AT_ONCE] for i in range(0, len(points), _POLYGONS_AT_ONCE))
    return "".join(template * len(part) % tuple(part.ravel().tolist()) for part in parts)


def elements(items: Iterable[Mark | Label]) -> Iterator[str]:
    """An element for each mark and each label inside a panel."""
    for item in items:
        if isinstance(item, Label):
            yield _text(item, _UNITS)
        elif data := "".join(path_data(to_subpixels(outline)[None]) for outline in item.outlines):
            opacity = item.opacity / OPAQUE
            yield f'<path fill="#{item.colour:06x}" fill-opacity="{opacity}" d="{data}"/>'
