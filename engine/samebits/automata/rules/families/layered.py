"""Jimmie Rodgers's layered rules, written "Layer states/digits".

Step t writes the ring of cells at distance t from the start. The sum of a cell's neighbours in the
previous ring chooses one of the digits.
"""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Layers
from samebits.automata.rules.notation import check_range, match_keyword, read_states


def _parse(text: str) -> Rule | None:
    if not (match := match_keyword("LAYER(?:ED)?", "([0-9]+)/([0-9]+)", text, "Layer 2/01")):
        return None
    states, digits = read_states(match[1], 10), bytes(map(int, match[2]))
    check_range("a digit", max(digits), 0, states - 1)
    return Rule(f"Layer {states}/{match[2]}", Layers(digits), states)


FAMILY = Family(id="layered", examples=("Layer 2/01", "Layer 4/01320"), parse=_parse)
