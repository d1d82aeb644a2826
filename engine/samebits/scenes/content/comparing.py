"""Comparing the content of a figure with its pin. This loads no numpy, as each build does it.

Content is a stored format. Each key is a place, and each entry has one of these forms:

    text TEXT                               a short text, or settings separated by "; "
    long DIGEST START                       a longer text, and how it starts
    values SHAPE ±ALLOWED V...              a few finite numbers
    sums SHAPE ±ALLOWED A B C D [DIGEST]    any other array
    each SHAPE ±SHARE V... [DIGEST]         a few recorded floats
    ratios SHAPE ±SHARE A B C D DIGEST      more recorded floats, as sums of their logarithms
    shares JSON                             see precision.py; it is not compared
    merged COUNT ±ALLOWED E F G ±ALLOWED H  COUNT neighbouring places, with all that is in them

SHAPE reads 1000 or 20x30, or () for one number. A number or sum may differ from its pin by ALLOWED,
and a recorded float by SHARE of its own size.

Of the values x[i], with the sign and two weights that weights.py gives for i, A is the sum of
sign * x, B of sign * x * (i + 1) / n, and C and D of weight * x. If one value moves, A tells how
far, B tells which, and C and D confirm it. DIGEST covers what must be exact: whole numbers, and
where the NaNs, masked values and infinities are. For `ratios` it covers signs and zeros too.

E, F and G are whole numbers modulo MODULUS. E and F add up the digests of the parts and their
numbers, each in units of its own allowance. G is E with each place's share multiplied by its
position, which tells the place that changed. H adds up the numbers in their own units. The key of
such an entry ends in a list, "title | x axis", or in a range, "line 0 to line 89".
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, zip_longest
from typing import NamedTuple

from samebits.scenes.content import precision
from samebits.scenes.content.weights import weights_at

Content = dict[str, str]
"""What a pin holds of a figure: a short summary of each part, by the part's place."""

MODULUS = (1 << 61) - 1
SETTINGS_SEPARATOR = "; "
NAMES_SEPARATOR = " | "
LOGARITHM = "in decades"
"""How the place of the base-10 logarithms of some values ends."""
ON_ITS_SCALE = "on its scale"
WITHIN_LIMITS = "within the limits"
LISTED_FORMS = ("values", "each")
RELATIVE_FORMS = ("each", "ratios")
_NUMBER_FORMS = ("sums", "ratios", *LISTED_FORMS)
_SECOND_VIEWS = (LOGARITHM, ON_ITS_SCALE, WITHIN_LIMITS)
"""How places end that hold the same values as their parent, looked at in another way."""
_MOST_NAMED = 3
_INDEXES_TO_TRY = 200
_MAX_PLACES = 1_000_000


class _Numbers(NamedTuple):
    """An entry that holds one number or array."""

    shape: tuple[int, ...]
    allowed: float
    numbers: list[float]
    digest: str


def content_difference(pinned: Content, now: Content) -> str | None:
    """Clauses on the first three parts that are not as pinned, or None if all agree."""
    if pinned == now:
        return None
    new = [(place, f"{place} is new") for place in now if place not in pinned]
    gone = [(place, f"{place} is gone") for place in pinned if place not in now]
    in_turns = filter(None, chain.from_iterable(zip_longest(new, gone)))
    found = dict([*_changed_entries(pinned, now), *in_turns])
    clauses = [
        clause
        for place, clause in found.items()
        if place != precision.PLACE
        and not (place.endswith(_SECOND_VIEWS) and place.rpartition(", ")[0] in found)
    ]
    if (more := len(clauses) - _MOST_NAMED) > 0:
        clauses[_MOST_NAMED:] = [f"and {more:,} more difference{'s' * (more > 1)}"]
    return "; ".join(clauses) or None


def _changed_entries(pinned: Content, now: Content) -> Iterator[tuple[str, str]]:
    for place, entry in now.items():
        if place in pinned and pinned[place] != entry:
            try:
                if difference := _entry_difference(place, pinned[place], entry):
                    yield place, difference
            except ValueError, ArithmeticError, LookupError, TypeError, AttributeError:
                yield place, f"the pin's entry for {place} is damaged"


