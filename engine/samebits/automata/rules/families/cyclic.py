"""Rules whose states form a ring, in which a cell is taken over by the state after the cell's.

In Griffeath's "Cyclic states/threshold", that takes at least `threshold` neighbours in the next
state. In the rock-paper-scissors rule "RPS states/threshold", it takes more than `threshold`.
"""

from functools import partial

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, MAX_COUNT, Case, Cases, OneAhead
from samebits.automata.rules.notation import at_least, check_range, match_keyword, read_states


def _parse(text: str, keyword: str, least: int, example: str) -> Rule | None:
    """Parse "KEYWORD states/threshold", or return None if the text starts otherwise.

    A cell moves to the next state when at least `threshold + least` of its neighbours are in that
    state.
    """
    if not (match := match_keyword(keyword.upper(), "([0-9]+)/([0-9]+)", text, example)):
        return None
    states = read_states(match[1], 255)
    threshold = check_range("the threshold", int(match[2]), 0, MAX_COUNT)
    eaten = Case(EVERY, ((OneAhead(), at_least(threshold + least)),), "next")
    form = Cases(states, ((eaten, Case(EVERY, (), "same")),))
    return Rule(f"{keyword} {states}/{threshold}", form, states, look="cycle", mixed=True)


CYCLIC = Family(
    id="cyclic",
    examples=("Cyclic 16/1", "Cyclic 3/2"),
    parse=partial(_parse, keyword="Cyclic", least=0, example="Cyclic 16/1"),
    neighbourhoods=("edge", "touch"),
)
ROCK_PAPER_SCISSORS = Family(
    id="rock-paper-scissors",
    examples=("RPS 3/3", "RPS 5/1"),
    parse=partial(_parse, keyword="RPS", least=1, example="RPS 3/3"),
    names={"Rock Paper Scissors": "RPS 3/2"},
)
