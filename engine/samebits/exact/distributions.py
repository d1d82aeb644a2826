"""Samplers for common distributions, with the same bits on every platform.

Sample i of a stream depends on its draw i alone. A method that needs more bits takes them from a
second stream, whose key is that draw. So samples can be made in any order, and making them one at
a time gives what an array gives.

The kernels fill `out` with the samples from number `start` on, of the stream with `key`. The
private functions take the sample's draw as `first` or `bits`.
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
_Curve = Callable[[float], float]
_LAYERS = 256
"""The layers of a ziggurat. A draw's low 8 bits choose one, bit 8 gives the sign, and the top 53
give the position within the layer."""
_LARGE_MEAN = 10.0
"""From this mean on, Poisson samples are drawn by rejection rather than by inversion."""
_LARGEST_ZIPF = 2.0**53
_LN2 = 0.6931471805599453


def _ziggurat(edge: float, area: float, height: _Curve, inverse: _Curve) -> Floats:
    """Tabulate a ziggurat: layers of equal area under a density (Marsaglia and Tsang, 2000).

    `edge` is where the tail begins, `height` is the density and `inverse` is its inverse. Each row
    is a layer's width, and the density at that width.
    """
    widths = [area / height(edge), edge]
    while len(widths) < _LAYERS:
        widths.append(inverse(area / widths[-1] + height(widths[-1])))
    return np.array([(width, height(width)) for width in (*widths, 0.0)])


_NORMAL_SIZE = 3.654152885361009, 0.004928673233974655
_EXPONENTIAL_SIZE = 7.69711747013105, 0.003949659822581557
"""For 256 layers under each density: where the tail begins, and the area of a layer."""
_NORMAL_CURVES = lambda x: maths.exp(-0.5 * x * x), lambda y: math.sqrt(-2.0 * maths.log(y))
_NORMAL_TABLE = _ziggurat(*_NORMAL_SIZE, *_NORMAL_CURVES)
_EXPONENTIAL_TABLE = _ziggurat(*_EXPONENTIAL_SIZE, lambda x: maths.exp(-x), lambda y: -maths.log(y))


@inline
def _fraction(bits: np.uint64) -> float:
    """Return a uniform number in [0, 1), from the top 53 bits."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def _extra_draw(bits: np.uint64, index: int) -> np.uint64:
    """Return draw `index` of the stream whose key is the draw `bits`."""
    return draw(bits, index)  # type: ignore[arg-type]


@inline
def _layer(bits: np.uint64) -> int:
    return int(np.int64(bits & np.uint64(_LAYERS - 1)))


@inline
def _ziggurat_sample(table: Floats, normal: bool, first: np.uint64) -> float:
    """Sample by the full ziggurat method, with rejection. About one sample in 100 needs this."""
    bits, used, edge = first, 0, float(table[1, 0])
    while True:
        layer = _layer(bits)
        x = _fraction(bits) * float(table[layer, 0])
        if x < table[layer + 1, 0]:
            return x
        chance = _fraction(_extra_draw(first, used))
        bits, used = _extra_draw(first, used + 1), used + 2
        if layer:
            low, high = table[layer, 1], table[layer + 1, 1]
            if low + chance * (high - low) < maths.exp(-0.5 * x * x if normal else -x):
                return x
            continue
        while True:  # the tail
            x = -maths.log(1.0 - chance)
            if not normal:
                return edge + x
            x /= edge
            if x * x < -2.0 * maths.log(1.0 - _fraction(bits)):
                return edge + x
            chance = _fraction(_extra_draw(first, used))
            bits, used = _extra_draw(first, used + 1), used + 2


@kernel
def sample_reals(kind: int, key: int, start: int, shift: float, scale: float, out: Floats) -> None:
    """Fill `out` with `shift` + `scale` * a standard UNIFORM, NORMAL or EXPONENTIAL sample.

    For NORMAL, bit 8 of the draw is moved to bit 1, and 1 minus that 0 or 2 is the sign.
    """
    if kind == UNIFORM:
        for i in range(out.size):
            out[i] = shift + scale * _fraction(draw(key, start + i))
        return
    table, sign_mask = (_NORMAL_TABLE, 2) if kind == NORMAL else (_EXPONENTIAL_TABLE, 0)
    for i in range(out.size):
        bits = draw(key, start + i)
        x = _fraction(bits) * table[_layer(bits), 0]
        if x >= table[_layer(bits) + 1, 0]:
            x = _ziggurat_sample(table, kind == NORMAL, bits)
        out[i] = shift + scale * (x * (1 - (np.int64(bits >> np.uint64(7)) & sign_mask)))


