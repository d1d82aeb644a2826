"""Langton's ant and its generalisations, written like "Ant RL".

On a cell of colour c, the ant makes turn number c, advances the cell to the next colour, and moves.
L and R turn by one side of the cell and L2 and R2 by two, N goes straight on, and U goes back. Each
entry of its table is (new colour, turn, new state), and an ant has only state 0.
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
    turns = [normalise_turn(turn) for turn in re.findall(".[0-9]*", match[0])]
    colours = len(turns)
    if not 2 <= colours <= MAX_STATES:
        raise InputError(f"an ant has 2 to {MAX_STATES} turns, as in 'Ant RL', not {colours}")
    row = tuple(((c + 1) % colours, TURNS[turn], 0) for c, turn in enumerate(turns))
    return Rule("Ant " + "".join(turns), Walk((row,)), colours)


FAMILY = Family(
    id="ant",
    examples=("Ant RL", "Ant RNLUL2R2R"),
    parse=_parse,
    neighbourhoods=("edge",),
    names={"Langton's Ant": "Ant RL"},
)
