"""Langton's ant and its kin: on colour c, turn by letter c, paint the next colour and move."""

import re

from samebits.errors import InputError, unknown
from samebits.rules.family import MAX_STATES, Family, Rule
from samebits.rules.forms import U_TURN, Walk

_TURNS = {"L": -1, "R": 1, "L2": -2, "R2": 2, "N": 0, "U": U_TURN}


def _parse(text: str) -> Rule | None:
    if not text.startswith("ANT"):
        return None
    letters = re.findall(".[0-9]*", re.sub("([LR])1(?![0-9])", r"\1", text.removeprefix("ANT")))
    for letter in letters:
        if letter not in _TURNS:
            raise unknown("turn", letter, _TURNS)
    colours = len(letters)
    if not 2 <= colours <= MAX_STATES:
        raise InputError(f"an ant has 2 to {MAX_STATES} turns, as in 'Ant RL', not {colours}")
    row = tuple(((c + 1) % colours, _TURNS[letter], 0) for c, letter in enumerate(letters))
    return Rule("Ant " + "".join(letters), Walk((row,)), colours)


FAMILY = Family(
    id="ant",
    version=1,
    examples=("Ant RL", "Ant RNLUL2R2R"),
    parse=_parse,
    neighbourhoods=("edge",),
    names={"Langton's Ant": "Ant RL"},
)
