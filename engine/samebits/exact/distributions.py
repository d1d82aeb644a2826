"""Samples of distributions. Sample i of a stream comes from its draw i alone.

A method that needs more bits takes them from the branch that this draw starts. So samples can be
made in any order, and one at a time gives what an array gives.
"""

import math
from collections.abc import Callable

import numpy as np

from samebits.base.arrays import Floats, Ints
from samebits.base.jit import inline, kernel
from samebits.exact import maths
from samebits.exact.streams import draw

UNIFORM, NORMAL, EXPONENTIAL = range(3)
POISSON, ZIPF = range(2)
_LAYERS = 256
_LARGE_MEAN = 10.0
_LARGEST_ZIPF = 9007199254740992.0


def _ziggurat(
    edge: float, area: float, height: Callable[[float], float], inverse: Callable[[float], float]
) -> Floats:
    """Rows of (width, height at that width) for layers of equal area (Marsaglia, Tsang, 2000)."""
    widths = [area / height(edge), edge]
    while len(widths) < _LAYERS:
        widths.append(inverse(area / widths[-1] + height(widths[-1])))
    return np.array([(width, height(width)) for width in (*widths, 0.0)])


_BELL = _ziggurat(
    3.654152885361009,
    0.004928673233974655,
    lambda x: maths.exp(-0.5 * x * x),
    lambda y: math.sqrt(-2.0 * maths.log(y)),
)
_SLOPE = _ziggurat(
    7.69711747013105, 0.003949659822581557, lambda x: maths.exp(-x), lambda y: -maths.log(y)
)


