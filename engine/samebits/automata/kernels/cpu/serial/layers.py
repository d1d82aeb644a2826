"""Running a rule that writes one ring about its origins in each step."""

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.forms import Layers
from samebits.automata.tilings.domain import Land
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints


class LayersRunner(Runner):
    """It keeps the rings that it has found, since those follow from the origins alone."""

    cost = 0  # it stops at the rim

    def __init__(self, form: Layers, land: Land, kind: Neighbourhood) -> None:
        self._digits, self._land, self._kind = np.frombuffer(form.digits, np.uint8), land, kind
        self._found: dict[bytes, tuple[Ints, list[Ints]]] = {}

    def _rings(self, origins: Ints, last: int) -> tuple[Ints, list[Ints]]:
        """Each cell's ring or -1, and the rings up to `last` or the first empty one."""
        if (key := origins.tobytes()) not in self._found:
            self._found[key] = np.full(self._land.count + 1, -1, np.int32), [origins.copy()]
            self._found[key][0][origins] = 0
        numbers, rings = self._found[key]
        while len(rings) <= last and len(rings[-1]):
            around = self._land.neighbours(rings[-1], self._kind)
            ring = np.unique(around[(around >= 0) & (numbers[around] < 0)])
            numbers[ring] = len(rings)
            rings.append(ring)
        return numbers, rings

    def run(
        self, cells: Bytes, memory: Ints, steps: int, threads: int, ages: Bytes | None = None
    ) -> None:
        done = int(memory[0])
        numbers, rings = self._rings(memory[2:], done + steps + 1)
        for step in range(done + 1, min(done + steps + 1, len(rings) - 1)):
            around = self._land.neighbours(rings[step], self._kind)
            total = (cells[around] * (numbers[around] == step - 1)).sum(axis=1)
            cells[rings[step]], done = self._digits[total % len(self._digits)], step
        memory[:2] = done, done + 1 >= len(rings) or not len(rings[done + 1])
