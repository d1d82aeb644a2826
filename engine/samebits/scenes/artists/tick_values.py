"""The values at which an axis may get ticks, under any layout and in any release.

A user's formatter is tried at all of them, since the few that it will be given are not known.
"""

import math
from typing import Any

import numpy as np
from matplotlib import ticker

type Reach = tuple[float, float] | None
"""The lowest and the highest value that may have a tick."""

_MOST_INTERVALS = 9.1234
"""An automatic locator makes no more than nine."""
_MOST_STEPS = 432.1
_MOST_DECADES_IN_DETAIL = 12
_NO_SPAN = 1.2345e-12
_EVEN_LOCATORS = ticker.MultipleLocator | ticker.LinearLocator | ticker.IndexLocator


def possible_ticks(locator: Any, scale: str, reach: Reach) -> Any:
    """The round values in a range, and those that the user's locator picks there."""
    if not reach or not _NO_SPAN * max(map(abs, reach)) < reach[1] - reach[0] < math.inf:
        return np.empty(0)
    low, high = reach
    found = [] if scale == "log" and high > 10 * low else [_round_values(low, high)]
    if scale != "linear":
        found.append(_decades(low, high))
    elif high - low < _MOST_STEPS:  # whole numbers often stand for names, or for days
        found.append(np.arange(np.ceil(low), high))
    values = np.concatenate(found)
    values = values[(low <= values) & (values <= high)]
    if isinstance(locator, _EVEN_LOCATORS):
        is_multiple = isinstance(locator, ticker.MultipleLocator)
        chosen = locator.tick_values(low, high) if is_multiple else locator()
        values = np.r_[values, chosen]
    return np.unique(values + 0)


def _round_values(low: float, high: float) -> Any:
    """All multiples of 1, 2, 2.5 and 5 times a power of ten that are not too close together."""
    power = math.floor(math.log10((high - low) / _MOST_INTERVALS)) - 1
    step = float(f"5e{power}")
    counts = range(math.ceil(low / step), math.floor(high / step) + 1) if step else ()
    return np.array([float(f"{5 * count}e{power}") for count in counts])


def _decades(low: float, high: float) -> Any:
    """Powers of ten and of two, of both signs, and in a short range the minor ticks too."""
    largest = max(-low, high)
    smallest = low if low > 0 else largest / 10**_MOST_DECADES_IN_DETAIL
    powers = range(math.floor(math.log10(smallest)), math.floor(math.log10(largest)) + 1)
    is_short = low > 0 and len(powers) <= _MOST_DECADES_IN_DETAIL
    sizes = [
        float(f"{digit}e{power}") for power in powers for digit in range(1, 10 if is_short else 2)
    ]
    if is_short:
        sizes += [2.0**n for n in range(math.frexp(smallest)[1] - 1, math.frexp(largest)[1])]
    return np.r_[sizes, np.negative(sizes), 0]
