"""A PNG inside a PDF or an SVG, with every pixel as it was. Sizes are in points."""

import base64
import io

import numpy as np
import pydyf
from numpy.typing import NDArray

from samebits.base.errors import InputError
from samebits.drawing.vector.pdf_objects import add_stream
from samebits.images.png_files import OPAQUE, Png


def as_svg(png: Png, width: float) -> str:
    """An SVG that holds the PNG file."""
    columns, rows = png.size
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:.7g}pt" height="{width * rows / columns:.7g}pt" '
        f'viewBox="0 0 {columns} {rows}"><image width="{columns}" height="{rows}" '
        f'xlink:href="data:image/png;base64,{base64.b64encode(png.copy()).decode()}"/></svg>\n'
    )


def as_pdf(png: Png, width: float) -> bytes:
    """A PDF of one page that the picture fills, with any transparency as a soft mask."""
    document, pixels = pydyf.PDF(), png.pixels()
    height, entries = width * png.size[1] / png.size[0], {}
    if (pixels[..., 3] != OPAQUE).any():
        entries["SMask"] = _add_bitmap(document, pixels[..., 3:], "/DeviceGray")
    picture = _add_bitmap(document, pixels[..., :3], _colour_space(document, png), **entries)
    page = {
        "Type": "/Page",
        "Parent": document.pages.reference,
        "MediaBox": pydyf.Array([0, 0, width, height]),
        "Contents": add_stream(document, b"%f 0 0 %f 0 0 cm /Picture Do" % (width, height)),
        "Resources": pydyf.Dictionary({"XObject": pydyf.Dictionary({"Picture": picture})}),
    }
    document.add_page(pydyf.Dictionary(page))
    version = b"1.5" if _is_deep(pixels) else b"1.4"  # 16 bits need the later one
    document.write(file := io.BytesIO(), version=version)
    return file.getvalue()


def _colour_space(document: pydyf.PDF, png: Png) -> object:
    if png.colour_space == "sRGB":
        return "/DeviceRGB"
    if not (profile := png.rgb_profile()):
        raise InputError(
            "a PDF cannot keep this PNG's colours, as they are neither sRGB nor in an RGB profile. "
            "Have the tool write sRGB"
        )
    return pydyf.Array(["/ICCBased", add_stream(document, profile, N=3)])


def _is_deep(samples: NDArray[np.uint16]) -> bool:
    return bool((samples >> 8 != samples & 0xFF).any())


def _add_bitmap(
    document: pydyf.PDF, samples: NDArray[np.uint16], space: object, **entries: object
) -> bytes:
    """Add an image of shape (height, width, channels), with 8 bits a sample if those suffice."""
    kind = np.dtype(">u2" if _is_deep(samples) else "u1")
    entries |= {"Type": "/XObject", "Subtype": "/Image", "ColorSpace": space}
    entries |= {"Width": samples.shape[1], "Height": samples.shape[0]}
    data = samples.astype(kind).tobytes()
    return add_stream(document, data, BitsPerComponent=8 * kind.itemsize, **entries)
