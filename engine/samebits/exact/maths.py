"""Elementary functions with the same bits everywhere, callable from Python and from numba.

Only + - * / and sqrt ever round, and IEEE 754 fixes how. Each result is within 2 ulp for every
finite argument, except that sin and cos need |x| <= TRIG_LIMIT. Infinities, zeros and arguments
outside a function's domain give what C99 gives.

Each function reduces its argument to a small range (after Cody and Waite, 1980), and sums a Taylor
series there. Where a float is too coarse it uses a pair, whose value is `high + low` (double-double
arithmetic: Dekker, 1971).
"""

import math

import numpy as np

from samebits.base.jit import compile_in_place_of, inline
from samebits.exact.pairs import Pair, quotient, two_product, two_sum

TRIG_LIMIT = 1e6

_LOG2_E, _TWO_OVER_PI, _SQRT_HALF = 1.4426950408889634, 0.6366197723675814, 0.7071067811865476
_SMALLEST_NORMAL, _TWO_TO_54 = 2.2250738585072014e-308, float(1 << 54)

_LN2 = (0.6931471803691238, 1.9082149292705877e-10)
_QUARTER = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32)
"""ln 2 and a quarter turn, as sums of floats. The leading parts end in zero bits, so that their
products with the integer of an argument's reduction are exact."""
_HALF_PI = (1.5707963267948966, 6.123233995736766e-17)
_TWO_THIRDS = (0.6666666666666666, 3.700743415417188e-17)
_ATAN_EIGHTHS = (
    (0.0, 0.0),
    (0.12435499454676144, -3.1253241424539383e-18),
    (0.24497866312686414, 1.0698755618734451e-17),
    (0.35877067027057225, -2.4623815582638635e-17),
    (0.4636476090008061, 2.2698777452961687e-17),
    (0.5585993153435624, -5.4556305485916264e-18),
    (0.6435011087932844, 1.5834785051444286e-17),
    (0.7188299996216245, -2.1478388444456983e-17),
    (0.7853981633974483, 3.061616997868383e-17),
)

