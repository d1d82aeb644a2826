"""The hat and the spectre (Smith, Myers, Kaplan and Goodman-Strauss, 2023).

Each level has two clusters, A and B. A is a ring of slots that hold clusters of the level below,
each joined to the last at a key point, and B is A without one slot. The slots are Craig Kaplan's.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.aperiodic import raw_patch
from samebits.base.arrays import Bools, Ints
from samebits.exact.cyclotomic import TWELFTHS

# Poses 0 to 11 turn by 30 degrees each. Poses 12 to 23 mirror first.
_MIRROR = np.array([TWELFTHS.unit(-power) for power in range(4)])
_POSES = np.array(
    [m @ raw_patch.times(TWELFTHS, r) for m in (np.eye(4, dtype=int), _MIRROR) for r in range(12)]
)
_AFTER = np.array(
    [
        [(p + (q if p < 12 else -q)) % 12 + 12 * ((p < 12) != (q < 12)) for q in range(24)]
        for p in range(24)
    ]
)
_HIGHEST = 16
_TILE_REACH = 14.0
"""Two tiles that touch have their first corners closer than this."""


class Scheme(NamedTuple):
    directions: tuple[int, ...]
    long_odd_sides: bool
    partner_pose: int
    keys: tuple[int, ...]
    slots: tuple[tuple[int, int, int], ...]
    """After the first: a turn, and the slot's own key that meets a key of the slot before."""
    mirrors: bool
    holds_b: int
    not_in_b: int
    new_keys: tuple[tuple[int, int], ...]
    inward: tuple[int, ...]
    """Slots that, taken in turn going up, leave a cluster ever further from the rim."""


HAT = Scheme(
    directions=(0, 2, 11, 1, 4, 2, 5, 3, 6, 8, 8, 10, 7, 9),
    long_odd_sides=True,
    partner_pose=12,
    keys=(1, 3, 9, 13),
    slots=((2, 2, 0), (4, 2, 0), (0, 1, 1), (8, 2, 2), (10, 2, 0), (0, 2, 0)),
    mirrors=False,
    holds_b=3,
    not_in_b=6,
    new_keys=((1, 3), (2, 0), (4, 3), (6, 0)),
    inward=(0, 3),
)
SPECTRE = Scheme(
    directions=(0, 10, 1, 3, 0, 2, 5, 7, 4, 6, 6, 8, 11, 9),
    long_odd_sides=False,
    partner_pose=1,
    keys=(3, 5, 7, 11),
    slots=((2, 1, 3), (2, 0, 2), (4, 1, 3), (6, 1, 3), (6, 0, 2), (8, 1, 3), (4, 3, 3)),
    mirrors=True,
    holds_b=7,
    not_in_b=2,
    new_keys=((6, 2), (5, 1), (3, 2), (0, 1)),
    inward=(1, 7),
)


class _Level(NamedTuple):
    """How clusters are made from those below. At level 0 those are single tiles."""

    poses: Ints
    shifts: Ints
    in_a: Bools
    in_b: Bools
    is_b: Bools
    radius: float
    """No tile's first corner is further than this from the cluster's origin."""


def _outline(scheme: Scheme) -> Ints:
    sides = (
        TWELFTHS.walk((d - 1, d + 1) if d % 2 and scheme.long_odd_sides else (d,))
        for d in scheme.directions[:-1]
    )
    return np.cumsum([(0, 0, 0, 0), *sides], axis=0)


@cache
def _levels(scheme: Scheme) -> list[_Level]:
    outline = _outline(scheme)
    partner = outline[8] if scheme.mirrors else -outline[8] @ _MIRROR
    pair = np.array([0, scheme.partner_pose]), np.array([outline[0], partner])
    levels = [
        _Level(*pair, np.arange(2) == 0, np.arange(2) >= 0, np.arange(2) < 0, _TILE_REACH / 2)
    ]
    keys = outline[list(scheme.keys)]
    for _ in range(_HIGHEST):
        turns, moves = [0], [outline[0]]
        for turn, own, before in scheme.slots:
            moves.append(keys[before] @ _POSES[turns[-1]] + moves[-1] - keys[own] @ _POSES[turn])
            turns.append(turn)
        poses, shifts, slot = np.array(turns), np.array(moves), np.arange(len(turns))
        if scheme.mirrors:
            poses, shifts = _AFTER[12, poses], shifts @ _MIRROR
        keys = np.array([keys[key] @ _POSES[poses[s]] + shifts[s] for s, key in scheme.new_keys])
        far = max(
            math.sqrt(x * x + y * y) for x, y in raw_patch.coordinates(TWELFTHS, shifts).tolist()
        )
        roles = slot >= 0, slot != scheme.not_in_b, slot == scheme.holds_b
        levels.append(_Level(poses, shifts, *roles, levels[-1].radius + far))
    return levels


@cache
def _ancestor(scheme: Scheme, level: int) -> tuple[int, Ints]:
    """The highest cluster A, placed so that a cluster A of `level` deep inside it stays unmoved."""
    pose, shift = 0, np.zeros(4, np.int64)
    for above in range(level + 1, _HIGHEST + 1):
        slots, slot = (
            _levels(scheme)[above],
            scheme.inward[(above - level - 1) % len(scheme.inward)],
        )
        undone = list(_AFTER[:, slots.poses[slot]]).index(0)
        pose = int(_AFTER[pose, undone])
        shift = shift - slots.shifts[slot] @ _POSES[pose]
    return pose, shift


def lay(
    scheme: Scheme, level: int | None, half: float, spare: float, centre: raw_patch.Centre
) -> raw_patch.Laid:
    """Cluster A of a level, or else the tiles within `half` of the origin."""
    pose, shift = _ancestor(scheme, level or 0)
    poses, shifts, is_b, inside = (
        np.array([pose]),
        shift[None] - (centre[0], 0, 0, centre[1]),
        np.array([False]),
        np.array([False]),
    )
    for height in range(_HIGHEST, -1, -1):
        slots = _levels(scheme)[height]
        if height == level:
            inside = (poses == 0) & ~shifts.any(axis=1)
        if level is None or height <= level:
            xy, reach = raw_patch.coordinates(TWELFTHS, shifts), slots.radius + _TILE_REACH + spare
            if level is None:
                wanted = raw_patch.in_square(xy, half + reach)
            else:
                wanted = raw_patch.near_inside(xy, inside, reach + slots.radius)
        else:
            reach = slots.radius + _levels(scheme)[level].radius + _TILE_REACH + spare
            wanted = raw_patch.in_square(raw_patch.coordinates(TWELFTHS, shifts), reach)
        parent, slot = np.nonzero(np.where(is_b[:, None], slots.in_b, slots.in_a) & wanted[:, None])
        shifts = shifts[parent] + (slots.shifts @ _POSES)[poses[parent], slot]
        poses = _AFTER[poses[parent], slots.poses[slot]]
        is_b, inside = slots.is_b[slot], inside[parent]
    outlines = raw_patch.pack(_outline(scheme) @ _POSES)
    outlines[12:] = outlines[12:, ::-1]
    keys = outlines[poses]
    # Far out, the coefficients are too large to pack, but those of near tiles differ little.
    base = shifts[0] * any(centre)
    keys += raw_patch.pack(shifts - base)[:, None]
    special = (poses % 2 if scheme.mirrors else poses // 12).astype(np.uint8)
    to_xy = raw_patch.unpacked_xy(TWELFTHS, TWELFTHS.xy(tuple((-base).tolist())))
    return raw_patch.Laid(keys, special, None if level is None else inside, to_xy)
