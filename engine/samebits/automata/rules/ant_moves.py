"""The turns that ants and turmites can make."""

import re

from samebits.automata.rules.forms import U_TURN
from samebits.base.errors import unknown_name

TURNS = {"L": -1, "R": 1, "L2": -2, "R2": 2, "N": 0, "U": U_TURN}
"""Each turn, as the number of the cell's sides to the right of straight ahead."""


def normalise_turn(text: str) -> str:
    """Return the canonical name of a turn, which is a key of `TURNS`. L1 and R1 become L and R."""
    name = re.sub("^([LR])1$", r"\1", text)
    if name not in TURNS:
        raise unknown_name("turn", text, TURNS)
    return name
