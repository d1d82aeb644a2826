"""Compiling a rule table to a decision tree, whose cost per cell is the same for any table.

The tree is a multi-valued decision diagram with a level for the cell and one for each neighbour.
Equal subtrees are shared by hash-consing.
"""

from functools import cache, lru_cache, reduce

from samebits.automata.rules import forms
from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import CENTRE, HEXAGONAL, Cases, RuleTable, RuleTree
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.errors import InputError

MAX_BRANCHES = 1 << 24
_NO_FIT = 0
"""The tree, at any depth, in which nothing fits. Leaves 1 to `states` are new states plus 1."""


class _Forest:
    """Hash-consed trees, each known by its index in `nodes`."""

    def __init__(self, states: int) -> None:
        self.states = states
        self.nodes: list[tuple[int, ...]] = [()] * (states + 1)
        self._always_fits = [False, *[True] * states]
        self._numbers = {(_NO_FIT,) * states: _NO_FIT}
        self.merge, self.chain = cache(self._merge), cache(self._chain)
        self.in_any_order = cache(self._in_any_order)

    def node(self, children: tuple[int, ...]) -> int:
        """Find or make the node that has one of `children` for each state."""
        number = self._numbers.setdefault(children, len(self.nodes))
        if number == len(self.nodes):
            if number * self.states > MAX_BRANCHES:
                raise InputError(f"the table needs a tree of more than {MAX_BRANCHES:,} branches")
            self.nodes.append(children)
            self._always_fits.append(all(map(self._always_fits.__getitem__, children)))
        return number

    def fork(self, mask: int, then: int) -> int:
        """Make a node that leads to `then` for the states in `mask`, and fits no others."""
        return self.node(tuple(then * (mask >> state & 1) for state in range(self.states)))

    def _merge(self, a: int, b: int) -> int:
        """Make the tree that follows `a`, and `b` wherever nothing in `a` fits."""
        if a == _NO_FIT or b in (_NO_FIT, a) or self._always_fits[a]:
            return a or b
        return self.node(tuple(map(self.merge, self.nodes[a], self.nodes[b], strict=True)))

    def _chain(self, masks: tuple[int, ...], leaf: int) -> int:
        """Make the tree that leads to `leaf` if each level's state is in its mask."""
        return self.fork(masks[0], self.chain(masks[1:], leaf)) if masks else leaf

    def _in_any_order(self, masks: tuple[int, ...], leaf: int) -> int:
        """Merge the chains of all permutations. `masks` are sorted so that these share tails."""
        if not masks:
            return leaf
        rests = {mask: masks[:k] + masks[k + 1 :] for k, mask in enumerate(masks)}
        forks = (self.fork(mask, self.in_any_order(rest, leaf)) for mask, rest in rests.items())
        return reduce(self.merge, forks)


@lru_cache(maxsize=16)
def _as_tree(table: RuleTable) -> RuleTree:
    """Compile a table. The result holds only the nodes that can be reached from its root.

    Each transition becomes a tree, and a last tree leaves any cell as it is. Merging them in order
    lets the first transition that fits win. Leaves are states plus 1, since 0 is `_NO_FIT`.
    """
    forest, anything = _Forest(table.states), ((1 << table.states) - 1,) * len(table.slots)
    trees = []
    for (centre, *around), new in table.transitions:
        if table.orders is None:
            fits = forest.in_any_order(tuple(sorted(around)), new + 1)
        else:
            permuted = (tuple(around[k] for k in order) for order in table.orders)
            fits = reduce(forest.merge, (forest.chain(masks, new + 1) for masks in permuted))
        trees.append(forest.fork(centre, fits))
    trees.append(forest.node(tuple(forest.chain(anything, s + 1) for s in range(table.states))))
    while len(trees) > 1:  # in pairs, so that most of the merges are of small trees
        trees = [reduce(forest.merge, trees[i : i + 2]) for i in range(0, len(trees), 2)]
    nodes: list[tuple[int, ...]] = []

    @cache
    def renumber(number: int) -> int:
        if number <= table.states:
            return number - 1
        nodes.append(tuple(map(renumber, forest.nodes[number])))
        return len(nodes) - 1

    renumber(trees[0])
    return RuleTree(table.states, (CENTRE, *table.slots), tuple(nodes))


def flatten(form: RuleTable | RuleTree) -> tuple[int, list[int]]:
    """Flatten a tree for kernels, to the offset of its root and a list of branches.

    A node is a run of one branch for each state. A branch holds its child's offset in the list or,
    at the last level, the new state.
    """
    tree = _as_tree(form) if isinstance(form, RuleTable) else form
    level = {len(tree.nodes) - 1}
    for _ in tree.slots[1:]:
        level = {child for node in level for child in tree.nodes[node]}
    scales = [1 if node in level else tree.states for node in range(len(tree.nodes))]
    branches = [c * scale for node, scale in zip(tree.nodes, scales, strict=True) for c in node]
    return len(branches) - tree.states, branches


def level_neighbours(form: RuleTable | RuleTree, family: str) -> list[int]:
    """List the touch neighbour that each level of the tree reads, or -1 for the cell itself."""
    slots = (CENTRE, *form.slots) if isinstance(form, RuleTable) else form.slots
    return [-1 if s == CENTRE else HEXAGONAL.index(s) if family == "hex" else s for s in slots]


@lru_cache(maxsize=16)
def _as_cases(form: RuleTable | RuleTree) -> Cases:
    """Tabulate all 512 neighbourhoods of a two-state rule on squares, the cell being bit 8."""
    root, branches = flatten(form)
    bits = [CENTRE if slot < 0 else slot for slot in level_neighbours(form, "square")]
    new = [reduce(lambda at, bit: branches[at + (i >> bit & 1)], bits, root) for i in range(512)]
    classes = bytes(forms.BIRTH * new[i] + forms.SURVIVAL * new[256 + i] for i in range(256))
    return forms.by_arrangement(classes, 2)


def simplify[FormT: Form](
    form: FormT, kind: Neighbourhood, family: str
) -> tuple[FormT | Cases, Neighbourhood]:
    """Turn a two-state table or tree on squares into cases, for which there is a circuit.

    Gives the form and the neighbours to run it with. Any other form is given back as it is.
    """
    if isinstance(form, RuleTable | RuleTree) and form.states == 2 and family == "square":
        return _as_cases(form), "touch"
    return form, kind
