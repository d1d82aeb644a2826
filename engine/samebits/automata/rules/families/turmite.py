"""Turmites: ants with a state of their own. An entry is a new colour, a turn and a new state."""

import re

from samebits.automata.rules.ant_moves import TURNS, turn_named
from samebits.automata.rules.family import MAX_STATES, Family, Rule
from samebits.automata.rules.forms import Walk
from samebits.automata.rules.notation import after, within
from samebits.base.errors import InputError, unknown

_EXAMPLE = "Turmite 1R1,1L0/1R1,0N0"
_ENTRY = "([0-9]+)([A-Z][0-9]?)([0-9])"
_GOLLY_TURNS = {"1": "N", "2": "R", "4": "U", "8": "L"}


def _from_braces(text: str) -> str:
    """From Ed Pegg's notation, which Golly uses: {{{1,2,0},{0,8,0}}}."""

    def entry(match: re.Match[str]) -> str:
        if match[2] not in _GOLLY_TURNS:
            raise unknown("turn", match[2], _GOLLY_TURNS)
        return match[1] + _GOLLY_TURNS[match[2]] + str(within("a state", int(match[3]), 0, 9))

    entries = re.sub(r"\{([0-9]+),([0-9]+),([0-9]+)\}", entry, text[1:-1])
    return "Turmite " + entries.replace("},{", "/").strip("{}")


def _parse(text: str) -> Rule | str | None:
    if match := after(r"(?:TURMITE)?(?=\{)", r"\{\{\{.*\}\}\}", text, "{{{1,2,0},{0,8,0}}}"):
        return _from_braces(match[0])
    if not (match := after("TURMITE", f"{_ENTRY}([,/]{_ENTRY})*", text, _EXAMPLE)):
        return None
    groups = [
        [(int(c), turn_named(turn), int(s)) for c, turn, s in re.findall(_ENTRY, group)]
        for group in match[0].split("/")
    ]
    colours = within("the count of colours", len(groups[0]), 2, MAX_STATES)
    within("the count of a turmite's states", len(groups), 1, 10)
    for group in groups:
        if len(group) != colours:
            raise InputError(f"each state needs an entry for all {colours} colours")
        for colour, _, state in group:
            within("a colour", colour, 0, colours - 1)
            within("a state", state, 0, len(groups) - 1)
    notation = "/".join(",".join(f"{c}{turn}{s}" for c, turn, s in group) for group in groups)
    table = tuple(tuple((c, TURNS[turn], s) for c, turn, s in group) for group in groups)
    return Rule(f"Turmite {notation}", Walk(table), colours)


FAMILY = Family(
    id="turmite",
    version=1,
    examples=(_EXAMPLE, "Turmite 1L21,2U0,0R2/2R20,0N2,1L1/1R0,1L2,0R1"),
    parse=_parse,
    neighbourhoods=("edge",),
    names={"Fibonacci Turmite": "Turmite 1L1,1L1/1R1,0N0"},
)
