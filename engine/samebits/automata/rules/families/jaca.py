"""JACA (Jimmie Rodgers): two Life-like species, states 1 and 2, that annihilate on contact.

The notation calls them + and -. A blast of n also clears the cells within n hops of a collision,
which takes one more pass for each hop.
"""

from samebits.automata.rules import birth_survival
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import EVERY, Case, Cases, Counts, InState
from samebits.automata.rules.notation import at_least, check_range, match_keyword
from samebits.base.errors import InputError

_EXAMPLE = "JACA +B3/S23 -B36/S23 blast 2"
_HIT = 3
"""The state of a cell that the blast has reached. It exists only between the passes of a step."""


def _parse_species(text: str) -> tuple[str, frozenset[int], frozenset[int]]:
    """Give a species' canonical notation, and the counts for birth and for survival."""
    rule = birth_survival.parse(text)
    if rule is None or rule.states > 2 or rule.neighbours or rule.tilings:
        raise InputError(f"{text!r} should be a plain Life-like rule, as in {_EXAMPLE!r}")
    assert isinstance(rule.form, Counts)
    born, stay = (frozenset(n for n in EVERY if row[n]) for row in rule.form.table)
    return rule.notation, born, stay


def _parse(text: str) -> Rule | None:
    """Compile a rule to cases: one pass in which the species live, and one for each hop of blast.

    The last pass of a blast clears the cells that were hit, so no step ends with a cell in `_HIT`.
    """
    if not (match := match_keyword("JACA", r"\+([^-]+)-(.+?)(?:BLAST([0-9]+))?", text, _EXAMPLE)):
        return None
    (plus, born1, stay1), (minus, born2, stay2) = map(_parse_species, match.group(1, 2))
    blast = check_range("the blast", int(match[3] or 0), 0, 100)
    ones, twos, hit = InState(1), InState(2), _HIT if blast else 0
    empty, one, two = (frozenset([state]) for state in range(3))
    living = (
        Case(one, ((twos, at_least(1)),), hit),
        Case(two, ((ones, at_least(1)),), hit),
        Case(one, ((ones, stay1),), 1),
        Case(two, ((twos, stay2),), 2),
        Case(empty, ((ones, born1), (twos, EVERY - born2)), 1),
        Case(empty, ((ones, EVERY - born1), (twos, born2)), 2),
    )
    spreading = (
        (Case(EVERY, ((InState(_HIT), at_least(1)),), to), Case(kept, (), "same"))
        for to, kept in [(_HIT, EVERY)] * (blast - 1) + [(0, one | two)] * min(blast, 1)
    )
    notation = f"JACA +{plus} -{minus} blast {blast}"
    form = Cases(4, (living, *spreading))
    return Rule(notation, form, 3, mixed=True, state_names=("empty", "positive", "negative"))


FAMILY = Family(id="jaca", examples=(_EXAMPLE, "JACA +B25/S345 -B34/S1234 blast 0"), parse=_parse)
