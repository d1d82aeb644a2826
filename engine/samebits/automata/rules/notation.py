"""Helpers for parsing and formatting the notations of rules."""

import re

from samebits.automata.rules.family import MAX_STATES
from samebits.automata.rules.forms import MAX_COUNT
from samebits.base.errors import InputError

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:E[+-]?[0-9]+)?"
"""A regular expression for an unsigned decimal number, in upper case."""


def compact_upper(text: str) -> str:
    """Return the text in upper case, with all white space removed."""
    return "".join(text.upper().split())


def match_keyword(prefix: str, body: str, text: str, example: str) -> re.Match[str] | None:
    """Match a rule that starts with a family's keyword, and return the match of the rest.

    `prefix` and `body` are regular expressions. They see the text in upper case without spaces,
    except that a space between two numbers becomes a comma. Returns None if the text does not start
    with `prefix`. If it does but the rest does not match `body`, raises an `InputError` that shows
    `example`.
    """
    between_numbers = r"(?<=[0-9])\s+(?=[0-9.*][^.]|[0-9]$)"
    compact = compact_upper(re.sub(between_numbers, ",", text))
    if not (start := re.match(prefix, compact)):
        return None
    if match := re.fullmatch(body, compact[start.end() :]):
        return match
    raise InputError(f"cannot read the rule {text[:80]!r}. Write it like {example!r}")


def check_range[Number: (int, float)](
    what: str, value: Number, least: float, most: float
) -> Number:
    """Return `value` if it is from `least` to `most`, or else raise `InputError` about `what`."""
    if not least <= value <= most:
        raise InputError(f"{what} is from {least:,} to {most:,}, not {value}")
    return value


def read_states(text: str | int, most: int = MAX_STATES) -> int:
    """Return a rule's number of states, or raise `InputError` if that is out of range."""
    if not 2 <= int(text) <= most:
        raise InputError(f"this kind of rule has 2 to {most} states, not {text}")
    return int(text)


def read_state(text: str | int, states: int) -> int:
    """Return one state of a rule, or raise `InputError` unless it is below `states`."""
    return check_range("a state", int(text), 0, states - 1)


def format_decimal(value: float) -> str:
    """Return the shortest text that reads back as the same number."""
    return repr(value).removesuffix(".0")


def at_least(count: int) -> frozenset[int]:
    """Return the set of neighbour counts from `count` up."""
    return frozenset(range(count, MAX_COUNT + 1))
