"""The hunt: run soups on the unbounded plane until they settle, and count the objects left."""

from collections import Counter

import numpy as np

from samebits.automata.kernels.programs import Contents, Program
from samebits.automata.kernels.sparse.sparse_plane import FinalState
from samebits.automata.kernels.sparse.stabilisation import FIRST_SAMPLE
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import stencil_reach
from samebits.base.arrays import Ints
from samebits.base.errors import TooLargeError
from samebits.search.interface import ShardableSearch
from samebits.search.objects import ObjectNamer
from samebits.search.records import Find, make_find
from samebits.search.settings import HuntSettings
from samebits.search.soups import OpenSoups
lazy from samebits.automata.kernels.gpu.stepping import field_stepper

_CELLS_AT_ONCE, _SOUPS_AT_ONCE = 1 << 16, 256


class HuntSearch(ShardableSearch[HuntSettings]):
    """Each item is a soup."""

    noun = "soups"

    def __init__(self, settings: HuntSettings) -> None:
        space, self.items = self.init_rule_space(settings, settings.rule), settings.soups
        space.make_plane(settings)  # Refuses an unsuitable rule or tiling before a job is made.
        self._soups, self._namer = OpenSoups(space, settings), ObjectNamer(space)

    def run_items(self, items: range) -> list[Find]:
        """Settle the soups in batches and count their clusters. Then name each cluster once."""
        plane = self.space.make_plane(self.settings)
        at_once = min(1 + _CELLS_AT_ONCE // len(self._soups.cells), _SOUPS_AT_ONCE)
        counts, firsts, finds = Counter[bytes](), dict[bytes, int](), []
        for first in range(0, len(items), at_once):
            batch = items[first : first + at_once]
            soups, generation = self._start_on_gpu([self._soups.soup(index) for index in batch])
            for index, end in zip(batch, plane.stabilise(soups, generation), strict=True):
                if end.fate != "settled":
                    finds.append(self._unsettled_find(index, end))
                for cluster in end.clusters:
                    counts[cluster] += 1
                    firsts.setdefault(cluster, index)
        for cluster, first in firsts.items():
            finds += [Find(one, counts[cluster], first) for one in self._namer.records_in(cluster)]
        return finds

    def _unsettled_find(self, index: int, end: FinalState) -> Find:
        """A soup that stays within the population may hold a gun or a puffer, so each is kept."""
        name = "zz_overgrown" if end.fate == "overgrown" else f"zz_soup_{index}"
        scene = self._soups.scene(index, end.generation)
        return make_find(index, "other", name, scene, fate=end.fate, generation=end.generation)

    def _start_on_gpu(self, soups: list[Ints]) -> tuple[list[Ints], int]:
        """Run the soups' first generations on the GPU, if any. Return the cells and the generation.

        Each soup gets a torus that is too large for it to reach round in that time.
        """
        if (gpu := self.hardware.gpu) is None:
            return soups, 0

        space, (across, down) = self.space, stencil_reach(self.space.stencil)
        top = (FIRST_SAMPLE + 1) * down
        left = (FIRST_SAMPLE + 1) * across + int(top * abs(space.open_grid.unit.shear)) + 2
        width, height = (self.settings.side + 2 * margin for margin in (left, top))
        grid, rows = Grid(space.tiling, width, height, "wrap"), np.arange(height)
        columns = grid.row_shifts(rows) - grid.row_shifts(rows)[top] + left
        fields = np.zeros((len(soups), *grid.shape), np.uint8)
        for field, (u, v, tile, state) in zip(fields, (soup.T for soup in soups), strict=True):
            field[v + top, tile, u + columns[v + top]] = state
        program = Program(space.form, space.neighbourhood, 1, space.form.initial_state())
        programs = [[program]] * len(soups)
        try:
            stepper = field_stepper(gpu, grid, space.rule.states, programs)
        except TooLargeError:
            return soups, 0
        contents = Contents(stepper.upload([(field.ravel(),) * 2 for field in fields]))
        stepper.run(contents, programs, FIRST_SAMPLE, aged=False)
        later = []
        for cells, _ in stepper.take(contents).fetch():
            y, tile, x = np.unravel_index(where := np.flatnonzero(cells), grid.shape)
            later.append(np.stack([x - columns[y], y - top, tile, cells[where]], axis=1))
        return later, FIRST_SAMPLE
