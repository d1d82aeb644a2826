"""Following a glider across an aperiodic tiling, in one window after another.

When cells reach the edge of a window, the next is cut about the group of them that is furthest
out, and any others are left behind. Rings are counted from the first tile, by the shortest way that
stays within the windows so far.
"""

from typing import Any

import msgspec
import numpy as np

from samebits.automata.kernels.sparse.graph_stepping import rings_from, travel
from samebits.automata.scene.normalise.starts import check_state
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.registry import APERIODIC_LEVELS
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError
from samebits.search.interface import Search, Step
from samebits.search.margins import safe_rings
from samebits.search.records import Find, record
from samebits.search.rule_space import RuleSpace, start_on_graph
from samebits.search.settings import Mover

_LONGEST_LEG = 100_000
_WAYPOINTS = 32
_APART = 6
"""Cells that are further from a group than so many rings are not of it."""
_FINENESS = 16
_OFF_CENTRE = 0.2347
"""Added before rounding down, since many coordinates are whole, and could round either way."""


class _Journey(msgspec.Struct):
    centre: tuple[int, int]
    pattern: list[int]
    rings: list[int]
    """Of each cell of the window."""
    generation: int = 0
    furthest: int = 0
    peak: int = 0
    left: int = 0
    """The cells that were left behind."""
    track: list[list[int]] = []
    """Generation, ring, x and y."""


def _leaders(patch: Patch, rings: Ints32, pattern: Ints) -> Ints:
    cells, table = pattern >> 8, patch.tiles.neighbours["touch"].table
    group, size = np.arange(len(cells)) == np.argmax(rings[cells]), 0
    while size < (size := int(group.sum())):
        group = rings_from(table, cells[group])[cells] <= _APART
    return pattern.compress(group)


def _shared(old: Patch, new: Patch) -> tuple[Ints, Ints]:
    """Where the tiles that two windows share are in each."""
    keys = []
    for patch in (old, new):
        places = patch.tiles.middles + np.subtract(patch.centre, new.centre)
        x, y = np.floor(places * _FINENESS + _OFF_CENTRE).astype(np.int64).T
        keys.append((x << 32) + y)
    _, ours, theirs = np.intersect1d(keys[0], keys[1], assume_unique=True, return_indices=True)
    return ours, theirs


class Following(Search):
    noun = "rings"
    settings: Mover

    def __init__(self, settings: Mover) -> None:
        self._habitat = habitat = RuleSpace.of(settings.tiling, settings.rule, settings.neighbours)
        if habitat.tiling not in APERIODIC_LEVELS:
            raise InputError(
                f"a mover needs an aperiodic tiling. Valid: {', '.join(APERIODIC_LEVELS)}"
            )
        self.settings, self.uses, self.items = (
            habitat.spelled(settings),
            habitat.uses,
            settings.rings,
        )
        patch = self._window((0, 0))
        habitat.check_quiet(set(patch.degrees(habitat.kind).ravel().tolist()))
        check_state(max(settings.states), habitat.rule)
        middle, (table, degrees) = patch.nearest_cell(0, 0, 0), patch.tiles.neighbours["edge"]
        cells = [middle, *table[middle, : degrees[middle]].tolist()]
        if len(settings.states) > len(cells):
            raise InputError(f"the middle tile and its neighbours take {len(cells)} states at most")
        pairs = zip(cells, settings.states, strict=False)
        rings = rings_from(patch.tiles.neighbours["touch"].table, np.array([middle]))
        self._start = sorted(cell << 8 | state for cell, state in pairs if state), rings.tolist()

    def _window(self, centre: tuple[int, int]) -> Patch:
        return Patch(self._habitat.tiling, None, self.settings.cells, "dead", centre)

    def step(self, items: range, checkpoint: bytes) -> Step:
        journey = _Journey((0, 0), *self._start)
        if checkpoint:
            journey = msgspec.msgpack.decode(checkpoint, type=_Journey)
        for _ in items:
            patch, began = self._window(journey.centre), journey.generation
            pattern, rings = np.array(journey.pattern, np.int64), np.array(journey.rings, np.int32)
            graph = self._habitat.graph(patch.tiles.neighbours[self._habitat.kind].table)
            most = min(_LONGEST_LEG, self.settings.generations - began)
            trip = travel(graph, safe_rings(patch, rings), pattern, most, patch.count)
            journey.generation, journey.peak = (
                began + trip.generations,
                max(journey.peak, trip.peak),
            )
            if trip.generations == most:
                fate: str | None = "stayed" if most == _LONGEST_LEG else "ran out of time"
            else:
                fate = (
                    self._move(journey, patch, rings, trip.pattern) if len(trip.pattern) else "died"
                )
            if fate:
                tiling = {"cells": self.settings.cells, "centre": patch.centre}
                claims = {"population": len(trip.pattern), "never_reaches_edge": True}
                scene = self._habitat.scene(
                    tiling, start_on_graph(pattern), trip.generations, **claims
                )
                return Step([self._find(journey, {"generation": began, **scene}, fate)], self.items)
            if journey.furthest >= items.stop:
                break
        return Step([], journey.furthest, msgspec.msgpack.encode(journey))

    def _move(self, journey: _Journey, patch: Patch, rings: Ints32, reached: Ints) -> str | None:
        """Into the next window. Gives why the journey ends, if it does."""
        group, before = _leaders(patch, rings, reached), journey.furthest
        journey.furthest = max(before, int(rings[group >> 8].min()))
        journey.left += len(reached) - len(group)
        middles = patch.tiles.middles[group >> 8]
        middle = np.floor((middles.min(0) + middles.max(0)) / 2 + _OFF_CENTRE).astype(int)
        x, y = (middle + patch.centre).tolist()
        if journey.furthest * _WAYPOINTS // self.items > before * _WAYPOINTS // self.items:
            journey.track.append([journey.generation, journey.furthest, x, y])
        if journey.furthest >= self.items:
            return "arrived"
        try:
            ours, theirs = _shared(patch, new := self._window((x, y)))
        except InputError:
            return "reached the end of the construction"
        cells = np.full(patch.count, -1)
        cells[ours] = theirs
        pattern = np.sort(cells[group >> 8] << 8 | group & 255)
        rings = rings_from(new.tiles.neighbours["touch"].table, theirs, rings[ours])
        if pattern[0] < 0 or safe_rings(new, rings)[pattern >> 8].min() < 0:
            return "outgrew the window"
        journey.centre, journey.pattern, journey.rings = (x, y), pattern.tolist(), rings.tolist()
        return None

    def _find(self, journey: _Journey, scene: dict[str, Any], fate: str) -> Find:
        facts = {key: getattr(journey, key) for key in ("generation", "peak", "left", "track")}
        name = "states " + ",".join(map(str, self.settings.states))
        return Find(record("mover", name, scene, fate=fate, rings=journey.furthest, **facts), 1, 0)


SEARCH = Following
