"""Sums and products together with their rounding errors (Knuth; Dekker, 1971)."""

from samebits.base.jit import inline

Pair = tuple[float, float]


@inline
def two_sum(a: float, b: float) -> Pair:
    """The rounded sum and what it lacks."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


@inline
def _halves(a: float) -> Pair:
    spread = 134217729.0 * a  # 2^27 + 1
    high = spread - (spread - a)
    return high, a - high


@inline
def two_product(a: float, b: float) -> Pair:
    """The rounded product and what it lacks, for factors below 2^995."""
    product = a * b
    a_high, a_low = _halves(a)
    b_high, b_low = _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


@inline
def quotient(a: float, b: float, b_low: float) -> Pair:
    """a / (b + b_low), to about twice the working precision."""
    high = a / b
    back, lost = two_product(high, b)
    return high, (((a - back) - lost) - high * b_low) / b
