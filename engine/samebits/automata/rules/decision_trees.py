"""A table of transitions as a tree, in which a step costs the same however many there are."""

from functools import cache, lru_cache, reduce
from typing import TypeVar

from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import (
    BIRTH,
    HEXAGONAL,
    SURVIVAL,
    Cases,
    Table,
    Tree,
    by_arrangement,
)
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.errors import InputError

AnyForm = TypeVar("AnyForm", bound=Form)
MAX_BRANCHES = 1 << 24
_NO_FIT = 0
"""At any depth, the tree in which nothing fits. The numbers 1 to `states` are new states plus 1."""


class _Forest:
    """Trees by number, in which equal parts are one."""

    def __init__(self, states: int) -> None:
        self.states = states
        self.nodes: list[tuple[int, ...]] = [()] * (states + 1)
        self._whole = [False, *[True] * states]
        self._numbers = {(_NO_FIT,) * states: _NO_FIT}
        self.first, self.chain, self.in_any_order = (
            cache(self._first),
            cache(self._chain),
            cache(self._in_any_order),
        )

    def node(self, children: tuple[int, ...]) -> int:
        number = self._numbers.setdefault(children, len(self.nodes))
        if number == len(self.nodes):
            if number * self.states > MAX_BRANCHES:
                raise InputError(f"the table needs a tree of more than {MAX_BRANCHES:,} branches")
            self.nodes.append(children)
            self._whole.append(all(map(self._whole.__getitem__, children)))
        return number

    def fork(self, mask: int, then: int) -> int:
        return self.node(tuple(then * (mask >> state & 1) for state in range(self.states)))

    def _first(self, a: int, b: int) -> int:
        """Tree a, and b where nothing in that fits."""
        if a == _NO_FIT or b in (_NO_FIT, a) or self._whole[a]:
            return a or b
        return self.node(tuple(map(self.first, self.nodes[a], self.nodes[b])))

    def _chain(self, masks: tuple[int, ...], end: int) -> int:
        return self.fork(masks[0], self.chain(masks[1:], end)) if masks else end

    def _in_any_order(self, masks: tuple[int, ...], end: int) -> int:
        """`masks` are sorted, so that the orders share their tails."""
        if not masks:
            return end
        rests = {mask: masks[:k] + masks[k + 1 :] for k, mask in enumerate(masks)}
        forks = (self.fork(mask, self.in_any_order(rest, end)) for mask, rest in rests.items())
        return reduce(self.first, forks)


@lru_cache(maxsize=16)
def as_tree(table: Table) -> Tree:
    forest, anything = _Forest(table.states), ((1 << table.states) - 1,) * len(table.slots)
    trees = []
    for (own, *around), new in table.transitions:
        if table.orders is None:
            fits = forest.in_any_order(tuple(sorted(around)), new + 1)
        else:
            turned = (tuple(around[k] for k in order) for order in table.orders)
            fits = reduce(forest.first, (forest.chain(masks, new + 1) for masks in turned))
        trees.append(forest.fork(own, fits))
    trees.append(forest.node(tuple(forest.chain(anything, s + 1) for s in range(table.states))))
    while len(trees) > 1:  # in pairs, so that most of the joins are of small trees
        trees = [reduce(forest.first, trees[i : i + 2]) for i in range(0, len(trees), 2)]
    nodes: list[tuple[int, ...]] = []

    @cache
    def kept(number: int) -> int:
        if number <= table.states:
            return number - 1
        nodes.append(tuple(map(kept, forest.nodes[number])))
        return len(nodes) - 1

    kept(trees[0])
    return Tree(table.states, (8, *table.slots), tuple(nodes))


def as_flat(form: Table | Tree) -> tuple[int, list[int]]:
    """The root's place in a list of branches, each of which is its child's place or a state."""
    tree = as_tree(form) if isinstance(form, Table) else form
    level = {len(tree.nodes) - 1}
    for _ in tree.slots[1:]:
        level = {child for node in level for child in tree.nodes[node]}
    scales = [1 if node in level else tree.states for node in range(len(tree.nodes))]
    branches = [c * scale for node, scale in zip(tree.nodes, scales, strict=True) for c in node]
    return len(branches) - tree.states, branches


def places(form: Table | Tree, family: str) -> list[int]:
    """For each level of the tree, its place among the touch neighbours, or -1 for the cell."""
    slots = (8, *form.slots) if isinstance(form, Table) else form.slots
    return [-1 if s == 8 else HEXAGONAL.index(s) if family == "hex" else s for s in slots]


@lru_cache(maxsize=16)
def _as_cases(form: Table | Tree) -> Cases:
    """Two states on squares have only 512 neighbourhoods, and a list of those has a circuit."""
    root, branches = as_flat(form)
    bits = [place % 9 for place in places(form, "square")]
    new = [reduce(lambda at, bit: branches[at + (i >> bit & 1)], bits, root) for i in range(512)]
    return by_arrangement(bytes(BIRTH * new[i] + SURVIVAL * new[256 + i] for i in range(256)), 2)


def simplify(
    form: AnyForm, kind: Neighbourhood, family: str
) -> tuple[AnyForm | Cases, Neighbourhood]:
    """Turn a two-state table or tree on squares into cases, for which there is a circuit.

    Gives the form and the neighbours to run it with. Any other form is given back as it is.
    """
    if isinstance(form, Table | Tree) and form.states == 2 and family == "square":
        return _as_cases(form), "touch"
    return form, kind
