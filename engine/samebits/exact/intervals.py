"""Means with 95% confidence intervals, to the same bits on every machine."""

import math
import statistics
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from samebits.base import heartbeat
from samebits.exact import maths
from samebits.exact.distributions import resampled_sums
from samebits.exact.streams import Stream

RESAMPLES = 10_000
_OUTSIDE = 250
"""The resamples beyond each end of a 95% interval."""
_AT_ONCE = 100
_NORMAL_QUANTILE = 1.959963984540054
_MOST_DEGREES_SUMMED = 1000


class Estimate(NamedTuple):
    """One replication gives no interval."""

    mean: float
    low: float | None
    high: float | None


def estimates(samples: Sequence[Sequence[float]], seed: int, method: str) -> list[Estimate]:
    """The mean of each series, and its interval by the method "t" or "bootstrap"."""
    means = [float(statistics.mean(series)) for series in samples]  # it rounds only once
    if not samples or len(samples[0]) == 1:
        return [Estimate(mean, None, None) for mean in means]
    if method == "bootstrap":
        return _percentile_bootstrap(samples, means, seed)
    count = len(samples[0])
    factor = t_quantile(count - 1) / math.sqrt(count)
    margins = (factor * statistics.stdev(series) for series in samples)
    return [Estimate(m, m - margin, m + margin) for m, margin in zip(means, margins, strict=True)]


def _percentile_bootstrap(
    samples: Sequence[Sequence[float]], means: list[float], seed: int
) -> list[Estimate]:
    """Efron (1979)."""
    deviations = np.ascontiguousarray(np.array(samples, np.float64).T - means)
    sums, stream = np.zeros((RESAMPLES, len(samples))), Stream.named(seed, "bootstrap")
    for first in range(0, RESAMPLES, _AT_ONCE):
        resampled_sums(stream.signed, first, deviations, sums[first : first + _AT_ONCE])
        heartbeat.beat()
    ends = np.partition(sums, (_OUTSIDE, RESAMPLES - 1 - _OUTSIDE), axis=0)
    lows, highs = (ends[[_OUTSIDE, -1 - _OUTSIDE]] / len(deviations) + means).tolist()
    return list(map(Estimate, means, lows, highs))


@cache
def t_quantile(degrees: int) -> float:
    """The 97.5% point of Student's t distribution."""
    if degrees > _MOST_DEGREES_SUMMED:  # Abramowitz and Stegun, 26.7.5
        z = _NORMAL_QUANTILE
        s = z * z
        terms = (
            ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160,
            (((3 * s + 19) * s + 17) * s - 15) / 384,
            ((5 * s + 16) * s + 3) / 96,
            (s + 1) / 4,
        )
        correction = 0.0
        for term in terms:
            correction = (correction + term) / degrees
        return z + z * correction
    low, high = _NORMAL_QUANTILE, 13.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if _chance_within(middle, degrees) < 0.95 else (low, middle)
    return high


def _chance_within(t: float, degrees: int) -> float:
    """That of a value from -t to t (Abramowitz and Stegun, 26.7.3 and 26.7.4)."""
    cosine_squared, odd = degrees / (degrees + t * t), degrees % 2
    term, total = math.sqrt(cosine_squared) if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine_squared * (power + 1) / (power + 2)
    total *= t / math.sqrt(degrees + t * t)
    return (maths.atan(t / math.sqrt(degrees)) + total) * 2 / math.pi if odd else total
