"""Griffeath's cyclic automata, written "Cyclic states/threshold".

A cell takes the next state when at least `threshold` neighbours have that state.
"""

from functools import partial

from samebits.automata.rules import cycles
from samebits.automata.rules.family import Family

FAMILY = Family(
    id="cyclic",
    version=1,
    examples=("Cyclic 16/1", "Cyclic 3/2"),
    parse=partial(cycles.parse, keyword="Cyclic", least=0, example="Cyclic 16/1"),
    neighbourhoods=("edge", "touch"),
)
