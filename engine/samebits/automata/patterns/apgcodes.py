"""Catagolue's names for objects, such as xq4_153: strips of five rows, a letter for each column."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase, digits

from samebits.automata.patterns.pattern_files import placed
from samebits.automata.patterns.rle import Pattern
from samebits.base.errors import InputError

_LETTERS = digits + ascii_lowercase


def cells_of(strips: str) -> list[tuple[int, int]] | None:
    """The x and y of each cell, from what follows a name's prefix. None if that is no such text."""
    if not re.fullmatch("(?:y[0-9a-z]|[0-9a-xz])*", strips):
        return None
    cells, x, top = [], 0, 0
    for word in re.findall("y.|.", strips):
        if word == "z":
            x, top = 0, top + 5
        elif word[0] in "wxy":
            x += {"w": 2, "x": 3}.get(word) or 4 + _LETTERS.index(word[1])
        else:
            cells += [(x, top + row) for row in range(5) if _LETTERS.index(word) >> row & 1]
            x += 1
    return cells


def strips_of(cells: Iterable[Sequence[int]]) -> str:
    """The reverse of `cells_of`."""
    columns: dict[tuple[int, int], int] = defaultdict(int)
    for x, y in cells:
        columns[y // 5, x] |= 1 << y % 5
    text, strip, at = [], 0, 0
    for (own, x), bits in sorted(columns.items()):
        longest, gap = divmod(x - at * (own == strip), 39)
        blanks = ("", "0", "w", "x")[gap] if gap < 4 else "y" + _LETTERS[gap - 4]
        text.append("z" * (own - strip) + "yz" * longest + blanks + _LETTERS[bits])
        strip, at = own, x + 1
    return "".join(text)


def read(code: str) -> Pattern:
    """It is in Life, unless a scene gives a rule."""
    found = re.fullmatch(r"x[spq][0-9]{1,18}_(.+)", code.strip().lower())
    if (cells := cells_of(found[1]) if found else None) is None:
        raise InputError(
            f"{code[:80]!r} is not the apgcode of a still life, an oscillator or a ship of two "
            "states, such as xs4_33, xp2_7 and xq4_153"
        )
    own = placed(cells, None, "")
    return Pattern(own.runs, own.size)
