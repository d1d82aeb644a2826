"""Compiling a circuit, which is a Python function of bits, to machine code for lines of planes.

numba takes seconds over a function. LLVM alone takes milliseconds, so a rule can have its own.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.kernels.simd.vectors import WIDTH
from samebits.base.arrays import Bytes, Ints

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WIDTH // 8)
_POINTER = ir.IntType(8).as_pointer()
_SIGNATURE = ir.FunctionType(ir.VoidType(), [_POINTER, _POINTER, _POINTER, _WORD, _WORD])
Number = list[Bit]
"""The lowest bit first."""
Circuit = Callable[[Number, list[Number]], Number]
"""From a cell and its neighbours to the new cell."""


def _define(module: Any, circuit: Circuit, degree: int, planes: int) -> None:
    function = ir.Function(module, _SIGNATURE, f"line{len(module.functions)}")
    old, new, table, stride, span = function.args
    entry, loop, end = (function.append_basic_block() for _ in range(3))
    builder = ir.IRBuilder(entry)
    table = builder.bitcast(table, _WORD.as_pointer())
    offsets = [builder.load(builder.gep(table, [_WORD(k)])) for k in range(degree)]
    builder.branch(loop)
    builder.position_at_end(loop)
    at = builder.phi(_WORD)

    def place(base: Any, offset: Any, plane: int) -> Any:
        start = builder.gep(base, [builder.add(at, builder.mul(stride, _WORD(plane)))])
        return builder.bitcast(builder.gep(start, [offset]), _VECTOR.as_pointer())

    own, *around = (
        [Bit.of(builder, builder.load(place(old, offset, b), align=1)) for b in range(planes)]
        for offset in (_WORD(0), *offsets)
    )
    for plane, bit in enumerate(circuit(own, around)):
        builder.store(bit.value, place(new, _WORD(0), plane), align=1)
    at.add_incoming(_WORD(0), entry)
    at.add_incoming(later := builder.add(at, _WORD(WIDTH)), loop)
    builder.cbranch(builder.icmp_signed("<", later, span), loop, end)
    ir.IRBuilder(end).ret_void()


def assemble(circuits: Sequence[tuple[Circuit, int]], planes: int) -> tuple[object, list[int]]:
    """For circuits with their degrees: what owns their code, and each one's address."""
    module = ir.Module()
    for circuit, degree in circuits:
        _define(module, circuit, degree, planes)
    return link(module)


def link(module: Any) -> tuple[object, list[int]]:
    """What owns the machine code of a module, and each function's address."""
    module.triple, name, features = cpu_target.target_context.codegen().magic_tuple()
    machine = binding.Target.from_triple(module.triple).create_target_machine(
        name, features, jit=True
    )
    engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
    engine.finalize_object()
    names = [function.name for function in module.functions if not function.is_declaration]
    return engine, list(map(engine.get_function_address, names))


def _step_at(
    _: Any, address: Any, old: Any, new: Any, at: Any, offsets: Any, stride: Any, span: Any
) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, old, new, at, offsets, *sizes = (
            context.make_array(kind)(context, builder, arg).data
            if isinstance(kind, types.Array)
            else arg
            for kind, arg in zip(signature.args, args, strict=True)
        )
        starts = builder.gep(old, [at]), builder.gep(new, [at]), builder.bitcast(offsets, _POINTER)
        builder.call(builder.inttoptr(address, _SIGNATURE.as_pointer()), [*starts, *sizes])

    return types.void(address, old, new, at, offsets, stride, span), build


step_at: Callable[[int, Bytes, Bytes, int, Ints, int, int], None] = intrinsic(_step_at)
"""Run the code at an address on a line of the first old and new planes, with its neighbours'
offsets, the bytes from plane to plane, and the bytes of a line."""
