"""A rule's circuit as WGSL: the function that steps one thread's strip of a block.

Each gate of the rule's network is a statement for each row that needs it, so what adjacent rows
have in common is shared. blocked/step.wgsl describes the block.
"""

from operator import and_, or_, xor

from samebits.automata.kernels.circuits import CircuitPlan
from samebits.automata.kernels.stencil_networks import Stencil, network_of
from samebits.automata.rules.forms import Cases, Counts

_SYMBOLS = {and_: "&", or_: "|", xor: "^"}


def strip_statements(plan: CircuitPlan, stencil: Stencil, rows: int) -> list[str]:
    """Give the statements that read a strip of `rows` rows, step it once and write it back."""
    assert isinstance(plan.form, Counts | Cases)
    network, outputs = network_of(plan.form, plan.bits, stencil)
    names: dict[str, str] = {}
    values: dict[tuple[int, int], str] = {}

    def name(expression: str) -> str:
        return names.setdefault(expression, f"w{len(names)}")

    def word(plane: int, row: int, right: int) -> str:
        down, row = divmod(row, rows)
        return name(f"read_word(thread, {plane}u, {row}u, {right}, {down})")

    def shifted(row: int, plane: int, right: int) -> str:
        """The 32 cells that lie `right` columns from the thread's."""
        if right == 0:
            return word(plane, row, 0)
        low, high = word(plane, row, right // 32), word(plane, row, right // 32 + 1)
        return name(f"({low} >> {right % 32}u) | ({high} << {-right % 32}u)")

    def signed(node: int, row: int, inverted: bool) -> str:
        return "~" * inverted + values[node, row]

    writes = []
    for row in range(rows):
        for plane, wire in enumerate(outputs):
            for node, at, (gate, *operands) in network.missing(wire.node, row + wire.row, values):
                if gate:
                    a, b = (signed(other, at + down, flip) for other, down, flip in operands)
                    values[node, at] = name(f"{a} {_SYMBOLS[gate]} {b}")
                else:
                    values[node, at] = shifted(at, *operands[0]) if operands[0] else "0u"
            bits = signed(wire.node, row + wire.row, wire.inverted)
            writes.append(f"write_word(thread, {plane}u, {row}u, {bits});")
    reads = [f"let {each} = {expression};" for expression, each in names.items()]
    return [*reads, "workgroupBarrier();", *writes]
