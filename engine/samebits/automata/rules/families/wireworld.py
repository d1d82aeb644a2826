"""WireWorld (Silverman, 1987): electron heads (1) and tails (2) run along wires (3)."""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, Counts

_COLOURS = {1: 0x14284B, 2: 0x56B4E9, 3: 0xE69F00}


def _parse(text: str) -> Rule | None:
    if text != "WireWorld":
        return None
    wire = bytes(1 if heads in (1, 2) else 3 for heads in sorted(EVERY))
    table = (*(bytes([new]) * len(EVERY) for new in (0, 2, 3)), wire)
    return Rule(text, Counts(table), 4, colours=_COLOURS, golly={"touch": text})


FAMILY = Family(
    id="wireworld",
    version=1,
    examples=("WireWorld",),
    parse=_parse,
    names={"WireWorld": "WireWorld"},
)
