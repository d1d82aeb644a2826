"""Life-like rules, such as "B3/S23": a cell is born or survives by its count of live neighbours."""

from samebits.automata.rules import birth_survival
from samebits.automata.rules.family import Family, Rule


def _parse(text: str) -> Rule | None:
    rule = birth_survival.parse(text)
    return rule if rule and rule.states == 2 else None


_EXAMPLES = "B3/S23", "B0137/S468", "B13/S024V"
_NAMES = {
    "Life": "B3/S23",
    "HighLife": "B36/S23",
    "Day & Night": "B3678/S34678",
    "Seeds": "B2/S",
    "Maze": "B3/S12345",
    "Anneal": "B4678/S35678",
    "Diamoeba": "B35678/S5678",
    "Replicator": "B1357/S1357",
    "Morley": "B368/S245",
    "Coral": "B3/S45678",
    "Vote": "B5678/S45678",
    "Long Life": "B345/S5",
    "Life without Death": "B3/S012345678",
}
FAMILY = Family(id="life-like", examples=_EXAMPLES, parse=_parse, names=_NAMES)
