"""The turns of ants and turmites."""

import re

from samebits.automata.rules.forms import U_TURN
from samebits.base.errors import unknown

TURNS = {"L": -1, "R": 1, "L2": -2, "R2": 2, "N": 0, "U": U_TURN}


def turn_named(written: str) -> str:
    """The one spelling of a turn."""
    name = re.sub("^([LR])1$", r"\1", written)
    if name not in TURNS:
        raise unknown("turn", written, TURNS)
    return name