@inline
def _fraction(bits: np.uint64) -> float:
    """From 0 up to 1, by the top 53 bits."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def _more(bits: np.uint64, index: int) -> np.uint64:
    return draw(bits, index)  # type: ignore[arg-type]


@inline
def _layer(bits: np.uint64) -> int:
    return int(np.int64(bits & np.uint64(_LAYERS - 1)))


@inline
def _under_curve(table: Floats, bell: bool, first: np.uint64) -> float:
    """The ziggurat method in full. About one sample in a hundred needs it."""
    bits, used, edge = first, 0, float(table[1, 0])
    while True:
        layer = _layer(bits)
        x = _fraction(bits) * float(table[layer, 0])
        if x < table[layer + 1, 0]:
            return x
        chance = _fraction(_more(first, used))
        bits, used = _more(first, used + 1), used + 2
        if layer:
            low, high = table[layer, 1], table[layer + 1, 1]
            if low + chance * (high - low) < maths.exp(-0.5 * x * x if bell else -x):
                return x
            continue
        while True:  # the tail
            x = -maths.log(1.0 - chance)
            if not bell:
                return edge + x
            x /= edge
            if x * x < -2.0 * maths.log(1.0 - _fraction(bits)):
                return edge + x
            chance, bits, used = _fraction(_more(first, used)), _more(first, used + 1), used + 2


@kernel
def reals(kind: int, key: int, start: int, shift: float, scale: float, out: Floats) -> None:
    """Samples from number `start` on: `shift` plus `scale` times the standard distribution."""
    if kind == UNIFORM:
        for i in range(out.size):
            out[i] = shift + scale * _fraction(draw(key, start + i))
        return
    table, sign_bit = (_BELL, 2) if kind == NORMAL else (_SLOPE, 0)
    for i in range(out.size):
        bits = draw(key, start + i)
        x = _fraction(bits) * table[_layer(bits), 0]
        if x >= table[_layer(bits) + 1, 0]:
            x = _under_curve(table, kind == NORMAL, bits)
        out[i] = shift + scale * (x * (1 - (np.int64(bits >> np.uint64(7)) & sign_bit)))


@inline
def _wide_product(a: np.uint64, b: np.uint64) -> tuple[np.uint64, np.uint64]:
    half, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
    middle = (a >> half) * (b & mask) + ((a & mask) * (b & mask) >> half)
    carry = (a & mask) * (b >> half) + (middle & mask)
    return (a >> half) * (b >> half) + (middle >> half) + (carry >> half), a * b


@inline
def _below(first: np.uint64, count: np.uint64) -> int:
    """Each number equally often (Lemire, 2019)."""
    (high, low), used = _wide_product(first, count), 0
    while low < count and low < (~count + np.uint64(1)) % count:
        (high, low), used = _wide_product(_more(first, used), count), used + 1
    return int(np.int64(high))


@inline
def _log_poisson(k: float, mean: float) -> float:
    """The logarithm of the chance of k, in a form in which a large mean loses no digits."""
    if k < _LARGE_MEAN:
        term = 1.0
        for factor in range(1, int(k) + 1):
            term *= mean / factor
        return maths.log(term) - mean
    square = k * k
    stirling = (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * square)) / square) / square) / k
    return k * maths.log(mean / k) + (k - mean) - 0.5 * maths.log(math.tau * k) - stirling


@inline
def _large_poisson(first: np.uint64, mean: float) -> int:
    """Transformed rejection with a squeeze (Hoermann, 1993)."""
    b = 0.931 + 2.53 * math.sqrt(mean)
    a, bits, used = -0.059 + 0.02483 * b, first, 0
    while True:
        u, v = _fraction(bits) - 0.5, 1.0 - _fraction(_more(first, used))
        rim = 0.5 - abs(u)
        k = float(np.floor((2.0 * a / rim + b) * u + mean + 0.43))
        if rim >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2.0):
            return int(k)
        if k >= 0 and (rim >= 0.013 or v <= rim):
            hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (rim * rim) + b)
            if maths.log(hat) <= _log_poisson(k, mean):
                return int(k)
        bits, used = _more(first, used + 1), used + 2


@inline
def _small_poisson(bits: np.uint64, mean: float, chance: float) -> int:
    left, k = _fraction(bits), 0
    while left >= chance > 1e-18:
        left, k = left - chance, k + 1
        chance *= mean / k
    return k


@inline
def _zipf(first: np.uint64, power: float, limit: float) -> int:
    """Rejection under a Pareto curve (Devroye, 1986). `limit` is 1 - 2^-power."""
    bits, used = first, 0
    while True:
        u = 1.0 - _fraction(bits)
        if u > 1.0 - limit:
            return 1
        k = float(np.floor(maths.exp(maths.log(u) / -power)))
        if k < _LARGEST_ZIPF:
            # k (1 - (1 + 1/k)^-power), by its series where the difference would lose digits.
            share = power * (1.0 - 0.5 * (power + 1.0) / k)
            if k < 1e6:
                share = k * (1.0 - maths.exp(-power * maths.log(1.0 + 1.0 / k)))
            if _fraction(_more(first, used)) * share <= limit:
                return int(k)
        bits, used = _more(first, used + 1), used + 2


@kernel
def counts(kind: int, key: int, start: int, parameter: float, out: Ints) -> None:
    """Samples of POISSON with this mean, or of ZIPF with this exponent."""
    if kind == ZIPF:
        limit = 1.0 - maths.exp((1.0 - parameter) * 0.6931471805599453)
        for i in range(out.size):
            out[i] = _zipf(draw(key, start + i), parameter - 1.0, limit)
    elif parameter < _LARGE_MEAN:
        none = maths.exp(-parameter)
        for i in range(out.size):
            out[i] = _small_poisson(draw(key, start + i), parameter, none)
    else:
        for i in range(out.size):
            out[i] = _large_poisson(draw(key, start + i), parameter)


@kernel
def integers(key: int, start: int, low: int, count: int, out: Ints) -> None:
    """Samples of `count` whole numbers from `low` on."""
    size, doubtful = np.uint64(count), False
    for i in range(out.size):  # without the rare second try, this loop is vectorised
        high, rest = _wide_product(draw(key, start + i), size)
        out[i] = low + np.int64(high)
        doubtful |= bool(rest < size)
    for i in range(out.size * doubtful):
        out[i] = low + _below(draw(key, start + i), size)


@kernel
def permutation(key: int, start: int, out: Ints) -> None:
    """The numbers from 0, shuffled (Fisher and Yates). It takes a draw for each."""
    for i in range(out.size):
        other = _below(draw(key, start + i), np.uint64(i + 1))
        out[i] = out[other]
        out[other] = i


@kernel
def resampled_sums(key: int, first: int, values: Floats, out: Floats) -> None:
    """Add to each row of `out` a resample of the rows of `values`, from number `first` on."""
    count = len(values)
    for row in range(len(out)):
        for i in range(count):
            chosen = _below(draw(key, (first + row) * count + i), np.uint64(count))
            for column in range(out.shape[1]):
                out[row, column] += values[chosen, column]
