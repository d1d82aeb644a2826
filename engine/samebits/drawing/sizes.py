"""The default size of a picture, and the limits on it."""

from samebits.base.errors import InputError

DEFAULT_SIDE = 960
MAX_PICTURE_SIDE = 16383  # the most that WebP can hold
MAX_PIXELS = 1 << 26
MAX_VECTOR_CELLS = 1 << 21
POINTS_PER_INCH = 72
CSS_DPI = 96
PAGE_TEXT_PIXELS = 16
"""The size of a figure's text in a web page, in CSS pixels."""


def check_size(width: int, height: int) -> None:
    """Raise InputError if a side or the area of a picture is too large."""
    if max(width, height) > MAX_PICTURE_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"figure: a picture of {width} by {height} is past the limits of "
            f"{MAX_PICTURE_SIDE:,} a side and {MAX_PIXELS:,} pixels"
        )
