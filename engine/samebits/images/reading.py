"""Turning a picture file into a result: its content for the pin, and the copy to publish."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from samebits.base import files
from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.drawing.encoders import raster, svg
from samebits.drawing.frames import Frame, Timeline
from samebits.drawing.sizes import CSS_DPI, POINTS_PER_INCH
from samebits.images.keys import ImageScene
from samebits.images.parts import png_parts, svg_parts
from samebits.images.png_files import SIGNATURE, Png
from samebits.images.svg_files import read_svg, size_of
from samebits.scenes.content.sketching import Part, as_content, sketch_parts
from samebits.scenes.figures.figure_files import describer
from samebits.scenes.figures.stored_pictures import StoredRenderer, content_record
from samebits.scenes.formats import kind_of
from samebits.scenes.keys import Record
from samebits.scenes.results import Pictures, Result
lazy from samebits.drawing.encoders import pdf
lazy from samebits.images import converting

type _Read = tuple[Record, tuple[int, int], dict[str, bytes]]
"""A picture's record, its size in pixels, and the files to publish by their endings."""
MAX_BYTES = 64 << 20
_OTHER_FILES = {
    SIGNATURE: "a PNG",
    b"\xff\xd8\xff": "a JPEG",
    b"%PDF": "a PDF",
    b"GIF8": "a GIF",
    b"\x1f\x8b": "compressed with gzip",
    b"version https://git-lfs": "a pointer of Git LFS (run `git lfs pull`)",
}
"""How files begin that may be taken for a PNG or an SVG."""


def read_image(scene: ImageScene, path: Path) -> Result:
    """The result of a scene whose picture is at `path`."""
    read = _from_png if kind_of(path) == "png" else _from_svg
    record, size, published = read(scene, _read_file(path))
    if width := scene.figure.width:
        size = width, max(round(size[1] * width / size[0]), 1)
    label = re.sub(r"[^\w-]+", "-", path.stem)
    pictures = Pictures(size, published, labelled={label: size})
    return Result(record, {}, checkpoints={}, tolerances={}, pictures=pictures)


def _record_of(scene: ImageScene, parts: Iterable[Part]) -> Record:
    return content_record(as_content(sketch_parts(parts, scene.image.tolerance)))


def _from_png(scene: ImageScene, data: bytes) -> _Read:
    png, figure = Png(data), scene.figure
    record = _record_of(scene, png_parts(png, scene.image.tolerance))
    describe, shown = describer(scene, record), Timeline(raster.decode(png.copy())).hash()
    inches = figure.print.inches if figure.print else (figure.width or png.size[0]) / CSS_DPI
    dpi = figure.print.dpi_of(png.size[0]) if figure.print else None
    published = {"png": png.copy(describe(shown), dpi)}
    points = inches * POINTS_PER_INCH
    if "svg" in figure.extra_formats:
        published["svg"] = svg.encode(converting.as_svg(png, points), describe).data
    if "pdf" in figure.extra_formats:
        published["pdf"] = pdf.encode(converting.as_pdf(png, points), describe).data
    return record, png.size, published


def _from_svg(scene: ImageScene, data: bytes) -> _Read:
    root = read_svg(data)
    record, size = _record_of(scene, svg_parts(root, scene.image.tolerance)), size_of(root)
    drawing = ElementTree.tostring(root, "unicode") + "\n"
    if scene.figure.print:
        drawing = svg.with_width(drawing, scene.figure.print.inches * POINTS_PER_INCH)
    return record, size, {"svg": svg.encode(drawing, describer(scene, record)).data}


def _read_file(path: Path) -> bytes:
    """The bytes of a picture, unless it is missing, too large, or not what its ending says."""
    if not path.exists():
        raise InputError("there is no such file. If a rule makes it, run snakemake first")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a picture has at most {MAX_BYTES >> 20} MiB")
    if not (data := files.read(path)):
        raise InputError("the file is empty")
    other = next((name for start, name in _OTHER_FILES.items() if data.startswith(start)), None)
    if other != (_OTHER_FILES[SIGNATURE] if kind_of(path) == "png" else None):
        found = f"is {other}" if other else "is something else"
        raise InputError(f"its name ends in {path.suffix}, but it {found}")
    return data


class ImageRenderer(StoredRenderer):
    """The picture of an [image], with 8 bits for each channel."""

    def __init__(self, scene: ImageScene, result: Result) -> None:
        super().__init__(scene, result)
        self._png = result.pictures.files.get("png") if result.pictures else None

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The one frame."""
        if self._png is None:
            raise InputError("this picture is an SVG, so it has no pixels")
        return iter([Frame((Png(self._png).pixels() >> 8).astype(np.uint8))])
