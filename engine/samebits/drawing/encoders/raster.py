"""Encoding and decoding PNG, APNG, WebP and GIF files, with a text such as a scene embedded."""

import io
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import ExifTags, Image, ImageSequence, PngImagePlugin, UnidentifiedImageError

from samebits.base.errors import InputError, MismatchError
from samebits.drawing.frames import Frame, Timeline
lazy from samebits.drawing.encoders import indexing_kernels, webp

_KEYWORD = "samebits"
_LONGEST_APNG_MS = 60_000
_DECODING_ERRORS = OSError, EOFError, SyntaxError, ValueError, IndexError, struct.error
"""What Pillow raises for a damaged file."""
MAX_TEXT = 60 << 20
"""Pillow reads at most 64 MiB of text from a PNG."""


class Describe(Protocol):
    """A function that gives the text which a file is to carry."""

    def __call__(self, picture_hash: str, encoded_hash: str | None = None, /) -> str:
        """`encoded_hash` covers what the picture hash leaves out: fonts, or encoded video."""


class Picture(NamedTuple):
    """An encoded file, the hash of what it shows, and that hash without the timing."""

    data: bytes
    hash: str
    pixels_hash: str


def encode(
    kind: str,
    frames: Iterable[Frame],
    describe: Describe,
    threads: int,
    indexed: bool = True,
    dpi: float | None = None,
) -> Picture:
    """Encode frames as a png, apng, webp or gif, and check that the file decodes to them again.

    `describe` must give ASCII. Without `indexed`, a PNG gets no palette, which spares loading the
    kernel that looks for one. A GIF needs `indexed`. Only a PNG or an APNG records `dpi`.
    """
    timeline = Timeline(frames)

    def text() -> str:
        if len(described := describe(timeline.hash())) > MAX_TEXT:
            raise InputError(f"a picture can carry a scene of at most {MAX_TEXT >> 20} MiB")
        return described

    if kind == "webp":
        data = webp.encode(timeline, text, threads)
    else:
        data = _encode_with_pillow(kind == "gif", list(timeline), text(), indexed, dpi)
        if Timeline(decode(data)).hash() != timeline.hash():
            raise MismatchError(f"the {kind} encoder did not keep the pixels and their timing")
    return Picture(data, timeline.hash(), timeline.pixels_hash())


def with_few_colours(frames: list[Frame]) -> Iterator[Frame]:
    """Yield opaque frames in the nearest of 256 colours that they share, as a GIF needs."""
    sample = np.vstack([frame.pixels[..., :3] for frame in frames[:: len(frames) // 8 + 1]])
    palette = Image.fromarray(sample).quantize(256, Image.Quantize.MAXCOVERAGE)
    colours = np.array(palette.getpalette(), np.int32).reshape(-1, 3)
    for pixels, ms in frames:
        words, places = np.unique(pixels.view(np.uint32), return_inverse=True)
        wanted = words.view(np.uint8).reshape(-1, 4)
        nearest = (
            (colours**2).sum(axis=1) - 2 * wanted[:, :3].astype(np.int32) @ colours.T
        ).argmin(axis=1)
        wanted[:, :3] = colours[nearest]
        yield Frame(wanted[places.reshape(pixels.shape[:2])], ms)


def _split_long_frames(frames: list[Frame]) -> Iterator[Frame]:
    """Repeat each frame that lasts too long for APNG, whose durations have 16-bit numerators."""
    for pixels, ms in frames:
        for shown in range(0, ms, _LONGEST_APNG_MS):
            yield Frame(pixels, min(ms - shown, _LONGEST_APNG_MS))


def _encode_with_pillow(
    gif: bool, frames: list[Frame], text: str, indexed: bool, dpi: float | None
) -> bytes:
    """Encode a GIF, or else a PNG, which is animated if there are several frames."""
    if len(frames) > 1 and not gif:
        frames = list(_split_long_frames(frames))
    paletted = None
    if indexed:
        paletted = indexing_kernels.index_colours([frame.pixels for frame in frames])
    if paletted:
        images = [Image.fromarray(indices) for indices in paletted[0]]
        for image in images:
            image.putpalette(paletted[1])
    elif gif:
        raise InputError("a GIF holds 256 colours and this needs more: use fewer states, or WebP")
    else:
        images = [Image.fromarray(frame.pixels).convert("RGB") for frame in frames]
    options: dict[str, Any] = {"format": "GIF", "comment": text, "optimize": False}
    if not gif:
        options = {"format": "PNG", "pnginfo": PngImagePlugin.PngInfo(), "compress_level": 4}
        options["pnginfo"].add_text(_KEYWORD, text)
        options["dpi"] = dpi and (dpi, dpi)
    if len(frames) > 1:
        durations = [frame.ms for frame in frames]
        options.update(save_all=True, append_images=images[1:], duration=durations, loop=0)
    file = io.BytesIO()
    images[0].save(file, **options)
    return file.getvalue()


@contextmanager
def _open_image(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "WEBP", "GIF")) as image:
            yield image
    except UnidentifiedImageError:
        raise InputError("this is not a whole PNG, WebP or GIF picture") from None
    except (*_DECODING_ERRORS, Image.DecompressionBombError) as error:
        raise InputError(f"the picture is damaged: {error}") from None


def extract_text(data: bytes) -> str:
    """Return the text that `encode` embedded in a file, or "" if there is none."""
    with _open_image(data) as image:
        if image.format == "WEBP":
            return str(image.getexif().get(ExifTags.Base.ImageDescription, ""))
        if image.format == "GIF":
            return str(image.info.get("comment", b""), "latin-1")
        return str(image.info.get(_KEYWORD, ""))


def decode(data: bytes) -> Iterator[Frame]:
    """Yield the frames of a PNG, APNG, WebP or GIF file."""
    with _open_image(data) as image:
        for frame in ImageSequence.Iterator(image):
            is_deep = frame.mode == "I;16"  # which `convert` would clip, and not scale
            shown = Image.fromarray((np.asarray(frame) >> 8).astype(np.uint8)) if is_deep else frame
            pixels = np.asarray(shown.convert("RGBA"))
            yield Frame(pixels, round(frame.info.get("duration", 0)))
