"""Values as text: in Python's format notation, or with an uncertainty. No locale is consulted."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

from samebits.base.errors import InputError
from samebits.scenes.placeholders import format_number

MAX_WIDTH = 40
"""The limit of a format's width, and of its precision."""
_MAX_DIGITS = 100
_FORMAT = re.compile(
    r"(?P<head>(?:.?[<>=^])?[-+ ]?)z?"
    r"(?P<tail>#?(?P<width>[0-9]*)[,_]?(?:\.(?P<precision>[0-9]*)[,_]?)?(?P<type>[a-zA-Z%]?))"
)
_PAIR_FORMAT = re.compile(
    r"(?P<sign>\+?)(?P<grouping>[,_]?)(?:\.(?P<precision>[0-9]+)(?P<u>u?))?(?P<type>[efg%]?)"
)
_WHOLE_TYPES = ("b", "d", "o", "x", "X")
_FLOAT_TYPES = ("e", "E", "f", "F", "g", "G", "%")


def _check_size(spec: str, digits: str | None) -> None:
    if digits and (len(digits) > 9 or int(digits) > MAX_WIDTH):
        raise InputError(f"in the format {spec[:40]!r}, give at most {MAX_WIDTH} places")


def format_value(value: float | str, spec: str) -> str:
    """Return `format(value, spec)`, but with no sign on a number that has been rounded to zero."""
    parts = _FORMAT.fullmatch(spec)
    if parts and parts["type"] == "n":
        raise InputError(f"the format {spec[:40]!r} depends on the locale: use ',d' or ',.2f'")
    if not parts or parts["type"] not in ("", "s", *_WHOLE_TYPES, *_FLOAT_TYPES):
        raise InputError(f"{spec[:40]!r} is not a format, such as .2f, .1e, .0% or ,d")
    _check_size(spec, parts["width"])
    _check_size(spec, parts["precision"])
    if isinstance(value, float) and value.is_integer() and parts["type"] in _WHOLE_TYPES:
        value = int(value)
    is_float = isinstance(value, float) or parts["type"] in _FLOAT_TYPES
    try:
        return format(value, parts["head"] + "z" * is_float + parts["tail"])
    except ValueError, OverflowError:
        if isinstance(value, str):
            found = f"the text {value[:40]!r}: leave it out"
        else:
            found = f"the number {Decimal(repr(value)):.6g}: use one such as .2f"
        raise InputError(f"the format {spec!r} does not suit {found}") from None


def format_with_uncertainty(value: float, uncertainty: float, spec: str = "") -> str:
    """Return "9.812 ± 0.023" or "(6.67 ± 0.05)e-11", with both rounded at the same place.

    A precision in `spec` sets that place: .2u keeps two digits of the uncertainty, and .2f, .2e,
    .2g and .2% mean for the value what they do in Python. Otherwise see `_place_by_rule`.
    """
    parts = _PAIR_FORMAT.fullmatch(spec)
    if not parts or (parts["u"] and not parts["precision"].strip("0")):
        raise InputError(f"{spec[:40]!r} is not a format for ±, such as .2f, .1u, e, f or %")
    _check_size(spec, parts["precision"])
    if uncertainty < 0:
        raise InputError(f"an uncertainty cannot be negative, and this one is {uncertainty}")
    if not uncertainty and not (parts["precision"] and not parts["u"]):
        plain = format_value(value, re.sub(r"\.\d+u", "", spec)) if spec else format_number(value)
        return f"{plain} ± 0"
    with localcontext(Context(prec=2 * _MAX_DIGITS)):
        scale = 100 if parts["type"] == "%" else 1
        pair = [Decimal(repr(number)) * scale for number in (value, uncertainty)]
        place = _last_place(pair[0], pair[1], parts)
        if _leading_place(*pair) - place > _MAX_DIGITS:
            raise InputError(f"it would have over {_MAX_DIGITS} digits: give a format such as .3e")
        if parts["precision"] and not parts["u"]:  # round as Python does, to agree with {g:.2f}
            pair = [Decimal(number * scale) for number in (value, uncertainty)]
            rounded = [number.quantize(Decimal(1).scaleb(place)) for number in pair]
        else:
            rounded = [number.quantize(Decimal(1).scaleb(place), ROUND_HALF_UP) for number in pair]
        return _write_pair(rounded[0], rounded[1], place, parts)


def _leading_place(*numbers: Decimal) -> int:
    """The power of ten of the first digit of the largest number, or 0 if all are zero."""
    return max((number.adjusted() for number in numbers if number), default=0)


def _place_by_rule(uncertainty: Decimal) -> int:
    """The power of ten of the last digit to keep, by the Particle Data Group's rule.

    If the uncertainty's first three digits are 100 to 354 it keeps two digits, and up to 949 one.
    From 950 it is rounded up to 1000, and keeps two. See the Review of Particle Physics,
    Introduction, "Rounding".
    """
    first = uncertainty.adjusted()
    return first - 1 if uncertainty.scaleb(2 - first) < 355 else first


def _last_place(value: Decimal, uncertainty: Decimal, parts: re.Match[str]) -> int:
    if parts["precision"] is None:
        return _place_by_rule(uncertainty)
    precision = int(parts["precision"])
    if parts["u"]:
        return Context(precision, ROUND_HALF_UP).plus(uncertainty).adjusted() + 1 - precision
    if parts["type"] in ("f", "%"):
        return -precision
    digits = precision + 1 if parts["type"] == "e" else max(precision, 1)
    return _leading_place(*map(Context(digits).plus, (value, uncertainty))) + 1 - digits


def _write_pair(value: Decimal, uncertainty: Decimal, place: int, parts: re.Match[str]) -> str:
    """Write a rounded pair. Unless the format decides, a tiny or huge one shares an exponent."""
    first, kind = _leading_place(value, uncertainty), parts["type"]
    has_exponent = kind == "e" or (kind in ("", "g") and (first < -4 or (first > 5 and place > 0)))
    shift, grouping = first * has_exponent, parts["grouping"] if parts[0] else ","
    spec = f"z{grouping}.{max(shift - place, 0)}f"
    text = f"{value.scaleb(-shift):{parts['sign']}{spec}} ± {uncertainty.scaleb(-shift):{spec}}"
    if has_exponent:
        return f"({text})e{shift:+03}"
    return f"({text})%" if kind == "%" else text
