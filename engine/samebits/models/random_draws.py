"""Random numbers for models: named streams, and the distributions that they can be sampled from."""

import math
import operator
from collections.abc import Mapping, MutableSequence, Sequence, Set
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samebits.base.arrays import Floats
from samebits.exact import distributions, elementwise
from samebits.exact.distributions import EXPONENTIAL, NORMAL, POISSON, UNIFORM, ZIPF, sample_reals
from samebits.exact.streams import Stream

Size = int | tuple[int, ...] | None
Items = Sequence[Any] | NDArray[Any]
MAX_MEAN = 1e12
MAX_RANKS = 10_000_000
LEAST_EXPONENT = 1.001


class Draws:
    """One random stream. Each method returns a number or, with `size`, an array of that shape.

    Every sample uses one position in the stream, so an array holds the same values as that many
    single calls would return. `taken` is the number of positions used so far.
    """

    def __init__(self, stream: Stream) -> None:
        self._key, self.taken = stream.signed, 0
        self._one_float, self._one_integer = np.empty(1), np.empty(1, np.int64)

    def uniform(self, low: float = 0.0, high: float = 1.0, size: Size = None) -> Any:
        """Draw floats uniformly from `low` up to `high`."""
        return self._draw_floats(UNIFORM, low, high - low, size)

    def normal(self, mean: float = 0.0, sigma: float = 1.0, size: Size = None) -> Any:
        """Draw from a normal distribution whose standard deviation is `sigma`."""
        return self._draw_floats(NORMAL, mean, sigma, size)

    def lognormal(self, mean: float = 0.0, sigma: float = 1.0, size: Size = None) -> Any:
        """Draw numbers whose logarithm is normal, with this `mean` and `sigma`."""
        return elementwise.exp(self._draw_floats(NORMAL, mean, sigma, size))

    def exponential(self, mean: float = 1.0, size: Size = None) -> Any:
        """Draw from an exponential distribution. For a rate, give a mean of 1 / rate."""
        return self._draw_floats(EXPONENTIAL, 0.0, mean, size)

    def integer(self, low: int, high: int | None = None, size: Size = None) -> Any:
        """Draw whole numbers from `range(low, high)`, or from `range(low)` without `high`."""
        low, high = map(operator.index, (0, low) if high is None else (low, high))
        if not (-(1 << 63) <= low < high <= 1 << 63 and high - low < 1 << 63):
            raise ValueError(f"the range from {low} to below {high} is empty, or past 63 bits")
        out = self._one_integer if size is None else np.empty(size, np.int64)
        distributions.sample_integers(self._key, self.taken, low, high - low, out.ravel())
        return self._advance(out, size)

    def poisson(self, mean: float, size: Size = None) -> Any:
        """Draw counts from a Poisson distribution, with a mean of up to 10¹²."""
        if not 0 <= mean <= MAX_MEAN:
            raise ValueError(f"a Poisson mean is from 0 to {MAX_MEAN:g}, not {mean}")
        return self._draw_counts(POISSON, mean, size)

    def zipf(self, exponent: float, ranks: int | None = None, size: Size = None) -> Any:
        """Draw ranks from 1 to `ranks`, with chances proportional to `rank ** -exponent`.

        Without `ranks` they go up to 2⁵³, and the exponent must be at least 1.001.
        """
        if ranks is not None:
            return self._draw_index(_zipf_cdf(float(exponent), operator.index(ranks)), size) + 1
        if not LEAST_EXPONENT <= exponent < math.inf:
            raise ValueError(f"give `ranks`, or an exponent from {LEAST_EXPONENT}, not {exponent}")
        return self._draw_counts(ZIPF, exponent, size)

    def choice(self, items: Items, weights: ArrayLike | None = None, size: Size = None) -> Any:
        """Choose one of the items, or with `size` an array of them, with replacement."""
        if isinstance(items, Set | Mapping):
            raise TypeError("a set or a dict has no order to choose by: give sorted(items)")
        if weights is None:
            chosen = self.integer(len(items), size=size)
        elif np.shape(weights) == (len(items),):
            chosen = self._draw_index(_cdf(np.asarray(weights, np.float64)), size)
        else:
            raise ValueError(f"{len(items)} items need as many weights, not {np.shape(weights)}")
        return items[chosen] if size is None else np.asarray(items)[chosen]

    def shuffle(self, items: MutableSequence[Any] | NDArray[Any]) -> None:
        """Shuffle a list, or an array's rows, in place."""
        order = np.empty(len(items), np.int64)
        distributions.sample_permutation(self._key, self.taken, order)
        self.taken += order.size
        items[:] = (
            items[order] if isinstance(items, np.ndarray) else [items[i] for i in order.tolist()]
        )

    def _draw_floats(self, kind: int, shift: float, scale: float, size: Size) -> Any:
        if not (0 <= scale < math.inf and math.isfinite(shift)):
            raise ValueError(f"need a finite location and spread (0 or more), not {shift}, {scale}")
        out = self._one_float if size is None else np.empty(size)
        sample_reals(kind, self._key, self.taken, float(shift), float(scale), out.ravel())
        return self._advance(out, size)

    def _draw_counts(self, kind: int, parameter: float, size: Size) -> Any:
        out = self._one_integer if size is None else np.empty(size, np.int64)
        distributions.sample_counts(kind, self._key, self.taken, float(parameter), out.ravel())
        return self._advance(out, size)

    def _draw_index(self, cdf: Floats, size: Size) -> Any:
        """Draw indices by inverting a cumulative distribution."""
        found = cdf.searchsorted(self.uniform(size=size), "right")
        return int(found) if size is None else found

    def _advance(self, out: NDArray[Any], size: Size) -> Any:
        """Move past the samples in `out`, and return them as the caller asked."""
        self.taken += out.size
        return out.item() if size is None else out

    def state(self) -> tuple[int, int]:
        """Return the stream's key and position, for hashing as part of a state."""
        return self._key, self.taken


