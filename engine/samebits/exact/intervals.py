"""Means with 95% confidence intervals, to the same bits on every machine."""

import math
import statistics
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from samebits.base import heartbeat
from samebits.exact import maths
from samebits.exact.distributions import add_resamples
from samebits.exact.streams import Stream

RESAMPLES = 10_000
_TAIL = 250
"""How many resamples lie beyond each end of a 95% interval."""
_BATCH = 100
_NORMAL_QUANTILE = 1.959963984540054
"""The 97.5% point of the standard normal distribution."""
_MAX_SERIES_DEGREES = 1000
"""Above this many degrees of freedom, an asymptotic expansion replaces the finite series."""
Samples = Sequence[Sequence[float]]
"""Several series of measurements, all of one length."""


class Estimate(NamedTuple):
    """A mean and its 95% confidence interval. With only one sample, the ends are None."""

    mean: float
    low: float | None
    high: float | None


def estimate_means(samples: Samples, seed: int, method: str) -> list[Estimate]:
    """Estimate the mean of each series in `samples`, which must all have the same length.

    `method` is "t" for Student's t interval, or "bootstrap", which draws its resamples from `seed`.
    """
    means = [float(statistics.mean(series)) for series in samples]  # exact until one rounding
    if not samples or len(samples[0]) == 1:
        return [Estimate(mean, None, None) for mean in means]
    if method == "bootstrap":
        return _percentile_bootstrap(samples, means, seed)
    count = len(samples[0])
    factor = t_quantile(count - 1) / math.sqrt(count)
    margins = (factor * statistics.stdev(series) for series in samples)
    return [Estimate(m, m - margin, m + margin) for m, margin in zip(means, margins, strict=True)]


def _percentile_bootstrap(samples: Samples, means: list[float], seed: int) -> list[Estimate]:
    """Find intervals by the percentile bootstrap (Efron, 1979). All series share the resamples."""
    deviations = np.ascontiguousarray(np.array(samples, np.float64).T - means)
    sums, stream = np.zeros((RESAMPLES, len(samples))), Stream.named(seed, "bootstrap")
    for first in range(0, RESAMPLES, _BATCH):
        add_resamples(stream.signed, first, deviations, sums[first : first + _BATCH])
        heartbeat.beat()
    ends = np.partition(sums, (_TAIL, RESAMPLES - 1 - _TAIL), axis=0)
    lows, highs = (ends[[_TAIL, -1 - _TAIL]] / len(deviations) + means).tolist()
    return list(map(Estimate, means, lows, highs, strict=True))


@cache
def t_quantile(degrees: int) -> float:
    """Return the 97.5% point of Student's t distribution with these degrees of freedom.

    Up to _MAX_SERIES_DEGREES it is found by bisection. Its largest value is 12.71, at one degree.
    """
    if degrees > _MAX_SERIES_DEGREES:  # Abramowitz and Stegun, 26.7.5
        z = _NORMAL_QUANTILE
        s = z * z
        g1, g2 = (s + 1) / 4, ((5 * s + 16) * s + 3) / 96
        g3 = (((3 * s + 19) * s + 17) * s - 15) / 384
        g4 = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160
        return z + z * ((((g4 / degrees + g3) / degrees + g2) / degrees + g1) / degrees)
    low, high = _NORMAL_QUANTILE, 13.0
    while low < (middle := (low + high) / 2) < high:
        is_too_low = _central_probability(middle, degrees) < 0.95
        low, high = (middle, high) if is_too_low else (low, middle)
    return high


def _central_probability(t: float, degrees: int) -> float:
    """Return the probability of a value from -t to t (Abramowitz and Stegun, 26.7.3 and 26.7.4)."""
    cosine_squared, odd = degrees / (degrees + t * t), degrees % 2
    term, total = math.sqrt(cosine_squared) if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine_squared * (power + 1) / (power + 2)
    total *= t / math.sqrt(degrees + t * t)
    return (maths.atan(t / math.sqrt(degrees)) + total) * 2 / math.pi if odd else total
