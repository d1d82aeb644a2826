"""Soups on a finite grid or an aperiodic patch.

An object that does just the same on the endless tiling gets the record that a hunt would give it.
"""

import math
from functools import lru_cache

import numpy as np

from samebits.automata.kernels.sparse.graph_stepping import step_pattern
from samebits.automata.kernels.sparse.sparse_plane import SearchLimits
from samebits.automata.kernels.sparse.splitting import split
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.state import State
from samebits.automata.tilings.domain import neighbour_table
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Ints
from samebits.search import names
from samebits.search.interface import Independent
from samebits.search.objects import Namer, history
from samebits.search.records import Find, Record, record
from samebits.search.rule_space import RuleSpace, start_on_graph
from samebits.search.settings import Bounded
from samebits.search.soups import BoundedSoups, Run, period_now

_FIRST_LOOK = 256
_SLOWEST_SHIP, _LONGEST_LAP = 24, 1 << 16
"""A torus recurs only when its ships have gone round, at up to so many generations a unit cell."""


def _unwrapped(places: Ints, size: int) -> Ints:
    """With the widest gap between them at the seam."""
    used = np.unique(places)
    first = used[np.argmax(np.diff(used, prepend=used[-1] - size))]
    return np.where(places < first, places + size, places)


class BoundedHunting(Independent):
    noun = "soups"
    settings: Bounded

    def __init__(self, settings: Bounded) -> None:
        self._habitat = habitat = RuleSpace.of(settings.tiling, settings.rule, settings.neighbours)
        self.settings, self.items = habitat.spelled(settings), settings.soups
        self.uses, self._soups = habitat.uses, BoundedSoups(habitat, settings)
        self._land = self._soups.land
        laps = (
            isinstance(land := self._land, Grid)
            and land.wraps
            and math.lcm(land.width, land.height)
        )
        self._longest = max(settings.period, min(_SLOWEST_SHIP * laps, _LONGEST_LAP))
        self._table = neighbour_table(self._land, habitat.kind)
        habitat.check_quiet(set((self._table >= 0).sum(axis=1).tolist()))
        self._namer = Namer(habitat) if isinstance(self._land, Grid) else None
        self._record = lru_cache(1 << 16)(self._verified)
        self._free = lru_cache(1 << 16)(self._freed)

    def finds(self, items: range) -> list[Find]:
        alone, graph, found = Hardware(1), self._habitat.graph(self._table), []
        run = self._soups.world(0, alone).run_on
        for index in items:
            state = self._soups.world(index, alone).state.copied()
            if (period := self._settle(run, state)) is None:
                scene = self._soups.scene(index, state.generation, population=state.population)
                found.append(
                    Find(record("other", "zz_unsettled", scene, fate="unsettled"), 1, index)
                )
            elif (where := np.flatnonzero(cells := state.fields[0].cells)).size:
                phases = [where << 8 | cells[where]]
                for _ in range(period):
                    phases.append(step_pattern(graph, phases[-1]))
                assert np.array_equal(phases[0], phases[-1])
                found += [
                    Find(self._record(own[0].tobytes()), 1, index) for own in split(graph, phases)
                ]
        return found

    def _settle(self, run: Run, state: State) -> int | None:
        until, last = _FIRST_LOOK, self.settings.generations
        while True:
            run(state, min(until, last) - state.generation)
            state.generation = min(until, last)
            longest = self._longest if until >= last else min(until // 16, self._longest)
            if (period := period_now(run, state, longest)) or until >= last:
                return period
            until *= 4

    def _verified(self, data: bytes) -> Record:
        graph, phases = self._habitat.graph(self._table), [np.frombuffer(data, np.int64).copy()]
        while not np.array_equal(later := step_pattern(graph, phases[-1]), phases[0]):
            phases.append(later)
            assert len(phases) <= self._longest, "an object does not recur alone"
        if own := self._in_the_open(phases):
            return own
        facts = {"population": len(phases[0]), "period": len(phases)}
        kind, prefix = names.class_of(len(phases[0]), len(phases), False)
        scene = self._habitat.scene(self._soups.tiling, start_on_graph(phases[0]), **facts)
        return record(kind, f"{prefix}-{names.shape_digest(self._land, phases)}", scene, **facts)

    def _in_the_open(self, phases: list[Ints]) -> Record | None:
        grid = self._land
        if not (self._namer and isinstance(grid, Grid)):
            return None
        y, tile, x = np.unravel_index(phases[0] >> 8, grid.shape)
        if grid.wraps:
            x, y = _unwrapped(x, grid.width), _unwrapped(y, grid.height)
        cells = np.stack([x - grid.row_shifts(y), y, tile, phases[0] & 255], axis=1)
        free = self._free(names.as_key(cells), len(phases), max(map(len, phases)))
        for t, own in enumerate(free):
            u, v, tile, states = np.add(own, (*cells[:, :2].min(axis=0), 0, 0)).T
            x = u + grid.row_shifts(v)
            inside = (x >= 0) & (x < grid.width) & (v >= 0) & (v < grid.height)
            where = np.ravel_multi_index((v, tile, x), grid.shape, mode="wrap")
            same = np.array_equal(np.sort(where << 8 | states), phases[t % len(phases)])
            if not (same and (grid.wraps or inside.all())):
                return None
        return self._namer.record_of(cells, len(free) - 1) if free else None

    def _freed(self, key: bytes, longest: int, population: int) -> list[Ints]:
        """A period on the endless tiling, with both ends; or nothing if it does not recur there."""
        cells, limits = names.from_key(key), SearchLimits(0, population, longest)
        if (cycle := self._habitat.plane(limits).find_cycle(cells)) is None:
            return []
        box, phases = history(self._habitat, cells, cycle[0])
        return [box.cells(own) for own in phases]


SEARCH = BoundedHunting
