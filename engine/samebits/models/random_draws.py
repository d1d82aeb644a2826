"""A model's named streams, and the distributions that they give."""

import math
import operator
from collections.abc import Mapping, MutableSequence, Sequence, Set
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samebits.base.arrays import Floats
from samebits.exact import distributions, elementwise
from samebits.exact.distributions import EXPONENTIAL, NORMAL, POISSON, UNIFORM, ZIPF
from samebits.exact.streams import Stream

Size = int | tuple[int, ...] | None
MAX_MEAN = 1e12
MAX_RANKS = 10_000_000
LEAST_EXPONENT = 1.001


class Draws:
    """One stream. Each method gives a number or, with `size`, an array of that shape.

    Every sample takes one place in the stream, so an array holds what as many single calls give.
    """

    def __init__(self, stream: Stream) -> None:
        self._key, self.taken = stream.signed, 0
        self._real, self._whole = np.empty(1), np.empty(1, np.int64)

    def uniform(self, low: float = 0.0, high: float = 1.0, size: Size = None) -> Any:
        """Floats from `low` up to `high`."""
        return self._reals(UNIFORM, low, high - low, size)

    def normal(self, mean: float = 0.0, sigma: float = 1.0, size: Size = None) -> Any:
        """`sigma` is the standard deviation."""
        return self._reals(NORMAL, mean, sigma, size)

    def lognormal(self, mean: float = 0.0, sigma: float = 1.0, size: Size = None) -> Any:
        """`mean` and `sigma` are those of the logarithm."""
        return elementwise.exp(self._reals(NORMAL, mean, sigma, size))

    def exponential(self, mean: float = 1.0, size: Size = None) -> Any:
        """For a rate, give 1 / rate."""
        return self._reals(EXPONENTIAL, 0.0, mean, size)

    def integer(self, low: int, high: int | None = None, size: Size = None) -> Any:
        """Whole numbers from `low` to below `high`, or from 0 to below `low`, as in `range`."""
        low, high = map(operator.index, (0, low) if high is None else (low, high))
        if not (-(1 << 63) <= low < high <= 1 << 63 and high - low < 1 << 63):
            raise ValueError(f"the range from {low} to below {high} is empty, or past 63 bits")
        out = self._whole if size is None else np.empty(size, np.int64)
        distributions.integers(self._key, self.taken, low, high - low, out.ravel())
        return self._took(out, size)

    def poisson(self, mean: float, size: Size = None) -> Any:
        """Counts of events, with a mean of up to 10¹²."""
        if not 0 <= mean <= MAX_MEAN:
            raise ValueError(f"a Poisson mean is from 0 to {MAX_MEAN:g}, not {mean}")
        return self._counts(POISSON, mean, size)

    def zipf(self, exponent: float, ranks: int | None = None, size: Size = None) -> Any:
        """Ranks from 1 to `ranks`, with chances as rank to the power of minus `exponent`.

        Without `ranks` they go up to 2⁵³, and the exponent must be at least 1.001.
        """
        if ranks is not None:
            return self._weighted(_rank_sums(float(exponent), operator.index(ranks)), size) + 1
        if not LEAST_EXPONENT <= exponent < math.inf:
            raise ValueError(f"give `ranks`, or an exponent from {LEAST_EXPONENT}, not {exponent}")
        return self._counts(ZIPF, exponent, size)

    def choice(
        self,
        items: Sequence[Any] | NDArray[Any],
        weights: ArrayLike | None = None,
        size: Size = None,
    ) -> Any:
        """One of the items, or with `size` an array of them, each chosen afresh."""
        if isinstance(items, Set | Mapping):
            raise TypeError("a set or a dict has no order to choose by: give sorted(items)")
        if weights is None:
            chosen = self.integer(len(items), size=size)
        elif np.shape(weights) == (len(items),):
            chosen = self._weighted(_sums(np.asarray(weights, np.float64)), size)
        else:
            raise ValueError(f"{len(items)} items need as many weights")
        return items[chosen] if size is None else np.asarray(items)[chosen]

    def shuffle(self, items: MutableSequence[Any] | NDArray[Any]) -> None:
        """Shuffle a list, or an array's rows, in place."""
        order = np.empty(len(items), np.int64)
        distributions.permutation(self._key, self.taken, order)
        self.taken += order.size
        items[:] = (
            items[order] if isinstance(items, np.ndarray) else [items[i] for i in order.tolist()]
        )

    def _reals(self, kind: int, shift: float, scale: float, size: Size) -> Any:
        if not (0 <= scale < math.inf and math.isfinite(shift)):
            raise ValueError(f"a distribution cannot lie at {shift} with a spread of {scale}")
        out = self._real if size is None else np.empty(size)
        distributions.reals(kind, self._key, self.taken, float(shift), float(scale), out.ravel())
        return self._took(out, size)

    def _counts(self, kind: int, parameter: float, size: Size) -> Any:
        out = self._whole if size is None else np.empty(size, np.int64)
        distributions.counts(kind, self._key, self.taken, float(parameter), out.ravel())
        return self._took(out, size)

    def _weighted(self, sums: Floats, size: Size) -> Any:
        found = sums.searchsorted(self.uniform(size=size), "right")
        return int(found) if size is None else found

    def _took(self, out: NDArray[Any], size: Size) -> Any:
        self.taken += out.size
        return out.item() if size is None else out

    def state(self) -> tuple[int, int]:
        return self._key, self.taken


def _sums(weights: Floats) -> Floats:
    """Running sums that end in exactly 1. Unlike `sum`, `cumsum` must add in order."""
    sums = np.cumsum(weights)
    if not (weights.size and weights.min() >= 0 and 0 < sums[-1] < math.inf):
        raise ValueError("weights must be finite, none below 0, and not all 0")
    sums /= sums[-1]
    return sums


@lru_cache(maxsize=8)
def _rank_sums(exponent: float, ranks: int) -> Floats:
    if not 1 <= ranks <= MAX_RANKS:
        raise ValueError(f"ranks is from 1 to {MAX_RANKS:,}, not {ranks}")
    return _sums(elementwise.pow(np.arange(1.0, ranks + 1), -exponent))


class Streams:
    """`streams["orders"]` is the stream of that name. No stream's draws depend on another's."""

    def __init__(self, seed: int = 0, seeds: Mapping[str, int] | None = None) -> None:
        self._seed, self._own = seed, seeds or {}
        self._opened: dict[str, Draws] = {}

    def __getitem__(self, name: str) -> Draws:
        if name not in self._opened:
            if not isinstance(name, str):
                raise TypeError(f"a stream's name is text, not {name!r}")
            stream = Stream.named(self._own.get(name, self._seed), f"model/{name}")
            self._opened[name] = Draws(stream)
        return self._opened[name]

    @property
    def seeds(self) -> dict[str, int]:
        """The seed of each stream that has been asked for."""
        return {name: self._own.get(name, self._seed) for name in sorted(self._opened)}

    def state(self) -> dict[str, tuple[int, int]]:
        return {name: draws.state() for name, draws in self._opened.items() if draws.taken}