_EXP = tuple(1 / math.factorial(n) for n in range(14, 1, -1))
_ATANH = tuple(2 / n for n in range(27, 3, -2))
_SIN = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(17, 1, -2))
_COS = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(18, 2, -2))
_ATAN = tuple((-1) ** (n // 2) / n for n in range(19, 1, -2))
"""_EXP to _ATAN are the tails of the Taylor series, highest power first."""


@inline
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule, with the highest power first."""
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def _power_of_two(exponent: int) -> float:
    return math.ldexp(1.0, exponent)


def _frexp(x: float) -> tuple[float, int]:
    return math.frexp(x)


@compile_in_place_of(_power_of_two)
def _power_by_bits(exponent: int) -> float:
    """Set the exponent's bits. A call to the C library would keep a loop from being vectorised."""
    return np.int64((exponent + 1023) << 52).view(np.float64)


@compile_in_place_of(_frexp)
def _frexp_by_bits(x: float) -> tuple[float, int]:
    """A float has 52 bits of mantissa, below an exponent that is 1022 for [0.5, 1)."""
    subnormal = x < _SMALLEST_NORMAL
    bits = np.float64(x * _TWO_TO_54 if subnormal else x).view(np.int64)
    exponent = int(bits >> 52) - (1022 + 54 if subnormal else 1022)
    mantissa = np.int64(bits & ((1 << 52) - 1) | (1022 << 52)).view(np.float64)
    return (mantissa, exponent) if x > 0.0 else (0.0, 0)


@inline
def _ldexp(x: float, exponent: int) -> float:
    """x * 2^exponent, by two exact powers: C libraries disagree on how ldexp rounds a subnormal."""
    half = exponent >> 1
    return x * _power_of_two(half) * _power_of_two(exponent - half)


@inline
def _exp(high: float, low: float) -> float:
    """e^(high + low), as 2^k e^r with |r| <= ln(2) / 2.

    Above 710 the result overflows, and below -746 it underflows to 0.
    """
    if high > 710.0:
        return math.inf
    if high < -746.0:
        return 0.0
    k = math.floor(high * _LOG2_E + 0.5)
    r, tail = two_sum(high - k * _LN2[0], low - k * _LN2[1])
    return _ldexp(1.0 + (r + (tail + r * r * _polynomial(_EXP, r))), k)


@inline
def exp(x: float) -> float:
    """e to the power x."""
    return math.nan if math.isnan(x) else _exp(float(x), 0.0)


@inline
def _log(x: float) -> Pair:
    """ln(m 2^k) = 2 atanh((m - 1) / (m + 1)) + k ln 2, to the 64 bits that pow needs."""
    m, k = _frexp(x)
    if m < _SQRT_HALF:
        m, k = m + m, k - 1
    above, above_low = two_sum(m, 1.0)
    s, s_low = quotient(m - 1.0, above, above_low)
    square, square_low = two_product(s, s)
    cube, cube_low = two_product(square, s)
    third, third_low = two_product(cube, _TWO_THIRDS[0])
    third_low += (cube_low + square_low * s) * _TWO_THIRDS[0] + cube * _TWO_THIRDS[1]
    rest = cube * square * _polynomial(_ATANH, square) + 2.0 * s_low / (1.0 - square)
    series, series_low = two_sum(2.0 * s, third)
    high, low = two_sum(k * _LN2[0], series)
    return two_sum(high, low + (series_low + third_low + rest + k * _LN2[1]))


@inline
def log(x: float) -> float:
    """The natural logarithm."""
    if 0.0 < x < math.inf:
        return _log(float(x))[0]
    if x == 0.0:
        return -math.inf
    return math.inf if x > 0.0 else math.nan


@inline
def _positive_pow(x: float, y: float) -> float:
    """e^(y ln x), for x >= 0."""
    if x == 1.0:
        return 1.0
    if not ((x > 0.0) & (x < math.inf) & (abs(y) <= 1e19)):
        return math.inf if (x > 1.0) == (y > 0.0) else 0.0
    high, low = _log(x)
    product, lost = two_product(y, high)
    return _exp(product, lost + y * low)


@inline
def pow(x: float, y: float) -> float:
    """x to the power y."""
    small = abs(y) < 9007199254740992.0  # from 2^53 on, every float is an even integer
    whole = math.floor(y if small else 0.0)
    fractional = small & (whole != y)
    magnitude = _positive_pow(abs(float(x)), float(y))
    power = math.copysign(magnitude, float(x)) if (whole & 1 == 1) & (not fractional) else magnitude
    undefined = math.isnan(x) | math.isnan(y) | ((x > -math.inf) & (x < 0.0) & fractional)
    return 1.0 if (y == 0.0) | (x == 1.0) else math.nan if undefined else power


@inline
def check_angle(x: float) -> None:
    """Raise ValueError for a finite angle that is too large to reduce accurately."""
    if TRIG_LIMIT < abs(x) < math.inf:
        raise ValueError("portable sin and cos need an argument between -1e6 and 1e6")


@inline
def shifted_sine(x: float, quarter_turns: int) -> float:
    """sin(x + quarter_turns * pi / 2), for an x that `check_angle` accepts."""
    if not math.isfinite(x):
        return math.nan
    if x == 0.0 and quarter_turns == 0:
        return x
    k = math.floor(x * _TWO_OVER_PI + 0.5)
    first, first_low = two_sum(x - k * _QUARTER[0], -k * _QUARTER[1])
    second, second_low = two_sum(first, -k * _QUARTER[2])
    r, tail = two_sum(second, (first_low + second_low) - k * _QUARTER[3])
    square = r * r
    quadrant = (k + quarter_turns) & 3
    if (quadrant & 1) == 0:
        value = r + (r * square * _polynomial(_SIN, square) + tail * (1.0 - 0.5 * square))
    else:
        lead, lost = two_sum(1.0, -0.5 * square)
        value = lead + (lost + (square * square * _polynomial(_COS, square) - r * tail))
    return value if quadrant < 2 else -value


@inline
def sin(x: float) -> float:
    """The sine of x radians."""
    check_angle(x)
    return shifted_sine(float(x), 0)


@inline
def cos(x: float) -> float:
    """The cosine of x radians."""
    check_angle(x)
    return shifted_sine(float(x), 1)


@inline
def _atan_of_eighths(eighths: int) -> Pair:
    """atan(eighths / 8), for 0 to 8. A table lookup would keep a loop from being vectorised."""
    a, b, c, d, e, f, g, h, i = _ATAN_EIGHTHS
    low = (a if eighths == 0 else b) if eighths < 2 else (c if eighths == 2 else d)
    high = (e if eighths == 4 else f) if eighths < 6 else (g if eighths == 6 else h)
    return i if eighths == 8 else low if eighths < 4 else high


@inline
def _octant_angle(small: float, large: float) -> Pair:
    """atan(small / large), for 0 <= small <= large, from the multiple of 1/8 below the ratio.

    A tiny or infinite ratio is worked out for a stand-in, so that a loop has no branch.
    """
    rough = 0.0 if small == 0.0 else small / large
    usual = (rough >= 1e-9) & (small < math.inf)
    unusual = _ATAN_EIGHTHS[8] if small == math.inf else (rough, 0.0)
    small, large = (small, large) if usual else (1.0, 1.0)
    mantissa, exponent = _frexp(large)
    ratio, ratio_low = quotient(_ldexp(small, -exponent), mantissa, 0.0)
    eighths = math.floor(8.0 * ratio)
    anchor = eighths / 8.0
    t = (ratio - anchor) / (1.0 + ratio * anchor)
    base, base_low = _atan_of_eighths(eighths)
    high, low = two_sum(base, t)
    rest = t * t * t * _polynomial(_ATAN, t * t) + ratio_low / (1.0 + ratio * ratio)
    return (high, low + base_low + rest) if usual else unusual


@inline
def atan2(y: float, x: float) -> float:
    """The angle of the point (x, y), from -pi to pi."""
    across, up = abs(float(x)), abs(float(y))
    high, low = _octant_angle(min(across, up), max(across, up))
    side = math.copysign(1.0, float(x))
    quarters, sign = (1.0, -side) if up > across else (1.0 - side, side)
    total, lost = two_sum(quarters * _HALF_PI[0], sign * high)
    angle = math.copysign(total + (lost + (quarters * _HALF_PI[1] + sign * low)), float(y))
    return math.nan if math.isnan(x) | math.isnan(y) else angle


@inline
def atan(x: float) -> float:
    """The angle whose tangent is x."""
    return atan2(x, 1.0)


@inline
def hypot(x: float, y: float) -> float:
    """The length of the vector (x, y), with no overflow or underflow on the way."""
    if math.isinf(x) or math.isinf(y):
        return math.inf
    if math.isnan(x) or math.isnan(y):
        return math.nan
    exponent = _frexp(max(abs(float(x)), abs(float(y))))[1]
    a, b = _ldexp(float(x), -exponent), _ldexp(float(y), -exponent)
    return _ldexp(math.sqrt(a * a + b * b), exponent)
