"""Langton's ant and its generalisations, written like "Ant RL".

On a cell of colour c, the ant makes turn number c, advances the cell to the next colour, and moves.
"""

import re

from samebits.automata.rules.ant_moves import TURNS, normalise_turn
from samebits.automata.rules.family import MAX_STATES, Family, Rule
from samebits.automata.rules.forms import Walk
from samebits.automata.rules.notation import match_keyword
from samebits.base.errors import InputError


def _parse(text: str) -> Rule | None:
    if not (match := match_keyword("ANT", ".*", text, "Ant RL")):
        return None
    letters = [normalise_turn(letter) for letter in re.findall(".[0-9]*", match[0])]
    colours = len(letters)
    if not 2 <= colours <= MAX_STATES:
        raise InputError(f"an ant has 2 to {MAX_STATES} turns, as in 'Ant RL', not {colours}")
    row = tuple(((c + 1) % colours, TURNS[letter], 0) for c, letter in enumerate(letters))
    return Rule("Ant " + "".join(letters), Walk((row,)), colours)


FAMILY = Family(
    id="ant",
    examples=("Ant RL", "Ant RNLUL2R2R"),
    parse=_parse,
    neighbourhoods=("edge",),
    names={"Langton's Ant": "Ant RL"},
)
