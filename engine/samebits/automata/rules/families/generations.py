"""Generations rules, such as "B2/S/C3".

They are Life-like, except that a cell which fails to survive decays through the remaining states.
"""

from samebits.automata.rules import birth_survival
from samebits.automata.rules.family import Family, Rule


def _parse(text: str) -> Rule | None:
    rule = birth_survival.parse(text)
    return rule if rule and rule.states > 2 else None


_EXAMPLES = "B2/S/C3", "B03/S345/C6", "B1/S12/C20V"
_NAMES = {
    "Brian's Brain": "B2/S/C3",
    "Star Wars": "B2/S345/C4",
    "Frogs": "B34/S12/C3",
    "Fireworks": "B13/S2/C21",
    "Bloomerang": "B34678/S234/C24",
    "Lava": "B45678/S12345/C8",
    "Transers": "B26/S345/C5",
}
FAMILY = Family(id="generations", examples=_EXAMPLES, parse=_parse, names=_NAMES)
