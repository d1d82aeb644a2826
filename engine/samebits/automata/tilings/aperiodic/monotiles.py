"""The hat and the spectre (Smith, Myers, Kaplan and Goodman-Strauss, 2023), by substitution.

Each level has two clusters, A and B, which share four key points. At level 0, A is one tile and B
is that tile with a partner. At each higher level, A is a ring of slots that hold clusters of the
level below, each joined to the slot before it at a key point, and B is A without one slot. The
slots are Craig Kaplan's. Nothing is scaled, so all points are in the ring of 12th roots of unity.

A cluster is placed by a pose and then a shift. Poses 0 to 11 turn by that many times 30 degrees,
and poses 12 to 23 reflect first. Shape class 1 is a reflected hat, or a spectre in an odd pose.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.aperiodic import raw_patch
from samebits.automata.tilings.aperiodic.raw_patch import Centre, RawPatch, coordinates, rotation
from samebits.base.arrays import Bools, Ints
from samebits.exact.cyclotomic import TWELFTHS

_MIRROR = np.array([TWELFTHS.unit(-power) for power in range(4)])
_ROTATIONS = np.array([rotation(TWELFTHS, steps) for steps in range(12)])
_POSES = np.concatenate([_ROTATIONS, _MIRROR @ _ROTATIONS])
"""Shape (24, 4, 4): `points @ _POSES[pose]` puts ring points in that pose."""
_P, _Q = np.indices((24, 24))
_COMPOSE = np.where(_P < 12, _P + _Q, _P - _Q) % 12 + 12 * ((_P < 12) != (_Q < 12))
"""`_COMPOSE[p, q]` is the pose that applies q and then p."""
_TOP_LEVEL = 16
"""Every patch is cut from one cluster of this level."""
_TILE_REACH = 14.0
"""Two tiles that touch have their first corners closer than this."""


class Monotile(NamedTuple):
    """A tile's outline, and the substitution that builds its clusters."""

    directions: tuple[int, ...]
    """The direction of each of the 14 sides, in steps of 30 degrees."""
    long_odd_sides: bool
    """Whether the sides in odd directions have length sqrt(3). All others have length 1."""
    partner_pose: int
    """The pose of the second tile in cluster B of level 0."""
    key_corners: tuple[int, ...]
    """The corners that are the key points at level 0."""
    slots: tuple[tuple[int, int, int], ...]
    """For each slot after the first: its pose, one of its key points, and the key point of the
    slot before that this one meets."""
    reflects: bool
    """Whether each level is reflected once its slots are placed."""
    holds_b: int
    """The slot that holds a cluster B. The others hold A."""
    not_in_b: int
    """The slot that cluster B leaves out."""
    next_keys: tuple[tuple[int, int], ...]
    """Each key point of the next level, as a slot and a key point of the cluster in that slot."""
    inner_slots: tuple[int, ...]
    """Slots that, taken in turn going up the levels, leave a cluster ever deeper inside."""


HAT = Monotile(
    directions=(0, 2, 11, 1, 4, 2, 5, 3, 6, 8, 8, 10, 7, 9),
    long_odd_sides=True,
    partner_pose=12,
    key_corners=(1, 3, 9, 13),
    slots=((2, 2, 0), (4, 2, 0), (0, 1, 1), (8, 2, 2), (10, 2, 0), (0, 2, 0)),
    reflects=False,
    holds_b=3,
    not_in_b=6,
    next_keys=((1, 3), (2, 0), (4, 3), (6, 0)),
    inner_slots=(0, 3),
)
SPECTRE = Monotile(
    directions=(0, 10, 1, 3, 0, 2, 5, 7, 4, 6, 6, 8, 11, 9),
    long_odd_sides=False,
    partner_pose=1,
    key_corners=(3, 5, 7, 11),
    slots=((2, 1, 3), (2, 0, 2), (4, 1, 3), (6, 1, 3), (6, 0, 2), (8, 1, 3), (4, 3, 3)),
    reflects=True,
    holds_b=7,
    not_in_b=2,
    next_keys=((6, 2), (5, 1), (3, 2), (0, 1)),
    inner_slots=(1, 7),
)


class _Slots(NamedTuple):
    """The slots of one level's clusters, as arrays. At level 0, a slot holds a single tile."""

    poses: Ints
    shifts: Ints
    in_a: Bools
    in_b: Bools
    holds_b: Bools
    radius: float
    """No tile's first corner is further than this from the cluster's origin."""


