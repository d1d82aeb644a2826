"""The excitable medium of Greenberg and Hastings (1978), written "GH states/threshold".

A resting cell (0) becomes excited (1) when at least `threshold` neighbours are excited. It then
passes through the remaining, refractory states, and rests again.
"""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, MAX_COUNT, Counts
from samebits.automata.rules.notation import check_range, match_keyword, read_states


def _parse(text: str) -> Rule | None:
    if not (match := match_keyword("GH|GREENBERG-?HASTINGS", "([0-9]+)/([0-9]+)", text, "GH 3/1")):
        return None
    states = read_states(match[1])
    threshold = check_range("the threshold", int(match[2]), 0, MAX_COUNT)
    resting = bytes(excited >= threshold for excited in sorted(EVERY))
    table = (resting, *(bytes([(s + 1) % states]) * len(EVERY) for s in range(1, states)))
    notation, names = f"GH {states}/{threshold}", ("resting", "excited", "refractory")
    return Rule(notation, Counts(table), states, look="fading", mixed=True, state_names=names)


FAMILY = Family(id="greenberg-hastings", examples=("GH 3/1", "GH 7/2"), parse=_parse)
