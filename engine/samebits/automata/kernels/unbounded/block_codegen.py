"""Machine code that steps four leaves of bits, a block of 64 by 64 squares, in eight vectors.

Lane l of vector k is row 8l + k. So the rows above and below are whole other vectors, and what is
summed along a row serves three.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from samebits.automata.kernels.cpu.lattice.circuits import circuit_of
from samebits.automata.kernels.simd.codegen import link
from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes

LEAF_BYTES = 128
_WORD, _INDEX = ir.IntType(64), ir.IntType(32)
_VECTOR, _LEAF = ir.VectorType(_WORD, 8), ir.VectorType(_INDEX, 32)
_POINTER = ir.IntType(8).as_pointer()
_SIGNATURE = ir.FunctionType(ir.VoidType(), [_POINTER, *[_WORD] * 7])
_CLOCKWISE = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
_BY_ROWS = ((-1, -1), (0, -1), (1, -1), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, 0))


def _picked(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INDEX, len(lanes))(list(lanes)))


def _loaded(builder: Any, leaves: list[Any]) -> list[Any]:
    north, south = (_picked(builder, leaves[i], leaves[i + 1], range(64)) for i in (0, 2))
    places = (
        [32 * (i & 1) + 64 * (i >> 3) + 4 * k + (i >> 1 & 3) for i in range(16)] for k in range(8)
    )
    return [builder.bitcast(_picked(builder, north, south, own), _VECTOR) for own in places]


def _middle(builder: Any, rows: list[Any]) -> Any:
    halves = [
        builder.trunc(builder.lshr(row, _VECTOR([16] * 8)), ir.VectorType(_INDEX, 8))
        for row in rows
    ]
    parts = [_picked(builder, half, half, range(2, 6)) for half in halves]
    while len(parts) > 1:
        lanes = range(2 * parts[0].type.count)
        parts = [
            _picked(builder, a, b, lanes) for a, b in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts[0]


def _stepped(builder: Any, rows: list[Any], form: Counts | Cases, kind: Neighbourhood) -> list[Any]:
    above = _picked(builder, rows[7], rows[7], [7, *range(7)])
    below = _picked(builder, rows[0], rows[0], [*range(1, 8), 0])
    one = _VECTOR([1] * 8)
    lines = [(builder.shl(row, one), row, builder.lshr(row, one)) for row in (above, *rows, below)]
    around = (
        _CLOCKWISE[::2] if kind == "edge" else _BY_ROWS if isinstance(form, Counts) else _CLOCKWISE
    )
    circuit = circuit_of(form)
    return [
        circuit(
            [Bit.of(builder, rows[k])],
            [[Bit.of(builder, lines[k + 1 + y][1 + x])] for x, y in around],
        )[0].value
        for k in range(8)
    ]


@lru_cache(maxsize=64)
def compiled(forms: tuple[Counts | Cases, ...], kind: Neighbourhood) -> tuple[object, int]:
    """What owns the code, and its address. The forms take turns."""
    module = ir.Module()
    function = ir.Function(module, _SIGNATURE, "block")
    arena, *starts, first_out, generations, stride = function.args
    builder = ir.IRBuilder(function.append_basic_block())

    def leaf(start: Any) -> Any:
        return builder.bitcast(builder.gep(arena, [start]), _LEAF.as_pointer())

    values = [generations, first_out]
    values += _loaded(builder, [builder.load(leaf(start), align=1) for start in starts])
    first: list[Any] = []
    head = function.append_basic_block()
    for form in forms:
        before, block = builder.block, function.append_basic_block() if first else head
        builder.branch(block)
        builder.position_at_end(block)
        left, out, *rows = phis = [builder.phi(value.type) for value in values]
        for phi, value in zip(phis, values, strict=True):
            phi.add_incoming(value, before)
        first, done = first or phis, builder.icmp_signed("==", left, _WORD(0))
        with builder.if_then(builder.or_(done, builder.icmp_signed("!=", stride, _WORD(0))), False):
            builder.store(_middle(builder, rows), leaf(out), align=1)
            with builder.if_then(done):
                builder.ret_void()
        values = [builder.sub(left, _WORD(1)), builder.add(out, stride)]
        values += _stepped(builder, rows, form, kind)
    for phi, value in zip(first, values, strict=True):
        phi.add_incoming(value, builder.block)
    builder.branch(head)
    engine, [address] = link(module)
    return engine, address


def _step_block(_: Any, address: Any, arena: Any, numbers: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[1])(context, builder, args[1]).data
        rest = (builder.extract_value(args[2], i) for i in range(7))
        builder.call(builder.inttoptr(args[0], _SIGNATURE.as_pointer()), [data, *rest])

    return types.void(address, arena, types.UniTuple(types.int64, 7)), build


step_block: Callable[[int, Bytes, tuple[int, ...]], None] = intrinsic(_step_block)
"""The numbers are the four leaves' starts, where to write the middle leaf, the generations, and a
stride. Unless that is 0, the middle is written before each generation too, each one further on."""
