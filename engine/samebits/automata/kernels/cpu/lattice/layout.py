"""How the CPU's kernels for local rules lay a periodic grid out in memory.

A *plane* is an array of bytes. Each row of the grid has one *line* for each tile of the unit cell,
so a neighbour is a fixed number of bytes away from every cell of a line:

    | margin | row 0, tile 0 | row 0, tile 1 | row 1, tile 0 | ... | margin |
             |<--- pitch --->|

    a line   | cells: `span` bytes | ghosts on its right | ... | ghosts on the next line's left |

Ghost cells stand for whatever lies past the left and right boundaries. They are filled before each
step. The rows past the top and bottom are supplied by `temporal_blocking`.

Unpacked, a byte is a cell. Packed, a plane holds one bit of each cell's state, and a line is cut
into up to eight *strips*, which share its bytes. Cell x is bit `x // span` of byte `x % span`:

    byte     -1 |  0  1  2  3 |  4       with a span of 4, on a torus 12 cells wide
    bit 0    11 |  0  1  2  3 |  4
    bit 1     3 |  4  5  6  7 |  8
    bit 2     7 |  8  9 10 11 |  0

So a neighbour is always the same bit of another byte, and the kernels never shift. Only the ghosts,
here bytes -1 and 4, take their bits from another strip.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.simd.vectors import WIDTH, aligned_zeros
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints

STRIPS = 8
"""The most strips in a packed line: one for each bit of a byte."""


class Layout(NamedTuple):
    """Where the cells of a grid, their neighbours and their ghosts lie in a plane."""

    width: int
    height: int
    tiles: int
    span: int
    """The bytes of a line that hold cells. A vector may run on into the ghosts after them."""
    pitch: int
    """The bytes from one line to the next, a whole number of vectors."""
    margin: int
    """The spare bytes before a plane's first line, and after its last."""
    reach: int
    """The most rows from a cell to one of its neighbours."""
    moore: bool
    """Whether the neighbours are the eight around a square."""
    wraps: bool
    outside: int
    """The byte that fills the cells past a boundary that does not wrap."""
    degrees: Ints
    """How many neighbours each tile has."""
    offsets: Ints
    """The bytes from a cell to its neighbours: shape (kinds of row, tiles, most neighbours)."""
    row_kinds: Ints
    """Each row's index into `offsets`. On a leaning lattice, a neighbour's column varies by row."""
    ghost_moves: Ints
    """Rows of (to byte, from byte, left rotation, bits to copy, bits to fill from `outside`)."""

    def plane_bytes(self, rows: int) -> int:
        """The size of a plane of `rows` grid rows, with both margins."""
        return rows * self.tiles * self.pitch + 2 * self.margin

    def new_planes(self, rows: int, planes: int) -> Bytes:
        """Zeroed planes of `rows` grid rows, each aligned for vectors: shape (planes, bytes)."""
        return aligned_zeros(planes, self.plane_bytes(rows))


def lay_out(grid: Grid, kind: Neighbourhood, packed: bool, outside: int) -> Layout:
    """Choose the layout of `grid`, with a bit for each cell if `packed` and otherwise a byte.

    `outside` is the state of the cells past a boundary that does not wrap.

    Long strips of whole half vectors pack fastest, so `span` is lengthened if that adds no vector.
    Rows are compared as strings of bytes, to find those whose neighbours lie at the same columns.
    """
    stencil, rows = grid.stencil(kind), np.arange(grid.height)
    directions = sorted({other._replace(item=0) for others in stencil for other in others})
    columns = np.stack([grid.column_offsets(direction, rows) for direction in directions], axis=1)
    rows_as_bytes = columns.view(f"V{columns.strides[0]}").ravel()
    _, examples, row_kinds = np.unique(rows_as_bytes, return_index=True, return_inverse=True)
    ghosts = int(np.abs(columns).max())
    min_span = -(-grid.width // STRIPS) if packed else grid.width
    pitch = _whole_vectors(min_span + 2 * ghosts)
    max_span = min(_whole_vectors(min_span), pitch - 2 * ghosts)
    span = max(max_span - max_span % (WIDTH // 2), min_span) if grid.width > max_span else max_span
    offsets = np.zeros((len(examples), len(stencil), max(map(len, stencil))), np.int64)
    for tile, others in enumerate(stencil):
        for k, other in enumerate(others):
            lines = other.v * len(stencil) + other.item - tile
            along = columns[examples, directions.index(other._replace(item=0))]
            offsets[:, tile, k] = lines * pitch + along
    return Layout(
        width=grid.width,
        height=grid.height,
        tiles=len(stencil),
        span=span,
        pitch=pitch,
        margin=_whole_vectors(2 * ghosts),
        reach=max(abs(direction.v) for direction in directions),
        moore=(grid.family, kind) == ("square", "touch"),
        wraps=grid.wraps,
        outside=0xFF * outside if packed else outside,
        degrees=np.array([len(others) for others in stencil]),
        offsets=offsets,
        row_kinds=row_kinds,
        ghost_moves=_ghost_moves(grid, span, ghosts, packed),
    )


def _whole_vectors(size: int) -> int:
    return -(-size // WIDTH) * WIDTH


def _ghost_moves(grid: Grid, span: int, ghosts: int, packed: bool) -> Ints:
    """Give the moves that fill `ghosts` ghost cells at either end of each strip of a line.

    Each move costs a loop over the lines. So a fill from outside the boundary joins a move to the
    same byte, if there is one.
    """
    moves: dict[tuple[int, int, int], list[int]] = defaultdict(lambda: [0, 0])
    outside: dict[int, int] = defaultdict(int)
    for strip in range(-(-grid.width // span)):
        bits = 1 << strip if packed else 0xFF
        used = min(span, grid.width - strip * span)
        for byte in (*range(-ghosts, 0), *range(used, used + ghosts)):
            x = strip * span + byte
            if grid.wraps or 0 <= x < grid.width:
                from_strip, from_byte = divmod(x % grid.width, span)
                moves[byte, from_byte, (strip - from_strip) % STRIPS][0] |= bits
            else:
                outside[byte] |= bits
    for byte, bits in outside.items():
        moves[next((move for move in moves if move[0] == byte), (byte, byte, 0))][1] = bits
    return np.array([(*where, *masks) for where, masks in moves.items()], np.int64)
