"""Rock, paper, scissors: a cell falls to the state that beats it, past a threshold of them."""

from functools import partial

from samebits.automata.rules import cycles
from samebits.automata.rules.family import Family

FAMILY = Family(
    id="rock-paper-scissors",
    version=1,
    examples=("RPS 3/3", "RPS 5/1"),
    parse=partial(cycles.parse, word="RPS", least=1, example="RPS 3/3"),
    names={"Rock Paper Scissors": "RPS 3/2"},
)
