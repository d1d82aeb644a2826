"""The symmetries of a periodic tiling's neighbour graph, which include those of its geometry.

A symmetry is determined by where it takes one edge of a tile, and whether it reflects. So each
candidate is found by extending that choice from tile to tile, until it is complete or inconsistent.

The graph may repeat more often than the geometry: a unit cell may hold n primitive cells of the
graph, as that of the herringbone holds two hexagons. Then a symmetry need not preserve the lattice
of unit cells, but it takes every step of n unit cells into that lattice.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from samebits.automata.tilings.periodic.unit_cell import LatticeSite, UnitCell
from samebits.base.arrays import Ints

Edge = tuple[int, int]
"""A tile of the unit cell, and the number of one of its edges."""


class Symmetry(NamedTuple):
    """A map of the cells that preserves neighbours, given on a block of n by n unit cells."""

    matrix: Ints
    """Shape (2, 2): the images (u, v) of a step of n unit cells along u, and of one along v."""
    images: Ints
    """Shape (n, n, tiles, 3): the image (u, v, tile) of each cell of the block."""

    def apply(self, cells: Ints) -> Ints:
        """Return the images of cells, as rows that begin with u, v and tile. The rest is kept."""
        (blocks, within), result = np.divmod(cells[:, :2], len(self.images)), cells.copy()
        result[:, :3] = self.images[within[:, 0], within[:, 1], cells[:, 2]]
        result[:, :2] += blocks @ self.matrix
        return result


def _extend(unit: UnitCell, n: int, edge: Edge, to: Edge, hand: int) -> Symmetry | None:
    """Return the symmetry that takes `edge` to `to`, reflecting if `hand` is -1, if one exists.

    A breadth-first search gives each cell of the block an image and a turn, which takes its edge k
    to edge turn + hand * k. Meeting another copy of a cell gives a step in blocks, and the image of
    that step. Two independent steps fix the matrix, by Cramer's rule, and all must agree with it.

    `other` is a neighbour of a cell, and `mapped` is its image. `seen` is the copy of that
    neighbour which was met first. Last, each image is moved back to that of block (0, 0).
    """
    across, queue, steps = unit.across_edges, [(0, 0, edge[0])], set()
    first_turn = to[1] - hand * edge[1]
    mapping = {queue[0]: (LatticeSite(edge[0], 0, 0), LatticeSite(to[0], 0, 0), first_turn)}
    for cell, image, turn in map(mapping.__getitem__, queue):
        if (count := len(across[cell.item])) != len(across[image.item]):
            return None
        for k, (other, entry) in enumerate(across[cell.item]):
            mapped, mapped_entry = across[image.item][(turn + hand * k) % count]
            other, mapped = other.translate(cell.u, cell.v), mapped.translate(image.u, image.v)
            key, its_turn = (other.u % n, other.v % n, other.item), mapped_entry - hand * entry
            if key not in mapping:
                queue.append(key)
            seen, seen_image, seen_turn = mapping.setdefault(key, (other, mapped, its_turn))
            if seen_image.item != mapped.item or (seen_turn - its_turn) % len(across[mapped.item]):
                return None
            blocks = (other.u - seen.u) // n, (other.v - seen.v) // n
            steps.add((*blocks, mapped.u - seen_image.u, mapped.v - seen_image.v))
    pairs = combinations(sorted(steps), 2)
    (a, b, *p), (c, d, *q) = next((x, y) for x, y in pairs if x[0] * y[1] != x[1] * y[0])
    matrix = np.array([[d, -b], [-c, a]]) @ np.array([p, q]) // (a * d - b * c)
    table = np.array(sorted(steps))
    if not np.array_equal(table[:, :2] @ matrix, table[:, 2:]):
        return None
    found = (mapping[key] for key in sorted(mapping))
    rows = [
        (*((im.u, im.v) - np.array([at.u, at.v]) // n @ matrix), im.item) for at, im, _ in found
    ]
    return Symmetry(matrix, np.array(rows).reshape(n, n, -1, 3))


def _edges(unit: UnitCell) -> list[Edge]:
    return [(tile, k) for tile, across in enumerate(unit.across_edges) for k in range(len(across))]


def _count_primitive_cells(unit: UnitCell) -> int:
    """Return n, by counting the symmetries that are translations within one unit cell."""
    found = (_extend(unit, 1, (0, 0), edge, 1) for edge in _edges(unit))
    return sum(symmetry.matrix.tolist() == [[1, 0], [0, 1]] for symmetry in found if symmetry)


def symmetries(unit: UnitCell) -> list[Symmetry]:
    """Return every symmetry, up to translation by unit cells. The first is the identity."""
    n = _count_primitive_cells(unit)
    found = (_extend(unit, n, (0, 0), to, hand) for hand, to in product((1, -1), _edges(unit)))
    return [symmetry for symmetry in found if symmetry]


def has_reflection(unit: UnitCell, edge: Edge, to: Edge) -> bool:
    """Return whether some reflection or glide reflection of the graph takes `edge` to `to`."""
    return _extend(unit, _count_primitive_cells(unit), edge, to, -1) is not None
