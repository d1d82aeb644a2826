"""Lenia (Chan, 2019): a continuous field that grows or shrinks by a mean over rings of cells.

The settings have Chan's names. R is the kernel's radius, T the steps per unit of time, and b the
heights of the kernel's rings. m and s are the centre and the width of the growth function. kn and
gn choose the shapes of the kernel and of the growth function.
"""

import re
from fractions import Fraction

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import FULL, Convolution
from samebits.automata.rules.notation import DECIMAL, check_range, format_decimal, match_keyword
from samebits.base.errors import InputError, unknown_name

MAX_RADIUS, MAX_RINGS = 100, 16
_EXAMPLE = "Lenia R=13,T=10,b=1,m=0.15,s=0.015"
_DEFAULTS = {"R": "13", "T": "10", "b": "1", "m": "0.15", "s": "0.015", "kn": "1", "gn": "1"}
_KEYS = {key.upper(): key for key in _DEFAULTS} | {"MU": "m", "SIGMA": "s"}
_RANGES = {"R": (1.5, MAX_RADIUS), "T": (1, 10_000), "m": (0, 1), "s": (0.0001, 1)}


def _parse_settings(text: str) -> dict[str, str]:
    given: dict[str, str] = {}
    first, *parts = re.split("([A-Z]+)=", text)
    if first:
        raise InputError(f"cannot read {first[:40]!r}. Write Lenia's settings like {_EXAMPLE!r}")
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        if key not in _KEYS:
            raise unknown_name("setting", key, _DEFAULTS)
        if _KEYS[key] in given:
            raise InputError(f"{_KEYS[key]} is given twice")
        given[_KEYS[key]] = value.strip(",;[]()")
    return _DEFAULTS | given


def _parse_number(key: str, text: str) -> float:
    if not re.fullmatch(DECIMAL, text):
        raise InputError(f"{key} is a number, not {text!r}")
    return check_range(key, float(text), *_RANGES[key])


def _parse_rings(text: str) -> list[Fraction]:
    parts = re.split("[,;]", text)
    if not all(re.fullmatch(r"[0-9]+/[1-9][0-9]*|[0-9]+\.?[0-9]*|\.[0-9]+", p) for p in parts):
        raise InputError(f"b lists the heights of the rings, as in b=1,1/3, not {text!r}")
    rings = [Fraction(part) for part in parts]
    if not 0 < max(rings) <= 1 or len(rings) > MAX_RINGS:
        raise InputError(f"b has up to {MAX_RINGS} heights from 0 to 1 (not all 0), not {text!r}")
    return rings


def _parse(text: str) -> Rule | None:
    if not (match := match_keyword("LENIA", ".*", text, _EXAMPLE)):
        return None
    given = _parse_settings(match[0])
    r, t, m, s = (_parse_number(key, given[key]) for key in _RANGES)
    rings = _parse_rings(given["b"])
    for key, choices in (("kn", "1234"), ("gn", "123")):
        if given[key] not in list(choices):
            raise unknown_name(key, given[key], choices)
    notation = f"Lenia R={format_decimal(r)},T={format_decimal(t)},b={','.join(map(str, rings))}"
    notation += f",m={format_decimal(m)},s={format_decimal(s)}"
    notation += "".join(f",{key}={given[key]}" for key in ("kn", "gn") if given[key] != "1")
    form = Convolution(r, t, tuple(map(float, rings)), int(given["kn"]), m, s, int(given["gn"]))
    return Rule(notation, form, FULL + 1, look="amounts", mixed=True)


_EXAMPLES = (
    _EXAMPLE,
    "Lenia R=5,T=7,b=1/2,1,m=0.25,s=0.06,kn=2,gn=2",
    "Lenia R=4.5,T=3,b=1,m=0.3,s=0.08,kn=3,gn=3",
    "Lenia R=3,T=20,b=1,1/3,m=0.35,s=0.07,kn=4",
)
_NAMES = {"Orbium": _EXAMPLE}
FAMILY = Family(
    id="lenia", examples=_EXAMPLES, parse=_parse, neighbourhoods=("touch",), names=_NAMES
)
