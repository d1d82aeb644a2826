"""The hunt: run soups on the unbounded plane until they settle, and count the objects left."""

from collections import Counter
from operator import attrgetter
from queue import Empty, SimpleQueue

import numpy as np
from msgspec.structs import replace

from samebits.automata.kernels.programs import Contents, Program
from samebits.automata.kernels.sparse.sparse_plane import FinalState, SparsePlane, join_patterns
from samebits.automata.kernels.sparse.stabilisation import FIRST_SAMPLE
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.periodic.unit_cell import stencil_reach
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import TooLargeError
from samebits.search.growth import find_linear_growth
from samebits.search.interface import ShardableSearch, StepResult
from samebits.search.objects import ObjectNamer
from samebits.search.records import Find, make_find
from samebits.search.results.reports import GIVEN_UP
from samebits.search.rule_space import Keys
from samebits.search.settings import HuntSettings
from samebits.search.soups import OpenSoups, canonical_symmetry
lazy from samebits.automata.kernels.gpu.stepping import field_stepper

_CELLS_AT_ONCE, _SOUPS_AT_ONCE = 1 << 18, 1024


class HuntSearch(ShardableSearch[HuntSettings]):
    """Each item is a soup."""

    noun, methods = "soups", 2

    def __init__(self, settings: HuntSettings, methods: int = methods) -> None:
        """Version 1 of the methods knew no linear growth, and gave no rule up."""
        space, self.items = self.init_rule_space(settings, settings.rule), settings.soups
        self._idle_planes = SimpleQueue[SparsePlane]()
        """Planes that no thread is using. Each remembers the clusters that it has met."""
        self._idle_planes.put(space.make_plane(settings))  # Refuses an unsuitable rule or tiling.
        symmetry = canonical_symmetry(space.tiling, settings.symmetry)
        self.settings, self.methods = replace(self.settings, symmetry=symmetry), methods
        self._soups, self._namer = OpenSoups(space, self.settings), ObjectNamer(space, methods)
        self._trial = settings.trial if methods > 1 else 0
        self._unsettled: dict[int, bool] = {}
        """For each soup of the trial that has been run, whether it ended as the kind "other"."""

    def step(self, items: range, checkpoint: bytes) -> StepResult:
        """End the step with the trial, so that threads find its outcome and don't each seek it."""
        if items.start < self._trial < items.stop:
            items = range(items.start, self._trial)
        elif items.start >= self._trial:
            self._is_given_up()
        return super().step(items, checkpoint)

    def run_items(self, items: range) -> list[Find]:
        """Run these soups, but none past the trial if the rule failed that."""
        if items.stop <= self._trial or not self._is_given_up():
            return self._run_soups(items)
        finds = self._run_soups(range(items.start, self._trial))
        if self._trial in items:
            scene = self._soups.scene(0, 0)
            finds.append(make_find(self._trial, "other", GIVEN_UP, scene, soups=self._trial))
        return finds

    def soup_scene(self, index: int) -> Keys:
        """Return the scene that starts from a soup."""
        return self._soups.scene(index, 0)

    def _is_given_up(self) -> bool:
        """Whether three quarters of the trial's soups never settle. Every shard finds the same."""
        settled = 0
        for index in range(self._trial):
            if index not in self._unsettled:
                self._run_soups(range(index, index + 1))
            if 4 * (settled := settled + (not self._unsettled[index])) > self._trial:
                return False
        return self._trial > 0

    def _run_soups(self, items: range) -> list[Find]:
        """Settle the soups in batches and count their clusters. Then name each cluster once."""
        plane = self._borrow_plane()
        at_once = min(1 + _CELLS_AT_ONCE // len(self._soups.cells), _SOUPS_AT_ONCE)
        counts, firsts, finds = Counter[bytes](), dict[bytes, int](), []
        for first in range(0, len(items), at_once):
            batch = items[first : first + at_once]
            for done, ends in plane.stabilise_in_parts(*self._start(batch)):
                for cluster, count, i in ends.census():
                    counts[cluster] += count
                    firsts.setdefault(cluster, batch[done + i])
                for i in ends.given_up():
                    finds += self._given_up_finds(batch[done + i], ends[i], plane)
        self._idle_planes.put(plane)
        failed = {find.first for find in finds if find.record.kind == "other"}
        self._unsettled |= {
            i: i in failed for i in range(items.start, min(items.stop, self._trial))
        }
        for cluster, first in firsts.items():
            finds += [Find(one, counts[cluster], first) for one in self._namer.records_in(cluster)]
        return sorted(finds, key=attrgetter("first"))

    def _borrow_plane(self) -> SparsePlane:
        try:
            return self._idle_planes.get_nowait()
        except Empty:
            return self.space.make_plane(self.settings)

    def _given_up_finds(self, index: int, end: FinalState, plane: SparsePlane) -> list[Find]:
        """Return the finds of a soup that did not settle."""
        if linear := self._linear_finds(index, end, plane):
            return linear
        ships = (
            Find(one, 1, index) for each in end.clusters for one in self._namer.records_in(each)
        )
        return [self._unsettled_find(index, end), *ships]

    def _linear_finds(self, index: int, end: FinalState, plane: SparsePlane) -> list[Find]:
        """Return a soup's linear growth, if it has any, and each kind of ship that escapes it.

        A gun has as many ships as it is given time for, so each kind counts once.
        """
        soup, longest = self._soups.soup(index), self.settings.period
        found = self.methods > 1 and find_linear_growth(plane, soup, end.generation, longest)
        if not found:
            return []
        name, scene = f"yl{found.period}_{found.growth}", self._soups.scene(index, end.generation)
        ships = {one.key: one for each in end.clusters for one in self._namer.records_in(each)}
        growth = make_find(index, "linear", name, scene, **found._asdict())
        return [growth, *(Find(ship, 1, index) for ship in ships.values())]

    def _unsettled_find(self, index: int, end: FinalState) -> Find:
        """A soup that stays within the population may hold something rare, so each is kept."""
        name = "zz_overgrown" if end.fate == "overgrown" else f"zz_soup_{index}"
        scene = self._soups.scene(index, end.generation)
        return make_find(index, "other", name, scene, fate=end.fate, generation=end.generation)

    def _start(self, items: range) -> tuple[Ints32, Ints, int]:
        """Draw soups, and run their first generations on the GPU, if any. Return the cells, where
        each soup's start, and the generation.

        Each soup gets a torus that is too large for it to reach round in that time.
        """
        drawn, starts = self._soups.draw(items)
        if (gpu := self.hardware.gpu) is None:
            return drawn, starts, 0

        soups = np.split(drawn, starts[1:-1])
        space, (across, down) = self.space, stencil_reach(self.space.stencil)
        u, v = self._soups.cells.T[:2]
        x, above = u + space.open_grid.row_shifts(v), (FIRST_SAMPLE + 1) * down
        beside = (FIRST_SAMPLE + 1) * across + int(above * abs(space.open_grid.unit.shear)) + 2
        left, top = beside - int(x.min()), above - int(v.min())
        width, height = left + int(x.max()) + 1 + beside, top + int(v.max()) + 1 + above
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
            return drawn, starts, 0
        contents = Contents(stepper.upload([(field.ravel(),) * 2 for field in fields]))
        stepper.run(contents, programs, FIRST_SAMPLE, aged=False)
        later = []
        for cells, _ in stepper.take(contents).fetch():
            y, tile, x = np.unravel_index(where := np.flatnonzero(cells), grid.shape)
            later.append(np.stack([x - columns[y], y - top, tile, cells[where]], axis=1))
        return *join_patterns(later), FIRST_SAMPLE
