"""Double-double arithmetic: sums and products with their rounding errors (Knuth; Dekker, 1971)."""

from samebits.base.jit import inline

Pair = tuple[float, float]
"""A rounded value and a small correction, which together stand for their exact sum."""
_SPLITTER = 2.0**27 + 1


@inline
def two_sum(a: float, b: float) -> Pair:
    """Return the rounded sum of two floats, and its exact rounding error."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


@inline
def _split(a: float) -> Pair:
    """Split a float into two of at most 26 bits each, whose products are exact (Veltkamp)."""
    spread = _SPLITTER * a
    high = spread - (spread - a)
    return high, a - high


@inline
def two_product(a: float, b: float) -> Pair:
    """Return the rounded product, and its exact rounding error, for factors below 2^995."""
    product = a * b
    a_high, a_low = _split(a)
    b_high, b_low = _split(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


@inline
def quotient(a: float, b: float, b_low: float) -> Pair:
    """Return a / (b + b_low), to about twice the working precision."""
    high = a / b
    product, error = two_product(high, b)
    return high, (((a - product) - error) - high * b_low) / b
