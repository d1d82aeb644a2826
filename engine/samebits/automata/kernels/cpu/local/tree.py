"""Stepping a line of cells under a tree over their ordered neighbours."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.local.row_arguments import Line
from samebits.automata.kernels.simd.operations import each, equal
from samebits.automata.kernels.simd.vectors import WIDTH, as_bits, constant, load, store
from samebits.automata.rules.decision_trees import as_flat, places
from samebits.automata.rules.forms import Table, Tree
from samebits.base.arrays import Bytes, Ints, Words32
from samebits.base.jit import inline


class Branches(NamedTuple):
    root: int
    from_nothing: int
    """The new state where all cells are 0."""
    branches: Words32
    places: Ints
    """The neighbour that each level reads, or -1 for the cell. There is an odd number."""


def as_branches(form: Table | Tree, family: str) -> Branches:
    root, branches = as_flat(form)
    levels = places(form, family)
    from_nothing = reduce(lambda node, _: branches[node], levels, root)
    return Branches(root, from_nothing, np.array(branches, np.uint32), np.array(levels))


@inline
def _offset(rule: Branches, line: Line, level: int) -> int:
    return int(line.offsets[rule.places[level]]) if rule.places[level] >= 0 else 0


@inline
def step_tree(rule: Branches, old: Bytes, new: Bytes, line: Line) -> None:
    """Level by level, so that the lookups of one cell do not wait for each other."""
    nodes, branches, root = line.spare[: 4 * WIDTH].view(np.uint32), rule.branches, rule.root
    for at in range(line.start, line.stop, WIDTH):
        anything, count = load(old, at), min(WIDTH, line.stop - at)
        for k in range(line.degree):
            anything = anything | load(old, at + constant(line.offsets, k))
        if as_bits(equal(anything, each(0))) == -1:
            store(new, at, each(rule.from_nothing))
            continue
        first = old[at + _offset(rule, line, 0) :]
        for i in range(count):
            nodes[i] = branches[np.uint64(root + first[i])]
        for level in range(1, rule.places.size, 2):
            a, b = (
                old[at + _offset(rule, line, level) :],
                old[at + _offset(rule, line, level + 1) :],
            )
            for i in range(count):
                nodes[i] = branches[np.uint32(branches[np.uint32(nodes[i] + a[i])] + b[i])]
        out = new[at:]
        for i in range(count):
            out[i] = nodes[i]
