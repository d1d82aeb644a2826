"""The rules to which Golly gives a meaning of its own, as rules that do the same here.

In a table of classes, entry i is 1 for birth plus 2 for survival, where bit k of i says that a
square's neighbour k is alive.
"""

import re

from samebits.automata.rules import registry
from samebits.automata.rules.families import isotropic
from samebits.automata.rules.family import Rule
from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import HEXAGONAL, Alternating, Arranged, Cases, Counts
from samebits.automata.rules.notation import squeezed
from samebits.base.errors import InputError

_ALL, _EDGES, _HEXAGON = 0xFF, 0b01010101, sum(1 << k for k in HEXAGONAL)


def in_full(text: str) -> str:
    """Golly lets a rule leave out its births or its survivals."""
    if half := re.fullmatch(r"([BS])([0-8][-0-8aceijknqrtwyz]*|)([VH]?)", text.strip(), re.I):
        return ("B{}/S{}" if half[1] in "Bb" else "B/S{}{}").format(half[2], half[3])
    return text


def survives_macrocell(spelled: str, states: int) -> bool:
    """Golly 3.3 runs a MAP of two states otherwise when it comes from a macrocell file."""
    return states > 2 or not spelled.startswith("MAP")


def _classes(form: Form, counted: int = _ALL) -> bytes:
    if isinstance(form, Counts):
        counts = ((i & counted).bit_count() for i in range(256))
        return bytes((form.table[0][n] == 1) + 2 * (form.table[1][n] == 1) for n in counts)
    assert isinstance(form, Cases)
    [arranged] = form.tallies
    assert isinstance(arranged, Arranged)
    return arranged.classes


def _opposite(classes: bytes) -> bytes:
    """The rule that gives the opposite cells."""
    return bytes(3 - own for own in classes)


def _of_opposite(classes: bytes) -> bytes:
    """The rule that gives the same from the opposite cells."""
    return bytes(own >> 1 | (own & 1) << 1 for own in reversed(classes))


def meaning(family: str, rule: Rule) -> str | None:
    """The notation for what Golly does under this rule, if that is something else."""
    if family == "elementary":
        if (number := int(squeezed(rule.notation)[1:])) % 2:
            raise InputError(f"Golly has no {rule.notation}: its numbers are even")
        above = (4 * (i >> 7) + 2 * (i & 1) + (i >> 1 & 1) for i in range(256))
        return isotropic.notation_of(bytes(2 + (number >> digit & 1) for digit in above), 2)
    if family not in ("life-like", "generations", "isotropic"):
        return None
    hexagonal = rule.tilings == ("hex",)
    classes = _classes(rule.form, _HEXAGON if hexagonal else _EDGES if rule.neighbours else _ALL)
    if not classes[0] & 1:
        return isotropic.notation_of(classes, rule.states) if hexagonal else None
    if rule.states > 2:
        raise InputError(f"Golly has no {rule.notation}: B0 is only for two states")
    # Where the background would be alive, Golly shows the opposite of every cell.
    if classes[-1] & 2:
        return isotropic.notation_of(_opposite(_of_opposite(classes)), 2)
    return "|".join(isotropic.notation_of(f(classes), 2) for f in (_opposite, _of_opposite))


def spelling(form: Alternating) -> str | None:
    """The B0 rule for which Golly runs these two, if there is one."""
    even, odd = map(_classes, form.forms)
    flashes = _opposite(even)[0] & 1 and not _opposite(even)[-1] & 2
    if not flashes or _of_opposite(_opposite(even)) != odd:
        return None
    return registry.parse(isotropic.notation_of(_opposite(even), 2))[1].notation
