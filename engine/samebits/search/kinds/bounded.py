"""A hunt on a finite grid or an aperiodic patch, where the whole world must come to recur.

An object that behaves just the same on the unbounded plane gets the record that a hunt would give.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched

import numpy as np

from samebits.automata.kernels.sparse.sparse_plane import SearchLimits
from samebits.automata.objects.bounded import BoundedSpace
from samebits.automata.objects.cycles import evolve, take_period
from samebits.automata.objects.finder import CACHE_SIZE
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.ensembles import settle_each, worlds_at_once
from samebits.automata.tilings.grid import Grid
from samebits.base.arrays import Cells, Ints
from samebits.search.interface import ShardableSearch
from samebits.search.objects import ObjectNamer, recorded_phase
from samebits.search.records import Find, SearchRecord, make_find, make_record
from samebits.search.rule_space import Keys
from samebits.search.settings import BoundedSettings
from samebits.search.soups import BoundedSoups


class BoundedSearch(ShardableSearch[BoundedSettings]):
    """Each item is a soup."""

    noun, methods = "soups", 2

    def __init__(self, settings: BoundedSettings, methods: int = methods) -> None:
        self.methods = methods
        space, self.items = self.init_rule_space(settings, settings.rule), settings.soups
        self._soups = BoundedSoups(space, settings)
        self._bounded = BoundedSpace(space, domain := self._soups.domain)
        self._max_period = self._bounded.world_period(settings.period)
        self._namer = ObjectNamer(space, methods) if isinstance(domain, Grid) else None
        self._cached_record = lru_cache(CACHE_SIZE)(self._make_record)
        self.items_at_once = worlds_at_once(domain)
        self._graph, self._naming_lock = self._bounded.make_graph(), threading.Lock()
        """Naming is Python between very short kernels, so two threads at it would mostly pass the
        GIL to and fro. One names while the others step."""

    def run_items(self, items: range) -> list[Find]:
        """Run each soup until it recurs, and split one period of it into objects."""
        world, finds = self._soups.make_world(0, Hardware(1)), list[Find]()
        for batch in map(list, batched(items, self.items_at_once, strict=False)):
            rows = self._soups.draw(batch, world)
            periods = settle_each(world, rows, self.settings.generations, self._max_period)
            with self._naming_lock:
                finds += self._finds_in(batch, rows, periods.tolist())
        return sorted(finds, key=lambda find: find.first)

    def _finds_in(self, batch: list[int], rows: Cells, periods: list[int]) -> Iterator[Find]:
        """Count the objects in the soups' last cells. A period of 0 means that one is unsettled."""
        counts, firsts = Counter[bytes](), dict[bytes, tuple[Ints, int]]()
        for index, cells, period in zip(batch, rows, periods, strict=True):
            live = np.flatnonzero(cells > 0)
            if not period:
                scene = self._soups.scene(index, self.settings.generations, population=len(live))
                yield make_find(index, "other", "zz_unsettled", scene, fate="unsettled")
            elif live.size:
                pattern = live << 8 | cells[live]
                for key, first in self._bounded.objects(self._graph, pattern, period):
                    counts[key] += 1
                    firsts.setdefault(key, (first, index))
        for key, (first, index) in firsts.items():
            yield Find(self._cached_record(first.tobytes()), counts[key], index)

    def soup_scene(self, index: int) -> Keys:
        """Return the scene that starts from a soup."""
        return self._soups.scene(index)

    def _make_record(self, pattern: bytes) -> SearchRecord:
        graph, first = self._graph, np.frombuffer(pattern, np.int64).copy()
        *phases, _ = take_period(evolve(graph, first, self._max_period), np.ndarray.tobytes)
        limits = SearchLimits(generations=0, population=max(map(len, phases)), period=len(phases))
        if self._namer and (cycle := self._bounded.on_plane(graph, first, limits)):
            return self._namer.record_of(cycle.phases[0], cycle.period)
        shown = recorded_phase(phases, self.methods)
        facts = {"population": len(shown), "period": len(phases)}
        kind, name = self._bounded.name(phases)
        scene = self.space.pattern_scene(self._soups.tiling, shown, **facts)
        return make_record(kind, name, scene, **facts)
