"""Wolfram's elementary rules, drawn down a square grid a row at a time."""

import re

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Rows
from samebits.automata.rules.notation import squeezed
from samebits.base.errors import InputError


def _parse(text: str) -> Rule | None:
    match = re.fullmatch("(?:W|RULE)([0-9]+)", squeezed(text))
    if match is None:
        return None
    number = int(match[1])
    if number > 255:
        raise InputError(f"elementary rules run from W0 to W255, not W{number}")
    table = bytes(number >> digit & 1 for digit in range(8))
    return Rule(f"W{number}", Rows(table, (7, 0, 1), 2), 2, tilings=("square",))


FAMILY = Family(
    id="elementary",
    version=1,
    examples=("W30", "W110", "W73"),
    parse=_parse,
    neighbourhoods=("touch",),
)
