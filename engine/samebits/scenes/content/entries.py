"""The summary of one part, and writing it in the form that comparing.py describes."""

import json
import math
from typing import NamedTuple

from samebits.base.installation import digest
from samebits.scenes.content import precision

MAX_TEXT_BYTES = 200
_START_LENGTH = 32
_NUMBER_BYTES = 25
"""The longest float, with a space."""
_TEXT_STEP = 40
_TEXT_FORMS = ("text", "long", precision.FORM)


class Sketch(NamedTuple):
    """The summary of one part. Two of them are equal if the parts were."""

    place: str
    form: str
    """One of the forms that comparing.py lists, other than "merged"."""
    exact: str
    """What may not change at all: the text, or an array's digest."""
    shape: tuple[int, ...] = ()
    numbers: tuple[float, ...] = ()
    allowed: float = 0
    """How far each of `numbers` may move."""
    unit: float = 0
    """What `allowed` would be for float64. Unlike `allowed`, it cannot jump with a last bit."""
    noise: float = 0
    """For recorded floats, the part of `allowed` that is for their last bits."""


def sketch_text(place: str, text: str) -> Sketch:
    """Keep a short text, or the digest and the start of a long one."""
    text = text.encode(errors="backslashreplace").decode()  # a lone surrogate is not valid TOML
    if len(text) <= MAX_TEXT_BYTES and stored_bytes(text) <= MAX_TEXT_BYTES:
        return Sketch(place, "text", text)
    return Sketch(place, "long", f"{digest(text)} {text[:_START_LENGTH]}")


def stored_bytes(text: str) -> int:
    """An upper limit on the size of a string in TOML, with its quotes."""
    if text.isascii() and text.isprintable():
        return len(text) + text.count('"') + text.count("\\") + 2
    return len(json.dumps(text, ensure_ascii=False).encode()) + 5 * text.count("\x7f")


def format_entry(sketch: Sketch) -> str:
    """The entry of a pin for one part."""
    if sketch.form in _TEXT_FORMS:
        return f"{sketch.form} {sketch.exact}"
    is_trimmed = sketch.shape and sketch.form != "each"
    numbers = [trim(number, sketch.allowed) if is_trimmed else number for number in sketch.numbers]
    words = [sketch.form, _format_shape(sketch), f"±{sketch.allowed:.3g}", *map(str, numbers)]
    return " ".join([*words, sketch.exact]).rstrip()


def entry_bytes(sketch: Sketch) -> int:
    """An upper limit on the size of an entry, which noise in its numbers does not change."""
    if sketch.form in _TEXT_FORMS:
        return (
            math.ceil((stored_bytes(sketch.exact) + len(sketch.form) + 1) / _TEXT_STEP) * _TEXT_STEP
        )
    fixed = len('"values  ±1.23e-100 "'.encode()) + len(_format_shape(sketch)) + len(sketch.exact)
    return fixed + _NUMBER_BYTES * len(sketch.numbers)


def trim(number: float, allowed: float) -> float:
    """Drop the digits that are far below what is allowed, which are noise in a diff."""
    return round(number, 3 - math.floor(math.log10(allowed))) + 0 if allowed else number


def _format_shape(sketch: Sketch) -> str:
    return "x".join(map(str, sketch.shape)) or "()"
