"""One-dimensional rules on rows of hexagons, numbered as Wolfram numbers the elementary rules.

HexW writes rows of pointy-topped hexagons, each cell from the two above it. HexT writes half-rows
of flat-topped ones, each cell from the three above it, in Jimmie Rodgers's numbering from JETCARP.
"""

import re
from functools import partial
from itertools import product

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Rows
from samebits.automata.rules.notation import match_keyword, read_states
from samebits.base.errors import InputError


def _parse(text: str, word: str, parents: tuple[int, ...], tiling: str) -> Rule | None:
    """Parse a rule such as "HexW 6", "HexW3 8229" or "HexT3 sum 588", or return None.

    The digit after `word` is the number of states. The rule's number, written in that base, has one
    digit for each combination of the parents' states, or with "sum" for each total of them.
    `parents` are positions among a cell's neighbours.
    """
    example = f"{word} 6 or {word}3 8229"
    if not match_keyword(word.upper(), "(?:[0-9]?SUM|[0-9]+,)?[0-9]+", text, example):
        return None
    *first, last = re.findall("[0-9]+", text)
    states, number = read_states(first[0] if first else 2, most=9), int(last)
    is_totalistic = "SUM" in text.upper()
    name = word + str(states) * (states > 2) + " sum" * is_totalistic
    inputs = list(product(range(states), repeat=len(parents)))
    positions = [sum(each) for each in inputs] if is_totalistic else range(len(inputs))
    if number >= states ** (digits := max(positions) + 1):
        problem = f"{name} has numbers below {states}^{digits}, not {str(number)[:80]}"
        raise InputError(f"{problem}. Put a space after the number of states, as in '{word}3 8229'")
    table = bytes(number // states**position % states for position in positions)
    return Rule(f"{name} {number}", Rows(table, parents, states), states, tilings=(tiling,))


HEXW = Family(
    id="hexw",
    examples=("HexW 6", "HexW3 8229", "HexW4 2718281828"),
    parse=partial(_parse, word="HexW", parents=(5, 0), tiling="hex"),
    neighbourhoods=("touch",),
)
HEXT = Family(
    id="hext",
    examples=("HexT 150", "HexT 30", "HexT3 sum 588"),
    parse=partial(_parse, word="HexT", parents=(5, 0, 1), tiling="hex-flat"),
    neighbourhoods=("touch",),
)
