"""Generating machine code at run time, straight from LLVM IR, and calling it from kernels.

numba takes seconds over a function and LLVM alone takes milliseconds, so each rule can have code
made for it. `Prototype` and `link` serve every such generator. The rest is the generator that
applies a circuit, which is a Python function of `Bit`s, along a line of a bit-sliced grid:

                start + offsets[k]   start             start + span
    plane 0     ......[neighbour k]..[cells, a bit each]......   bit 0 of the states
    plane 1     ......[neighbour k]..[cells, a bit each]......   bit 1, `stride` bytes further on

SAMEBITS_DUMP=line, sparse_block, chunk or hashlife_block writes out the code of a generator.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from llvmlite import binding, ir

from samebits.automata.kernels.simd.instructions import I64, POINTER, WORDS, load_item, pointer
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT, Array, intrinsic
from samebits.automata.kernels.simd.logic import Bit
from samebits.automata.kernels.simd.vectors import WIDTH
from samebits.base import jit, numba_internals
from samebits.base.arrays import Bytes, Ints

Number = list[Bit]
"""A bit-sliced integer, with the lowest bit first."""
Circuit = Callable[[Number, list[Number]], Number]
"""From the states of a cell and its neighbours to the cell's new state."""


class Prototype:
    """The parameters of a kind of generated function, which returns a 64-bit integer.

    Each is an `ARRAY`, which arrives as a pointer, an `INT`, or a tuple type of `INT`s.
    """

    def __init__(self, *parameters: Any) -> None:
        scalars = {ARRAY: POINTER, INT: I64}
        kinds = [scalars.get(kind) or ir.ArrayType(I64, len(kind)) for kind in parameters]
        self._parameters, self._type = parameters, ir.FunctionType(I64, kinds)

    def begin(self, module: Any, name: str) -> tuple[Any, tuple[Any, ...]]:
        """Add a function to an LLVM module. Give a builder at its start, and its arguments."""
        function = ir.Function(module, self._type, name)
        function.attributes.add("nounwind")  # llvmlite writes no alignment by itself
        function.attributes.alignstack = WIDTH  # or spilled vectors straddle cache lines
        return ir.IRBuilder(function.append_basic_block()), function.args

    def caller(self, in_bounds: Callable[..., bool]) -> Any:
        """What a kernel calls, with such a function's address and then its arguments.

        In checked mode, `in_bounds(*arguments)` first says whether the arrays are large enough.
        """

        @intrinsic(INT, INT, *self._parameters)
        def call(builder: Any, address: Any, *arguments: Any) -> Any:
            values = [a.address(I64(0)) if isinstance(a, Array) else a for a in arguments]
            # llvmlite can call an address only through a typed pointer.
            return builder.call(builder.inttoptr(address, self._type.as_pointer()), values)

        message = f"{in_bounds.__module__}: generated code would load or store out of bounds"

        def checked_call(address: int, *arguments: Any) -> Any:
            if not in_bounds(*arguments):
                raise IndexError(message)
            return call(address, *arguments)

        return jit.inline(checked_call) if jit.CHECKED else call


def link(module: Any) -> tuple[object, list[int]]:
    """Compile an LLVM module as it stands: no pass optimises the IR.

    Give the object that keeps the code alive, and each function's address.
    """
    module.triple, processor, features = numba_internals.target()
    target, text = binding.Target.from_triple(module.triple), str(module)
    machine = target.create_target_machine(processor, features, jit=True)
    if module.name == jit.DUMPED:
        jit.dump(module.name, text, machine.emit_assembly(binding.parse_assembly(text)))
    engine = binding.create_mcjit_compiler(binding.parse_assembly(text), machine)
    engine.finalize_object()
    names = [function.name for function in module.functions if not function.is_declaration]
    return engine, list(map(engine.get_function_address, names))


def cycle(builder: Any, values: list[Any], stages: int) -> Iterator[list[Any]]:
    """Emit an endless loop of some stages, each of which the caller emits and may return from.

    For each stage this gives the present `values`. The caller then puts the next ones in that list.
    """
    blocks, first_phis = [builder.append_basic_block() for _ in range(stages)], list[Any]()
    for block in blocks:
        previous = builder.block
        builder.branch(block)
        builder.position_at_end(block)
        phis = [builder.phi(value.type) for value in values]
        for phi, value in zip(phis, values, strict=True):
            phi.add_incoming(value, previous)
        first_phis = first_phis or phis
        yield phis
    for phi, value in zip(first_phis, values, strict=True):
        phi.add_incoming(value, builder.block)
    builder.branch(blocks[0])


_LINE = Prototype(ARRAY, ARRAY, INT, ARRAY, INT, INT)


def _emit_line(module: Any, name: str, circuit: Circuit, degree: int, planes: int) -> None:
    """Add a function to `module` that applies `circuit` to each vector of a line."""
    builder, (old, new, start, table, stride, span) = _LINE.begin(module, name)
    stop = builder.add(start, span)
    offsets = [load_item(builder, table, k, I64) for k in range(degree)]
    entry, loop, end = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    at = builder.phi(I64)

    def address(base: Any, offset: Any, plane: int) -> Any:
        cells = pointer(builder, base, builder.add(at, builder.mul(stride, I64(plane))))
        return pointer(builder, cells, offset)

    def read(offset: Any, plane: int) -> Bit:
        return Bit.of(builder, builder.load(address(old, offset, plane), align=1, typ=WORDS))

    cell, *neighbours = ([read(offset, b) for b in range(planes)] for offset in (I64(0), *offsets))
    for plane, bit in enumerate(circuit(cell, neighbours)):
        builder.store(bit.value, address(new, I64(0), plane), align=1)
    at.add_incoming(start, entry)
    at.add_incoming(following := builder.add(at, I64(WIDTH)), loop)
    builder.cbranch(builder.icmp_signed("<", following, stop), loop, end)
    ir.IRBuilder(end).ret(I64(0))


def assemble(circuits: Sequence[tuple[Circuit, int]], planes: int) -> tuple[object, list[int]]:
    """Compile (circuit, count of neighbours) pairs for `step_at`, and give what `link` gives."""
    module = ir.Module("line")
    for i, (circuit, degree) in enumerate(circuits):
        _emit_line(module, f"line{i}", circuit, degree, planes)
    return link(module)


@jit.inline
def _in_bounds(old: Bytes, new: Bytes, start: int, offsets: Ints, stride: int, span: int) -> bool:
    """Whether the line and its neighbours lie in their planes. The count of planes is unseen."""
    end = start + max(-(-span // WIDTH), 1) * WIDTH
    fits = start >= 0 and end <= min(old.size, new.size, stride)
    for offset in offsets:
        fits &= start + offset >= 0 and end + offset <= min(old.size, stride)
    return fits


step_at: Callable[[int, Bytes, Bytes, int, Ints, int, int], None] = _LINE.caller(_in_bounds)
"""`step_at(address, old, new, start, offsets, stride, span)` steps a line with assembled code.
`old` and `new` are the first planes, and the numbers count bytes, as in the diagram above."""
