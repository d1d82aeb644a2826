"""Alternating rules: two two-state rules, of which the first steps from even generations."""

from samebits.automata.rules import registry
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Alternating, Cases, Counts
from samebits.base.errors import InputError


def _parse(text: str) -> Rule | None:
    if text.count("|") != 1 or "->" in text:
        return None
    (first, even), (second, odd) = (registry.parse(half) for half in text.split("|"))
    if not (
        {first.id, second.id} <= {"life-like", "isotropic"}
        and even.states == odd.states == 2
        and isinstance(even.form, Counts | Cases)
        and isinstance(odd.form, Counts | Cases)
    ):
        raise InputError("rules that take turns are Life-like or isotropic, as in B3/S23|B36/S23")
    if even.neighbours != odd.neighbours:
        raise InputError("rules that take turns need the same neighbours")
    is_isotropic = "isotropic" in (first.id, second.id)
    if len(tilings := {*even.tilings, *odd.tilings}) > 1:
        raise InputError("rules that take turns need the same tiling")
    return Rule(
        f"{even.notation}|{odd.notation}",
        Alternating((even.form, odd.form)),
        2,
        neighbours="touch" if is_isotropic else even.neighbours,
        tilings=tuple(tilings),
        look="fading",
    )


FAMILY = Family(
    id="alternating",
    version=1,
    examples=("B3/S23|B36/S125", "B2-a/S12|B3/S23"),
    parse=_parse,
)
