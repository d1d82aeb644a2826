"""The symmetries of a periodic tiling's graph, which include all those of its shapes.

A unit cell may hold several of the graph's own, say n. Then a symmetry need not keep the lattice
of unit cells, but it takes every step of n of them into that lattice.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.periodic.unit_cell import Periodic, Shifted
from samebits.base.arrays import Ints

Door = tuple[int, int]
"""A tile of the unit cell, and one of its sides."""


class Symmetry(NamedTuple):
    matrix: Ints
    """Where it takes steps of n unit cells along u and along v."""
    images: Ints
    """Shape (n, n, tiles, 3): the u, v and tile to which it takes each u, v and tile."""

    def of(self, cells: Ints) -> Ints:
        """Rows that begin with u, v and tile."""
        (steps, within), moved = np.divmod(cells[:, :2], len(self.images)), cells.copy()
        moved[:, :3] = self.images[within[:, 0], within[:, 1], cells[:, 2]]
        moved[:, :2] += steps @ self.matrix
        return moved


def _taking(unit: Periodic, n: int, door: Door, to: Door, hand: int) -> Symmetry | None:
    """The one that takes a door to another, as a mirror if `hand` is -1."""
    doors, waiting, loops = unit.doors, [(0, 0, door[0])], set()
    images = {waiting[0]: (Shifted(door[0], 0, 0), Shifted(to[0], 0, 0), to[1] - hand * door[1])}
    for place in waiting:
        here, there, turn = images[place]
        if (sides := len(doors[here.item])) != len(doors[there.item]):
            return None
        for side, (near, entered) in enumerate(doors[here.item]):
            far, image = doors[there.item][(turn + hand * side) % sides]
            near, far = near.moved(here.u, here.v), far.moved(there.u, there.v)
            key, turned = (near.u % n, near.v % n, near.item), image - hand * entered
            waiting += [key] * (key not in images)
            was, went, before = images.setdefault(key, (near, far, turned))
            if went.item != far.item or (before - turned) % len(doors[far.item]):
                return None
            loops.add(
                ((near.u - was.u) // n, (near.v - was.v) // n, far.u - went.u, far.v - went.v)
            )
    (a, b, *p), (c, d, *q) = next(
        (x, y) for x, y in combinations(sorted(loops), 2) if x[0] * y[1] != x[1] * y[0]
    )
    matrix = np.array([[d, -b], [-c, a]]) @ np.array([p, q]) // (a * d - b * c)
    steps = np.array(sorted(loops))
    if not np.array_equal(steps[:, :2] @ matrix, steps[:, 2:]):
        return None
    pairs = (images[key][:2] for key in sorted(images))
    rows = [(*(went[1:] - np.array(was[1:]) // n @ matrix), went.item) for was, went in pairs]
    return Symmetry(matrix, np.array(rows).reshape(n, n, -1, 3))


def _doors(unit: Periodic) -> list[Door]:
    return [(tile, side) for tile, own in enumerate(unit.doors) for side in range(len(own))]


def repeats(unit: Periodic) -> int:
    """How many of the graph's own unit cells this one holds."""
    found = (_taking(unit, 1, (0, 0), door, 1) for door in _doors(unit))
    return sum(own.matrix.tolist() == [[1, 0], [0, 1]] for own in found if own)


def symmetries(unit: Periodic) -> list[Symmetry]:
    """One of each kind, apart from moves along the lattice. The first changes nothing."""
    n = repeats(unit)
    found = (_taking(unit, n, (0, 0), to, hand) for hand, to in product((1, -1), _doors(unit)))
    return [symmetry for symmetry in found if symmetry]


def mirrors(unit: Periodic, door: Door, to: Door) -> bool:
    return _taking(unit, repeats(unit), door, to, -1) is not None
