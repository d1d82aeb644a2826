"""Where the fields of the open plane step."""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.cpu.dispatch import runner_for
from samebits.automata.kernels.programs import Contents, Program
from samebits.automata.kernels.unbounded.stepping import TreeContents, UnboundedStepper
from samebits.automata.runtime.backends.bounded import Backends, Hardware
from samebits.automata.runtime.state import AutomatonState
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.grid import Grid
from samebits.base.errors import InputError


class OpenBackends(Backends):
    def __init__(self, plane: Grid, hardware: Hardware) -> None:
        super().__init__(plane, Hardware(hardware.threads))
        self._open = UnboundedStepper(plane, hardware.threads)
        if hardware.gpu:
            self.cpu_reasons["the GPU does not run the open plane"] = None

    @property
    def setup_seconds(self) -> float:
        return self._open.setup_seconds

    def plan(self, programs: Sequence[Program], states: int, contents: Contents, ahead: int) -> int:
        return 0

    def run(
        self,
        programs: Sequence[Program],
        states: int,
        contents: Contents,
        generations: int,
        left: int,
    ) -> None:
        assert isinstance(contents, TreeContents)
        self._open.run(programs, contents, generations, left)

    def forget(self) -> None:
        self._open.drop_strategies()


def backends_for(land: Domain, hardware: Hardware) -> Backends:
    return (
        OpenBackends(land, hardware)
        if isinstance(land, Grid) and land.is_open
        else Backends(land, hardware)
    )


def check_quiet(automaton: AutomatonState, plane: Grid) -> None:
    """Refuse a rule under which empty cells come alive by themselves."""
    if automaton.form.grows_by_contact:
        return
    torus = Grid(plane.family, 8, 8, "wrap", plane.options)
    runner = runner_for(automaton.form, torus, automaton.neighbours)
    state = automaton.form.initial_state()
    cells = np.zeros(torus.count, "u4" if automaton.rule.states > 256 else "u1")
    for _ in range(2):
        runner.run(cells, state, 1, 1)
        if cells.any():
            raise InputError(
                f"{automaton.rule.label} would fill the whole plane at once. Use a bounded grid, "
                "or leave the rule to a pattern file, in which B0 means what it does in Golly"
            )
