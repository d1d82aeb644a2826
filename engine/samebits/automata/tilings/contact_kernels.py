"""Who touches whom among tiles that meet corner to corner, in time linear in their number."""

import numpy as np

from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel


@kernel
def number_vertices(keys: Ints, slots: Ints32, vertices: Ints32) -> int:
    """Give each corner its vertex's number, and move each vertex's key to that place in `keys`.

    `slots` is a hash table, full of -1. Gives the count of vertices.
    """
    count = 0
    for corner in range(keys.size):
        key = keys[corner]
        mixed = np.uint64(key ^ key >> 29) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
        slot = int(np.int64(mixed * np.uint64(slots.size) >> np.uint64(32)))
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = slot + 1 if slot + 1 < slots.size else 0
        if slots[slot] < 0:
            slots[slot], keys[count] = count, key
            count += 1
        vertices[corner] = slots[slot]
    return count


@inline
def _turned(corner: int, sides: int, by: int) -> int:
    return corner - corner % sides + (corner + sides + by) % sides


@kernel
def pair_sides(
    vertices: Ints32, sides: int, latest: Ints32, earlier: Ints32, twins: Ints32
) -> None:
    """For the side that starts at each corner, the side that runs back along it, or -1.

    `latest`, full of -1, and `earlier` become lists of the sides that start at each vertex.
    """
    for corner in range(vertices.size):
        start, end = vertices[corner], vertices[_turned(corner, sides, 1)]
        other = int(latest[end])
        while other >= 0 and vertices[_turned(other, sides, 1)] != start:
            other = earlier[other]
        twins[corner] = other
        if other >= 0:
            twins[other] = corner
        earlier[corner], latest[start] = latest[start], corner


@inline
def _list_for(tile: int, twins: Ints32, sides: int, touch: bool, row: Ints32) -> int:
    count = 0
    for corner in range(tile * sides, (tile + 1) * sides):
        side = int(twins[corner])
        while side // sides != tile:
            if side < 0:
                return 0
            known = False
            for k in range(count):
                known |= row[k] == side // sides
            if not known:
                if count == row.size:
                    return 0
                row[count] = side // sides
                count += 1
            if not touch:
                break
            side = twins[_turned(side, sides, -1)]
    return count


@kernel
def list_neighbours(
    twins: Ints32, sides: int, tiles: Ints, touch: bool, table: Ints32, degrees: Bytes
) -> None:
    """List these tiles' neighbours, clockwise. One that is not wholly surrounded has degree 0."""
    for i in range(tiles.size):
        degrees[i] = _list_for(tiles[i], twins, sides, touch, table[i])
