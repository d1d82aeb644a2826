"""Rules on squares that go by where the live neighbours are: Hensel's letters, and MAP."""

import base64
import re
from dataclasses import replace
from functools import cache

from samebits.automata.rules.birth_survival import state_count
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import BIRTH, SURVIVAL, by_arrangement
from samebits.automata.rules.notation import squeezed
from samebits.base.errors import InputError, unknown

_LETTERS = (
    "",
    "c1 e0",
    "a01 c13 e02 i04 k03 n15",
    "a012 c135 e024 i017 j016 k025 n013 q015 r014 y035",
    "a0123 c1357 e0246 i0134 j0146 k0136 n0137 q0125 r0124 t0147 w0156 y0135 z0145",
)
"""For each count, its letters, each with one set of live neighbours, clockwise from north."""
_HALF = "(?:[0-8]-?[ACEIJKNQRTWYZ]*)*"
_BORN, _STAY, _END = f"(?P<born>{_HALF})", f"(?P<stay>{_HALF})", "(?:/[CG]?(?P<states>[0-9]+))?"
_SPELLINGS = (f"B{_BORN}[/_]?S{_STAY}", f"S{_STAY}[/_]?B{_BORN}", f"{_STAY}[/_]{_BORN}")
_MAP_PLACES = {86: (7, 0, 1, 6, 8, 2, 5, 4, 3), 22: (7, 0, 6, 8, 2, 4, 3), 6: (0, 6, 8, 2, 4)}
"""By a MAP's length, the neighbours that it reads, the highest bit first. 8 is the cell."""
_MIRRORED_HEXAGON = (4, 3, 6, 8, 2, 7, 0)


@cache
def _names() -> list[str]:
    """The count and the letter of each of the 256 arrangements."""
    names = ["0", *[""] * 254, "8"]
    for count, letters in enumerate(_LETTERS):
        for letter, places in ((word[0], word[1:]) for word in letters.split()):
            for sign, turn in ((sign, turn) for sign in (1, -1) for turn in (0, 2, 4, 6)):
                bits = sum(1 << (sign * int(place) + turn) % 8 for place in places)
                names[bits] = f"{count}{letter}"
                if count < 4:
                    names[255 - bits] = f"{8 - count}{letter}"
    return names


def _letters_of(count: str) -> set[str]:
    return {name[1:] for name in _names() if name[0] == count}


def _read_half(text: str) -> set[str]:
    chosen = set()
    for count, minus, letters in re.findall("([0-8])(-?)([a-z]*)", text.lower()):
        known = _letters_of(count)
        for letter in letters:
            if letter not in known:
                raise unknown(f"letter after {count}", letter, sorted(known - {""}) or ["none"])
        wanted = known - set(letters) if minus or not letters else set(letters)
        chosen |= {count + letter for letter in wanted}
    return chosen


def _written_half(chosen: set[str]) -> str:
    """The shorter of each count's letters and the ones that it lacks."""
    text = ""
    for count in sorted({name[0] for name in chosen}):
        has = {name[1:] for name in chosen if name[0] == count}
        lacks = "".join(sorted(_letters_of(count) - has))
        text += count + (lacks and min("".join(sorted(has)), "-" + lacks, key=len))
    return text


def _map_index(bits: int, places: tuple[int, ...]) -> int:
    return sum((bits >> place & 1) << k for k, place in enumerate(reversed(places)))


def _classes(data: bytes, places: tuple[int, ...]) -> bytes:
    indices = (_map_index(bits, places) for bits in range(512))
    alive = [data[i // 8] >> (7 - i % 8) & 1 for i in indices]
    return bytes(alive[i] + 2 * alive[256 + i] for i in range(256))


def _from_map(text: str) -> Rule | str:
    for length, places in _MAP_PLACES.items():
        if match := re.fullmatch(f"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/[CcGg]?([0-9]+))?", text):
            data = base64.b64decode(match[1] + "==")
            rule = _rule(classes := _classes(data, places), state_count(int(match[2] or 2)))
            # With two states, Golly 3.3 runs the mirror image of what its manual describes.
            mirrored = length == 22 and classes != _classes(data, _MIRRORED_HEXAGON)
            return (
                replace(rule, golly={})
                if mirrored and isinstance(rule, Rule) and not match[2]
                else rule
            )
    raise InputError(f"MAP is followed by 86, 22 or 6 characters of base64, not {text[:90]!r}")


def _written_map(classes: bytes) -> str:
    alive = (bits for bits in range(512) if classes[bits % 256] >> bits // 256 & 1)
    number = sum(1 << 511 - _map_index(bits, _MAP_PLACES[86]) for bits in alive)
    return "MAP" + base64.b64encode(number.to_bytes(64)).decode().rstrip("=")


def _rule(classes: bytes, states: int) -> Rule | str:
    pairs = set(zip(_names(), classes, strict=True))
    if len(pairs) == len(set(_names())):
        b, s = (_written_half({n for n, c in pairs if c & bit}) for bit in (BIRTH, SURVIVAL))
        notation, golly = f"B{b}/S{s}", f"B{b}/S{s}" if states == 2 else f"{s}/{b}"
    else:
        notation = golly = _written_map(classes)
    if states > 2:
        notation, golly = f"{notation}/C{states}", f"{golly}/{states}"
    if re.fullmatch("[BSC/0-9]*", notation):
        return notation
    return Rule(
        notation,
        by_arrangement(classes, states),
        states,
        tilings=("square",),
        look="fading",
        golly={} if classes[0] & BIRTH else {"touch": golly},
    )


def notation_of(classes: bytes, states: int) -> str:
    rule = _rule(classes, states)
    return rule if isinstance(rule, str) else rule.notation


def _parse(text: str) -> Rule | str | None:
    compact = squeezed(text)
    if compact.startswith("MAP"):
        return _from_map("".join(text.split())[3:])
    match = next(filter(None, (re.fullmatch(start + _END, compact) for start in _SPELLINGS)), None)
    if match is None or not re.search("[^0-9]", match["born"] + match["stay"]):
        return None
    born, stay = _read_half(match["born"]), _read_half(match["stay"])
    classes = bytes(BIRTH * (name in born) + SURVIVAL * (name in stay) for name in _names())
    return _rule(classes, state_count(int(match["states"] or 2)))


FAMILY = Family(
    id="isotropic",
    version=1,
    examples=("B2-a/S12", "B2cek3inqy4ajrtw5-ky/S1e2-n3ajr4-iqz6ak/C5", "MAPWpYzzA"),
    parse=_parse,
    neighbourhoods=("touch",),
    names={
        "Just Friends": "B2-a/S12",
        "tlife": "B3/S2-i34q",
        "Snowflakes": "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
    },
)
