"""Stepping the fields of the open plane, which only the CPU does."""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.cpu.dispatch import runner_for
from samebits.automata.kernels.programs import Program
from samebits.automata.kernels.unbounded.stepping import UnboundedStepper
from samebits.automata.rules.family import MAX_STATES
from samebits.automata.runtime.backends.bounded import Backends, Hardware
from samebits.automata.runtime.state import AutomatonState, CellField, WorldState
from samebits.automata.runtime.unbounded_state import OpenState, trees_of
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.base.errors import InputError


class OpenBackends(Backends):
    """The back end of a world on the open plane."""

    def __init__(self, plane: Grid, hardware: Hardware) -> None:
        super().__init__(plane, Hardware(hardware.threads))
        self._open = UnboundedStepper(plane, hardware.threads)
        if hardware.gpu:
            self.cpu_reasons["the GPU does not run the open plane"] = None

    @property
    def setup_seconds(self) -> float:
        """The time spent on compiling and preparing."""
        return self._open.setup_seconds

    def plan(self, programs: Sequence[Program], field: CellField, ahead: int) -> int:
        """Ask for the whole run at once, so that HashLife can take long jumps."""
        return 0

    def run(self, programs: Sequence[Program], field: CellField, count: int, left: int) -> None:
        """Step a field `count` generations. Its ages are next read `left` generations from now."""
        self._open.run(programs, trees_of(field), count, left)

    def clear_caches(self) -> None:
        """Free what was made for automata that may now be gone."""
        self._open.drop_strategies()


def backends_for(domain: Domain, hardware: Hardware) -> Backends:
    """Make the back ends for a new world or a fork."""
    if isinstance(domain, Grid) and domain.is_open:
        return OpenBackends(domain, hardware)
    return Backends(domain, hardware)


def check_quiescent(automaton: AutomatonState, state: WorldState) -> None:
    """On the open plane, refuse a rule under which empty cells come alive by themselves."""
    if not isinstance(state, OpenState) or automaton.form.grows_by_contact:
        return
    torus = Grid(state.grid.family, 8, 8, "wrap", state.grid.options)
    runner = runner_for(automaton.form, torus, automaton.neighbours)
    form_state = automaton.form.initial_state()
    cells = np.zeros(torus.count, "u4" if automaton.rule.states > MAX_STATES else "u1")
    for _ in range(2):  # a form may alternate between two kinds of step
        runner.run(cells, form_state, steps=1, threads=1)
        if cells.any():
            problem = f"{automaton.rule.label} would fill the whole plane at once"
            other_way = "leave the rule to a pattern file, in which B0 means what it does in Golly"
            raise InputError(f"{problem}. Use a bounded grid, or {other_way}")
