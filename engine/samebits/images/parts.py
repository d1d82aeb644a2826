"""What a picture shows, as named parts, so that a failed check can say which of them changed.

Without a tolerance each part is a text, which is compared exactly. With one, colours and
coordinates are arrays of numbers.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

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


def png_parts(png: Png, is_exact: bool) -> Iterator[Part]:
    """Yield the size, the colour space, and the pixels in each of nine regions."""
    yield "the size", f"{png.size[0]} by {png.size[1]}"
    yield "the colour space", png.colour_space
    for names, band in zip(_REGIONS, np.array_split(png.pixels(), 3), strict=True):
        for name, pixels in zip(names, np.array_split(band, 3, axis=1), strict=True):
            if is_exact:
                yield f"the pixels at the {name}", digest(pixels.astype("<u2").tobytes())
            elif pixels.size:
                shares = pixels / OPAQUE
                shares[..., :3] *= shares[..., 3:]  # a faint pixel's colour counts for little
                yield f"the pixels at the {name}", shares


def svg_parts(root: Element, is_exact: bool) -> Iterator[Part]:
    """Yield the texts, each attribute of each kind of element, and how the elements are nested."""
    elements = list(root.iter())
    texts = ["".join(each.itertext()) for each in elements if each.tag in ("text", "foreignObject")]
    yield from ((f"text {i + 1}", text) for i, text in enumerate(texts[:_MAX_TEXTS]))
    yield "the number of elements", str(len(elements))
    words, numbers = defaultdict[str, list[str]](list), defaultdict[str, list[float]](list)
    for index, element in enumerate(elements):
        words["the order of the elements"] += element.tag, str(len(element))
        words["the text and the style sheets"] += element.text or "", element.tail or ""
        for name, value in element.attrib.items():
            place = f"the {'shape' if name in ('d', 'points') else name} of a <{element.tag}>"
            if name == HREF and (data := embedded_file(element)).startswith(SIGNATURE):
                value = repr(list(png_parts(Png(data), is_exact=True)))
            elif not is_exact and _COORDINATES.fullmatch(name):
                for detail, number in _numbers(name, value):
                    numbers[place + detail].append(number)
                value = _NUMBER.sub("0", value)
            if not name.startswith("xmlns:"):
                words[place] += str(index), name, value
    yield from ((f"{place}, in numbers", np.array(found)) for place, found in numbers.items())
    yield from ((place, digest("\0".join(found))) for place, found in words.items())


def _numbers(name: str, value: str) -> Iterator[tuple[str, float]]:
    """Yield the numbers in an attribute, each with its role if it is in a transform.

    Roles are kept apart, since a tolerance that suits a shift would hide any change of scale.
    """
    if name != "transform":
        yield from (("", float(number)) for number in _NUMBER.findall(value))
        return
    for function, arguments in re.findall(r"([a-zA-Z]*) ?\(([^)]*)\)", value):
        for i, number in enumerate(_NUMBER.findall(arguments)):
            is_shift = function == "translate" or i >= {"matrix": 4, "rotate": 1}.get(function, 9)
            yield f", {'translate' if is_shift else function}", float(number)
