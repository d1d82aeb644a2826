"""WireWorld (Silverman, 1987): electron heads (1) and tails (2) run along wires (3)."""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, Counts

_COLOURS = {1: 0x14284B, 2: 0x56B4E9, 3: 0xE69F00}
_WIRE = bytes(1 if heads in (1, 2) else 3 for heads in sorted(EVERY))
_TABLE = (*(bytes([new]) * len(EVERY) for new in (0, 2, 3)), _WIRE)
_NAME = "WireWorld"
_STATE_NAMES = "empty", "head", "tail", "wire"
_RULE = Rule(
    _NAME, Counts(_TABLE), 4, colours=_COLOURS, golly={"touch": _NAME}, state_names=_STATE_NAMES
)

FAMILY = Family(id="wireworld", examples=(_NAME,), parse={_NAME: _RULE}.get, names={_NAME: _NAME})
