"""A stage as SVG: the same polygons and colours that the rasteriser gets, and real text."""

from collections.abc import Iterator
from xml.sax.saxutils import escape

import numpy as np

from samebits.arrays import Ints
from samebits.errors import InputError
from samebits.render.framing import FINE, fine
from samebits.render.painter import Painter
from samebits.render.stage import Stage

MAX_CELLS = 1 << 21
_UNITS = 100
"""Coordinates are whole hundredths of a pixel."""


def check_size(stage: Stage) -> None:
    if (count := sum(place.painter.framing.count for place in stage.places)) > MAX_CELLS:
        raise InputError(f"an SVG shows at most {MAX_CELLS:,} cells, not {count:,}: crop it")


def as_svg(stage: Stage) -> str:
    width, height = stage.size
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        f'<rect width="100%" height="100%" fill="#{stage.background:06x}"/>',
    ]
    for place in stage.places:
        (x, y), framing = place.corner, place.painter.framing
        parts += [
            f'<svg x="{x}" y="{y}" width="{framing.width}" height="{framing.height}" '
            f'viewBox="0 0 {framing.width * _UNITS} {framing.height * _UNITS}">',
            f'<rect width="100%" height="100%" fill="#{place.painter.palette.background:06x}"/>',
            *_paths(place.painter),
            "</svg>",
        ]
        if place.label:
            x, y = place.label_at[0], place.label_at[1] + 7 * stage.text_scale
            parts.append(
                f'<text x="{x}" y="{y}" font-size="{9 * stage.text_scale}" '
                f'fill="#{stage.ink:06x}" '
                f'font-family="sans-serif" text-anchor="middle">{escape(place.text())}</text>'
            )
    return "\n".join([*parts, "</svg>\n"])


def _outlines(corners: Ints) -> list[str]:
    """Path data for polygons of shape (count, corners, 2), in fine units."""
    points = (corners * _UNITS + FINE // 2) // FINE
    points[:, 1:] = np.diff(points, axis=1)
    template = "M%d %dl" + " ".join(["%d %d"] * (points.shape[1] - 1)) + "z"
    return [template % tuple(row) for row in points.reshape(len(points), -1).tolist()]


def _paths(painter: Painter) -> Iterator[str]:
    # One path for each colour, so that viewers show no seams between its tiles.
    paths: dict[int, list[str]] = {}
    for cells, corners in painter.framing.polygons():
        colours = painter.colours[painter.shade(cells)].tolist()
        for colour, outline in zip(colours, _outlines(corners), strict=True):
            paths.setdefault(colour, []).append(outline)
    for colour, outlines in sorted(paths.items()):
        yield f'<path fill="#{colour:06x}" d="{"".join(outlines)}"/>'
    for mark in painter.marks():
        if data := "".join(_outlines(fine(outline)[None])[0] for outline in mark.outlines):
            yield f'<path fill="#{mark.colour:06x}" fill-opacity="{mark.opacity / 16}" d="{data}"/>'
