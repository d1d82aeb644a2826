"""The hodgepodge machine (Gerhardt and Schuster, 1989), written "Hodgepodge n/k1/k2/g".

State 0 is healthy, n is ill, and those between are infected. k1 and k2 are the resistance to
infected and to ill neighbours, and g is the rate at which an infection grows.
"""

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Infection
from samebits.automata.rules.notation import check_range, match_keyword

_EXAMPLE = "Hodgepodge 200/3/3/28"


def _parse(text: str) -> Rule | None:
    if not (match := match_keyword("HODGEPODGE", "/".join(["([0-9]+)"] * 4), text, _EXAMPLE)):
        return None
    least = {"n": 2, "k1": 1, "k2": 1, "g": 0}
    given = zip(least, map(int, match.groups()), strict=True)
    n, k1, k2, g = (check_range(name, value, least[name], 255) for name, value in given)
    notation = f"Hodgepodge {n}/{k1}/{k2}/{g}"
    return Rule(notation, Infection(n, k1, k2, g), n + 1, look="levels", mixed=True)


FAMILY = Family(id="hodgepodge", examples=(_EXAMPLE, "Hodgepodge 255/1/2/70"), parse=_parse)
