"""Von Neumann's rule of 29 states (1966), written "JvN29", with Golly's numbering of the states.

    0          the ground state
    1 to 8     sensitised states, through which pulses build a new cell
    9 to 12    ordinary transmission states (arrows), pointing east, north, west and south
    13 to 16   the same, excited
    17 to 24   special transmission states, in the same order
    25 to 28   confluent states

The rule is compiled to a table, in which the first transition that matches wins.
"""

from collections.abc import Iterable, Iterator

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import RuleTable

_GROUND, _ORDINARY, _SPECIAL, _CONFLUENT = 0, 9, 17, 25
_EXCITED = 4
"""What an arrow adds to its state when it carries a pulse."""
_FIRING, _PRIMED = 2, 1
"""What a confluent cell adds to its state if it emits a pulse now, and in the next step."""
_SENSITISED = ((0, 1), (2, 3), (4, 5), (6, 7), (8, 11), (12, 17), (18, 19), (20, 25), (9, 10))
"""What each of the states 0 to 8 becomes without a pulse, and with one."""
_SLOTS = (2, 0, 6, 4)
"""The neighbours to the east, north, west and south: sides 0 to 3."""
_ANY = range(29)
_SHADES = [0xCC79A7] * 8 + [0xA9C8E0] * 4 + [0x14284B] * 4 + [0xEBBFA8] * 4 + [0xD55E00] * 4
_COLOURS = dict(enumerate([*_SHADES, 0x9FD3BE, 0x009E73, 0x009E73, 0x00573F], 1))

_Transition = tuple[tuple[int, ...], int]


def _inward(kind: int, side: int) -> int:
    """Return the arrow of a kind that points at the cell from the given side."""
    return kind + (side + 2) % 4


def _when(states: Iterable[int], sides: dict[int, Iterable[int]], new: int) -> _Transition:
    """Return a transition from `states` to `new`. Sides that are not in `sides` may be anything."""
    sets = [states, *(sides.get(side, _ANY) for side in range(4))]
    return tuple(sum(1 << state for state in allowed) for allowed in sets), new


def _building() -> Iterator[_Transition]:
    """Yield the transitions of the ground and sensitised states."""
    for state, (quiet, pulsed) in enumerate(_SENSITISED):
        for side in range(4):
            pulses = [_inward(kind + _EXCITED, side) for kind in (_ORDINARY, _SPECIAL)]
            yield _when([state], {side: pulses}, pulsed)
        yield _when([state], {}, quiet)


def _arrows(kind: int, other: int) -> Iterator[_Transition]:
    """Yield the transitions of one kind of arrow, which a pulse of the `other` kind destroys."""
    firing = [_CONFLUENT + _FIRING, _CONFLUENT + _FIRING + _PRIMED]
    for side in range(4):
        yield _when(range(kind, kind + 8), {side: [_inward(other + _EXCITED, side)]}, _GROUND)
    for heading in range(4):
        states = [kind + heading, kind + heading + _EXCITED]
        for side in (side for side in range(4) if side != heading):
            yield _when(states, {side: [_inward(kind + _EXCITED, side), *firing]}, states[1])
        yield _when(states, {}, states[0])


def _confluent() -> Iterator[_Transition]:
    """Yield the transitions of confluent cells: an AND of the ordinary inputs, delayed a step."""
    for side in range(4):
        yield _when(_ANY[_CONFLUENT:], {side: [_inward(_SPECIAL + _EXCITED, side)]}, _GROUND)
    for primed, new in ((0, _CONFLUENT), (_PRIMED, _CONFLUENT + _FIRING)):
        states = [_CONFLUENT + primed, _CONFLUENT + primed + _FIRING]
        for kind, extra in ((_ORDINARY, 0), (_ORDINARY + _EXCITED, _PRIMED)):
            for side in range(4):
                yield _when(states, {side: [_inward(kind, side)]}, new + extra)
        yield _when(states, {}, new)


def _parse(text: str) -> Rule | None:
    if text != "JvN29":
        return None
    arrows = (*_arrows(_ORDINARY, _SPECIAL), *_arrows(_SPECIAL, _ORDINARY))
    table = RuleTable(29, _SLOTS, (*_building(), *arrows, *_confluent()), ((0, 1, 2, 3),))
    return Rule(text, table, 29, tilings=("square",), colours=_COLOURS, golly={"edge": text})


_NAMES = {"JvN29": "JvN29", "Von Neumann": "JvN29"}
FAMILY = Family(
    id="von-neumann", examples=("JvN29",), parse=_parse, neighbourhoods=("edge",), names=_NAMES
)
