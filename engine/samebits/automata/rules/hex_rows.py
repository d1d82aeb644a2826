"""The numbering that the row rules on hexagons share."""

import re
from itertools import product

from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import Rows
from samebits.automata.rules.notation import after, within
from samebits.base.errors import InputError


def parse(text: str, word: str, parents: tuple[int, ...], tiling: str) -> Rule | None:
    """A rule such as "HexW 6", "HexW3 8229" or "HexT3 sum 588"."""
    if not after(word.upper(), "(?:[0-9]?SUM|[0-9]+,)?[0-9]+", text, f"{word} 6 or {word}3 8229"):
        return None
    *first, last = re.findall("[0-9]+", text)
    states, number = within("the count of states", int(first[0]) if first else 2, 2, 9), int(last)
    summed = "SUM" in text.upper()
    name = word + str(states) * (states > 2) + " sum" * summed
    families = list(product(range(states), repeat=len(parents)))
    places = [sum(family) for family in families] if summed else range(len(families))
    if number >= states ** (max(places) + 1):
        raise InputError(
            f"{name} has numbers below {states}^{max(places) + 1}, not {str(number)[:80]}. "
            f"Put a space after the count of states, as in '{word}3 8229'"
        )
    table = bytes(number // states**place % states for place in places)
    return Rule(f"{name} {number}", Rows(table, parents, states), states, tilings=(tiling,))
