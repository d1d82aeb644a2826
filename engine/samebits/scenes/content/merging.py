"""Fitting any number of sketches into a pin of limited size.

Places form a tree: "axes 0, line 1, y" is in "axes 0, line 1", which is among the lines of "axes
0". Each branch gets an equal share of the room, and passes on what it does not need. Branches that
do not fit are merged with their neighbours. The values of numbers have no say in this.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from samebits.base.installation import digest
from samebits.scenes.content import precision
from samebits.scenes.content.comparing import MODULUS, NAMES_SEPARATOR, RELATIVE_FORMS, Content
from samebits.scenes.content.entries import Sketch, entry_bytes, format_entry, stored_bytes, trim
from samebits.scenes.content.weights import weights_at

MAX_BYTES = 18_000
_MERGED_BYTES = 112
"""An upper limit on the size of a merged entry."""
_MAX_NAME_BYTES = 80
_MAX_DEPTH = 12
"""The names of a place after this many count as one."""
_LINE_BYTES = len(" = \n")
_STEPS_IN_A_UNIT = 1 << 16
_STEPS_IN_A_SHARE, _FULL_WEIGHT = 10_000, 100
_LOG_OF_TWO = 0.6931471805599453
_DEVIATIONS = 5
_OFF_ROUND_NUMBERS = 1.2345678
"""Keeps the thresholds between units away from round numbers, which noise would cross."""


class _Leaf(NamedTuple):
    names: list[str]
    sketch: Sketch
    size: int


type _Branch = list[_Leaf]


def fit_sketches(sketches: Iterable[Sketch]) -> Content:
    """The entries for some sketches, which take at most MAX_BYTES as TOML."""
    leaves, seen = [], Counter[str]()
    for sketch in sketches:
        seen[sketch.place] += 1
        place = sketch.place + f" ({seen[sketch.place]})" * (seen[sketch.place] > 1)
        names = [_shorten(name) for name in place.split(", ", _MAX_DEPTH)]
        sketch = sketch._replace(place=", ".join(names))
        size = stored_bytes(sketch.place) + _LINE_BYTES + entry_bytes(sketch)
        leaves.append(_Leaf(names, sketch, size))
    unmerged = [leaf for leaf in leaves if leaf.sketch.form == precision.FORM]
    leaves = [leaf for leaf in leaves if leaf.sketch.form != precision.FORM]
    content: Content = {}
    for place, entry in _fit(_split(leaves, 0), 0, MAX_BYTES - _bytes([unmerged])):
        while place in content:  # a user's own name reads like a range or a repeat
            place += "'"
        content[place] = entry
    return content | {leaf.sketch.place: format_entry(leaf.sketch) for leaf in unmerged}


@lru_cache(maxsize=4096)
def _shorten(name: str) -> str:
    name = name.encode(errors="backslashreplace").decode()
    is_short = stored_bytes(name) <= _MAX_NAME_BYTES
    return name if is_short else f"{name[:24]}... {digest(name)[:8]}"


def _fit(branches: list[_Branch], depth: int, room: int) -> Iterator[tuple[str, str]]:
    """Yield entries for branches whose first `depth` names agree. There is room to merge them."""
    if _bytes(branches) <= room:
        for branch in branches:
            yield from ((leaf.sketch.place, format_entry(leaf.sketch)) for leaf in branch)
        return
    if len(branches) == 1:
        inner = _split(branches[0], depth + 1)
        if len(branches[0]) > 1 and depth < _MAX_DEPTH and _range_bytes(inner, depth + 1) <= room:
            yield from _fit(inner, depth + 1, room)
        else:
            yield _name_run(branches, depth, room), _merge(branches)
        return
    groups = _group_by_kind(branches, depth)
    needs = list(map(_bytes, groups))
    least = [min(need, _range_bytes(g, depth)) for need, g in zip(needs, groups, strict=True)]
    if sum(least) <= room:
        for group, share in zip(groups, _share(room, least, needs), strict=True):
            yield from _fit(group, depth, share)
        return
    step = math.ceil(len(branches) / (room // _range_bytes(branches, depth)))
    runs = [branches[start : start + step] for start in range(0, len(branches), step)]
    yield from ((_name_run(run, depth, room // len(runs)), _merge(run)) for run in runs)


def _name(branch: _Branch, depth: int) -> str:
    """Empty for a leaf that has no name so deep, as "title" beside "title, style"."""
    return "".join(branch[0].names[depth : depth + 1])


def _bytes(branches: list[_Branch]) -> int:
    return sum(leaf.size for branch in branches for leaf in branch)


def _split(leaves: _Branch, depth: int) -> list[_Branch]:
    by_name: dict[str, _Branch] = {}
    for leaf in leaves:
        by_name.setdefault(_name([leaf], depth), []).append(leaf)
    return list(by_name.values())


def _group_by_kind(branches: list[_Branch], depth: int) -> list[list[_Branch]]:
    """Group the lines, the texts and so on. If all are of one kind, each stands alone."""
    kinds: dict[str, list[_Branch]] = {}
    for branch in branches:
        kinds.setdefault(_name(branch, depth).rsplit(" ", 1)[0], []).append(branch)
    return list(kinds.values()) if len(kinds) > 1 else [[branch] for branch in branches]


def _share(room: int, least: list[int], needs: list[int]) -> list[int]:
    """Give each its least, and share the rest equally, but to none more than it needs."""
    shares, spare = list(least), room - sum(least)
    for done, i in enumerate(sorted(range(len(needs)), key=lambda i: needs[i] - least[i])):
        extra = min(needs[i] - least[i], spare // (len(needs) - done))
        shares[i] += extra
        spare -= extra
    return shares


def _range_bytes(branches: list[_Branch], depth: int) -> int:
    """An upper limit on the size of a line that merges any run of these branches."""
    longest = max(stored_bytes(_name(b, depth)) for b in branches)
    parent = stored_bytes(", ".join(branches[0][0].names[:depth]))
    names = longest if len(branches) == 1 else 2 * longest
    return parent + names + _LINE_BYTES + _MERGED_BYTES


def _name_run(branches: list[_Branch], depth: int, room: int) -> str:
    """List the names of some branches if the line has room, or else give the first and the last."""
    parent = branches[0][0].names[:depth]
    names = [_name(branch, depth) for branch in branches]
    listed = ", ".join([*parent, NAMES_SEPARATOR.join(names)]).removesuffix(", ")
    if len(names) == 1 or stored_bytes(listed) + _LINE_BYTES + _MERGED_BYTES <= room:
        return listed
    return ", ".join([*parent, f"{names[0]} to {names[-1]}"])


def _merge(branches: list[_Branch]) -> str:
    """The entry for a run of branches."""
    first = second = by_position = 0
    allowances: list[float] = []
    noises: list[float] = []
    plain, plain_allowed = list[float](), 0.0
    for position, branch in enumerate(branches, 1):
        for _, sketch, _ in branch:
            if sketch.form in RELATIVE_FORMS:
                one, other = _as_whole_logarithms(sketch)
                count = len(sketch.numbers) if sketch.form == "each" else 1
                noises += [sketch.noise / sketch.allowed] * count
            else:
                one, other, allowed = _as_whole_numbers(sketch)
                allowances.append(allowed)
                numbers = sketch.numbers[:1] if sketch.form == "sums" else sketch.numbers
                plain += numbers
                plain_allowed += sketch.allowed * len(numbers)
            first, second, by_position = first + one, second + other, by_position + position * one
    allowed = min(sum(allowances), _DEVIATIONS * math.sqrt(sum(a * a for a in allowances)))
    if noises:  # recorded floats have one tolerance among them, so that none can move by more
        allowed += max(1, math.sqrt(sum(n * n for n in noises))) * _STEPS_IN_A_SHARE * _FULL_WEIGHT
    sums = " ".join(f"{each % MODULUS:x}" for each in (first, second, by_position))
    total = f"±{plain_allowed:.2g} {trim(math.fsum(plain), plain_allowed)}"
    return f"merged {len(branches)} ±{allowed:.2g} {sums} {total}"


def _hash(sketch: Sketch, *more: object) -> list[int]:
    """Three pseudo-random numbers from all that is exact in a part."""
    exact = repr((sketch.place, sketch.form, sketch.exact, sketch.shape, *more))
    hashed = hashlib.sha256(exact.encode()).digest()
    return [int.from_bytes(hashed[i : i + 7]) << 5 for i in (0, 8, 16)]


def _as_whole_logarithms(sketch: Sketch) -> tuple[int, int]:
    """The shares of recorded floats in two merged sums. No weight is above the full one."""
    scale = _STEPS_IN_A_SHARE / sketch.allowed
    if sketch.form == "each":
        one, other, seed = _hash(sketch, [(x > 0) - (x < 0) for x in sketch.numbers])
        steps = [_scaled_logarithm(abs(x) or 1, scale) for x in sketch.numbers]
        pairs = zip(steps, steps, strict=True)
    else:
        one, other, seed = _hash(sketch)
        signed, _, weighted, _ = sketch.numbers
        pairs = zip([round(signed * scale)], [round(weighted / 1.5 * scale)], strict=True)
    for i, (first, second) in enumerate(pairs):
        sign, weight, _ = weights_at(seed + i)
        one += first * round(sign * _FULL_WEIGHT)
        other += second * round(weight / 1.5 * _FULL_WEIGHT)
    return one, other


def _scaled_logarithm(size: float, scale: float) -> int:
    """The power of two is kept apart, as a large logarithm would lose the last bits."""
    fraction, power = math.frexp(size)
    logarithm = math.log(fraction)  # noqa: TID251 - its last bit is within the allowance
    return round(logarithm * scale) + power * round(_LOG_OF_TWO * scale)


def _as_whole_numbers(sketch: Sketch) -> tuple[int, int, float]:
    """A part's shares of two merged sums, and how far noise may move each share.

    Numbers count in units of about their own allowance, so a large part cannot hide a small one.
    The unit is a power of 4, which noise leaves as it is.
    """
    exponent = math.frexp(sketch.unit * _OFF_ROUND_NUMBERS)[1] // 2 * 2
    whole = () if sketch.unit else sketch.numbers * (sketch.form == "values")
    one, other, seed = _hash(sketch, exponent, whole)
    if not sketch.unit:
        return one, other, 0
    numbers = sketch.numbers[2:] if sketch.form == "sums" else sketch.numbers
    for i, number in enumerate(numbers):
        steps = math.ldexp(number, -exponent) * _STEPS_IN_A_UNIT
        _, weight, other_weight = weights_at(seed + i)
        one, other = one + round(steps * weight), other + round(steps * other_weight)
    allowed = math.ldexp(sketch.allowed, -exponent) * _STEPS_IN_A_UNIT
    return one, other, 1.5 * len(numbers) * allowed
