"""Wolfram's elementary rules, written "W30" or "Rule 30".

Each step writes one row of a square grid, each cell from the three above it.
"""

import re

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Rows
from samebits.automata.rules.notation import compact_upper
from samebits.base.errors import InputError

_EXAMPLES = "W30", "W110", "W73"
_PARENTS = 7, 0, 1
"""The neighbours to the north-west, north and north-east."""


def _parse(text: str) -> Rule | None:
    if not (match := re.fullmatch("(?:W|RULE)([0-9]+)", compact_upper(text))):
        return None
    if (number := int(match[1])) > 255:
        raise InputError(f"elementary rules run from W0 to W255, not W{number}")
    table = bytes(number >> digit & 1 for digit in range(8))
    return Rule(f"W{number}", Rows(table, _PARENTS, states=2), states=2, tilings=("square",))


FAMILY = Family(id="elementary", examples=_EXAMPLES, parse=_parse, neighbourhoods=("touch",))
