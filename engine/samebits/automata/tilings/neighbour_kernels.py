"""Find the neighbours of tiles that meet corner to corner, with a half-edge mesh, in linear time.

Every tile has the same number of sides. Half-edge `tile * sides + k` runs clockwise from the
tile's corner k to its next corner, so one index names both a corner and a half-edge:

    index       0  1  2  3 | 4  5  6  7          0 ----- 1 ----- 4
    vertices    0  1  2  3 | 1  4  5  2          | tile 0| tile 1|
    twins      -1  7 -1 -1 |-1 -1 -1  1          3 ----- 2 ----- 5

`vertices` holds the vertex at which each half-edge starts. `twins` holds the half-edge of the
neighbouring tile that runs the other way along the same side, or -1 if there is none.
"""

import numpy as np

from samebits.base.arrays import Bytes, Ints, Ints32
from samebits.base.jit import inline, kernel

_FIBONACCI_MULTIPLIER = 0x9E3779B97F4A7C15
"""2^64 over the golden ratio, for multiplicative hashing."""


@kernel
def number_vertices(keys: Ints, slots: Ints32, vertices: Ints32) -> int:
    """Number the distinct values of `keys`, one for each corner, and return their count.

    Each corner's number goes into `vertices`. `keys` is compacted in place, so that it begins with
    the key of each vertex. `slots` is room for a hash table with linear probing: it must be longer
    than `keys`, and full of -1.
    """
    count = 0
    for corner in range(keys.size):
        key = keys[corner]
        mixed = np.uint64(key ^ (key >> 29)) * np.uint64(_FIBONACCI_MULTIPLIER) >> np.uint64(32)
        slot = int(np.int64(mixed * np.uint64(slots.size) >> np.uint64(32)))
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = slot + 1 if slot + 1 < slots.size else 0
        if slots[slot] < 0:
            slots[slot], keys[count] = count, key
            count += 1
        vertices[corner] = slots[slot]
    return count


@inline
def _around_tile(edge: int, sides: int, steps: int) -> int:
    """Return the half-edge of the same tile that lies `steps` further clockwise."""
    return edge - edge % sides + (edge + sides + steps) % sides


@kernel
def find_twins(vertices: Ints32, sides: int, heads: Ints32, links: Ints32, twins: Ints32) -> None:
    """Fill `twins` with each half-edge's twin, or -1.

    The half-edges seen so far that start at each vertex form a linked list. `heads`, full of -1,
    is room for the first of each vertex's list, and `links` for the next after each half-edge.
    """
    for edge in range(vertices.size):
        start, end = vertices[edge], vertices[_around_tile(edge, sides, 1)]
        twin = int(heads[end])
        while twin >= 0 and vertices[_around_tile(twin, sides, 1)] != start:
            twin = links[twin]
        twins[edge] = twin
        if twin >= 0:
            twins[twin] = edge
        links[edge], heads[start] = heads[start], edge


@inline
def _list_one(tile: int, twins: Ints32, sides: int, touch: bool, row: Ints32) -> int:
    """Write one tile's neighbours into `row`. Return their count, or 0 if any may be missing."""
    count = 0
    for edge in range(tile * sides, (tile + 1) * sides):
        twin = int(twins[edge])
        while twin // sides != tile:
            if twin < 0:
                return 0
            is_listed = False
            for k in range(count):
                is_listed |= row[k] == twin // sides
            if not is_listed:
                if count == row.size:
                    return 0
                row[count] = twin // sides
                count += 1
            if not touch:
                break
            twin = twins[_around_tile(twin, sides, -1)]
    return count


@kernel
def list_neighbours(
    twins: Ints32, sides: int, tiles: Ints, touch: bool, table: Ints32, degrees: Bytes
) -> None:
    """Write the neighbours of `tiles[i]`, clockwise, into `table[i]`, and count them in `degrees`.

    They are the tiles across its sides, and with `touch` also those around its vertices. A tile
    that is not wholly surrounded gets degree 0.
    """
    for i in range(tiles.size):
        degrees[i] = _list_one(tiles[i], twins, sides, touch, table[i])
