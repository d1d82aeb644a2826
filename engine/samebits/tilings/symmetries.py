"""The symmetries of a periodic tiling's graph that keep its lattice of unit cells.

They include every turn, mirror and glide of a tiling whose unit cell is as small as can be.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from samebits.arrays import Ints
from samebits.tilings.periodic import Periodic, Shifted


class Symmetry(NamedTuple):
    matrix: Ints
    """What it does to a row (u, v) between unit cells."""
    images: Ints
    """Where it takes each tile of the unit cell at (0, 0): u, v and tile."""

    def of(self, cells: Ints) -> Ints:
        """Rows that begin with u, v and tile."""
        moved = cells.copy()
        moved[..., :3] = self.images[cells[..., 2]]
        moved[..., :2] += cells[..., :2] @ self.matrix
        return moved


def taking(
    unit: Periodic, door: tuple[int, int], to: tuple[int, int], hand: int
) -> Symmetry | None:
    """The one that takes a (tile, side) to another, as a mirror if `hand` is -1."""
    doors, waiting = unit.doors, [door[0]]
    images = {door[0]: (Shifted(door[0], 0, 0), Shifted(to[0], 0, 0), to[1] - hand * door[1])}
    loops = set()
    for tile in waiting:
        here, there, turn = images[tile]
        if len(doors[tile]) != len(doors[there.item]):
            return None
        for side, (near, entered) in enumerate(doors[tile]):
            far, image = doors[there.item][(turn + hand * side) % len(doors[tile])]
            near, far = near.moved(here.u, here.v), far.moved(there.u, there.v)
            turned = (image - hand * entered) % len(doors[far.item])
            if near.item not in images:
                waiting.append(near.item)
            was, went, before = images.setdefault(near.item, (near, far, turned))
            if went.item != far.item or (before - turned) % len(doors[far.item]):
                return None
            loops.add((near.u - was.u, near.v - was.v, far.u - went.u, far.v - went.v))
    (a, b, *p), (c, d, *q) = next(
        (x, y) for x, y in combinations(sorted(loops), 2) if x[0] * y[1] != x[1] * y[0]
    )
    matrix = np.array([[d, -b], [-c, a]]) @ np.array([p, q]) // (a * d - b * c)
    steps = np.array(sorted(loops))
    if not np.array_equal(steps[:, :2] @ matrix, steps[:, 2:]):
        return None
    pairs = (images[tile][:2] for tile in range(len(doors)))
    rows = [(*(went[1:] - np.array(was[1:]) @ matrix), went.item) for was, went in pairs]
    return Symmetry(matrix, np.array(rows))


def symmetries(unit: Periodic) -> list[Symmetry]:
    """One of each kind, apart from moves along the lattice. The first changes nothing."""
    doors = [(tile, side) for tile, own in enumerate(unit.doors) for side in range(len(own))]
    found = (taking(unit, (0, 0), door, hand) for hand, door in product((1, -1), doors))
    return [symmetry for symmetry in found if symmetry]
