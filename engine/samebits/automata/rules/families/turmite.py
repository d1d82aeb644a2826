"""Turmites: ants that have an internal state, written like "Turmite 1R1,1L0/1R1,0N0".

Slashes divide the turmite's states, and commas the colours of its cell. Each entry is the new
colour, a turn and the new state.
"""

import re

from samebits.automata.rules.ant_moves import TURNS, normalise_turn
from samebits.automata.rules.family import MAX_STATES, Family, Rule
from samebits.automata.rules.forms import Walk
from samebits.automata.rules.notation import check_range, match_keyword, read_state
from samebits.base.errors import InputError, unknown_name

_EXAMPLE = "Turmite 1R1,1L0/1R1,0N0"
_PEGG_EXAMPLE = "{{{1,2,0},{0,8,0}}}"
_ENTRY = "([0-9]+)([A-Z][0-9]?)([0-9])"
_PEGG_TURNS = {"1": "N", "2": "R", "4": "U", "8": "L"}
"""The turns of Ed Pegg's notation: none, right, U-turn and left."""


def _convert_pegg_notation(text: str) -> str:
    """Convert Ed Pegg's notation, such as {{{1,2,0},{0,8,0}}}, which Golly uses, to ours."""

    def convert_entry(match: re.Match[str]) -> str:
        if match[2] not in _PEGG_TURNS:
            raise unknown_name("turn", match[2], _PEGG_TURNS)
        return match[1] + _PEGG_TURNS[match[2]] + str(read_state(match[3], 10))

    entries = re.sub(r"\{([0-9]+),([0-9]+),([0-9]+)\}", convert_entry, text[1:-1])
    return "Turmite " + entries.replace("},{", "/").strip("{}")


def _parse(text: str) -> Rule | str | None:
    if match := match_keyword(r"(?:TURMITE)?(?=\{)", r"\{\{\{.*\}\}\}", text, _PEGG_EXAMPLE):
        return _convert_pegg_notation(match[0])
    if not (match := match_keyword("TURMITE", f"{_ENTRY}([,/]{_ENTRY})*", text, _EXAMPLE)):
        return None
    texts = (re.findall(_ENTRY, row) for row in match[0].split("/"))
    rows = [[(int(c), normalise_turn(turn), int(s)) for c, turn, s in row] for row in texts]
    colours = check_range("the number of colours", len(rows[0]), 2, MAX_STATES)
    check_range("the number of a turmite's states", len(rows), 1, 10)
    for row in rows:
        if len(row) != colours:
            raise InputError(f"each state needs an entry for all {colours} colours")
        for colour, _, state in row:
            check_range("a colour", colour, 0, colours - 1)
            read_state(state, len(rows))
    notation = "/".join(",".join(f"{c}{turn}{s}" for c, turn, s in row) for row in rows)
    table = tuple(tuple((c, TURNS[turn], s) for c, turn, s in row) for row in rows)
    return Rule(f"Turmite {notation}", Walk(table), colours)


_EXAMPLES = _EXAMPLE, "Turmite 1L21,2U0,0R2/2R20,0N2,1L1/1R0,1L2,0R1"
_NAMES = {"Fibonacci Turmite": "Turmite 1L1,1L1/1R1,0N0"}
FAMILY = Family(
    id="turmite", examples=_EXAMPLES, parse=_parse, neighbourhoods=("edge",), names=_NAMES
)
