"""Machine code that steps one block of an arena: 32 by 16 unit cells of any periodic tiling.

A block has a plane of bits, one vector, for each tile of the unit cell and each bit of a state.
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from samebits.automata.kernels.cpu.lattice.circuits import circuit_of
from samebits.automata.kernels.simd.codegen import link
from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.periodic.unit_cell import Shifted, stencil_reach
from samebits.base.arrays import Ints32

ACROSS, DOWN, LAYERS = 32, 16, 4
Stencil = tuple[tuple[Shifted, ...], ...]
_WORD, _ROW, _ROWS = ir.IntType(64), ir.IntType(32), ir.IntType(DOWN)
_PLANE = ir.VectorType(_ROW, DOWN)
_SIGNATURE = ir.FunctionType(_WORD, [_ROW.as_pointer(), _ROW.as_pointer(), _WORD, _WORD])


def _all(number: int) -> Any:
    return _PLANE([number] * DOWN)


def _to_wake(builder: Any, changed: Any, stencil: Stencil) -> Any:
    """A bit for each of the nine blocks that have a cell which reads one of these."""
    (u, v), mask = stencil_reach(stencil), _WORD(0)
    columns, rows = ((1 << u) - 1, -1, -1 << ACROSS - u), ((1 << v) - 1, -1, -1 << DOWN - v)
    for k, (row, column) in enumerate(product(rows, columns)):
        lanes = builder.icmp_unsigned("!=", builder.and_(changed, _all(column)), _all(0))
        near = builder.and_(builder.bitcast(lanes, _ROWS), _ROWS(row))
        wakes = builder.zext(builder.icmp_unsigned("!=", near, _ROWS(0)), _WORD)
        mask = builder.or_(mask, builder.shl(wakes, _WORD(k)))
    return mask


@lru_cache(maxsize=16)
def compiled(form: Counts | Cases, bits: int, stencil: Stencil) -> tuple[object, int]:
    """What owns the code, and its address."""
    module, planes = ir.Module(), len(stencil) * bits
    function = ir.Function(module, _SIGNATURE, "block")
    (rows, links, block, turn), builder = function.args, ir.IRBuilder(function.append_basic_block())

    def address(k: int, layer: Any, plane: int) -> Any:
        link = builder.gep(links, [builder.add(builder.mul(block, _WORD(9)), _WORD(k))])
        first = builder.mul(builder.zext(builder.load(link), _WORD), _WORD(LAYERS))
        at = builder.add(builder.mul(builder.add(first, layer), _WORD(planes)), _WORD(plane))
        return builder.gep(builder.bitcast(rows, _PLANE.as_pointer()), [at])

    @cache
    def column(k: int, plane: int, v: int) -> Any:
        if not v:
            return builder.load(address(k, turn, plane), align=4)
        pair = (column(k + step, plane, 0) for step in ((0, 3) if v > 0 else (-3, 0)))
        return builder.shuffle_vector(*pair, _PLANE([v % DOWN + row for row in range(DOWN)]))

    @cache
    def shifted(plane: int, u: int, v: int) -> Bit:
        if not u:
            return Bit.of(builder, column(4, plane, v))
        low, high = (column(k, plane, v) for k in ((4, 5) if u > 0 else (3, 4)))
        parts = builder.lshr(low, _all(u % ACROSS)), builder.shl(high, _all(-u % ACROSS))
        return Bit.of(builder, builder.or_(*parts))

    new, changes = [], []
    for tile, others in enumerate(stencil):
        own, *around = (
            [shifted(item * bits + b, u, v) for b in range(bits)]
            for item, u, v in ((tile, 0, 0), *others)
        )
        new += circuit_of(form)(own, around)
    for plane, bit in enumerate(new):
        place = address(4, builder.xor(turn, _WORD(1)), plane)
        changes.append(builder.xor(bit.value, builder.load(place, align=4)))
        builder.store(bit.value, place, align=4)
    builder.ret(_to_wake(builder, reduce(builder.or_, changes), stencil))
    engine, addresses = link(module)
    return engine, addresses[0]


def _step_block(_: Any, address: Any, rows: Any, links: Any, block: Any, turn: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = (context.make_array(signature.args[i])(context, builder, args[i]) for i in (1, 2))
        code = builder.inttoptr(args[0], _SIGNATURE.as_pointer())
        return builder.call(code, [*(array.data for array in arrays), *args[3:]])

    return types.int64(address, rows, links, types.int64, types.int64), build


step_block: Callable[[int, Ints32, Ints32, int, int], int] = intrinsic(_step_block)
"""Write a block's next generation from layer `turn` into the other of its first two. Gives a bit
for each of its nine links that reads a cell which is not as it was two generations before."""
