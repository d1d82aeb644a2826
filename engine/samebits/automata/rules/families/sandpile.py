"""The abelian sandpile (Bak, Tang and Wiesenfeld, 1987; Dhar, 1990).

"Sandpile drop 4" adds four grains at the centre in each step, and "rain 4" adds them at random
cells. With "settle" a step topples until the pile is stable, and otherwise it topples once.
"""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import MAX_HEIGHT, Toppling
from samebits.automata.rules.notation import check_range, match_keyword


def _parse(text: str) -> Rule | None:
    rest = "(?:(DROP|RAIN)([0-9]+))?(SETTLE)?"
    if not (match := match_keyword("SAND-?PILE", rest, text, "Sandpile or Sandpile drop 4 settle")):
        return None
    notation, grains = "Sandpile", 0
    if match[1]:
        grains = check_range("the number of grains per step", int(match[2]), 1, 1_000_000)
        notation += f" {match[1].lower()} {grains}"
    form = Toppling(grains, rain=match[1] == "RAIN", settles=bool(match[3]))
    notation += " settle" * form.settles
    return Rule(notation, form, MAX_HEIGHT + 1, look="heights", mixed=True)


_EXAMPLES = "Sandpile", "Sandpile drop 9", "Sandpile rain 5 settle"
FAMILY = Family(id="sandpile", examples=_EXAMPLES, parse=_parse, neighbourhoods=("edge", "touch"))
