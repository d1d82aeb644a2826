"""Keeping a page from printing digits that could change while the pin still passes.

`share` is the share of its size by which the pin lets a float move. Integers are exact.
"""

import math
import re

from samebits.base.errors import InputError

_DECIMALS = re.compile(r"[0-9][0-9,_]*\.?([0-9,_]*)")
_EXPONENT = re.compile(r"[eE]([-+][0-9]+)")
_MARGIN = 1 - 1e-6
"""So that a round number and a round tolerance do not lose a digit to a rounding error."""


def check_digits(text: str, value: object, share: float) -> None:
    """Refuse the text of a value if its last digit is worth less than the value may move."""
    if isinstance(value, float) and not _is_held(text, value, share):
        raise InputError(
            f"{text.strip()[:60]} has digits that the pin does not hold, as the number may move by "
            f"{abs(value) * share:.2g}. Print fewer digits, or lower `tolerance` in the scene "
            "(which cannot go below the noise of the number's type, such as float32)"
        )


def limit_digits(text: str, value: object, share: float) -> str:
    """Return the text of a value, or the value with fewer digits if the pin holds fewer."""
    if not isinstance(value, float) or _is_held(text, value, share):
        return text
    place = _finest_place(value, share)
    if place <= 0 and "e" not in text:
        return f"{value:{',' * (',' in text)}.{-place}f}"
    return f"{value:.{max(math.floor(math.log10(abs(value))) - place, 0)}e}"


def held_value(value: float, share: float) -> float:
    """Return a number rounded to the digits that the pin holds, and with no sign on a zero."""
    is_exact = not (isinstance(value, float) and value and share)
    return (value if is_exact else round(value, -_finest_place(value, share))) + 0


def _is_held(text: str, value: float, share: float) -> bool:
    if not (value and share and (decimals := _DECIMALS.search(text))):
        return True
    exponent = int(found[1]) if (found := _EXPONENT.search(text)) else -2 * ("%" in text)
    return exponent - sum(map(str.isdigit, decimals[1])) >= _finest_place(value, share)


def _finest_place(value: float, share: float) -> int:
    """The least power of ten that is as large as the move that the pin allows."""
    return math.ceil(math.log10(abs(value)) + math.log10(share * _MARGIN))
