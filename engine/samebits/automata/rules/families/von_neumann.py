"""Von Neumann's rule of 29 states (1966), numbered as Golly numbers them.

0 is the ground, and 1 to 8 are being built. Arrows pointing east, north, west and south are 9 to
12, or 13 to 16 when excited; special ones are 17 to 20 and 21 to 24. 25 to 28 are confluent.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Table

_GROUND, _PLAIN, _SPECIAL, _CONFLUENT = 0, 9, 17, 25
_EXCITED = 4
_FIRING, _PRIMED = 2, 1
"""What a confluent cell adds to its number if it gives a pulse now, and in the next step."""
_BUILT = {0: (0, 1), 1: (2, 3), 2: (4, 5), 3: (6, 7), 4: (8, 11), 5: (12, 17), 6: (18, 19)}
_BUILT |= {7: (20, 25), 8: (9, 10)}
"""What each state becomes without a pulse, and with one."""
_SLOTS = (2, 0, 6, 4)
_ANY = range(29)
_SHADES = [0xCC79A7] * 8 + [0xA9C8E0] * 4 + [0x14284B] * 4 + [0xEBBFA8] * 4 + [0xD55E00] * 4
_COLOURS = dict(enumerate([*_SHADES, 0x9FD3BE, 0x009E73, 0x009E73, 0x00573F], 1))

_Transition = tuple[tuple[int, ...], int]


def _inward(kind: int, side: int) -> int:
    """The arrow of a kind that points at the cell from this side."""
    return kind + (side + 2) % 4


def _when(own: Iterable[int], sides: dict[int, Iterable[int]], new: int) -> _Transition:
    sets = [own, *(sides.get(side, _ANY) for side in range(4))]
    return tuple(sum(1 << state for state in states) for states in sets), new


def _building() -> Iterator[_Transition]:
    for state, (quiet, pulsed) in _BUILT.items():
        for side in range(4):
            pulses = [_inward(kind + _EXCITED, side) for kind in (_PLAIN, _SPECIAL)]
            yield _when([state], {side: pulses}, pulsed)
        yield _when([state], {}, quiet)


def _arrows(kind: int, other: int) -> Iterator[_Transition]:
    firing = [_CONFLUENT + _FIRING, _CONFLUENT + _FIRING + _PRIMED]
    for side in range(4):
        yield _when(range(kind, kind + 8), {side: [_inward(other + _EXCITED, side)]}, _GROUND)
    for heading in range(4):
        own = [kind + heading, kind + heading + _EXCITED]
        for side in (side for side in range(4) if side != heading):
            yield _when(own, {side: [_inward(kind + _EXCITED, side), *firing]}, own[1])
        yield _when(own, {}, own[0])


def _confluent() -> Iterator[_Transition]:
    for side in range(4):
        yield _when(range(_CONFLUENT, 29), {side: [_inward(_SPECIAL + _EXCITED, side)]}, _GROUND)
    for primed, new in ((0, _CONFLUENT), (_PRIMED, _CONFLUENT + _FIRING)):
        own = [_CONFLUENT + primed, _CONFLUENT + primed + _FIRING]
        for kind, extra in ((_PLAIN, 0), (_PLAIN + _EXCITED, _PRIMED)):
            for side in range(4):
                yield _when(own, {side: [_inward(kind, side)]}, new + extra)
        yield _when(own, {}, new)


@cache
def _table() -> Table:
    arrows = (*_arrows(_PLAIN, _SPECIAL), *_arrows(_SPECIAL, _PLAIN))
    return Table(29, _SLOTS, (*_building(), *arrows, *_confluent()), ((0, 1, 2, 3),))


def _parse(text: str) -> Rule | None:
    if text != "JvN29":
        return None
    return Rule(text, _table(), 29, tilings=("square",), colours=_COLOURS, golly={"edge": text})


FAMILY = Family(
    id="von-neumann",
    version=1,
    examples=("JvN29",),
    parse=_parse,
    neighbourhoods=("edge",),
    names={"JvN29": "JvN29", "Von Neumann": "JvN29"},
)
