"""The birth and survival notation that Life-like and Generations rules share."""

import re

from samebits.automata.rules.family import MAX_STATES, Rule
from samebits.automata.rules.forms import MAX_COUNT, Counts
from samebits.automata.rules.notation import squeezed
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.errors import InputError

_BORN, _STAY = r"(?P<born>[0-9,]*)", r"(?P<stay>[0-9,]*)"
_END = r"(?:(?:/[CG]?|[CG])(?P<states>[0-9]+))?(?P<suffix>[VH]?)"
_SPELLINGS = [
    re.compile(start + _END)
    for start in (f"B{_BORN}[/_]?S{_STAY}", f"S{_STAY}[/_]?B{_BORN}", f"{_STAY}/{_BORN}")
]


def parse(text: str) -> Rule | None:
    """A rule with any number of states."""
    compact = squeezed(text)
    match = next(filter(None, (spelling.fullmatch(compact) for spelling in _SPELLINGS)), None)
    if match is None or _has_hensels_c(text):
        return None
    born, stay = (_counts(match[half], "," in text) for half in ("born", "stay"))
    states = state_count(int(match["states"] or 2))
    counts = range(MAX_COUNT + 1)
    table = (
        bytes(n in born for n in counts),
        bytes(1 if n in stay else 2 % states for n in counts),
        *(bytes([(state + 1) % states]) * len(counts) for state in range(2, states)),
    )
    wide = max(born + stay, default=0) > 9
    notation = f"B{_written(born, wide)}/S{_written(stay, wide)}"
    return Rule(
        notation if states == 2 else f"{notation}/C{states}",
        Counts(table),
        states,
        neighbours="edge" if match["suffix"] == "V" else None,
        tilings=("hex",) * (match["suffix"] == "H"),
        look="fading",
        golly=_golly(born, stay, states) if match["suffix"] != "H" else {},
    )


def state_count(states: int) -> int:
    if not 2 <= states <= MAX_STATES:
        raise InputError(f"a rule has 2 to {MAX_STATES} states, not {states}")
    return states


def _has_hensels_c(text: str) -> bool:
    """In B3/S23c4 the c is an isotropic rule's letter, and in B3S23C4 it gives the states."""
    compact = squeezed(text)
    if "," in text or not re.search("[1-7]C[0-8]+$", compact):
        return False
    if text.isupper() and "/" not in text:
        return False
    if "c" in text and not text.islower():
        return True
    raise InputError(
        f"the C in {text!r} could give the states or be Hensel's letter. "
        "Write /C for states, as in B2/S345/C4, or a small c among capitals, as in B3/S23c4"
    )


def _counts(half: str, commas_anywhere: bool) -> list[int]:
    items = [item for item in half.split(",") if item] if "," in half else list(half)
    if re.fullmatch("1[0-9]", half):
        # Digits that don't rise, and commas in the other half, each hint at one count.
        hints = (half in ("10", "11")) + commas_anywhere
        if hints == 1:
            raise InputError(
                f"{half} could be one count or two: write '{half},' for one, "
                f"or '{half[0]},{half[1]}' for two"
            )
        if hints == 2:
            items = [half]
    counts = sorted({int(item) for item in items})
    if counts and counts[-1] > MAX_COUNT:
        raise InputError(f"a count of neighbours is at most {MAX_COUNT}, not {counts[-1]}")
    return counts


def _written(counts: list[int], wide: bool) -> str:
    lone = len(counts) == 1 and counts[0] > 9
    return ("," if wide else "").join(map(str, counts)) + "," * lone


def _golly(born: list[int], stay: list[int], states: int) -> dict[Neighbourhood, str]:
    if 0 in born:  # Golly runs another rule in its place, one that does not flash
        return {}

    def up_to(most: int) -> str:
        b, s = ("".join(str(n) for n in counts if n <= most) for counts in (born, stay))
        return f"B{b}/S{s}" if states == 2 else f"{s}/{b}/{states}"

    return {"touch": up_to(8), "edge": up_to(4) + "V"}