def _entry_difference(place: str, was: str, now: str) -> str | None:
    (old_form, _, old), (form, _, new) = was.partition(" "), now.partition(" ")
    if old_form not in ("text", "long", "merged", *_NUMBER_FORMS):
        raise ValueError(old_form)
    if old_form == form == "text":
        return _text_difference(place, old, new)
    if old_form == form == "merged":
        return _merged_difference(place, old, new)
    if old_form == form != "long":
        return _numbers_difference(place, form, _parse(form, old), _parse(form, new))
    before, after = _describe(old_form, old), _describe(form, new)
    return f"{place} changed" + (f" from {before} to {after}" if before != after else "")


def _describe(form: str, entry: str) -> str:
    first, _, rest = entry.partition(" ")
    if form == "text":
        return repr(entry)
    if form == "long":
        return repr(rest + "...")
    if form == "merged":
        return "several parts"
    if form in LISTED_FORMS and first == "()":
        return rest.split()[-1]
    return "NaN or infinity" if first == "()" else f"{first} values"


def _text_difference(place: str, old: str, new: str) -> str:
    """Of several settings, only those that differ are quoted."""
    before, after = old.split(SETTINGS_SEPARATOR), new.split(SETTINGS_SEPARATOR)
    removed = SETTINGS_SEPARATOR.join(each for each in before if each not in after)
    added = SETTINGS_SEPARATOR.join(each for each in after if each not in before)
    if removed or added:
        old, new = removed, added
    return f"{place} changed from {old!r} to {new!r}"


def _parse(form: str, entry: str) -> _Numbers:
    shape, allowed, *words = entry.split(" ")
    sides = () if shape == "()" else tuple(map(int, shape.split("x")))
    count = math.prod(sides) if form in LISTED_FORMS else 4
    if not 0 <= count <= len(words) <= count + (form != "values"):
        raise ValueError(entry)
    numbers = [_number(word) for word in words[:count]]
    return _Numbers(sides, _allowance(allowed), numbers, "".join(words[count:]))


def _number(word: str) -> float:
    """A finite number. A whole one stays an int, so that it is exact at any size."""
    if not math.isfinite(float(word)):
        raise ValueError(word)
    return int(word) if word.lstrip("-").isdigit() else float(word)


def _allowance(word: str) -> float:
    if not word.startswith("±") or (allowed := _number(word[1:])) < 0:
        raise ValueError(word)
    return allowed


def _numbers_difference(place: str, form: str, old: _Numbers, new: _Numbers) -> str | None:
    if old.shape != new.shape:
        before, after = ("x".join(map(str, each.shape)) or "1" for each in (old, new))
        return f"{place} had {before} values, and has {after}"
    allowed = max(old.allowed, new.allowed)
    moves = [after - before for before, after in zip(old.numbers, new.numbers, strict=True)]
    sizes = list(map(abs, old.numbers)) if form == "each" else [1] * len(moves)
    moved = [i for i, move in enumerate(moves) if abs(move) > allowed * sizes[i]]
    if form == "ratios":
        return _ratios_difference(place, old, new, moves if moved else [])
    if form in LISTED_FORMS and moved and old.digest == new.digest:
        i, others = moved[0], f", and {len(moved) - 1} more moved" * (len(moved) > 1)
        values = f"from {old.numbers[i]} to {new.numbers[i]}"
        return f"{place}{_subscript(i, old.shape)} moved by {moves[i]:.3g}, {values}{others}"
    if form == "each" and old.digest != new.digest:
        return f"{place} changed in which values are missing or infinite"
    if moved and (index := _find_moved_value(moves, math.prod(old.shape), allowed)) is not None:
        move = moves[0] * weights_at(index)[0]
        is_ratio = place.endswith(LOGARITHM) and abs(move) < 300
        ratio = f", which is a factor of {10**move:.6g}" if is_ratio else ""
        return f"{place}{_subscript(index, old.shape)} moved by {move:.3g}{ratio}"
    if moved:
        distance = max(abs(moves[i]) for i in moved)
        return f"{place} moved by roughly {distance:.2g}, over all its values"
    if old.digest != new.digest:
        return f"{place} changed in a whole number, or in which values are missing or infinite"
    return None


