"""Small, lossy copies of pictures, for galleries."""

import io
from pathlib import Path

lazy from PIL import Image

from samebits.base import checksums, installation

_BOX = 360, 270
"""A gallery's tile, in the pixels of a screen that has two for each of CSS's."""
_QUALITY = 45
_CODE = installation.files_digest([Path(__file__)])


def cached(picture: Path, entry: Path) -> bytes:
    """Return the thumbnail of a render's file, whose name is a hash of its contents."""
    key = installation.digest(picture.name, _CODE, installation.engine_key().libraries)
    stored: tuple[str, bytes] | None = checksums.load(entry, tuple[str, bytes])
    if stored is None or stored[0] != key:
        checksums.store(entry, stored := (key, _shrink(picture)))
    return stored[1]


def _shrink(picture: Path) -> bytes:
    with Image.open(picture) as image:
        is_deep = image.mode == "I;16"  # which `convert` would clip, and not scale
        small = (image.point(lambda level: level / 256) if is_deep else image).convert("RGBA")
    small.thumbnail(_BOX, Image.Resampling.LANCZOS)
    small.save(file := io.BytesIO(), "webp", quality=_QUALITY, method=2)
    return file.getvalue()
