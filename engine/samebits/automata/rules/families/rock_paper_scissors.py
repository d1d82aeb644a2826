"""Rock-paper-scissors rules, written "RPS states/threshold".

A cell takes the next state when more than `threshold` neighbours have that state.
"""

from functools import partial

from samebits.automata.rules import cycles
from samebits.automata.rules.family import Family

FAMILY = Family(
    id="rock-paper-scissors",
    version=1,
    examples=("RPS 3/3", "RPS 5/1"),
    parse=partial(cycles.parse, keyword="RPS", least=1, example="RPS 3/3"),
    names={"Rock Paper Scissors": "RPS 3/2"},
)
