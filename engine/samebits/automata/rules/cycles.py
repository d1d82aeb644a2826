"""Rules in which a state gives way to the next in a ring."""

from samebits.automata.rules.family import Rule
from samebits.automata.rules.forms import EVERY, MAX_COUNT, Case, Cases, OneAhead
from samebits.automata.rules.notation import after, at_least, within


def parse(text: str, word: str, least: int, example: str) -> Rule | None:
    """The rule in which a cell moves on when `least` more than its threshold are ahead of it."""
    if not (match := after(word.upper(), "([0-9]+)/([0-9]+)", text, example)):
        return None
    states = within("the count of states", int(match[1]), 2, 255)
    threshold = within("the threshold", int(match[2]), 0, MAX_COUNT)
    eaten = Case(EVERY, ((OneAhead(), at_least(threshold + least)),), "next")
    form = Cases(states, ((eaten, Case(EVERY, (), "same")),))
    return Rule(f"{word} {states}/{threshold}", form, states, look="cycle", mixed=True)
