"""Catagolue's names for objects, such as xq4_153: strips of five rows, a letter for each column."""

import re
from string import ascii_lowercase, digits

from samebits.errors import InputError
from samebits.formats.pattern_files import placed
from samebits.formats.rle import Pattern

_LETTERS = digits + ascii_lowercase


def read(code: str) -> Pattern:
    """It is in Life, unless a scene gives a rule."""
    found = re.fullmatch(r"x[spq][0-9]{1,18}_((?:y[0-9a-z]|[0-9a-xz])+)", code.strip().lower())
    if not found:
        raise InputError(
            f"{code[:80]!r} is not the apgcode of a still life, an oscillator or a ship of two "
            "states, such as xs4_33, xp2_7 and xq4_153"
        )
    cells, x, top = [], 0, 0
    for word in re.findall("y.|.", found[1]):
        if word == "z":
            x, top = 0, top + 5
        elif word[0] in "wxy":
            x += {"w": 2, "x": 3}.get(word) or 4 + _LETTERS.index(word[1])
        else:
            cells += [(x, top + row) for row in range(5) if _LETTERS.index(word) >> row & 1]
            x += 1
    own = placed(cells, None, "")
    return Pattern(own.runs, own.size)
