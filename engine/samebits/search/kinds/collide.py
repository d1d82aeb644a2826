"""Every way in which two objects meet.

A collision is the last generation in which both are still themselves. So there are only so many:
each orientation, pair of phases and near offset at which they first disturb each other.
"""

from collections import Counter
from functools import lru_cache
from itertools import count, product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from samebits.automata.kernels.sparse.graph_stepping import step_pattern
from samebits.automata.kernels.sparse.sparse_plane import SparsePlane, decode_cluster
from samebits.automata.tilings.periodic.unit_cell import stencil_reach
from samebits.base.arrays import Ints
from samebits.base.errors import InputError
from samebits.search import names
from samebits.search.interface import Independent
from samebits.search.objects import Box, Namer, history
from samebits.search.records import Find, record
from samebits.search.rule_space import RuleSpace
from samebits.search.settings import Collide

_LEAD = 16
"""A collision's scene starts so many generations before it."""


class _Body(NamedTuple):
    phases: list[Ints]
    shift: Ints
    """In a period."""

    def at(self, generation: int) -> Ints:
        laps, phase = divmod(generation, len(self.phases))
        return np.asarray(self.phases[phase] + (*(laps * self.shift), 0, 0))

    def moved(self, by: Ints) -> "_Body":
        return _Body([np.add(phase, (*by, 0, 0)) for phase in self.phases], self.shift)

    def later(self, generations: int) -> "_Body":
        return _Body([self.at(generations + t) for t in range(len(self.phases))], self.shift)

    @property
    def box(self) -> tuple[Ints, Ints]:
        places = np.concatenate(self.phases)[:, :2]
        return places.min(axis=0), places.max(axis=0)


class Colliding(Independent):
    noun = "phases"
    settings: Collide

    def __init__(self, settings: Collide) -> None:
        self._habitat = habitat = RuleSpace.of(settings.tiling, settings.rule, settings.neighbours)
        objects = tuple(name.strip().lower() for name in settings.objects)
        self.settings, self.uses = replace(habitat.spelled(settings), objects=objects), habitat.uses
        plane, self._namer = habitat.plane(settings), Namer(habitat)
        self._gap = 2 * np.array(stencil_reach(habitat.stencil))
        self._first, second = (self._named(name, plane) for name in objects)
        turned = {}
        for own in self._namer.symmetries:
            body = self._body(own.apply(second.phases[0]), plane)
            if body and self._gain(body).any():
                turned[min(names.as_key(phase) for phase in body.phases)] = body
        if not turned:
            raise InputError("these two never move towards each other: one must be a ship")
        self._seconds = list(turned.values())
        self._shape = (
            len(turned),
            len(self._first.phases),
            max(len(own.phases) for own in self._seconds),
        )
        self.items, self._disturb = int(np.prod(self._shape)), lru_cache(1 << 16)(self._disturbs)

    def _body(self, cells: Ints, plane: SparsePlane) -> _Body | None:
        if not (cycle := plane.find_cycle(cells)):
            return None
        box, phases = history(self._habitat, cells, cycle[0] - 1)
        return _Body([box.cells(phase) for phase in phases], np.array(cycle[1]))

    def _named(self, name: str, plane: SparsePlane) -> _Body:
        rule, tiling = self._habitat.rule, self._habitat.tiling
        cells = names.cells_named(name, len(self._habitat.stencil))
        if cells[:, 3].max() >= rule.states or not (body := self._body(cells, plane)):
            raise InputError(f"{name[:80]} does not recur under {rule.label} on {tiling}")
        return body

    def _gain(self, second: _Body) -> Ints:
        """Which way the second moves, as the first sees it."""
        return second.shift * len(self._first.phases) - self._first.shift * len(second.phases)

    def _disturbs(self, which: int, a: int, b: int, u: int, v: int) -> bool:
        """Whether the next generation is other than both objects' own."""
        first, second = self._first, self._seconds[which]
        now, then = (
            np.concatenate([first.at(a + t), np.add(second.at(b + t), (u, v, 0, 0))])
            for t in (0, 1)
        )
        box = Box.about(self._habitat, now, int(2 * self._gap.max()))
        pattern = box.pattern(now)
        if not np.diff(pattern >> 8).all():
            return True
        return not np.array_equal(step_pattern(box.graph, pattern), box.pattern(then))

    def _is_first_touch(self, which: int, a: int, b: int, offset: Ints) -> bool:
        first, second = self._first, self._seconds[which]
        (low, high), (least, most) = first.box, second.box
        room, gain = self._gap + abs(first.shift) + abs(second.shift), self._gain(second)
        for ago in count():
            (laps, ours), (rounds, theirs) = (
                divmod(t - ago, len(own.phases)) for t, own in ((a, first), (b, second))
            )
            then = offset + rounds * second.shift - laps * first.shift
            before, after = most + then < low - room, least + then > high + room
            if (before & (gain >= 0) | after & (gain <= 0)).any():
                break
            if self._disturb(which, ours, theirs, *then.tolist()) != (ago == 0):
                return False
        return ago > 0

    def finds(self, items: range) -> list[Find]:
        plane, found = self._habitat.plane(self.settings), []
        for index in items:
            which, a, b = map(int, np.unravel_index(index, self._shape))
            if b >= len(self._seconds[which].phases):
                continue
            first, second = self._first.later(a), self._seconds[which].later(b)
            ours, theirs = first.phases[0][:, :2], second.phases[0][:, :2]
            low, high = (
                ours.min(0) - theirs.max(0) - self._gap,
                ours.max(0) - theirs.min(0) + self._gap,
            )
            for offset in map(np.array, product(*map(range, low, high + 1))):
                if self._is_first_touch(which, a, b, offset):
                    found += self._collision(plane, first, second.moved(offset), index)
        return found

    def _collision(self, plane: SparsePlane, first: _Body, second: _Body, index: int) -> list[Find]:
        touch, start = (np.concatenate([first.at(t), second.at(t)]) for t in (0, -_LEAD))
        name, end = (
            "xc_" + names.least([touch], self._namer.symmetries)[0],
            plane.stabilise([start])[0],
        )
        left = [own for cluster in end.clusters for own in self._namer.objects_in(cluster)]
        if end.fate != "settled":
            scene = self._habitat.open_scene(names.tidied(start), end.generation)
            return [Find(record("other", name, scene, fate=end.fate), 1, index)]
        population = sum(len(decode_cluster(own)[0]) for own in end.clusters)
        scene = self._habitat.open_scene(names.tidied(start), end.generation, population=population)
        products = dict(sorted(Counter(own.name for own in left).items()))
        own = record("collision", name, scene, products=products)
        return [Find(each, 1, index) for each in (own, *left)]


SEARCH = Colliding
