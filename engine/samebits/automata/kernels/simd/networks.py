"""A circuit as a network of gates, each computed once however many rows of cells use it.

Calling a circuit on `Wire`s emits nothing, but adds gates to a `Network` by hash-consing. A gate
whose inputs are all in one row is stored as if that were row 0. So the sum of three cells above a
cell, and that of three below, are one gate that is read in two rows.

The code is for rows that are interleaved among a few vectors, with a row in each lane:

    vector 0   | row 0 | row 4 | row 8 | ...      The row below is the same lane of the next vector,
    vector 1   | row 1 | row 5 | row 9 | ...      and only the first and last need a shuffle. That
    ...                                           wraps round, so the outermost rows are wrong.
"""

from collections.abc import Callable, Container, Hashable, Sequence
from functools import cache
from operator import and_, or_, xor
from typing import Any

from samebits.automata.kernels.simd.instructions import shuffle
from samebits.automata.kernels.simd.logic import Bit

_ZERO = 0
"""The node of the constant 0."""


class Wire(Bit):
    """A node of a network, read some rows further down, and perhaps inverted."""

    def __init__(self, network: Network, node: int, row: int = 0, inverted: bool = False) -> None:
        self._network, self.node, self.row, self.inverted = network, node, row, inverted

    def materialise(self) -> Bit:
        """This wire, since no gate is ever repeated."""
        return self

    def constant(self, bit: int) -> Wire:
        """The constant 0 or 1."""
        return Wire(self._network, _ZERO, 0, bool(bit))

    def _flipped(self, flip: bool) -> Wire:
        return Wire(self._network, self.node, self.row, self.inverted ^ flip)

    def __invert__(self) -> Wire:
        return self._flipped(True)

    def _combine(self, gate: Callable[[int, int], int], other: Wire) -> Wire:
        if gate is or_:
            return ~(~self)._combine(and_, ~other)
        a, b = sorted((self, other), key=lambda wire: (wire.node, wire.row))
        if gate is xor:
            if a.node == _ZERO:
                return b._flipped(a.inverted)
            plain = (wire._flipped(wire.inverted) for wire in (a, b))
            return self._network.gate(xor, *plain)._flipped(a.inverted ^ b.inverted)
        if a.node == _ZERO:
            return b if a.inverted else a
        if a.inverted and b.inverted:  # Processors have AND NOT, but no NOR.
            return ~self._network.gate(or_, ~a, ~b)
        return self._network.gate(and_, a, b)


class Network:
    """Gates over some inputs. A node comes after those that it reads."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], int] = {(None, None): _ZERO}
        """Each is a gate and its two operands, or None and the name of an input."""
        self.zero = Wire(self, _ZERO)

    def _node(self, *definition: Any) -> int:
        return self._nodes.setdefault(definition, len(self._nodes))

    def input(self, name: Hashable, row: int) -> Wire:
        """An input, as it is `row` rows further down."""
        return Wire(self, self._node(None, name), row)

    def gate(self, gate: Callable[[Any, Any], Any], a: Wire, b: Wire) -> Wire:
        """Find or add a gate."""
        row = a.row if a.row == b.row else 0
        return Wire(
            self, self._node(gate, *((w.node, w.row - row, w.inverted) for w in (a, b))), row
        )

    def missing(
        self, node: int, row: int, known: Container[tuple[int, int]]
    ) -> list[tuple[int, int, tuple[Any, ...]]]:
        """What must be computed for a node in a row, beyond the `known` nodes and rows.

        Gives each node with its row and its definition, after those that it reads.
        """
        nodes, found, waiting = list(self._nodes), set[tuple[int, int]](), [(node, row)]
        while waiting:
            if (place := waiting.pop()) not in found and place not in known:
                found.add(place)
                gate, *operands = nodes[place[0]]
                waiting += [(other, place[1] + down) for other, down, _ in operands] if gate else []
        return [(node, row, nodes[node]) for node, row in sorted(found)]

    def emit(
        self, builder: Any, outputs: Sequence[Any], read: Callable[[Any, int], Any], vectors: int
    ) -> list[list[Any]]:
        """Emit the code, and give each output's vectors. `read(name, i)` gives an input's."""
        nodes, some_input = list(self._nodes), next(n for g, n, *_ in self._nodes if n and not g)

        @cache
        def value(node: int, vector: int) -> Bit:
            gate, *operands = nodes[node]
            if node == _ZERO:
                return Bit.of(builder, read(some_input, 0)).constant(0)
            if lanes := vector // vectors:
                same = value(node, vector % vectors).value
                order = ((lane + lanes) % same.type.count for lane in range(same.type.count))
                return Bit.of(builder, shuffle(builder, order, same))
            if gate is None:
                return Bit.of(builder, read(operands[0], vector))
            result: Bit = gate(*(signed(n, vector + row, flip) for n, row, flip in operands))
            return result

        def signed(node: int, vector: int, inverted: bool) -> Bit:
            return ~value(node, vector) if inverted else value(node, vector)

        results: list[list[Any]] = [[] for _ in outputs]
        for vector in range(vectors):
            for node in range(1, len(nodes)):  # In order, so that the recursion is shallow.
                value(node, vector)
            for result, wire in zip(results, outputs, strict=True):
                result.append(signed(wire.node, vector + wire.row, wire.inverted).value)
        return results
