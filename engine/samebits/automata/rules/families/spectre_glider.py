"""Edmond's priority table with a glider on the Spectre tiling (arXiv:2609.22579)."""

from dataclasses import replace

from samebits.automata.rules.families import priority
from samebits.automata.rules.family import Family, Rule


def _parse(text: str) -> Rule | None:
    if text != "SpectreGlider":
        return None
    rule = priority.FAMILY.parse("Priority 4: 0|n0>=3&n1>=1->3; 3|n3>=3->0; 3|n1>=1->1")
    assert isinstance(rule, Rule)
    return replace(rule, notation=text)


FAMILY = Family(
    id="spectre-glider",
    version=1,
    examples=("SpectreGlider",),
    parse=_parse,
    names={"Spectre Glider": "SpectreGlider"},
)
