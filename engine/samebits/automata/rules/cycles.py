"""The parser that cyclic and rock-paper-scissors rules share. Their states form a ring."""

from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import EVERY, MAX_COUNT, Case, Cases, OneAhead
from samebits.automata.rules.notation import at_least, check_range, match_keyword, read_states


def parse(text: str, keyword: str, least: int, example: str) -> Rule | None:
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
