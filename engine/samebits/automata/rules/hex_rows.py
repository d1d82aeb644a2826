"""The parser that HexW and HexT share: Wolfram's rule numbering, for rows of hexagons."""

import re
from itertools import product

from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Rows
from samebits.automata.rules.notation import match_keyword, read_states
from samebits.base.errors import InputError


def parse(text: str, word: str, parents: tuple[int, ...], tiling: str) -> Rule | None:
    """Parse a rule such as "HexW 6", "HexW3 8229" or "HexT3 sum 588", or return None.

    The digit after `word` is the number of states. The rule's number, written in that base, has one
    digit for each combination of the parents' states, or with "sum" for each total of them.
    `parents` are positions among a cell's neighbours.
    """
    if not match_keyword(
        word.upper(), "(?:[0-9]?SUM|[0-9]+,)?[0-9]+", text, f"{word} 6 or {word}3 8229"
    ):
        return None
    *first, last = re.findall("[0-9]+", text)
    states, number = read_states(first[0] if first else 2, 9), int(last)
    is_totalistic = "SUM" in text.upper()
    name = word + str(states) * (states > 2) + " sum" * is_totalistic
    inputs = list(product(range(states), repeat=len(parents)))
    positions = [sum(each) for each in inputs] if is_totalistic else range(len(inputs))
    if number >= states ** (max(positions) + 1):
        raise InputError(
            f"{name} has numbers below {states}^{max(positions) + 1}, not {str(number)[:80]}. "
            f"Put a space after the number of states, as in '{word}3 8229'"
        )
    table = bytes(number // states**position % states for position in positions)
    return Rule(f"{name} {number}", Rows(table, parents, states), states, tilings=(tiling,))
