"""Stepping a local rule on a periodic tiling, on bytes or bit-sliced, whichever is faster."""

from functools import cached_property

from samebits.automata.kernels import circuits
from samebits.automata.kernels.cpu.lattice.layout import lay_out
from samebits.automata.kernels.cpu.lattice.packed_counts import MAX_PACKED_DEGREE, as_masks
from samebits.automata.kernels.cpu.lattice.plane_runner import PlaneEncoding, PlaneRunner
from samebits.automata.kernels.cpu.local import row_kernels
from samebits.automata.kernels.cpu.runner import AgeingRunner, Ages
from samebits.automata.rules.decision_trees import simplify
from samebits.automata.rules.form_states import FormState
from samebits.automata.rules.forms import Cases, Counts, Local, Toppling
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes

CIRCUIT_COST = 20_000_000
"""About the nanoseconds that it takes to compile a circuit for one kind of tile."""
_CASES_PER_CIRCUIT_COST = 3
"""A long list of cases takes that long to compile for every so many of them."""
CIRCUIT_STEPS = 8
"""Fewer steps at once do not repay the packing of bits."""


class LatticeRunner(AgeingRunner):
    """Steps a local form on a grid.

    A two-state `Counts` form of at most MAX_PACKED_DEGREE neighbours is bit-sliced from the start.
    Other forms run on bytes until they have been given enough work to repay the compiling of a
    circuit, if they have one.
    """

    def __init__(self, form: Local | Toppling, grid: Grid, kind: Neighbourhood) -> None:
        form, kind = simplify(form, kind, grid.family)
        self._prepared = prepared = row_kernels.prepare(form, grid, kind)
        self._grid, degree = grid, int(grid.degrees(prepared.kind).max())
        self._cycle = cycle = 0 if form.is_random else prepared.passes * prepared.period
        if isinstance(form, Counts) and len(form.table) == 2 and degree <= MAX_PACKED_DEGREE:
            layout, self._plan = lay_out(grid, kind, True, prepared.outside), None
            self.planes = PlaneRunner(layout, as_masks(form), PlaneEncoding(1), cycle)
        else:
            layout = lay_out(grid, prepared.kind, False, prepared.outside)
            as_bytes = PlaneEncoding()
            self.planes = PlaneRunner(layout, prepared.rule, as_bytes, cycle, prepared.effort)
            self._plan = circuits.plan_for(form, grid, kind)
        self.keeps_ages, self._work = prepared.passes == 1, 0
        self.cost = grid.count // grid.width * layout.span * degree * prepared.effort // 64

    @cached_property
    def _circuit(self) -> PlaneRunner:
        assert self._plan is not None
        self._code_owner, rule = circuits.compile_plan(self._plan)
        layout = lay_out(self._grid, self._prepared.kind, True, 0)
        encoding = PlaneEncoding(self._plan.bits, self._plan.flagged, self._plan.outside)
        planes = PlaneRunner(layout, rule, encoding, self._cycle)
        planes.compile()
        return planes

    def _planes_for(self, steps: int) -> PlaneRunner:
        """Choose the runner for a run of `steps`. The circuit is compiled when first chosen."""
        if self._plan is None or steps < CIRCUIT_STEPS:
            return self.planes
        form = self._plan.form
        cases = max(map(len, form.passes)) if isinstance(form, Cases) else 0
        size = len(set(self._plan.tiles)) * max(cases // _CASES_PER_CIRCUIT_COST, 1)
        pays = self._work >= CIRCUIT_COST * size
        return self._circuit if pays else self.planes

    def expect(self, steps: int) -> None:
        """Count the work to come, and compile the circuit once that would repay it."""
        if steps >= CIRCUIT_STEPS:
            self._work += steps * self.cost
        self._planes_for(steps)

    def run(
        self, cells: Bytes, state: FormState, steps: int, threads: int, ages: Ages = None
    ) -> None:
        """Step by temporal blocking, with the circuit if it is compiled and the run is long."""
        clock = self._prepared.tick(state, steps)
        self._planes_for(steps).run(cells, ages, clock, steps * self._prepared.passes, threads)

    def compile(self, cells: Bytes, state: FormState) -> None:
        """Load the kernel that needs no circuit."""
        self.planes.compile()