@inline
def _wide_product(a: np.uint64, b: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Return the high and the low 64 bits of a 128-bit product."""
    half, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
    middle = (a >> half) * (b & mask) + ((a & mask) * (b & mask) >> half)
    carry = (a & mask) * (b >> half) + (middle & mask)
    return (a >> half) * (b >> half) + (middle >> half) + (carry >> half), a * b


@inline
def _bounded(first: np.uint64, count: np.uint64) -> int:
    """Return an unbiased integer below `count`, by multiplying and rejecting (Lemire, 2019)."""
    (high, low), used = _wide_product(first, count), 0
    while low < count and low < (~count + np.uint64(1)) % count:
        (high, low), used = _wide_product(_extra_draw(first, used), count), used + 1
    return int(np.int64(high))


@inline
def _log_poisson(k: float, mean: float) -> float:
    """Return the logarithm of the probability of k, in a form that is accurate for a large mean."""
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
    """Sample by transformed rejection with a squeeze: PTRS, with its constants (Hoermann, 1993)."""
    b = 0.931 + 2.53 * math.sqrt(mean)
    a, bits, used = -0.059 + 0.02483 * b, first, 0
    while True:
        u, v = _fraction(bits) - 0.5, 1.0 - _fraction(_extra_draw(first, used))
        us = 0.5 - abs(u)
        k = float(np.floor((2.0 * a / us + b) * u + mean + 0.43))
        if us >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2.0):
            return int(k)
        if k >= 0 and (us >= 0.013 or v <= us):
            hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (us * us) + b)
            if maths.log(hat) <= _log_poisson(k, mean):
                return int(k)
        bits, used = _extra_draw(first, used + 1), used + 2


@inline
def _small_poisson(bits: np.uint64, mean: float, chance: float) -> int:
    """Sample by inversion, with a sequential search. `chance` is the probability of 0.

    The search also ends where the terms vanish, since rounding may keep `rest` above their sum.
    """
    rest, k = _fraction(bits), 0
    while rest >= chance > 1e-18:
        rest, k = rest - chance, k + 1
        chance *= mean / k
    return k


@inline
def _zipf(first: np.uint64, power: float, limit: float) -> int:
    """Sample by rejection under a Pareto curve (Devroye, 1986).

    `power` is the exponent less 1, and `limit` is 1 - 2^-power.
    """
    bits, used = first, 0
    while True:
        u = 1.0 - _fraction(bits)
        if u > 1.0 - limit:
            return 1
        k = float(np.floor(maths.exp(maths.log(u) / -power)))
        if k < _LARGEST_ZIPF:
            # k (1 - (1 + 1/k)^-power), by its series where the difference would lose digits.
            ratio = power * (1.0 - 0.5 * (power + 1.0) / k)
            if k < 1e6:
                ratio = k * (1.0 - maths.exp(-power * maths.log(1.0 + 1.0 / k)))
            if _fraction(_extra_draw(first, used)) * ratio <= limit:
                return int(k)
        bits, used = _extra_draw(first, used + 1), used + 2


@kernel
def sample_counts(kind: int, key: int, start: int, parameter: float, out: Ints) -> None:
    """Fill `out` with POISSON samples of mean `parameter`, or ZIPF samples of that exponent."""
    if kind == ZIPF:
        limit = 1.0 - maths.exp((1.0 - parameter) * _LN2)
        for i in range(out.size):
            out[i] = _zipf(draw(key, start + i), parameter - 1.0, limit)
    elif parameter < _LARGE_MEAN:
        zero_chance = maths.exp(-parameter)
        for i in range(out.size):
            out[i] = _small_poisson(draw(key, start + i), parameter, zero_chance)
    else:
        for i in range(out.size):
            out[i] = _large_poisson(draw(key, start + i), parameter)


@kernel
def sample_integers(key: int, start: int, low: int, count: int, out: Ints) -> None:
    """Fill `out` with uniform integers from `low` to `low + count - 1`."""
    size, may_reject = np.uint64(count), False
    for i in range(out.size):  # without the rare second try, this loop is vectorised
        high, fraction = _wide_product(draw(key, start + i), size)
        out[i] = low + np.int64(high)
        may_reject |= bool(fraction < size)
    for i in range(out.size if may_reject else 0):
        out[i] = low + _bounded(draw(key, start + i), size)


@kernel
def sample_permutation(key: int, start: int, out: Ints) -> None:
    """Fill `out` with a permutation of its indices (Fisher-Yates), using one draw for each."""
    for i in range(out.size):
        other = _bounded(draw(key, start + i), np.uint64(i + 1))
        out[i] = out[other]
        out[other] = i


@kernel
def add_resamples(key: int, first: int, values: Floats, out: Floats) -> None:
    """Add to each row of `out` the column sums of one bootstrap resample of the rows of `values`.

    `values` has shape (samples, series) and `out` has shape (resamples, series). The resamples are
    numbered from `first`, so they can be made in batches.
    """
    count = len(values)
    for row in range(len(out)):
        for i in range(count):
            chosen = _bounded(draw(key, (first + row) * count + i), np.uint64(count))
            for column in range(out.shape[1]):
                out[row, column] += values[chosen, column]
