"""The integers of a Convolution form: its weights, and its table of growth.

A value has 24 bits, of which a convolution reads the top 12, rounded. The weights about a cell add
up to about 2^20. So a sum fits 32 bits, and its order cannot matter.
"""

import math
from typing import NamedTuple

import numpy as np

from samebits.automata.rules.forms import FULL, Convolution
from samebits.base.arrays import Floats, Ints, Ints32, Words32
from samebits.base.jit import inline, kernel
from samebits.exact import maths

UNREAD_BITS = 12
WEIGHT = 1 << 20
FINE = 1 << 20
"""Squares of distances are rounded to this part of a mean tile's area."""
_FULL_SUM = (FULL >> UNREAD_BITS) * WEIGHT
_ENTRIES = 1 << 13
_SPREADS = 6
"""Further than this from its middle, every growth function is -1 to within one integer."""


class Growth(NamedTuple):
    """A sum gains `table[(sum - low) >> shift]`, or the nearest entry that there is."""

    low: int
    shift: int
    table: Ints32


@inline
def _core(kind: int, x: float) -> float:
    if kind == 1:
        bump = 4 * x * (1 - x)
        return bump * bump * (bump * bump)
    if kind == 2:
        return maths.exp(4 - 1 / (x * (1 - x))) if x > 0 else 0.0
    return 0.0 if x > 0.75 else 1.0 if x >= 0.25 else 0.5 * (kind == 4)


@kernel
def _weigh(
    squares: Ints, shape: tuple[float, int, Floats], heights: Floats, weights: Words32
) -> None:
    radius, core, rings = shape
    for row in range(len(squares)):
        total = 0.0
        for k in range(heights.size):
            place = rings.size * math.sqrt(squares[row, k] / FINE) / radius
            heights[k] = rings[int(place)] * _core(core, place % 1) if place < rings.size else 0.0
            total += heights[k]
        # Cells equally far get equal weights, and what rounding takes goes to the next further.
        owed, first = 0.0, 0
        for last in range(1, heights.size + 1):
            if last == heights.size or squares[row, last] != squares[row, first]:
                weight = 0
                if heights[first]:
                    owed += heights[first] * (last - first) * WEIGHT / total
                    weight = max(math.floor(owed / (last - first) + 0.5), 0)
                for k in range(first, last):
                    weights[row, k] = weight
                owed, first = owed - weight * (last - first), last


def weights_of(form: Convolution, squares: Ints) -> Words32:
    """For rows of rising squared distances, in FINE units."""
    weights, shape = np.empty(squares.shape, np.uint32), (form.radius, form.core)
    _weigh(squares, (*shape, np.array(form.rings)), np.empty(squares.shape[1]), weights)
    return weights


@kernel
def _grow(kind: int, spreads: Floats, gains: Floats) -> None:
    for i, x in enumerate(spreads):
        if kind == 1:
            bump = max(1 - x * x / 9, 0.0)
            gains[i] = 2 * (bump * bump * (bump * bump)) - 1
        else:
            gains[i] = 2 * (maths.exp(-x * x / 2) if kind == 2 else abs(x) <= 1) - 1


def growth_of(form: Convolution) -> Growth:
    """Each entry is the growth at the middle of its sums."""
    low = max(math.floor((form.middle - _SPREADS * form.spread) * _FULL_SUM), 0)
    high = min(math.ceil((form.middle + _SPREADS * form.spread) * _FULL_SUM), (1 << 32) - 1)
    shift = ((high - low) // _ENTRIES).bit_length()
    means = (low + (np.arange(_ENTRIES) + 0.5) * (1 << shift)) / _FULL_SUM
    gains = np.empty(_ENTRIES)
    _grow(form.growth, (means - form.middle) / form.spread, gains)
    return Growth(low, shift, np.floor(gains * FULL / form.slowness + 0.5).astype(np.int32))
