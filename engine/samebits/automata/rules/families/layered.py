"""Layered rules (Jimmie Rodgers): each ring about the start is written once, from the last."""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Layers
from samebits.automata.rules.notation import after, within


def _parse(text: str) -> Rule | None:
    if not (match := after("LAYER(?:ED)?", "([0-9]+)/([0-9]+)", text, "Layer 2/01")):
        return None
    states, digits = within("the count of states", int(match[1]), 2, 10), bytes(map(int, match[2]))
    within("a digit", max(digits), 0, states - 1)
    return Rule(f"Layer {states}/{match[2]}", Layers(digits), states)


FAMILY = Family(id="layered", version=1, examples=("Layer 2/01", "Layer 4/01320"), parse=_parse)
