"""Where the fields of the open plane step."""

from collections.abc import Sequence

import numpy as np

from samebits.automata.kernels.cpu.dispatch import runner_for
from samebits.automata.kernels.programs import Contents, Program
from samebits.automata.kernels.unbounded.stepping import Sparse, Stepper
from samebits.automata.rules.forms import Walk
from samebits.automata.runtime.backends.bounded import Backends, Hardware
from samebits.automata.runtime.state import Machine
from samebits.automata.tilings.domain import Land
from samebits.automata.tilings.grid import Grid
from samebits.base.errors import InputError


class OpenBackends(Backends):
    def __init__(self, plane: Grid, hardware: Hardware) -> None:
        super().__init__(plane, Hardware(hardware.threads))
        self._open = Stepper(plane, hardware.threads)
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
        assert isinstance(contents, Sparse)
        self._open.run(programs, contents, generations, left)

    def forget(self) -> None:
        self._open.forget()


def backends_for(land: Land, hardware: Hardware) -> Backends:
    return (
        OpenBackends(land, hardware)
        if isinstance(land, Grid) and land.is_open
        else Backends(land, hardware)
    )


def check_quiet(machine: Machine, plane: Grid) -> None:
    """Refuse a rule under which empty cells come alive by themselves."""
    if isinstance(machine.rule.form, Walk):
        return
    torus = Grid(plane.family, 8, 8, "wrap", plane.options)
    runner, memory = runner_for(machine.rule.form, torus, machine.neighbours), machine.memory.copy()
    cells = np.zeros(torus.count, "u4" if machine.rule.states > 256 else "u1")
    for _ in range(2):
        runner.run(cells, memory, 1, 1)
        if cells.any():
            raise InputError(
                f"{machine.rule.label} would fill the whole plane at once. Use a bounded grid, or "
                "leave the rule to a pattern file, in which B0 means what it does in Golly"
            )
