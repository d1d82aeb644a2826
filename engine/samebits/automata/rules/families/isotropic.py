"""Non-totalistic rules on squares, in Hensel's notation ("B2-a/S12") or as a MAP string.

These rules depend on where the live neighbours are. An arrangement is a byte in which bit k says
that neighbour k is alive. Both notations are read into `classes`: for each of the 256 arrangements,
a byte with the flags BIRTH and SURVIVAL.
"""

import base64
import re
from dataclasses import replace
from functools import cache
from itertools import product

from samebits.automata.rules.birth_survival import match_halves
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import BIRTH, SURVIVAL, by_arrangement
from samebits.automata.rules.notation import compact_upper, read_states
from samebits.base.errors import InputError, unknown_name

_LETTERS = (
    "",
    "c1 e0",
    "a01 c13 e02 i04 k03 n15",
    "a012 c135 e024 i017 j016 k025 n013 q015 r014 y035",
    "a0123 c1357 e0246 i0134 j0146 k0136 n0137 q0125 r0124 t0147 w0156 y0135 z0145",
)
"""For counts 0 to 4, each Hensel letter followed by the live neighbours of one example."""
_HALF, _END = "(?:[0-8]-?[ACEIJKNQRTWYZ]*)*", "(?:/[CG]?(?P<states>[0-9]+))?"
_MOORE, _VON_NEUMANN = (7, 0, 1, 6, 8, 2, 5, 4, 3), (0, 6, 8, 2, 4)
_HEXAGON, _MIRRORED_HEXAGON = (7, 0, 6, 8, 2, 4, 3), (4, 3, 6, 8, 2, 7, 0)
_MAP_SLOTS = {86: _MOORE, 22: _HEXAGON, 6: _VON_NEUMANN}
"""By a MAP's length, the cells that make up an index into its table, highest bit first."""


@cache
def _hensel_names() -> list[str]:
    """Return the name of each of the 256 arrangements, such as "2a".

    Rotations and reflections share a name, and a count above 4 takes the letter of its complement.
    """
    names = ["0", *[""] * 254, "8"]
    for count, letters in enumerate(_LETTERS):
        for letter, *slots in map(list, letters.split()):
            for sign, turn in product((1, -1), (0, 2, 4, 6)):
                bits = sum(1 << (sign * int(slot) + turn) % 8 for slot in slots)
                names[bits] = f"{count}{letter}"
                if count < 4:
                    names[255 - bits] = f"{8 - count}{letter}"
    return names


def _letters_of(count: str) -> set[str]:
    return {name[1:] for name in _hensel_names() if name[0] == count}


def _parse_half(text: str) -> set[str]:
    """Return the names that the birth or the survival half of a rule includes."""
    chosen = set()
    for count, minus, letters in re.findall("([0-8])(-?)([a-z]*)", text.lower()):
        available = _letters_of(count)
        if unknown := [letter for letter in letters if letter not in available]:
            valid = sorted(available - {""}) or ["none"]
            raise unknown_name(f"letter after {count}", unknown[0], valid)
        wanted = available - set(letters) if minus or not letters else set(letters)
        chosen |= {count + letter for letter in wanted}
    return chosen


def _format_half(chosen: set[str]) -> str:
    """Write one half of a rule, listing each count's letters or, if shorter, those it lacks."""
    text = ""
    for count in sorted({name[0] for name in chosen}):
        has = {name[1:] for name in chosen if name[0] == count}
        lacks = "".join(sorted(_letters_of(count) - has))
        text += count + (lacks and min("".join(sorted(has)), "-" + lacks, key=len))
    return text


def _map_index(bits: int, slots: tuple[int, ...]) -> int:
    """Return the position in a MAP's table of a neighbourhood, given as 9 bits."""
    return sum((bits >> slot & 1) << k for k, slot in enumerate(reversed(slots)))


def _decode_map(data: bytes, slots: tuple[int, ...]) -> bytes:
    """Convert a MAP's table of bits to classes."""
    indices = (_map_index(bits, slots) for bits in range(512))
    alive = [data[i // 8] >> (7 - i % 8) & 1 for i in indices]
    return bytes(BIRTH * alive[i] + SURVIVAL * alive[256 + i] for i in range(256))


def _parse_map(text: str) -> Rule | str:
    """Parse the base64 after MAP. Its length tells which neighbourhood the table is for."""
    for length, slots in _MAP_SLOTS.items():
        if match := re.fullmatch(f"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/[CcGg]?([0-9]+))?", text):
            data = base64.b64decode(match[1] + "==")
            rule = _make_rule(classes := _decode_map(data, slots), read_states(match[2] or 2))
            # With two states, Golly 3.3 runs the mirror image of what its manual describes.
            mirrored = slots == _HEXAGON and classes != _decode_map(data, _MIRRORED_HEXAGON)
            if mirrored and isinstance(rule, Rule) and not match[2]:
                return replace(rule, golly={})
            return rule
    raise InputError(f"MAP is followed by 86, 22 or 6 characters of base64, not {text[:90]!r}")


def _format_map(classes: bytes) -> str:
    alive = (bits for bits in range(512) if classes[bits % 256] & (BIRTH, SURVIVAL)[bits // 256])
    number = sum(1 << (511 - _map_index(bits, _MOORE)) for bits in alive)
    return "MAP" + base64.b64encode(number.to_bytes(64)).decode().rstrip("=")


def _make_rule(classes: bytes, states: int) -> Rule | str:
    """Return the rule, spelt in Hensel's notation if it is isotropic and as a MAP if not.

    For a totalistic rule this returns only the B/S notation, which another family then reads.
    """
    pairs = set(zip(_hensel_names(), classes, strict=True))
    if len(pairs) == len(set(_hensel_names())):
        b, s = (_format_half({n for n, c in pairs if c & bit}) for bit in (BIRTH, SURVIVAL))
        notation, golly = f"B{b}/S{s}", f"B{b}/S{s}" if states == 2 else f"{s}/{b}"
    else:
        notation = golly = _format_map(classes)
    if states > 2:
        notation, golly = f"{notation}/C{states}", f"{golly}/{states}"
    if re.fullmatch("[BSC/0-9]*", notation):
        return notation
    form = by_arrangement(classes, states)
    rule = Rule(notation, form, states, tilings=("square",), look="fading")
    return rule if classes[0] & BIRTH else replace(rule, golly={"touch": golly})


def format_classes(classes: bytes, states: int) -> str:
    """Return the canonical notation of the rule that has these classes and this many states."""
    rule = _make_rule(classes, states)
    return rule if isinstance(rule, str) else rule.notation


def _parse(text: str) -> Rule | str | None:
    if compact_upper(text).startswith("MAP"):
        return _parse_map("".join(text.split())[3:])
    match = match_halves(text, _HALF, _END, slash="/_")
    if match is None or not re.search("[^0-9]", match["born"] + match["stay"]):
        return None
    born, stay = _parse_half(match["born"]), _parse_half(match["stay"])
    classes = bytes(BIRTH * (name in born) + SURVIVAL * (name in stay) for name in _hensel_names())
    return _make_rule(classes, read_states(match["states"] or 2))


_EXAMPLES = "B2-a/S12", "B2cek3inqy4ajrtw5-ky/S1e2-n3ajr4-iqz6ak/C5", "MAPWpYzzA"
_NAMES = {
    "Just Friends": "B2-a/S12",
    "tlife": "B3/S2-i34q",
    "Snowflakes": "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
}
FAMILY = Family(
    id="isotropic", examples=_EXAMPLES, parse=_parse, neighbourhoods=("touch",), names=_NAMES
)
