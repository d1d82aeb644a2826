"""Soups on an endless periodic tiling."""

from collections import Counter

import numpy as np

from samebits.automata.kernels.programs import Contents, Program
from samebits.automata.kernels.sparse.sparse_plane import FinalState
from samebits.automata.kernels.sparse.stabilisation import FIRST_SAMPLE
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import stencil_reach
from samebits.base.arrays import Ints
from samebits.base.errors import TooLargeError
from samebits.search.interface import Independent
from samebits.search.objects import Namer
from samebits.search.records import Find, record
from samebits.search.rule_space import RuleSpace
from samebits.search.settings import Hunt
from samebits.search.soups import OpenSoups

_CELLS_AT_ONCE, _SOUPS_AT_ONCE = 1 << 16, 256


class Hunting(Independent):
    noun = "soups"
    settings: Hunt

    def __init__(self, settings: Hunt) -> None:
        self._habitat = habitat = RuleSpace.of(settings.tiling, settings.rule, settings.neighbours)
        self.settings, self.items = habitat.spelled(settings), settings.soups
        habitat.plane(settings)
        self.uses, self._soups = habitat.uses, OpenSoups(habitat, settings)
        self._namer = Namer(habitat)

    def finds(self, items: range) -> list[Find]:
        plane = self._habitat.plane(self.settings)
        at_once = min(1 + _CELLS_AT_ONCE // len(self._soups.cells), _SOUPS_AT_ONCE)
        counts, firsts, found = Counter[bytes](), dict[bytes, int](), []
        for first in range(0, len(items), at_once):
            batch = items[first : first + at_once]
            ends = plane.stabilise(*self._opened([self._soups.soup(index) for index in batch]))
            for index, end in zip(batch, ends, strict=True):
                if end.fate != "settled":
                    found.append(self._other(index, end))
                for cluster in end.clusters:
                    counts[cluster] += 1
                    firsts.setdefault(cluster, index)
        for cluster, first in firsts.items():
            found += [Find(own, counts[cluster], first) for own in self._namer.objects_in(cluster)]
        return found

    def _other(self, index: int, end: FinalState) -> Find:
        """One that goes on within the limit may hold a gun or a puffer, so each is kept."""
        name = "zz_overgrown" if end.fate == "overgrown" else f"zz_soup_{index}"
        scene = self._soups.scene(index, end.generation)
        return Find(
            record("other", name, scene, fate=end.fate, generation=end.generation), 1, index
        )

    def _opened(self, soups: list[Ints]) -> tuple[list[Ints], int]:
        """The soups after the generations that a GPU runs, on a torus that they cannot go round."""
        if (gpu := self.hardware.gpu) is None:
            return soups, 0
        from samebits.automata.kernels.gpu.stepping import field_stepper

        habitat, (across, down) = self._habitat, stencil_reach(self._habitat.stencil)
        top = (FIRST_SAMPLE + 1) * down
        left = (FIRST_SAMPLE + 1) * across + int(top * abs(habitat.endless.unit.shear)) + 2
        width, height = (self.settings.side + 2 * margin for margin in (left, top))
        grid, rows = Grid(habitat.tiling, width, height, "wrap"), np.arange(height)
        columns = grid.row_shifts(rows) - grid.row_shifts(rows)[top] + left
        fields = np.zeros((len(soups), *grid.shape), np.uint8)
        for field, (u, v, tile, state) in zip(fields, (soup.T for soup in soups), strict=True):
            field[v + top, tile, u + columns[v + top]] = state
        each = [[Program(habitat.form, habitat.kind, 1, habitat.form.initial_state())]] * len(soups)
        try:
            stepper = field_stepper(gpu, grid, habitat.rule.states, each)
        except TooLargeError:
            return soups, 0
        contents = Contents(stepper.upload([(field.ravel(),) * 2 for field in fields]))
        stepper.run(contents, each, FIRST_SAMPLE, False)
        opened = []
        for cells, _ in stepper.take(contents).fetch():
            y, tile, x = np.unravel_index(where := np.flatnonzero(cells), grid.shape)
            opened.append(np.stack([x - columns[y], y - top, tile, cells[where]], axis=1))
        return opened, FIRST_SAMPLE


SEARCH = Hunting
