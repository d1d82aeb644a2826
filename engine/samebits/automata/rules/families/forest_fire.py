"""The forest-fire model (Drossel and Schwabl, 1992), written "ForestFire growth/lightning".

The states are empty 0, tree 1 and burning 2. The two numbers are chances per cell and step. In the
random tally, bit 0 is growth and bit 1 is lightning, so 3 is both.
"""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, Bernoulli, Case, Cases, InState
from samebits.automata.rules.notation import DECIMAL, check_range, format_decimal, match_keyword

_EXAMPLE = "ForestFire 0.01/0.0001"
_COLOURS = {1: 0x1B5E4B, 2: 0xF07A1A}
_STATE_NAMES = "empty", "tree", "burning"


def _parse(text: str) -> Rule | None:
    if not (match := match_keyword("FOREST-?FIRE", f"({DECIMAL})/({DECIMAL})", text, _EXAMPLE)):
        return None
    growth, lightning = (check_range("a chance", float(part), 0, 1) for part in match.groups())
    draws, empty, tree = Bernoulli((growth, lightning)), frozenset([0]), frozenset([1])
    # A chance of 0 or 1 draws no random number, so that cycle detection works on such a world.
    by_chance = (
        Case(states, ((draws, frozenset([bit, 3])),) * (chance < 1), new)
        for states, chance, bit, new in ((empty, growth, 1, 1), (tree, lightning, 2, 2))
        if chance
    )
    cases = *by_chance, Case(tree, ((InState(2), EVERY - {0}),), 2), Case(tree, (), 1)
    notation = f"ForestFire {format_decimal(growth)}/{format_decimal(lightning)}"
    return Rule(notation, Cases(3, (cases,)), 3, colours=_COLOURS, state_names=_STATE_NAMES)


FAMILY = Family(id="forest-fire", examples=(_EXAMPLE, "ForestFire 0.2/0.01"), parse=_parse)
