"""What a picture shows, as named parts, so that a failed check can say which of them changed.

Without a tolerance each part is a text, which is compared exactly. With one, colours and
coordinates are arrays of numbers.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from samebits.base.installation import digest
from samebits.images.png_files import OPAQUE, SIGNATURE, Png
from samebits.images.svg_files import HREF, embedded_file
from samebits.scenes.content.sketching import Part

_REGIONS = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)
_COORDINATES = re.compile(r"d|points|[cdfr]?[xy][12]?|r|width|height|viewBox|transform")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_MAX_TEXTS = 40
_MAX_LISTED_LENGTH = 120
"""Beyond these, only hashes are kept, so a message cannot quote what has changed."""


def png_parts(png: Png, tolerance: float) -> Iterator[Part]:
    """Yield the size, the colour space, and the pixels in each of nine regions."""
    yield "the size", f"{png.size[0]} by {png.size[1]}"
    yield "the colour space", png.colour_space
    for names, band in zip(_REGIONS, np.array_split(png.pixels(), 3), strict=True):
        for name, pixels in zip(names, np.array_split(band, 3, axis=1), strict=True):
            if pixels.size:
                summary = _as_numbers(pixels) if tolerance else _as_text(pixels)
                yield f"the pixels at the {name}", summary


def _as_text(pixels: NDArray[np.uint16]) -> str:
    mean = pixels.sum(axis=(0, 1), dtype=np.uint64) // (pixels.size // 4) >> 8
    return (
        f"mean colour #{bytes(mean.tolist()).hex()}; hash {digest(pixels.astype('<u2').tobytes())}"
    )


def _as_numbers(pixels: NDArray[np.uint16]) -> NDArray[np.float64]:
    """The channels from 1 to 2, and then a 0.

    A tolerance is a share of the values' size and range, so a dark or plain region would get none.
    """
    shares = pixels / OPAQUE
    shares[..., :3] *= shares[..., 3:]  # a faint pixel's colour counts for little
    return np.append(shares + 1, 0)


def svg_parts(root: Element, tolerance: float) -> Iterator[Part]:
    """Yield the texts, each attribute of each kind of element, and how the elements are nested."""
    elements = list(root.iter())
    texts = ["".join(each.itertext()) for each in elements if each.tag in ("text", "foreignObject")]
    yield "the number of elements", str(len(elements))
    yield from ((f"text {i + 1}", text) for i, text in enumerate(texts[:_MAX_TEXTS]))
    yield "the order of the elements", _hash([(each.tag, len(each)) for each in elements])
    yield "the text or the style sheets", _hash([(e.text or "", e.tail or "") for e in elements])
    yield from _attribute_parts(elements, tolerance)


def _hash(value: object) -> str:
    return f"hash {digest(json.dumps(value))}"


def _attribute_parts(elements: list[Element], tolerance: float) -> Iterator[Part]:
    words = defaultdict[str, list[tuple[int, str, str]]](list)
    numbers = defaultdict[str, list[float]](list)
    for index, element in enumerate(elements):
        for name, value in element.attrib.items():
            if name == "xmlns:xlink":
                continue
            place = f"the {'shape' if name in ('d', 'points') else name} of a <{element.tag}>"
            if name == HREF and (data := embedded_file(element)).startswith(SIGNATURE):
                value = _hash(list(png_parts(Png(data), 0)))
            elif tolerance and _COORDINATES.fullmatch(name):
                for role, number in _numbers(name, value):
                    numbers[f"{place}, {role}"].append(number)
                value = _NUMBER.sub("0", value)
            words[place].append((index, name, value))
    for place, values in ((place, np.array(found)) for place, found in numbers.items()):
        # What is tiny beside the rest would be taken for data that span many decades.
        yield place, np.where(abs(values) < tolerance * abs(values).max(), 0, values)
    for place, found in words.items():
        listed = "; ".join(sorted({value for _, _, value in found}))
        yield place, f"{listed}; " * (len(listed) <= _MAX_LISTED_LENGTH) + _hash(found)


def _numbers(name: str, value: str) -> Iterator[tuple[str, float]]:
    """Yield the numbers in an attribute, each with its role, such as a function of a transform.

    Roles are kept apart, since a tolerance that suits a shift would hide any change of scale.
    """
    if name != "transform":
        yield from (("numbers", float(number)) for number in _NUMBER.findall(value))
        return
    for function, arguments in re.findall(r"([a-zA-Z]*) ?\(([^)]*)\)", value):
        for i, number in enumerate(_NUMBER.findall(arguments)):
            is_shift = function == "translate" or i >= {"matrix": 4, "rotate": 1}.get(function, 9)
            yield "translate" if is_shift else function, float(number)
