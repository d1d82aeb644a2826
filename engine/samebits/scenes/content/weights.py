"""The fixed pseudo-random weights of a sketch's sums. Stored pins depend on every bit of them.

They come from the SplitMix64 generator (Steele, Lea and Flood, 2014) by whole-number arithmetic
and exact divisions, so they are the same on every platform and with every numpy.
"""

from typing import Any

_MASK = (1 << 64) - 1
_FRACTION_BITS = 24


def weights_at(index: Any) -> tuple[Any, Any, Any]:
    """A sign and two weights, from 0.5 to 1.5 in size, for an int or an array of uint64."""
    bits = (index + 1) * 0x9E3779B97F4A7C15 & _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    bits ^= bits >> 31
    return _sign(bits >> 63), _weight(bits), _weight(bits >> 32)


def _sign(bits: Any) -> Any:
    return 1.0 - 2.0 * (bits & 1)


def _weight(bits: Any) -> Any:
    whole = 1 << _FRACTION_BITS
    return _sign(bits >> _FRACTION_BITS) * (0.5 + (bits & whole - 1) / whole)
