"""Deciding how much of a change in some floats is only noise.

The thresholds here are not round numbers, since data often are, and noise would carry them across.
"""

import math
from typing import Any

import numpy as np

type _Array = np.ndarray[Any, Any]

_FLOAT64_NOISE = 16 * 2.0**-52
_FLOAT32_NOISE = 8 * 2.0**-23
_LEAST_ALLOWANCE = 1e-320
_DEVIATIONS = 5
_SPANS = 1000
"""A value's size counts up to this many spans of its scale, so that an offset hides nothing."""
_CONSTANT = 3.21e-12
"""Values whose span is below this share of their size are one value and noise."""
_LARGEST_CANCELLATION = 1.2345e-10
_CANCELLATION_BITS = 16
_SMALL = 1.2345e-5
_ROUNDING_BAND = 1.2345e-21, 1.2345e-12
"""A value within these shares of the largest may be a zero with a rounding error."""
_UNDERFLOW = 1.2345e-300


def allowances(
    values: _Array,
    largest: float,
    extent: tuple[float, float],
    tolerance: float,
    is_transformed: bool,
) -> tuple[float, float]:
    """How far a weighted sum of flat, finite values may move: as float64, and as what they are.

    `extent` is the range that they are judged against. Logarithms, and other positions that are
    transformed, get the most that it permits, since a transform magnifies the noise near zero.
    """
    size = max(-extent[0], extent[1], 0.0)
    span = extent[1] - extent[0] if extent[1] - extent[0] > _CONSTANT * size else size
    shares = values / (largest or 1)
    norm, root = largest * math.sqrt((shares * shares).sum()), math.sqrt(values.size)
    if is_transformed:
        relevant = max(span, 1.0) * max(_SPANS, root)
    else:
        relevant = max(min(norm, span * max(_SPANS, root)), span)
    tolerated = tolerance * relevant * min(root, _DEVIATIONS)
    unit = max(tolerated, _FLOAT64_NOISE * norm, _LEAST_ALLOWANCE)
    return unit, max(unit, _FLOAT32_NOISE * norm) if _was_float32(values) else unit


def _was_float32(values: _Array) -> bool:
    """Whether all values fit float32, and some fraction needs it. matplotlib forgets the type."""
    if not (values.size and float(np.float32(last := float(values[-1]))) == last):
        return False
    if not (values.astype(np.float32) == values).all():
        return False
    return bool((~_has_few_bits(values) & (values != np.rint(values))).any())


def _has_few_bits(values: _Array) -> Any:
    return np.ldexp(np.frexp(values)[0], _CANCELLATION_BITS) % 1 == 0


def is_cancellation(values: _Array, largest: float) -> bool:
    """Whether these are the residuals of an exact fit, or other differences of equal numbers.

    Those are tiny and have few significant bits. Data that are merely tiny have all their bits.
    """
    if not 0 < largest < _LARGEST_CANCELLATION:
        return False
    return bool(_has_few_bits(values[values != 0]).mean() >= 0.5)


def magnify_small_values(values: _Array) -> _Array | None:
    """For data that span many decades, roughly their logarithms. For other data, None.

    The function is linear near zero, so that what may be a rounding error counts for nothing.
    Values that are too small even for that are data again.
    """
    if values.size < 2:
        return None
    sizes = np.abs(values)
    shares = sizes / (largest := sizes.max() or 1)
    is_tiny = (shares < _ROUNDING_BAND[0]) & (sizes > _UNDERFLOW)
    if not (is_tiny | (shares > _ROUNDING_BAND[1]) & (shares < _SMALL)).any():
        return None
    linear_below = largest * (1e-1 if _was_float32(values.ravel()) else 1e-8)
    magnified = np.arcsinh(values / linear_below) * math.log10(math.e)
    return np.where(is_tiny, np.log10(sizes), magnified)
