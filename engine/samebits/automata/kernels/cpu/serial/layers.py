"""Stepping a layered rule, which writes each cell once, in rings that spread from some origins.

Step t writes ring t, the cells that are t hops from the origins. A cell becomes
`digits[s % len(digits)]`, where s is the sum of its neighbours in ring t - 1. Rings are found by
breadth-first search.
"""

import numpy as np

from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.rules.form_states import Rings
from samebits.automata.rules.forms import Layers
from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Bytes, Ints, Ints32


class LayersRunner(Runner):
    """Steps a `Layers` form. It caches the rings, since those follow from the origins alone."""

    cost = 0  # its work ends by itself, so a run need not be cut into stretches

    def __init__(self, form: Layers, domain: Domain, kind: Neighbourhood) -> None:
        self._digits, self._domain, self._kind = np.frombuffer(form.digits, np.uint8), domain, kind
        self._cache: dict[bytes, tuple[Ints32, list[Ints]]] = {}

    def _rings(self, origins: Ints, last: int) -> tuple[Ints32, list[Ints]]:
        """Give each cell's ring or -1, and the rings up to `last` or to the first empty one.

        The first array has a spare last entry of -1, which a missing neighbour (-1) indexes.
        """
        if (key := origins.tobytes()) not in self._cache:
            self._cache[key] = np.full(self._domain.count + 1, -1, np.int32), [origins]
            self._cache[key][0][origins] = 0
        ring_of, rings = self._cache[key]
        while len(rings) <= last and len(rings[-1]):
            around = self._domain.neighbours(rings[-1], self._kind)
            ring = np.unique(around[(around >= 0) & (ring_of[around] < 0)])
            ring_of[ring] = len(rings)
            rings.append(ring)
        return ring_of, rings

    def run(self, cells: Bytes, state: Rings, steps: int, threads: int) -> None:
        """Write the next `steps` rings, or as many as are left.

        One more ring is found than is written, which shows whether the rule has finished.
        """
        end = state.written + steps + 1
        ring_of, rings = self._rings(state.origins, end)
        for number in range(state.written + 1, min(end, len(rings) - 1)):
            around = self._domain.neighbours(rings[number], self._kind)
            total = (cells[around] * (ring_of[around] == number - 1)).sum(axis=1)
            cells[rings[number]], state.written = self._digits[total % len(self._digits)], number
        state.finished = state.written + 1 >= len(rings) or not len(rings[state.written + 1])
