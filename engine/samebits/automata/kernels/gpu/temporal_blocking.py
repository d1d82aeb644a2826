"""Stepping a large lattice by its rule's circuit, several steps at a time in workgroup memory.

The cells are split into bit planes, which go through some passes and are then joined again. In a
pass each workgroup copies a block with its halo, steps it, and writes back all but the halo.
"""

from itertools import product
from typing import Any

import numpy as np

from samebits.automata.kernels.circuits import CircuitPlan, plan_for
from samebits.automata.kernels.gpu.circuit_code import strip_statements
from samebits.automata.kernels.gpu.device import Buffer, Gpu, Shader
from samebits.automata.kernels.gpu.fields import Packing
from samebits.automata.kernels.gpu.plans import shape_words
from samebits.automata.rules.decision_trees import simplify
from samebits.automata.rules.form import Form
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood, stencil_reach

MIN_SIDE = 512
"""A world with fewer unit cells on a side does not repay the compiling of a shader for its rule."""
_COLUMNS = _STRIPS = 16
"""A block is so many words wide and strips high, with a thread for each word of each strip."""
_THREADS = _COLUMNS * _STRIPS
_STRIP_ROWS = (8, 4, 2)
"""The rows that a strip may have. The most that fit in workgroup memory are taken."""
_HALO_STRIPS = 2
_MAX_BLOCK_BYTES = 32 << 10
_MAX_STATEMENTS = 8192
"""Drivers take too long to compile a longer function."""
_STATEMENTS_PER_LOOP = 32
"""About as much work as `Gpu.dispatch` counts for one iteration of a loop."""
_FEWEST_BIT_SLICED_STEPS = 4
"""For a rule that bit_sliced_counts.wgsl steps, the fewest steps that are taken in blocks."""
_TILES_FIELD = 2
"""Where `Shape` has its count of tiles."""


class BlockStepper:
    """The planes and pipelines with which one circuit steps one world."""

    def __init__(
        self,
        gpu: Gpu,
        packing: Packing,
        plan: CircuitPlan,
        rows: int,
        reach: int,
        statements: list[str],
    ) -> None:
        grid = packing.domain
        assert isinstance(grid, Grid)
        self._gpu, self._packing = gpu, packing
        self._depth = _HALO_STRIPS * rows // reach
        self._loops_per_step = -(-len(statements) // _STATEMENTS_PER_LOOP)
        is_bit_sliced_already = isinstance(plan.form, Counts) and plan.bits == 1
        self.fewest_steps = _FEWEST_BIT_SLICED_STEPS if is_bit_sliced_already else 1
        """Fewer steps at once do not repay the splitting into planes."""
        self._plane_words = packing.lines * packing.pitch // 32
        self._planes = [gpu.zeros(self._plane_words * plan.bits) for _ in range(2)]
        self._unused = [gpu.zeros(1) for _ in range(3)]
        shape = shape_words(packing)
        self._cells_shape = gpu.upload(shape)
        shape[_TILES_FIELD] *= plan.bits
        self._blocks, layout = _lay_out_blocks(grid, rows)
        self._planes_shape, self._topology = gpu.upload(shape), gpu.upload(layout)
        self._pass_groups = {
            (source, depth): self._bind(
                self._planes_shape, self._planes[source], self._planes[1 - source], depth
            )
            for source, depth in product(range(2), range(1, self._depth + 1))
        }
        self._cell_groups: dict[Buffer, list[Any]] = {}
        bits = f"const STATE_BITS = {plan.bits}u;"
        planes = Shader(("blocked/planes",), packing.bits, generated=bits)
        self._split, self._join = (gpu.pipeline(planes, entry) for entry in ("split", "join"))
        code = [
            bits,
            f"const OUTSIDE = {plan.outside}u;",
            f"const PLANES = {shape[_TILES_FIELD]}u;",
            f"const STRIP_ROWS = {rows}u;",
            f"const IS_TORUS = {grid.wraps:d} > 0;",
            "fn step_strip(thread: u32) {",
            *statements,
            "}",
        ]
        shader = Shader(("bit_lines", "blocked/step"), 1, generated="\n".join(code))
        self._pass = gpu.pipeline(shader, "step_blocks")

    def _bind(self, shape: Buffer, old: Buffer, updated: Buffer, depth: int = 0) -> Any:
        rule = self._gpu.upload([depth])
        return self._gpu.bind([shape, old, updated, self._topology, rule, *self._unused])

    def step(self, cells: Buffer, steps: int) -> None:
        """Queue the dispatches that take `steps` steps in a buffer of cells."""
        gpu, source = self._gpu, 0
        split, *joins = self._groups_for(cells)
        gpu.dispatch(self._split, split, self._plane_words, self._packing.bits)
        for done in range(0, steps, self._depth):
            depth = min(self._depth, steps - done)
            group, loops = self._pass_groups[source, depth], depth * self._loops_per_step
            gpu.dispatch(self._pass, group, self._blocks * _THREADS, loops, _THREADS)
            source = 1 - source
        gpu.dispatch(self._join, joins[source], self._packing.words)

    def _groups_for(self, cells: Buffer) -> list[Any]:
        """Give the bind groups that split the cells, and that join each buffer of planes."""
        if cells not in self._cell_groups:
            if len(self._cell_groups) == 2:  # a field's two buffers take turns
                self._cell_groups.clear()
            pairs = (cells, self._planes[0]), *((planes, cells) for planes in self._planes)
            self._cell_groups[cells] = [self._bind(self._cells_shape, *pair) for pair in pairs]
        return self._cell_groups[cells]


def _lay_out_blocks(grid: Grid, rows: int) -> tuple[int, list[int]]:
    """Give the count of blocks, and the words of `topology` that blocked/step.wgsl describes."""
    height, halo = _STRIPS * rows, _HALO_STRIPS * rows
    kept_rows = height - 2 * halo
    down = -(-grid.height // kept_rows)
    tops = kept_rows * np.arange(down) - halo
    shifts = grid.row_shifts(tops[:, None] + np.arange(height))
    leans = shifts - shifts.min(axis=1, keepdims=True)
    lean_words = -(-int(leans.max()) // 32)
    kept_words = _COLUMNS - 2 - (lean_words > 0)
    line_words = -(-grid.width // 32)
    across = -(-(line_words + lean_words) // kept_words)
    return across * down, [across, down, kept_words, lean_words, *leans.ravel().tolist()]


def block_stepper(
    gpu: Gpu, packing: Packing, form: Form, kind: Neighbourhood
) -> BlockStepper | None:
    """Compile a form's circuit for a large world on a lattice. Give None where that cannot be."""
    grid = packing.domain
    if not isinstance(grid, Grid) or packing.worlds > 1 or min(grid.width, grid.height) < MIN_SIDE:
        return None
    form, kind = simplify(form, kind, grid.family)
    if not isinstance(form, Counts | Cases) or form.pass_count > 1:
        return None
    if not (plan := plan_for(form, grid, kind)):
        return None
    stencil = tuple(map(tuple, grid.stencil(kind)))
    reach = max(stencil_reach(stencil))
    bytes_per_row = 4 * _THREADS * len(stencil) * plan.bits
    for rows in _STRIP_ROWS:
        fits = rows * bytes_per_row <= min(gpu.workgroup_bytes, _MAX_BLOCK_BYTES)
        if fits and reach <= _HALO_STRIPS * rows:
            statements = strip_statements(plan, stencil, rows)
            if len(statements) <= _MAX_STATEMENTS:
                return BlockStepper(gpu, packing, plan, rows, reach, statements)
    return None
