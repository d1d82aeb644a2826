"""What the families' notations share."""

import re
from typing import TypeVar

from samebits.automata.rules.forms import MAX_COUNT
from samebits.base.errors import InputError

Number = TypeVar("Number", int, float)
DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:E[+-]?[0-9]+)?"


def squeezed(text: str) -> str:
    """The text in capitals, with no spaces."""
    return "".join(text.upper().split())


def after(word: str, rest: str, text: str, example: str) -> re.Match[str] | None:
    """The match of what follows a family's word, or None if the text begins otherwise.

    Both are patterns for squeezed text, in which a space between two numbers has become a comma.
    """
    compact = squeezed(re.sub(r"(?<=[0-9])\s+(?=[0-9.*][^.])|(?<=[0-9])\s+(?=[0-9]$)", ",", text))
    if not (start := re.match(word, compact)):
        return None
    if match := re.fullmatch(rest, compact[start.end() :]):
        return match
    raise InputError(f"cannot read the rule {text[:80]!r}. Write it like {example!r}")


def within(what: str, value: Number, least: float, most: float) -> Number:
    if not least <= value <= most:
        raise InputError(f"{what} is from {least:,} to {most:,}, not {value}")
    return value


def decimal(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(value).removesuffix(".0")


def at_least(count: int) -> frozenset[int]:
    return frozenset(range(count, MAX_COUNT + 1))
