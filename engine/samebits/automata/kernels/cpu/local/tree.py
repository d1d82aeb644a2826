"""The row kernel for `RuleTable` and `RuleTree`: it walks a decision tree for each cell.

The tree is one flat array. A node is a run of entries, one for each state. Each level reads one
cell, whose state picks an entry: the index of the next node or, at the last level, the new state.

    branches   | node: state 0, state 1, ... | node | ... | root |
    node = branches[node + state]
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import CellLine, load_neighbour
from samebits.automata.kernels.simd.operations import equal
from samebits.automata.kernels.simd.vectors import WIDTH, broadcast_byte, load, store, top_bits
from samebits.automata.rules.decision_trees import flatten, level_neighbours
from samebits.automata.rules.forms import RuleTable, RuleTree
from samebits.base.arrays import Bytes, Ints, UInts32
from samebits.base.jit import inline

_NODE_BYTES = 4


class FlatTree(NamedTuple):
    """A decision tree as a flat array, and the cell that each of its levels reads."""

    root: int
    from_zeros: int
    """The new state of a cell that is 0 and has only neighbours that are 0."""
    branches: UInts32
    reads: Ints
    """Each level's neighbour, or -1 for the cell itself. The number of levels is odd."""


def as_flat_tree(form: RuleTable | RuleTree, family: str) -> FlatTree:
    """Flatten `form` for a tiling of this family, which decides the order of the neighbours."""
    root, branches = flatten(form)
    reads = level_neighbours(form, family)
    from_zeros = reduce(lambda node, _: branches[node], reads, root)
    return FlatTree(root, from_zeros, np.array(branches, np.uint32), np.array(reads))


@inline
def _offset(rule: FlatTree, line: CellLine, level: int) -> int:
    """The distance in bytes from a cell to the one that this level reads."""
    return int(line.offsets[rule.reads[level]]) if rule.reads[level] >= 0 else 0


@inline
def step_tree(rule: FlatTree, old: Bytes, new: Bytes, line: CellLine) -> None:
    """Write the next states of a line, skipping the tree where 64 cells see only zeros.

    The 64 cells descend together, two levels at a time. One cell's lookups must wait for each
    other, but those of different cells overlap in the processor.
    """
    nodes, branches = line.scratch[: _NODE_BYTES * WIDTH].view(np.uint32), rule.branches
    for at in range(line.start, line.stop, WIDTH):
        nonzero, count = load(old, at), min(WIDTH, line.stop - at)
        for k in range(line.degree):
            nonzero = nonzero | load_neighbour(old, at, line, k)
        if top_bits(equal(nonzero, broadcast_byte(0))) == -1:
            store(new, at, broadcast_byte(rule.from_zeros))
            continue
        first_level = old[at + _offset(rule, line, 0) :]
        for i in range(count):
            nodes[i] = branches[np.uint64(rule.root + first_level[i])]
        for level in range(1, rule.reads.size, 2):
            a = old[at + _offset(rule, line, level) :]
            b = old[at + _offset(rule, line, level + 1) :]
            for i in range(count):
                nodes[i] = branches[np.uint32(branches[np.uint32(nodes[i] + a[i])] + b[i])]
        out = new[at:]
        for i in range(count):
            out[i] = nodes[i]
