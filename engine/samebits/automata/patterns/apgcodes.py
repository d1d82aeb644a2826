"""Apgcodes, which are Catagolue's names for objects, such as xq4_153 for the glider.

After the prefix comes the extended Wechsler format. The pattern is cut into strips of five rows,
separated by z. Each column of a strip is one digit from 0 to v, whose low bit is the top row. w and
x are two and three empty columns, and y with a digit from 0 to z is 4 to 39 of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase, digits

from samebits.automata.patterns.pattern_files import from_cells
from samebits.automata.patterns.rle import Pattern
from samebits.base.errors import InputError

_LETTERS = digits + ascii_lowercase
_STRIP_ROWS, _MIN_Y_GAP, _MAX_Y_GAP = 5, 4, 39


def decode_wechsler(strips: str) -> list[tuple[int, int]] | None:
    """The x and y of each live cell, from the text after a code's prefix. None if it is invalid."""
    if not re.fullmatch("(?:y[0-9a-z]|[0-9a-xz])*", strips):
        return None
    cells, x, top = [], 0, 0
    for word in re.findall("y.|.", strips):
        if word == "z":
            x, top = 0, top + _STRIP_ROWS
        elif word[0] in "wxy":
            x += {"w": 2, "x": 3}.get(word) or _MIN_Y_GAP + _LETTERS.index(word[1])
        else:
            cells += [(x, top + y) for y in range(_STRIP_ROWS) if _LETTERS.index(word) >> y & 1]
            x += 1
    return cells


def encode_wechsler(cells: Iterable[Sequence[int]]) -> str:
    """The text after a code's prefix, from the x and y of each live cell, none negative."""
    columns: dict[tuple[int, int], int] = defaultdict(int)
    for x, y in cells:
        columns[y // _STRIP_ROWS, x] |= 1 << (y % _STRIP_ROWS)
    text, last_strip, next_x = [], 0, 0
    for (strip, x), bits in sorted(columns.items()):
        long_gaps, gap = divmod(x - next_x * (strip == last_strip), _MAX_Y_GAP)
        blanks = ("", "0", "w", "x")[gap] if gap < _MIN_Y_GAP else "y" + _LETTERS[gap - _MIN_Y_GAP]
        text.append("z" * (strip - last_strip) + "yz" * long_gaps + blanks + _LETTERS[bits])
        last_strip, next_x = strip, x + 1
    return "".join(text)


def read(code: str) -> Pattern:
    """The pattern that an apgcode names. A code gives no rule, so the pattern has none."""
    found = re.fullmatch(r"x[spq][0-9]{1,18}_(.+)", code.strip().lower())
    if (cells := decode_wechsler(found[1]) if found else None) is None:
        kinds = "a still life, an oscillator or a ship of two states"
        examples = "xs4_33, xp2_7 and xq4_153"
        raise InputError(f"{code[:80]!r} is not the apgcode of {kinds}, such as {examples}")
    pattern = from_cells(cells, None, "")
    return Pattern(pattern.runs, pattern.size)
