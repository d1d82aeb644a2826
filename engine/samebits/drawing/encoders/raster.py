"""Encoding and decoding PNG, APNG, WebP and GIF files, with a text such as a scene embedded."""

import io
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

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
Describe = Callable[[str], str]
"""A function from a picture's hash to the text that its file is to carry."""


class Picture(NamedTuple):
    """An encoded file, the hash of what it shows, and that hash without the timing."""

    data: bytes
    hash: str
    pixels_hash: str


def encode(
    kind: str, frames: Iterable[Frame], describe: Describe, threads: int, indexed: bool = True
) -> Picture:
    """Encode frames as a png, apng, webp or gif, and check that the file decodes to them again.

    `describe` must give ASCII. Without `indexed`, a PNG gets no palette, which spares loading the
    kernel that looks for one. A GIF needs `indexed`.
    """
    timeline = Timeline(frames)

    def text() -> str:
        if len(described := describe(timeline.hash())) > MAX_TEXT:
            raise InputError(f"a picture can carry a scene of at most {MAX_TEXT >> 20} MiB")
        return described

    if kind == "webp":
        data = webp.encode(timeline, text, threads)
    else:
        data = _encode_with_pillow(kind == "gif", list(timeline), text(), indexed)
        if Timeline(decode(data)).hash() != timeline.hash():
            raise MismatchError(f"the {kind} encoder did not keep the pixels and their timing")
    return Picture(data, timeline.hash(), timeline.pixels_hash())


def _split_long_frames(frames: list[Frame]) -> Iterator[Frame]:
    """Repeat each frame that lasts too long for APNG, whose durations have 16-bit numerators."""
    for pixels, ms in frames:
        for shown in range(0, ms, _LONGEST_APNG_MS):
            yield Frame(pixels, min(ms - shown, _LONGEST_APNG_MS))


def _encode_with_pillow(gif: bool, frames: list[Frame], text: str, indexed: bool) -> bytes:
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
