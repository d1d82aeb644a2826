"""Generating the machine code that steps one block of an arena: 32 by 16 unit cells of a tiling.

A block is bit-sliced. It has a plane for each tile of the unit cell and each bit of a state, and
a plane is one vector: lane v is row v, and bit u of that lane is column u.

    rows[block, layer, tile * bits + bit, v]    layers 0 and 1 hold the last two generations
    links[block] = 0 1 2                        the blocks around it, in reading order;
                   3 4 5                        link 4 is the block itself
                   6 7 8
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any

from llvmlite import ir

from samebits.automata.kernels.cpu.lattice.circuits import circuit_of
from samebits.automata.kernels.simd import codegen
from samebits.automata.kernels.simd.instructions import I32, I64, lanes, pointer, shuffle, splat
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT
from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.periodic.unit_cell import LatticeSite, stencil_reach
from samebits.base.arrays import Ints32
from samebits.base.jit import inline

ACROSS, DOWN, LAYERS = 32, 16, 4
Stencil = tuple[tuple[LatticeSite, ...], ...]
"""The neighbours of each tile of the unit cell."""
_WEST, _CENTRE, _EAST, _LINKS_IN_ROW, _LINKS = 3, 4, 5, 3, 9
_PLANE, _ROW_FLAGS = lanes(ACROSS, DOWN), ir.IntType(DOWN)
_BLOCK = codegen.Prototype(ARRAY, ARRAY, INT, INT)


def _links_to_wake(builder: Any, changed: Any, stencil: Stencil) -> Any:
    """A word with bit k set if a cell of link k reads a cell that is set in the plane `changed`."""
    (u, v), mask = stencil_reach(stencil), I64(0)
    columns, rows = ((1 << u) - 1, -1, -1 << (ACROSS - u)), ((1 << v) - 1, -1, -1 << (DOWN - v))
    for k, (row_mask, column_mask) in enumerate(product(rows, columns)):
        in_columns = builder.and_(changed, splat(_PLANE, column_mask))
        flags = builder.bitcast(builder.icmp_unsigned("!=", in_columns, _PLANE(None)), _ROW_FLAGS)
        in_rows = builder.and_(flags, _ROW_FLAGS(row_mask))
        wakes = builder.icmp_unsigned("!=", in_rows, _ROW_FLAGS(0))
        mask = builder.or_(mask, builder.shl(builder.zext(wakes, I64), I64(k)))
    return mask


@lru_cache(maxsize=16)
def compile_block(form: Counts | Cases, bits: int, stencil: Stencil) -> tuple[object, int]:
    """The object that keeps a rule's code alive, and the address to give to `step_block`."""
    builder, (rows, links, block, old_layer) = _BLOCK.begin(ir.Module("sparse_block"), "block")
    rows, links = pointer(builder, rows, I64(0), _PLANE), pointer(builder, links, I64(0), I32)

    def address(link: int, layer: Any, plane: int) -> Any:
        entry = builder.gep(links, [builder.add(builder.mul(block, I64(_LINKS)), I64(link))])
        first_layer = builder.mul(builder.zext(builder.load(entry), I64), I64(LAYERS))
        first_plane = builder.mul(builder.add(first_layer, layer), I64(len(stencil) * bits))
        return builder.gep(rows, [builder.add(first_plane, I64(plane))])

    @cache
    def rows_from(link: int, plane: int, v: int) -> Any:
        """16 rows of a linked block from row `v` on, which run into the block above or below."""
        if not v:
            return builder.load(address(link, old_layer, plane), align=4)
        upper = link if v > 0 else link - _LINKS_IN_ROW
        pair = rows_from(upper, plane, 0), rows_from(upper + _LINKS_IN_ROW, plane, 0)
        return shuffle(builder, range(v % DOWN, v % DOWN + DOWN), *pair)

    @cache
    def bit_at(plane: int, u: int, v: int) -> Bit:
        """For each cell of the block, the bit that lies `u` across and `v` down from it."""
        if not u:
            return Bit.of(builder, rows_from(_CENTRE, plane, v))
        left, right = (_CENTRE, _EAST) if u > 0 else (_WEST, _CENTRE)
        low = builder.lshr(rows_from(left, plane, v), splat(_PLANE, u % ACROSS))
        high = builder.shl(rows_from(right, plane, v), splat(_PLANE, -u % ACROSS))
        return Bit.of(builder, builder.or_(low, high))

    new, changes = [], []
    for tile, others in enumerate(stencil):
        sites = (tile, 0, 0), *others
        cell, *around = ([bit_at(t * bits + b, u, v) for b in range(bits)] for t, u, v in sites)
        new += circuit_of(form)(cell, around)
    for plane, bit in enumerate(new):
        target = address(_CENTRE, builder.xor(old_layer, I64(1)), plane)
        changes.append(builder.xor(bit.value, builder.load(target, align=4)))
        builder.store(bit.value, target, align=4)
    builder.ret(_links_to_wake(builder, reduce(builder.or_, changes), stencil))
    code_owner, [entry_point] = codegen.link(builder.module)
    return code_owner, entry_point


@inline
def _in_bounds(rows: Ints32, links: Ints32, block: int, layer: int) -> bool:
    links_exist = block >= 0 and min(links[block]) >= 0 and max(links[block]) < len(rows)
    return links_exist and 0 <= layer <= 1 and rows.shape[1] == LAYERS


step_block: Callable[[int, Ints32, Ints32, int, int], int] = _BLOCK.caller(_in_bounds)
"""`step_block(address, rows, links, block, layer)` steps a block from layer 0 to 1, or from 1 to 0.
Bit k of its result is set if link k reads a cell that differs from two generations before."""
