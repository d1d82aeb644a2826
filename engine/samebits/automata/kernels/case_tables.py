"""A list of cases as tables.

Six cases at a time are the bits of a byte. Each tally looks up which of them it allows, and what is
left of the byte looks up the outcome of the first.
"""

from typing import NamedTuple

import numpy as np

from samebits.automata.rules.forms import (
    MAX_COUNT,
    Arranged,
    Case,
    Cases,
    InState,
    Luck,
    OneAhead,
    Tally,
)
from samebits.base.arrays import Bytes, Ints
from samebits.exact.streams import threshold

_ENTRIES = MAX_COUNT + 1
_AT_ONCE = 6
IN_STATE, ONE_AHEAD, ARRANGED, LUCK, OUTCOME = range(5)


class CaseTables(NamedTuple):
    states: int
    starts: Ints
    """Where the rows of each pass start, and where the last ends."""
    rows: Ints
    """A kind, and two numbers for it."""
    tables: Bytes
    """For each row, four tables of 64 bytes."""


def _allowed(group: tuple[Case, ...], tally: Tally, value: int) -> int:
    fits = (all(value in wanted for own, wanted in case.needs if own == tally) for case in group)
    return sum(fit << bit for bit, fit in enumerate(fits))


def _tally_row(group: tuple[Case, ...], tally: Tally) -> tuple[tuple[int, int, int], list[int]]:
    allowed = [_allowed(group, tally, value) for value in range(_ENTRIES)]
    match tally:
        case InState(state):
            return (IN_STATE, state, 0), allowed * 4
        case OneAhead():
            return (ONE_AHEAD, 0, 0), allowed * 4
        case Arranged(classes):
            return (ARRANGED, 0, 0), [allowed[value] for value in classes]
        case Luck((first, second)):
            return (LUCK, threshold(first, 32), threshold(second, 32)), allowed * 4


def _outcome_tables(group: tuple[Case, ...]) -> list[int]:
    """The cases that each state allows; and by those that are left, what to keep and to add."""
    own = [
        sum((s in case.states) << bit for bit, case in enumerate(group)) for s in range(_ENTRIES)
    ]
    outcomes = [case.to for case in group] + [0] * _AT_ONCE
    firsts = [0, *(outcomes[(left & -left).bit_length() - 1] for left in range(1, _ENTRIES))]
    keep = [255 * isinstance(to, str) for to in firsts]
    return own + keep + [to == "next" if isinstance(to, str) else to for to in firsts] + own


def as_tables(form: Cases) -> CaseTables:
    starts, rows = [0], []
    for cases in form.passes:
        # Earlier cases come later, and overwrite.
        for first in reversed(range(0, len(cases), _AT_ONCE)):
            group = cases[first : first + _AT_ONCE]
            tallies = dict.fromkeys(tally for case in group for tally, _ in case.needs)
            rows += [_tally_row(group, tally) for tally in tallies]
            overwrites = first + _AT_ONCE < len(cases)
            rows.append(((OUTCOME, overwrites, 0), _outcome_tables(group)))
        starts.append(len(rows))
    heads, tables = zip(*rows, strict=True)
    return CaseTables(
        form.states & 255, np.array(starts), np.array(heads), np.array(tables, np.uint8)
    )
