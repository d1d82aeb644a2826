"""Cutting a recurring pattern into objects, each of which does alone what it does among the rest.

Cells that touch in a generation are of one object, and so is a cell from one generation to the
next. Objects are joined further only about a cell whose next state no single one accounts for.
"""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.sparse.graph_stepping import ABSENT, Graph, list_near, next_state
from samebits.base.arrays import Ints
from samebits.base.jit import inline, kernel


@inline
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@inline
def _join(parents: Ints, a: int, b: int) -> None:
    if min(a, b) >= 0:
        a, b = _root(parents, a), _root(parents, b)
        parents[max(a, b)] = min(a, b)


@inline
def _member(graph: Graph, now: Ints, cell: int, k: int) -> int:
    """The node at a cell, if k is -1, or at its neighbour k."""
    return int(now[cell if k < 0 else np.int64(graph.table[cell, k])])


@inline
def _explain(graph: Graph, nodes: Ints, work: tuple[Ints, Ints, Ints, Ints], cell: int) -> None:
    (parents, labels, now, later), cause, causes, state = work, -1, 0, 0
    for k in range(-1, graph.around.size):
        node = _member(graph, now, cell, k)
        if node < 0 or (causes and labels[node] == labels[cause]):
            continue
        own = 0
        for j in range(-1, graph.around.size):
            other = _member(graph, now, cell, j)
            seen = nodes[other] & 255 if other >= 0 and labels[other] == labels[node] else 0
            if j < 0:
                own = seen
            else:
                graph.around[j] = seen if graph.table[cell, j] >= 0 else ABSENT
        alone = next_state(graph.logic, own, graph.around)
        if alone:
            cause, causes, state = node, causes + 1, alone
    if causes < 2 and state == (nodes[later[cell]] & 255 if later[cell] >= 0 else 0):
        _join(parents, cause, later[cell])
        return
    first = later[cell]
    for k in range(-1, graph.around.size):
        _join(parents, first, _member(graph, now, cell, k))
        first = max(first, _member(graph, now, cell, k))


@kernel
def _merge(
    graph: Graph, nodes: Ints, starts: Ints, work: tuple[Ints, Ints, Ints, Ints], by_touch: bool
) -> None:
    """A round decides by the labels that it began with, so no order of cells matters."""
    parents, labels, now, later = work
    for t in range(len(starts) - 2):
        for node in range(starts[t], starts[t + 2]):
            (now if node < starts[t + 1] else later)[nodes[node] >> 8] = node
        if by_touch:
            for node in range(starts[t], starts[t + 1]):
                _join(parents, node, later[nodes[node] >> 8])
                _join(parents, node, starts[-2] + node if t == 0 else -1)
                for k in range(graph.around.size):
                    _join(parents, node, _member(graph, now, nodes[node] >> 8, k))
        else:
            for i in range(list_near(graph, nodes[starts[t] : starts[t + 1]])):
                _explain(graph, nodes, work, graph.near[i])
        for node in range(starts[t], starts[t + 2]):
            now[nodes[node] >> 8] = later[nodes[node] >> 8] = -1
    for node in range(nodes.size):
        labels[node] = _root(parents, node)


def split(graph: Graph, phases: Sequence[Ints]) -> list[list[Ints]]:
    """Each object's part of each phase. The last phase is the first again, perhaps moved."""
    nodes, starts = np.concatenate(phases), np.cumsum([0, *map(len, phases)])
    labels, before = np.arange(len(nodes)), nodes[:0]
    now, later = np.full((2, len(graph.states)), -1)
    work = labels.copy(), labels, now, later
    _merge(graph, nodes, starts, work, True)
    while labels.any() and not np.array_equal(labels, before):
        before = labels.copy()
        _merge(graph, nodes, starts, work, False)
    order = np.argsort(labels, kind="stable")
    objects = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [np.split(nodes[own], np.searchsorted(own, starts[1:-1])) for own in objects]
