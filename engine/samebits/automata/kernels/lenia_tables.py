"""Lenia (Chan, 2019) in fixed point: the weights of a `Convolution` and its table of growth.

A cell's value has 24 bits, of which the convolution reads the top 12, rounded. The weights around
a cell add up to about 2^20. So a sum fits 32 bits exactly, and the order of adding cannot matter.

    value    | 12 bits that are read | 12 UNREAD_BITS |      FULL stands for 1
    sum      | 12 bits of a value x 20 bits of weight |      _FULL_SUM stands for 1
"""

import math
from typing import NamedTuple

import numpy as np

from samebits.automata.rules.forms import FULL, Convolution
from samebits.base.arrays import Floats, Ints, Ints32, UInts32
from samebits.base.jit import inline, kernel
from samebits.exact import maths

UNREAD_BITS = 12
AREA_SCALE = 1 << 20
"""Squared distances are integers, in which this stands for the area of a mean tile."""
_TOTAL_WEIGHT = 1 << 20
_FULL_SUM, _MAX_SUM = (FULL >> UNREAD_BITS) * _TOTAL_WEIGHT, (1 << 32) - 1
_GROWTH_ENTRIES = 1 << 13
_MAX_DEVIATIONS = 6
"""The spreads from its middle past which every growth function is -1, to within one integer."""
_POLYNOMIAL, _EXPONENTIAL, _STEP, _STAIRCASE = 1, 2, 3, 4
"""Lenia's numbers for the shape of a ring (`kn`) and, up to 3, of the growth function (`gn`)."""
_Shape = tuple[float, int, Floats]
"""A kernel's radius, the number for the shape of its rings, and the peak of each ring."""


class GrowthTable(NamedTuple):
    """A cell gains `table[(sum - low) >> shift]`, with the index clamped to the table."""

    low: int
    shift: int
    table: Ints32


@inline
def _ring_profile(kind: int, x: float) -> float:
    """Lenia's kernel core: a ring's height at `x`, from 0 at its inner edge to 1 at its outer."""
    if kind == _POLYNOMIAL:
        bump = 4 * x * (1 - x)
        return bump * bump * (bump * bump)
    if kind == _EXPONENTIAL:
        return maths.exp(4 - 1 / (x * (1 - x))) if x > 0 else 0.0
    return 0.0 if x > 0.75 else 1.0 if x >= 0.25 else 0.5 * (kind == _STAIRCASE)


@kernel
def _fill_weights(squares: Ints, shape: _Shape, heights: Floats, weights: UInts32) -> None:
    """Round each row's kernel to integers by error diffusion. `heights` is scratch for one row.

    Cells at the same distance get the same weight, and the rounding error passes to those at the
    next distance. So the weights keep both their symmetry and their total.
    """
    radius, kind, rings = shape
    for row in range(len(squares)):
        total = 0.0
        for k in range(heights.size):
            x = rings.size * math.sqrt(squares[row, k] / AREA_SCALE) / radius
            heights[k] = rings[int(x)] * _ring_profile(kind, x % 1) if x < rings.size else 0.0
            total += heights[k]
        owed, first = 0.0, 0
        for end in range(1, heights.size + 1):
            if end == heights.size or squares[row, end] != squares[row, first]:
                weight = 0
                if heights[first]:
                    owed += heights[first] * (end - first) * _TOTAL_WEIGHT / total
                    weight = max(math.floor(owed / (end - first) + 0.5), 0)
                for k in range(first, end):
                    weights[row, k] = weight
                owed, first = owed - weight * (end - first), end


def weights_of(form: Convolution, squares: Ints) -> UInts32:
    """The weights for `squares`, which has shape (centres, cells around each).

    A row of `squares` holds squared distances from one centre, times AREA_SCALE, in rising order.
    """
    weights, shape = np.empty(squares.shape, np.uint32), (form.radius, form.core)
    _fill_weights(squares, (*shape, np.array(form.rings)), np.empty(squares.shape[1]), weights)
    return weights


@kernel
def _fill_growth(kind: int, deviations: Floats, gains: Floats) -> None:
    """Evaluate the growth function, from -1 to 1, at `deviations` from its middle, in spreads."""
    for i, x in enumerate(deviations):
        if kind == _POLYNOMIAL:
            bump = max(1 - x * x / 9, 0.0)
            gains[i] = 2 * (bump * bump * (bump * bump)) - 1
        else:
            gains[i] = 2 * (maths.exp(-x * x / 2) if kind == _EXPONENTIAL else abs(x) <= 1) - 1


def growth_table(form: Convolution) -> GrowthTable:
    """Tabulate what a cell gains in one step. An entry is taken at the middle of its sums."""
    low = max(math.floor((form.middle - _MAX_DEVIATIONS * form.spread) * _FULL_SUM), 0)
    high = min(math.ceil((form.middle + _MAX_DEVIATIONS * form.spread) * _FULL_SUM), _MAX_SUM)
    shift = ((high - low) // _GROWTH_ENTRIES).bit_length()
    means = (low + (np.arange(_GROWTH_ENTRIES) + 0.5) * (1 << shift)) / _FULL_SUM
    gains = np.empty(_GROWTH_ENTRIES)
    _fill_growth(form.growth, (means - form.middle) / form.spread, gains)
    return GrowthTable(low, shift, np.floor(gains * FULL / form.slowness + 0.5).astype(np.int32))
