"""Generating the machine code for HashLife's base case with two states: four leaves to one.

A leaf is 32 by 32 squares, a bit each, and four make a block of 64 by 64. The block stays in eight
vectors of 64-bit lanes for all of its generations, and then its middle is stored as a leaf.

    a leaf, as 32-bit words     word 4k + j is row 8j + k      rows 0 8 16 24  1 9 17 25  2 ...
    a block, as vectors         lane j of vector k is row 8j + k

So the rows above and below a vector are whole other vectors, and a sum along a row serves three.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from llvmlite import ir
from numba import types

from samebits.automata.kernels.simd import codegen, instructions
from samebits.automata.kernels.simd.instructions import I64, WORDS, lanes, pointer, shuffle, splat
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT
from samebits.automata.kernels.stencil_networks import Stencil, emit_step
from samebits.automata.rules.forms import Cases, Counts
from samebits.base.arrays import Bytes
from samebits.base.jit import inline

LEAF_BYTES = 128
_LEAF = lanes(32, 32)
_VECTOR_0 = [32 * leaf + j for pair in ((0, 1), (2, 3)) for j in range(4) for leaf in pair]
"""Which words of four leaves, laid end to end, make vector 0. Vector k takes those 4k later."""
_BLOCK = codegen.Prototype(ARRAY, types.UniTuple(INT, 7))


def _block_of(builder: Any, leaves: list[Any]) -> list[Any]:
    """The eight vectors of a block, from its four leaves in reading order."""
    north, south = (instructions.concatenate(builder, pair) for pair in (leaves[:2], leaves[2:]))
    vectors = (shuffle(builder, (w + 4 * k for w in _VECTOR_0), north, south) for k in range(8))
    return [builder.bitcast(vector, WORDS) for vector in vectors]


def _middle(builder: Any, rows: list[Any]) -> Any:
    """The leaf of rows and columns 16 to 47 of a block."""
    columns = (builder.trunc(builder.lshr(row, splat(WORDS, 16)), lanes(32, 8)) for row in rows)
    return instructions.concatenate(builder, [shuffle(builder, range(2, 6), c) for c in columns])


@lru_cache(maxsize=64)
def compile_block(forms: tuple[Counts | Cases, ...], stencil: Stencil) -> tuple[object, int]:
    """The object that keeps a rule's code alive, and the address to give to `step_block`.

    The code is a loop that applies each of `forms` in turn, and may return before any of them.
    """
    builder, (arena, numbers) = _BLOCK.begin(ir.Module("hashlife_block"), "block")
    *starts, first_out, generations, stride = (builder.extract_value(numbers, i) for i in range(7))
    leaves = [builder.load(pointer(builder, arena, at), align=1, typ=_LEAF) for at in starts]
    values = [generations, first_out, *_block_of(builder, leaves)]
    for form, present in zip(forms, codegen.cycle(builder, values, len(forms)), strict=True):
        remaining, out, *rows = present
        done = builder.icmp_signed("==", remaining, I64(0))
        with builder.if_then(builder.or_(done, builder.icmp_signed("!=", stride, I64(0))), False):
            builder.store(_middle(builder, rows), pointer(builder, arena, out), align=1)
            with builder.if_then(done):
                builder.ret(I64(0))
        values[:] = builder.sub(remaining, I64(1)), builder.add(out, stride)
        values += emit_step(builder, rows, form, stencil)
    code_owner, [address] = codegen.link(builder.module)
    return code_owner, address


@inline
def _in_bounds(arena: Bytes, numbers: tuple[int, ...]) -> bool:
    a, b, c, d, out, generations, stride = numbers
    starts = a, b, c, d, out, out + generations * stride
    return min(starts) >= 0 and max(starts) + LEAF_BYTES <= arena.size


step_block: Callable[[int, Bytes, tuple[int, ...]], None] = _BLOCK.caller(_in_bounds)
"""`step_block(address, arena, (a, b, c, d, out, generations, stride))` steps the leaves that start
at bytes a to d of `arena`, and writes their middle leaf at `out + generations * stride`. Unless
`stride` is 0, it also writes the middle of each earlier generation g, at `out + g * stride`."""