def _cdf(weights: Floats) -> Floats:
    """Return cumulative chances that end in exactly 1. Unlike `sum`, `cumsum` adds in order."""
    cdf = np.cumsum(weights)
    if not (weights.size and weights.min() >= 0 and 0 < cdf[-1] < math.inf):
        raise ValueError("weights must be finite, none below 0, and not all 0")
    cdf /= cdf[-1]
    return cdf


@lru_cache(maxsize=8)
def _zipf_cdf(exponent: float, ranks: int) -> Floats:
    if not 1 <= ranks <= MAX_RANKS:
        raise ValueError(f"ranks is from 1 to {MAX_RANKS:,}, not {ranks}")
    return _cdf(elementwise.pow(np.arange(1.0, ranks + 1), -exponent))


class Streams:
    """A model's random streams, by name: `streams["orders"]` is a `Draws`.

    Drawing from one stream never affects another. Each is seeded from its name and `seed`, unless
    `seeds` gives another seed for that name.
    """

    def __init__(self, seed: int = 0, seeds: Mapping[str, int] | None = None) -> None:
        self._seed, self._overrides = seed, seeds or {}
        self._opened: dict[str, Draws] = {}

    def __getitem__(self, name: str) -> Draws:
        if name not in self._opened:
            if not isinstance(name, str):
                raise TypeError(f"a stream's name is text, not {name!r}")
            stream = Stream.named(self._overrides.get(name, self._seed), f"model/{name}")
            self._opened[name] = Draws(stream)
        return self._opened[name]

    @property
    def seeds(self) -> dict[str, int]:
        """The seed of each stream that has been asked for."""
        return {name: self._overrides.get(name, self._seed) for name in sorted(self._opened)}

    def state(self) -> dict[str, tuple[int, int]]:
        """Return the state of each stream that has been drawn from."""
        return {name: draws.state() for name, draws in self._opened.items() if draws.taken}
