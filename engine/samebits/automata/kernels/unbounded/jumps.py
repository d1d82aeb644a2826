"""HashLife under one rule: building the code of its base case, and jumping trees ahead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from samebits.automata.kernels.cpu.local import row_kernels
from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.kernels.stencil_networks import Stencil
from samebits.automata.kernels.unbounded import merging
from samebits.automata.kernels.unbounded.hashlife import block_codegen, recursion, small_blocks
from samebits.automata.kernels.unbounded.hashlife.base_case import (
    PADDING,
    PITCH,
    PLANE,
    BitRule,
    ByteRule,
    LeafRule,
)
from samebits.automata.kernels.unbounded.leaf_encoding import LeafEncoding
from samebits.automata.kernels.unbounded.store import AgeTree, Quadtree, Trees
from samebits.automata.rules.decision_trees import simplify
from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import Cases, Counts, Local
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, stencil_reach

_BIT_POWER = 4
"""Leaves of bits are 32 cells wide, so their base case takes 2^4 generations."""
_BYTE_HALO = 4
"""Leaves of bytes are 8 unit cells wide, so their base case can read 4 beyond the result."""


@dataclass(frozen=True)
class _RuleKey:
    """A memo key that compares forms by identity, since one can be too large to hash."""

    form_id: int
    kind: Neighbourhood
    form: Form = field(compare=False)
    """The form is kept alive so that no other can be given its id."""


def bit_circuits(
    form: Form, kind: Neighbourhood, grid: Grid
) -> list[tuple[tuple[Counts | Cases, ...], Stencil]]:
    """For each phase of a rule of two states on squares, the forms from then on, and the stencil.

    The list is empty if the rule has no circuit, or reads past a cell's neighbours.
    """
    if grid.topology or not all(phase.is_local for phase in form.phases):
        return []
    form, kind = simplify(form, kind, grid.family)
    phases = tuple(phase for phase in form.phases if isinstance(phase, Counts | Cases))
    stencil = tuple(map(tuple, grid.stencil(kind)))
    return [(phases[i:] + phases[:i], stencil) for i in range(len(phases))]


@dataclass
class Jumper:
    """HashLife under one rule. The smallest full jump is of 2^base_power generations."""

    _bases: Sequence[LeafRule]
    """The base case for each phase."""
    base_power: int
    _rule: _RuleKey
    _code_owner: object = None

    @classmethod
    def of(cls, form: Form, kind: Neighbourhood, grid: Grid, encoding: LeafEncoding) -> Self | None:
        """Build a jumper, or give None if HashLife cannot run the form on this grid."""
        rule = _RuleKey(id(form), kind, form)
        if encoding.cell_bytes == 0:
            code = [block_codegen.compile_block(*each) for each in bit_circuits(form, kind, grid)]
            bases = [BitRule(address) for _, address in code]
            return cls(bases, _BIT_POWER, rule, code) if code else None
        if grid.topology or not (isinstance(form, Local) and form.is_local):
            return None
        prepared = row_kernels.prepare(form, grid, kind)
        stencil = grid.stencil(prepared.kind)
        reach = max(stencil_reach(stencil))
        if reach > _BYTE_HALO:
            return None
        if form.is_rule_table:
            return cls([small_blocks.make(prepared.rule, stencil[0])], small_blocks.POWER, rule)
        offsets = np.zeros((len(stencil), max(map(len, stencil))), np.int64)
        for tile, near in enumerate(stencil):
            offsets[tile, : len(near)] = [(t - tile) * PLANE + v * PITCH + u for t, u, v in near]
        scratch = np.zeros((4, max(len(stencil), 4) * PLANE + 2 * PADDING), np.uint8)
        degrees = np.array(list(map(len, stencil)))
        base = ByteRule(prepared.rule, reach, degrees, offsets, scratch)
        return cls([base], (_BYTE_HALO // reach).bit_length() - 1, rule)

    def jump(self, cells: Quadtree, ages: AgeTree, steps: int, phase: int) -> Trees:
        """Give the trees `steps` generations later. Only a single step may start in phase 1."""
        trees = self.try_jump(cells, ages, steps, phase, lambda: False)
        assert trees
        return trees

    def try_jump(
        self, cells: Quadtree, ages: AgeTree, steps: int, phase: int, give_up: Callable[[], bool]
    ) -> Trees | None:
        """Jump, unless `give_up` says otherwise when asked, every few milliseconds.

        What was found until then stays in the memo.
        """
        store, base, ageing = cells.store, self._bases[phase], ages is not None
        assert steps <= (1 if phase else MAX_AGE + 1 if ageing else steps)
        level = max(cells.level + 2, (steps - 1).bit_length() - self.base_power + 2)
        with store.lock:
            if steps >> self.base_power:
                store.set_rule(self._rule)
            store.collect_if_full()
            jumps = (self._rule, phase, ageing, steps), self._rule, "middle"
            keys = [store.memo_key(jump) for jump in jumps]
            job = recursion.make_job(level, steps, self.base_power, keys)
            frames = recursion.make_frames(level, store.pad_root(cells, level), ageing)
            chain = merging.make_chain_job(cells.encoding)
            advance = partial(recursion.advance, base, frames=frames, job=job, ages=chain)
            if not store.run(advance, frames, give_up):
                return None
            result = int(frames[0, recursion.TREE])
            if ages is None:
                return store.tree(cells.encoding, result, level - 1), None
            root, recent = store.nodes.rows[result, :2].tolist()
            cells = store.tree(cells.encoding, root, level - 1)
            recent_ages = store.tree(ages.encoding, recent, level - 1)
            return cells, merging.chain_ages(cells, ages, recent_ages, steps)
