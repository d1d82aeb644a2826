"""A canvas as SVG: the same polygons and colours that the rasteriser gets, and real text."""

import base64
import io
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

from samebits.drawing.canvas import OPAQUE, Bitmap, Canvas, Fill, Label, Placed, Shape, Tiles
from samebits.drawing.encoders.svg import BITMAP_START, FONT_START
from samebits.drawing.text import sans_font
from samebits.drawing.vector.paths import UNITS, batches_of

_EMBEDDED_FAMILY = "samebits-sans"


def write(canvas: Canvas) -> str:
    """The SVG document. It embeds the characters that it uses of the sans font."""
    (width, height), characters = canvas.size, set[str]()
    size = f'width="{width}" height="{height}"'
    if canvas.inches:
        size = f'width="{canvas.inches:.6g}in" height="{canvas.inches * height / width:.6g}in"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">']
    if canvas.background is not None:
        parts.append(_background(canvas.background))
    parts += _elements(canvas.shapes, 1, characters)
    if characters:
        font = base64.b64encode(sans_font.subset_file("".join(sorted(characters)))[0]).decode()
        face = f"font-family:{_EMBEDDED_FAMILY};src:url(data:font/ttf;base64,{font})"
        parts.append(f"{FONT_START}@font-face{{{face}}}</style>")
    return "\n".join([*parts, "</svg>\n"])


def _background(colour: int) -> str:
    return f'<rect width="100%" height="100%" fill="#{colour:06x}"/>'


def _elements(shapes: Iterable[Shape], unit: int, characters: set[str]) -> Iterator[str]:
    """Yield elements in coordinates of which `unit` make a pixel, and add to `characters`."""
    for shape in shapes:
        match shape:
            case Placed(picture, (x, y)):
                wide, high = picture.size
                yield (
                    f'<svg x="{x * unit}" y="{y * unit}" width="{wide * unit}" '
                    f'height="{high * unit}" viewBox="0 0 {wide * UNITS} {high * UNITS}">'
                )
                yield _background(picture.palette.background)
                yield from _elements(picture.shapes(), UNITS, characters)
                yield "</svg>"
            case Label():
                yield from _texts(shape, unit, characters)
            case Bitmap(pixels):
                Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
                yield (
                    f'{BITMAP_START}{base64.b64encode(file.getvalue()).decode()}" width="100%" '
                    'height="100%" preserveAspectRatio="none" image-rendering="pixelated"/>'
                )
            case _:
                yield from _path(shape, unit)


def _texts(label: Label, unit: int, characters: set[str]) -> Iterator[str]:
    font = 'font-family="sans-serif"'
    for line, baseline in label.lines():
        if label.lettering.font == "sans":
            characters.update(line)
            families = f"{_EMBEDDED_FAMILY},'{sans_font.FAMILY}',sans-serif"
            font = f'xml:space="preserve" font-family="{families}"'
        yield (
            f'<text x="{label.x * unit}" y="{baseline * unit}" '
            f'font-size="{label.lettering.em * unit:g}" fill="#{label.colour:06x}" '
            f'{font} text-anchor="{label.anchor}">{escape(line)}</text>'
        )


def _path(shape: Fill | Tiles, unit: int) -> Iterator[str]:
    """Yield one path for all the polygons, so that viewers show no seams between them."""
    data = []
    for points in batches_of(shape):
        points[:, 1:] = np.diff(points, axis=1)
        template = "M%d %dl" + " ".join(["%d %d"] * (points.shape[1] - 1)) + "z"
        data.append(template * len(points) % tuple(points.ravel().tolist()))
    opacity = f' fill-opacity="{shape.opacity / OPAQUE}"' if isinstance(shape, Fill) else ""
    scale = f' transform="scale({unit / UNITS})"' if unit != UNITS else ""
    if data:
        yield f'<path fill="#{shape.colour:06x}"{opacity}{scale} d="{"".join(data)}"/>'
