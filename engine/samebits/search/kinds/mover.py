"""Following a glider across an aperiodic tiling, in one window after another.

A window is a patch of the tiling. When cells reach its margin, the next window is cut around the
group of them that is furthest out, and any others are left behind. A tile's ring is its distance in
hops from the first tile, by the shortest way that stays within the windows so far.

A pattern is an array of `cell << 8 | state`, with an item for each live cell.
"""

import msgspec
import numpy as np

from samebits.automata.kernels.sparse.graph_stepping import rings_from, travel
from samebits.automata.scene.normalise.starts import check_state
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.registry import APERIODIC_LEVELS
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError
from samebits.search.interface import Search, StepResult
from samebits.search.records import Find, make_find
from samebits.search.rule_space import Keys, mark_margin
from samebits.search.settings import MoverSettings

_MAX_GENERATIONS_IN_WINDOW = 100_000
_WAYPOINTS = 32
_GROUP_REACH = 6
"""A cell belongs to a group if it is within this many hops of one of the group's cells."""
_RESOLUTION = 16
"""Tiles are matched between windows by their middles, rounded to this many parts of a unit."""
_ROUNDING_OFFSET = 0.2347
"""Added before rounding down, since many coordinates are whole, and could round either way."""


class _Journey(msgspec.Struct):
    """The checkpoint: the present window, the glider's pattern in it, and totals so far."""

    centre: tuple[int, int]
    pattern: list[int]
    rings: list[int]
    """The ring of each cell of the window."""
    generation: int = 0
    furthest: int = 0
    """The greatest ring that the whole glider has reached."""
    peak: int = 0
    """The largest population."""
    left: int = 0
    """How many cells were left behind."""
    track: list[list[int]] = []
    """The waypoints: generation, ring, x and y."""


def _leading_group(window: Patch, rings: Ints32, pattern: Ints) -> Ints:
    """Return the part of a pattern that is in a group with its outermost cell."""
    cells, table = pattern >> 8, window.tiles.neighbours["touch"].table
    group, size = np.arange(len(cells)) == np.argmax(rings[cells]), 0
    while size < (size := int(group.sum())):
        group = rings_from(table, cells[group])[cells] <= _GROUP_REACH
    return pattern.compress(group)


def _shared_tiles(old: Patch, new: Patch) -> tuple[Ints, Ints]:
    """Return the numbers, in `old` and in `new`, of the tiles that are in both windows."""
    keys = []
    for window in (old, new):
        middles = window.tiles.middles + np.subtract(window.centre, new.centre)
        x, y = np.floor(middles * _RESOLUTION + _ROUNDING_OFFSET).astype(np.int64).T
        keys.append((x << 32) + y)
    return np.intersect1d(keys[0], keys[1], assume_unique=True, return_indices=True)[1:]


class MoverSearch(Search[MoverSettings]):
    """Each item is a ring. The one find comes at the end, and its `fate` says why it ended."""

    noun = "rings"

    def __init__(self, settings: MoverSettings) -> None:
        space, self.items = self.init_rule_space(settings, settings.rule), settings.rings
        if space.tiling not in APERIODIC_LEVELS:
            valid = ", ".join(APERIODIC_LEVELS)
            raise InputError(f"a mover needs an aperiodic tiling. Valid: {valid}")
        window = self._cut_window((0, 0))
        space.check_quiescent(set(window.degrees(space.neighbourhood).ravel().tolist()))
        check_state(max(settings.states), space.rule)
        middle, (table, degrees) = window.nearest_cell(0, 0, 0), window.tiles.neighbours["edge"]
        cells = [middle, *table[middle, : degrees[middle]].tolist()]
        if len(settings.states) > len(cells):
            raise InputError(f"the middle tile and its neighbours take {len(cells)} states at most")
        pairs = zip(cells, settings.states, strict=False)
        rings = rings_from(window.tiles.neighbours["touch"].table, np.array([middle]))
        self._start = sorted(cell << 8 | state for cell, state in pairs if state), rings.tolist()

    def _cut_window(self, centre: tuple[int, int]) -> Patch:
        return Patch(self.space.tiling, None, self.settings.cells, "dead", centre)

    def step(self, items: range, checkpoint: bytes) -> StepResult:
        """Go from window to window until the glider has passed these rings, or its journey ends."""
        journey = _Journey((0, 0), *self._start)
        if checkpoint:
            journey = msgspec.msgpack.decode(checkpoint, type=_Journey)
        for _ in items:
            window, began = self._cut_window(journey.centre), journey.generation
            pattern, rings = np.array(journey.pattern, np.int64), np.array(journey.rings, np.int32)
            graph = self.space.make_graph(window.tiles.neighbours[self.space.neighbourhood].table)
            limit = min(_MAX_GENERATIONS_IN_WINDOW, self.settings.generations - began)
            trip = travel(graph, mark_margin(window, rings), pattern, limit, window.count)
            journey.generation += trip.generations
            journey.peak = max(journey.peak, trip.peak)
            if trip.generations < limit:
                fate = self._move_window(journey, window, rings, trip.pattern)
            else:
                fate = "stayed" if limit == _MAX_GENERATIONS_IN_WINDOW else "ran out of time"
            if fate:
                tiling = {"cells": self.settings.cells, "centre": window.centre}
                claims = {"population": len(trip.pattern), "never_reaches_edge": True}
                scene = self.space.pattern_scene(tiling, pattern, trip.generations, **claims)
                find = self._final_find(journey, {"generation": began, **scene}, fate)
                return StepResult([find], self.items)
            if journey.furthest >= items.stop:
                break
        return StepResult([], journey.furthest, msgspec.msgpack.encode(journey))

    def _move_window(self, journey: _Journey, old: Patch, rings: Ints32, live: Ints) -> str | None:
        """Carry the pattern `live` into a new window. If the journey ends instead, say why."""
        if not len(live):
            return "died"
        group, before = _leading_group(old, rings, live), journey.furthest
        journey.furthest = max(before, int(rings[group >> 8].min()))
        journey.left += len(live) - len(group)
        middles = old.tiles.middles[group >> 8]
        middle = np.floor((middles.min(0) + middles.max(0)) / 2 + _ROUNDING_OFFSET).astype(int)
        x, y = (middle + old.centre).tolist()
        if journey.furthest * _WAYPOINTS // self.items > before * _WAYPOINTS // self.items:
            journey.track.append([journey.generation, journey.furthest, x, y])
        if journey.furthest >= self.items:
            return "arrived"
        try:
            in_old, in_new = _shared_tiles(old, new := self._cut_window((x, y)))
        except InputError:
            return "reached the end of the construction"
        renumbered = np.full(old.count, -1)
        renumbered[in_old] = in_new
        pattern = np.sort((renumbered[group >> 8] << 8) | (group & 255))
        rings = rings_from(new.tiles.neighbours["touch"].table, in_new, rings[in_old])
        if pattern[0] < 0 or mark_margin(new, rings)[pattern >> 8].min() < 0:
            return "outgrew the window"
        journey.centre, journey.pattern, journey.rings = (x, y), pattern.tolist(), rings.tolist()
        return None

    def _final_find(self, journey: _Journey, scene: Keys, fate: str) -> Find:
        facts = {key: getattr(journey, key) for key in ("generation", "peak", "left", "track")}
        name = "states " + ",".join(map(str, self.settings.states))
        return make_find(0, "mover", name, scene, fate=fate, rings=journey.furthest, **facts)
