"""Translating between Golly's meaning of a rule and ours, where they differ.

They differ for B0, for hexagonal rules, which Golly runs on squares, and for elementary rules.
`classes` is a table whose entry i is a sum of BIRTH and SURVIVAL, where bit k of i says that a
square's neighbour k is alive.
"""

import re

from samebits.automata.rules import forms, registry
from samebits.automata.rules.families import isotropic
from samebits.automata.rules.family import Rule
from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import BIRTH, SURVIVAL
from samebits.automata.rules.notation import compact_upper
from samebits.base.errors import InputError

_ALL, _EDGES, _HEXAGON = 0xFF, 0b01010101, sum(1 << k for k in forms.HEXAGONAL)


def complete_notation(text: str) -> str:
    """Add the empty half of a rule such as B2 or S23, which Golly lets a file leave out."""
    if half := re.fullmatch(r"([BS])([0-8][-0-8aceijknqrtwyz]*|)([VH]?)", text.strip(), re.I):
        return ("B{}/S{}" if half[1] in "Bb" else "B/S{}{}").format(half[2], half[3])
    return text


def survives_macrocell(spelled: str, states: int) -> bool:
    """Whether Golly runs a rule the same from a macrocell file. In 3.3 a two-state MAP differs."""
    return states > 2 or not spelled.startswith("MAP")


def _classes(form: Form, counted: int = _ALL) -> bytes:
    """Tabulate a Life-like or isotropic form. `counted` masks the neighbours that count."""
    if isinstance(form, forms.Counts):
        counts = ((i & counted).bit_count() for i in range(256))
        born, stay = form.table[:2]
        return bytes(BIRTH * (born[n] == 1) + SURVIVAL * (stay[n] == 1) for n in counts)
    assert isinstance(form, forms.Cases)
    [arranged] = form.tallies
    assert isinstance(arranged, forms.Arranged)
    return arranged.classes


def _invert_output(classes: bytes) -> bytes:
    """Give the rule that writes the complement of what this one writes."""
    return bytes(BIRTH + SURVIVAL - entry for entry in classes)


def _invert_input(classes: bytes) -> bytes:
    """Give the rule that does to a pattern's complement what this one does to the pattern."""
    return bytes(entry >> 1 | (entry & 1) << 1 for entry in reversed(classes))


def from_golly(family: str, rule: Rule) -> str | None:
    """Give our notation for what Golly does under `rule`, or None if the rule means the same."""
    if family == "elementary":
        if (number := int(compact_upper(rule.notation)[1:])) % 2:
            raise InputError(f"Golly has no {rule.notation}: its numbers are even")
        above = (4 * (i >> 7) + 2 * (i & 1) + (i >> 1 & 1) for i in range(256))
        return isotropic.format_classes(bytes(SURVIVAL + (number >> i & 1) for i in above), 2)
    if family not in ("life-like", "generations", "isotropic"):
        return None
    hexagonal = rule.tilings == ("hex",)
    classes = _classes(rule.form, _HEXAGON if hexagonal else _EDGES if rule.neighbours else _ALL)
    if not classes[0] & BIRTH:
        return isotropic.format_classes(classes, rule.states) if hexagonal else None
    if rule.states > 2:
        raise InputError(f"Golly has no {rule.notation}: B0 is only for two states")
    # Where the background would be alive, Golly shows the opposite of every cell.
    if classes[-1] & SURVIVAL:
        return isotropic.format_classes(_invert_output(_invert_input(classes)), 2)
    halves = _invert_output(classes), _invert_input(classes)
    return "|".join(isotropic.format_classes(half, 2) for half in halves)


def as_b0_rule(form: forms.Alternating) -> str | None:
    """Give the B0 rule that Golly emulates with these two alternating rules, if there is one."""
    even, odd = map(_classes, form.forms)
    b0_rule = _invert_output(even)
    strobes = b0_rule[0] & BIRTH and not b0_rule[-1] & SURVIVAL
    if not strobes or _invert_input(b0_rule) != odd:
        return None
    return registry.parse(isotropic.format_classes(b0_rule, 2))[1].notation
