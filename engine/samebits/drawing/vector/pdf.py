"""A canvas as a PDF file of one page, with real text in an embedded font."""

import io
import math
from collections.abc import Iterable, Iterator

import numpy as np
lazy import pydyf

from samebits.base.arrays import Ints
from samebits.drawing import polygons
from samebits.drawing.canvas import (
    OPAQUE,
    Bitmap,
    Canvas,
    Fill,
    Label,
    Placed,
    Shape,
    Tiles,
)
from samebits.drawing.sizes import CSS_DPI, POINTS_PER_INCH
from samebits.drawing.text import sans_font
from samebits.drawing.vector import pdf_objects
from samebits.drawing.vector.paths import UNITS, batches_of


def write(canvas: Canvas) -> bytes:
    """The PDF file. It holds no date and no random id."""
    (width, height), page = canvas.size, _Page()
    points = (canvas.inches or width / CSS_DPI) * POINTS_PER_INCH
    scale, top = points / (width * UNITS), points * height / width
    turn_y_down = f"{scale:.12f} 0 0 {-scale:.12f} 0 {top:.6f} cm"
    operators = page.picture(canvas.size, canvas.background, canvas.shapes)
    return page.finish("\n".join([turn_y_down, *operators]), (points, top))


def _set_colour(colour: int) -> str:
    return " ".join(f"{channel / 255:.4f}" for channel in colour.to_bytes(3)) + " rg"


def _path(points: Ints) -> str:
    """The operators for polygons of shape (count, corners, 2), with no coordinate below 0.

    All numbers get as many digits, so that numpy can write them. Python takes far longer.
    """
    digits, rest = len(str(points.max())), points.astype(np.uint32)
    text = np.full((*points.shape[:2], 2 * digits + 4), ord(" "), np.uint8)
    for place in reversed(range(digits)):
        higher = rest // 10
        digit, rest = rest - higher * 10 + ord("0"), higher
        text[..., place], text[..., digits + 1 + place] = digit[..., 0], digit[..., 1]
    text[..., -2], text[:, 0, -2] = ord("l"), ord("m")
    text[:, -1, -1] = ord("\n")
    return text.tobytes().decode()


class _Page:
    """Turns shapes into operators, and gathers the resources that those name."""

    def __init__(self) -> None:
        self._document = pydyf.PDF()
        self._opacities: dict[str, str] = {}
        self._images: dict[str, bytes] = {}
        self._codes: dict[str, int] = {}
        """The code of each character that has been used."""

    def picture(
        self, size: tuple[int, int], background: int | None, shapes: Iterable[Shape]
    ) -> Iterator[str]:
        """Yield the operators for a picture whose corner is at the origin."""
        wide, high = size[0] * UNITS, size[1] * UNITS
        yield f"0 0 {wide} {high} re W n"
        if background is not None:
            yield from self._fill(Fill([polygons.rectangle(0, 0, *size)], background))
        for shape in shapes:
            yield "q"
            match shape:
                case Placed(inner, (x, y)):
                    yield f"1 0 0 1 {x * UNITS} {y * UNITS} cm"
                    yield from self.picture(inner.size, inner.palette.background, inner.shapes())
                case Label():
                    yield from self._text(shape)
                case Bitmap(pixels):
                    name = f"Image{len(self._images)}"
                    self._images[name] = pdf_objects.add_image(self._document, pixels)
                    yield f"{wide} 0 0 {-high} 0 {high} cm /{name} Do"
                case _:
                    yield from self._fill(shape)
            yield "Q"

    def _fill(self, shape: Fill | Tiles) -> Iterator[str]:
        if not (batches := list(batches_of(shape))):
            return
        if isinstance(shape, Fill) and shape.opacity < OPAQUE:
            self._opacities[name := f"Opacity{shape.opacity}"] = f"<</ca {shape.opacity / OPAQUE}>>"
            yield f"/{name} gs"
        least = min(int(points.min()) for points in batches)
        yield f"q 1 0 0 1 {least} {least} cm {_set_colour(shape.colour)}"
        yield from (_path(points - least) for points in batches)
        yield "f Q"

    def _text(self, label: Label) -> Iterator[str]:
        em = label.lettering.em * UNITS
        for line, baseline in label.lines():
            width = math.fsum(map(sans_font.advance, line)) * em
            left = label.x * UNITS - (width / 2 if label.anchor == "middle" else 0)
            codes = (self._codes.setdefault(each, len(self._codes) + 1) for each in line)
            text = "".join(f"{code:04x}" for code in codes)
            place = f"1 0 0 -1 {left:.1f} {baseline * UNITS} Tm"
            yield f"{_set_colour(label.colour)} BT /Sans {em:.1f} Tf {place} <{text}> Tj ET"

    def finish(self, operators: str, size: tuple[float, float]) -> bytes:
        """The file, with a page of this size in points."""
        document, fonts = self._document, {}
        if self._codes:
            fonts["Sans"] = pdf_objects.add_font(document, "".join(self._codes))
        resources = {"Font": fonts, "XObject": self._images, "ExtGState": self._opacities}
        page = {
            "Type": "/Page",
            "Parent": document.pages.reference,
            "MediaBox": pydyf.Array([0, 0, *size]),
            "Contents": pdf_objects.add_stream(document, operators.encode()),
            "Resources": pydyf.Dictionary({k: pydyf.Dictionary(v) for k, v in resources.items()}),
        }
        document.add_page(pydyf.Dictionary(page))
        document.write(file := io.BytesIO(), version=b"1.4")  # pdfTeX warns of later ones
        return file.getvalue()
