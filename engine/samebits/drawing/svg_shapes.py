"""A stage as SVG: the same polygons and colours that the rasteriser gets, and real text."""

from collections.abc import Iterator
from xml.sax.saxutils import escape

import numpy as np

from samebits.automata.view.cell_renderer import Painter
from samebits.automata.view.framing import FINE, fine
from samebits.automata.view.marks import Mark
from samebits.base.arrays import Ints
from samebits.base.errors import InputError
from samebits.drawing.panel_layout import Stage
from samebits.models.model_renderer import Label, Sketcher

MAX_CELLS = 1 << 21
_AT_ONCE = 1 << 12
_UNITS = 100
"""Coordinates are whole hundredths of a pixel."""


def check_size(stage: Stage) -> None:
    painters = [place.painter for place in stage.places]
    if any(isinstance(painter, Sketcher) and not painter.has_shapes for painter in painters):
        raise InputError("this model's picture is an array of pixels, and an SVG needs a Drawing")
    if (count := sum(p.framing.count for p in painters if isinstance(p, Painter))) > MAX_CELLS:
        raise InputError(f"an SVG shows at most {MAX_CELLS:,} cells, not {count:,}: crop it")


def as_svg(stage: Stage) -> str:
    width, height = stage.size
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        f'<rect width="100%" height="100%" fill="#{stage.background:06x}"/>',
    ]
    for place in stage.places:
        (x, y), (wide, high) = place.corner, (painter := place.painter).size
        parts += [
            f'<svg x="{x}" y="{y}" width="{wide}" height="{high}" '
            f'viewBox="0 0 {wide * _UNITS} {high * _UNITS}">',
            f'<rect width="100%" height="100%" fill="#{place.painter.palette.background:06x}"/>',
            *(_paths(painter) if isinstance(painter, Painter) else _shapes(painter)),
            "</svg>",
        ]
        if place.label:
            parts.append(_text(Label(place.text(), *place.label_at, stage.text_scale, stage.ink)))
    return "\n".join([*parts, "</svg>\n"])


def _text(label: Label, unit: int = 1) -> str:
    x, y = label.middle * unit, (label.top + 7 * label.scale) * unit
    return (
        f'<text x="{x}" y="{y}" font-size="{9 * label.scale * unit}" fill="#{label.colour:06x}" '
        f'font-family="sans-serif" text-anchor="middle">{escape(label.text)}</text>'
    )


def _shapes(sketcher: Sketcher) -> Iterator[str]:
    for item in sketcher.items():
        yield from [_text(item, _UNITS)] if isinstance(item, Label) else _marks([item])


def _outlines(corners: Ints) -> str:
    """Path data for polygons of shape (count, corners, 2), in fine units."""
    points = (corners * _UNITS + FINE // 2) // FINE
    points[:, 1:] = np.diff(points, axis=1)
    template = "M%d %dl" + " ".join(["%d %d"] * (points.shape[1] - 1)) + "z"
    parts = (points[i : i + _AT_ONCE] for i in range(0, len(points), _AT_ONCE))
    return "".join(template * len(part) % tuple(part.ravel().tolist()) for part in parts)


def _paths(painter: Painter) -> Iterator[str]:
    # One path for each colour, so that viewers show no seams between its tiles.
    paths: dict[int, list[str]] = {}
    for cells, corners in painter.framing.polygons():
        colours = painter.colours[painter.shade(cells)]
        for colour in np.unique(colours).tolist():
            paths.setdefault(colour, []).append(_outlines(corners.compress(colours == colour, 0)))
    for colour, outlines in sorted(paths.items()):
        yield f'<path fill="#{colour:06x}" d="{"".join(outlines)}"/>'
    yield from _marks(painter.marks())


def _marks(marks: list[Mark]) -> Iterator[str]:
    for mark in marks:
        if data := "".join(_outlines(fine(outline)[None]) for outline in mark.outlines):
            yield f'<path fill="#{mark.colour:06x}" fill-opacity="{mark.opacity / 16}" d="{data}"/>'