def _ratios_difference(place: str, old: _Numbers, new: _Numbers, moves: list[float]) -> str | None:
    """`moves` are those of the sums of logarithms, or none if they are within what is allowed."""
    if old.digest != new.digest:
        return f"{place} changed in a sign, or in which values are zero, missing or infinite"
    if not moves:
        return None
    index = _find_moved_value(moves, math.prod(old.shape), max(old.allowed, new.allowed))
    if index is None:
        return f"{place} changed"
    move, place = moves[0] * weights_at(index)[0], place + _subscript(index, old.shape)
    if abs(move) < 0.1:
        return f"{place} moved by {math.expm1(move):.3g} of its size"
    return f"{place} changed by a factor of {Decimal(move).exp():.3g}"


def _find_moved_value(moves: list[float], size: int, allowed: float) -> int | None:
    """The flat index of the value whose move alone explains the moves of the four sums, if any."""
    if abs(moves[0]) <= 4 * allowed or abs(moves[1]) > 2 * abs(moves[0]):
        return None
    guess = round(moves[1] / moves[0] * size) - 1
    slack = min(allowed + 1e-9 * abs(moves[0]), 1e-3 * abs(moves[0]))
    for step in sorted(range(-_INDEXES_TO_TRY, _INDEXES_TO_TRY), key=abs):
        if 0 <= (index := guess + step) < size:
            sign, *weights = weights_at(index)
            pairs = zip(weights, moves[2:], strict=True)
            if all(abs(weight * sign * moves[0] - move) <= slack for weight, move in pairs):
                return index
    return None


def _subscript(index: int, shape: tuple[int, ...]) -> str:
    indexes = []
    for side in reversed(shape):
        index, rest = divmod(index, side)
        indexes.append(rest)
    return f" at {indexes[::-1]}" if shape else ""


def _merged_difference(place: str, was: str, now: str) -> str | None:
    old, new = was.split(" "), now.split(" ")
    if len(old) != 7:
        raise ValueError(was)
    if (count := int(new[0])) != int(old[0]):
        return f"{place} had {old[0]} parts, and has {count}"
    allowed, plain_allowed = (max(_allowance(old[i]), _allowance(new[i])) for i in (1, 5))
    first, second, by_position = (int(new[i], 16) - int(old[i], 16) for i in (2, 3, 4))
    distance = abs(_number(new[6]) - _number(old[6]))
    if max(_size_of(first), _size_of(second), _size_of(by_position) / count) <= allowed:
        return None
    positions = range(min(count, _MAX_PLACES))
    misfit, position = min((_size_of(by_position - (i + 1) * first), i) for i in positions)
    if count > 1 and misfit <= allowed * count and _size_of(first) > allowed:
        place = _narrow(place, position, count)
    return f"{place} changed" + f", by roughly {distance:.2g}" * (distance > plain_allowed)


def _size_of(residue: int) -> int:
    return min(residue % MODULUS, -residue % MODULUS)


def _narrow(place: str, position: int, count: int) -> str:
    """The name of one place in a range, such as "line 7" for position 2 of "line 5 to line 9"."""
    parent, comma, names = place.rpartition(", ")
    if len(listed := names.split(NAMES_SEPARATOR)) == count:
        return f"{parent}{comma}{listed[position]}".removesuffix(", ")
    numbered = re.fullmatch(r"(.*?)([0-9]+) to \1([0-9]+)", names)
    if numbered and int(numbered[3]) - int(numbered[2]) + 1 == count:
        return f"{parent}{comma}{numbered[1]}{int(numbered[2]) + position}"
    return f"{place}: number {position + 1} of these {count}"