def _outline(tile: Monotile) -> Ints:
    """Return the tile's corners as ring points. A long side is two unit steps, 60 degrees apart."""
    sides = [(d - 1, d + 1) if d % 2 and tile.long_odd_sides else (d,) for d in tile.directions]
    return np.cumsum([(0, 0, 0, 0), *map(TWELFTHS.walk, sides[:-1])], axis=0)


@cache
def _levels(tile: Monotile) -> list[_Slots]:
    """Place the slots of every level, from 0 to `_TOP_LEVEL`."""
    outline = _outline(tile)
    partner_shift = outline[8] if tile.reflects else -outline[8] @ _MIRROR
    poses, shifts = np.array([0, tile.partner_pose]), np.array([outline[0], partner_shift])
    in_a, in_b, holds_b = np.array([[True, False], [True, True], [False, False]])
    levels = [_Slots(poses, shifts, in_a, in_b, holds_b, _TILE_REACH / 2)]
    keys = outline[list(tile.key_corners)]
    for _ in range(_TOP_LEVEL):
        turns, moves = [0], [outline[0]]
        for turn, key, meets in tile.slots:
            moves.append(keys[meets] @ _POSES[turns[-1]] + moves[-1] - keys[key] @ _POSES[turn])
            turns.append(turn)
        poses, shifts, slot = np.array(turns), np.array(moves), np.arange(len(turns))
        if tile.reflects:
            poses, shifts = _COMPOSE[12, poses], shifts @ _MIRROR
        keys = np.array([keys[key] @ _POSES[poses[s]] + shifts[s] for s, key in tile.next_keys])
        furthest = max(math.sqrt(x * x + y * y) for x, y in coordinates(TWELFTHS, shifts).tolist())
        in_a, in_b, holds_b = slot >= 0, slot != tile.not_in_b, slot == tile.holds_b
        levels.append(_Slots(poses, shifts, in_a, in_b, holds_b, levels[-1].radius + furthest))
    return levels


@cache
def _place_top(tile: Monotile, level: int) -> tuple[int, Ints]:
    """Place the top cluster so that a cluster A of `level`, deep inside, has pose and shift 0."""
    pose, shift = 0, np.zeros(4, np.int64)
    for i, slots in enumerate(_levels(tile)[level + 1 :]):
        slot = tile.inner_slots[i % len(tile.inner_slots)]
        inverse = list(_COMPOSE[:, slots.poses[slot]]).index(0)
        pose = int(_COMPOSE[pose, inverse])
        shift = shift - slots.shifts[slot] @ _POSES[pose]
    return pose, shift


def construct(
    tile: Monotile, level: int | None, half_side: float, margin: float, centre: Centre
) -> RawPatch:
    """Construct cluster A of a level, or else the tiles in a square.

    Starting from the top cluster, each step replaces clusters by their slots, and drops those that
    are too far away to matter.
    """
    pose, shift = _place_top(tile, level or 0)
    poses, shifts = np.array([pose]), shift[None] - (centre[0], 0, 0, centre[1])
    is_b, inside = np.array([False]), np.array([False])
    for height in range(_TOP_LEVEL, -1, -1):
        slots = _levels(tile)[height]
        if height == level:
            inside = (poses == 0) & ~shifts.any(axis=1)
        xy, reach = coordinates(TWELFTHS, shifts), slots.radius + _TILE_REACH + margin
        if level is None:
            wanted = raw_patch.in_square(xy, half_side + reach)
        elif height > level:
            wanted = raw_patch.in_square(xy, _levels(tile)[level].radius + reach)
        else:
            wanted = raw_patch.near_inside(xy, inside, reach + slots.radius)
        parent, slot = np.nonzero(np.where(is_b[:, None], slots.in_b, slots.in_a) & wanted[:, None])
        shifts = shifts[parent] + (slots.shifts @ _POSES)[poses[parent], slot]
        poses = _COMPOSE[poses[parent], slots.poses[slot]]
        is_b, inside = slots.holds_b[slot], inside[parent]
    outlines = raw_patch.pack(_outline(tile) @ _POSES)
    outlines[12:] = outlines[12:, ::-1]  # so that reflected tiles also run clockwise
    keys = outlines[poses]
    # Far out, the coefficients are too large to pack, but those of near tiles differ little.
    base = shifts[0] * any(centre)
    keys += raw_patch.pack(shifts - base)[:, None]
    shape_classes = (poses % 2 if tile.reflects else poses // 12).astype(np.uint8)
    to_xy = partial(raw_patch.unpack_xy, TWELFTHS, TWELFTHS.xy(tuple((-base).tolist())))
    return RawPatch(keys, shape_classes, None if level is None else inside, to_xy)
