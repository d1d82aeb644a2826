"""Small patterns on an unbounded periodic tiling: what they settle into, and whether they recur.

This is the Python front of `stabilisation`. It holds the memory, and doubles it when needed.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.sparse import arena, clusters, passes, stabilisation
from samebits.automata.kernels.sparse.block_codegen import HALO, compile_block
from samebits.automata.kernels.sparse.clusters import HEAD_ROWS, ROW_ITEMS, Memo
from samebits.automata.kernels.sparse.lone_ships import MOST_SHIPS
from samebits.automata.kernels.stencil_networks import Stencil
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.periodic.unit_cell import stencil_reach
from samebits.base import heartbeat
from samebits.base.arrays import Ints, Ints32
from samebits.base.errors import InputError

_FIRST_BLOCKS, _CELLS_PER_BLOCK = 1 << 10, 64
_COUNTED_AT_ONCE = 16 * HALO
_FATES = ("settled", "unsettled", "overgrown")


class SearchLimits(NamedTuple):
    """When to give a pattern up, and the longest period to look for."""

    generations: int
    population: int
    """A cell counts once for each 1 among the binary digits of its state."""
    period: int


class FinalState(NamedTuple):
    """What became of a pattern."""

    fate: str
    """settled, unsettled (at the limit of generations) or overgrown (past that of population)."""
    generation: int
    clusters: list[bytes]
    """Encoded, to serve as keys. Of a pattern that did not settle, only the escaping ships."""


class FinalStates:
    """What became of some patterns. `states[i]` is the `FinalState` of one."""

    def __init__(self, ends: Ints, numbers: Ints32, known: Ints32) -> None:
        """Copy what `stabilise_each` wrote."""
        self._ends, self._starts = ends, np.append(0, ends[:, 2])
        self._numbers, self._known = numbers[: self._starts[-1]].copy(), known.copy()

    def _clusters(self, numbers: Ints | Ints32) -> list[bytes]:
        data, stops = self._known.data, numbers + HEAD_ROWS + self._known[numbers, 0]
        return [data[a:b].tobytes() for a, b in zip(numbers.tolist(), stops.tolist(), strict=True)]

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, i: int) -> FinalState:
        fate, generation, stop = self._ends[i].tolist()
        return FinalState(
            _FATES[fate], generation, self._clusters(self._numbers[self._starts[i] : stop])
        )

    def given_up(self) -> list[int]:
        """The patterns that did not settle."""
        return list(map(int, np.flatnonzero(self._ends[:, 0] != stabilisation.SETTLED)))

    def census(self) -> Iterator[tuple[bytes, int, int]]:
        """Each cluster of the patterns that settled, its count, and the first pattern with it."""
        owners = np.arange(len(self)).repeat(np.diff(self._starts))
        settled = self._ends[owners, 0] == stabilisation.SETTLED
        numbers, firsts = self._numbers[settled], np.full(len(self._known), len(self))
        np.minimum.at(firsts, numbers, owners[settled])
        found = np.flatnonzero(counts := np.bincount(numbers))
        return zip(
            self._clusters(found), counts[found].tolist(), firsts[found].tolist(), strict=True
        )


def decode_cluster(data: bytes) -> tuple[Ints, int, tuple[int, int], Ints]:
    """Decode a cluster into its cells (rows of u, v, tile and state), its period, its displacement,
    and two opposite corners of the box that holds all its phases."""
    rows = np.frombuffer(data, np.int32).reshape(-1, ROW_ITEMS).astype(np.int64)
    _, period, u, v = rows[0].tolist()
    return rows[HEAD_ROWS:], period, (u, v), rows[1].reshape(2, 2)


def _within_two_steps(stencil: Stencil) -> tuple[Ints32, tuple[int, int]]:
    """The table that `envelopes` calls `near`, and the largest du and dv in it."""
    near, across, down = [], 0, 0
    for tile, neighbours in enumerate(stencil):
        steps, runs = (*neighbours, neighbours[0]._replace(item=tile, u=0, v=0)), []
        reached = {(a.u + b.u, a.v + b.v, b.item) for a in steps for b in stencil[a.item]}
        for u, v, other in reached:
            across, down = max(across, abs(u)), max(down, abs(v))
            if (u - 1, v, other) not in reached:
                runs.append(
                    (next(n for n in count() if (u + n, v, other) not in reached), u, v, other)
                )
        near.append(sorted(runs))
    most = max(map(len, near))
    padded = [runs + [(0, 0, 0, 0)] * (most - len(runs)) for runs in near]
    return np.array(padded, np.int32), (across, down)


class SparsePlane:
    """Runs small patterns under one rule, in one thread. A cell is a row: u, v, tile, state."""

    def __init__(
        self, form: Counts | Cases, states: int, stencil: Stencil, limits: SearchLimits
    ) -> None:
        if (reach := max(stencil_reach(stencil))) > HALO:
            apart = f"{reach} unit cells apart, and the limit is {HALO}"
            raise InputError(f"this tiling cannot be searched: neighbours are {apart}")
        bits, self._limits = (states - 1).bit_length(), limits
        self._code_owner, code = compile_block(form, bits, stencil)
        self._shape, self._near = (code, len(stencil), bits, reach), _within_two_steps(stencil)
        self._allocate(_FIRST_BLOCKS)

    def _allocate(self, blocks: int) -> None:
        self._main, alone = (arena.allocate(*self._shape, blocks) for _ in range(2))
        limits, rows = self._limits, _CELLS_PER_BLOCK * blocks
        cells, spare, known = (np.zeros((rows, ROW_ITEMS), np.int32) for _ in range(3))
        slots, self._numbers = np.zeros(rows, np.int32), np.empty(2 * rows, np.int32)
        self._memo = clusters.Memo(alone, limits.population, spare, known, slots, np.array([1]))
        found, ships = (np.empty((n, clusters.COLUMNS), np.int32) for n in (rows, MOST_SHIPS))
        history = np.zeros((2, stabilisation.MAX_LAG + 1), np.int32)
        fields = *self._near, limits.generations, limits.period, cells, found, ships, history
        self._work = stabilisation.Workspace(*fields)

    def _grow(self) -> None:
        self._allocate(2 * len(self._main.links))

    def _make_room_in_memo(self) -> Memo:
        if 2 * (memo := self._memo).used[0] > len(memo.known):
            memo.slots[:], memo.used[0] = 0, 1
        return memo

    def stabilise_in_parts(
        self, cells: Ints32, starts: Ints, generation: int = 0
    ) -> Iterator[tuple[int, FinalStates]]:
        """Run each pattern `cells[starts[i] : starts[i + 1]]`, which has reached `generation`,
        until it settles or is given up. Yield the results in parts, each with its first i."""
        done, ends = 0, np.empty((len(starts) - 1, 3), np.int64)
        while done < len(ends):
            heartbeat.beat()
            memo, out = self._make_room_in_memo(), (ends[done:], self._numbers)
            memory, rest = (self._main, memo, self._work), (cells, starts[done:])
            size, had_room = stabilisation.stabilise_each(memory, rest, generation, out)
            part = FinalStates(ends[done : done + size], self._numbers, memo.known[: memo.used[0]])
            if not had_room:
                self._grow()
            yield done, part
            done += size

    def stabilise(self, patterns: Sequence[Ints | Ints32]) -> list[FinalState]:
        """Run each pattern until it settles or is given up."""
        parts = self.stabilise_in_parts(*join_patterns(patterns))
        return [part[i] for _, part in parts for i in range(len(part))]

    def find_cycle(self, cells: Ints) -> tuple[int, tuple[int, int]] | None:
        """The period and displacement with which the cells recur, if they do within the limits."""
        while len(cells):
            memo, cluster = self._make_room_in_memo(), self._work.clusters[0]
            recurs = clusters.examine(
                memo, cells.astype(np.int32), self._limits.period, True, cluster
            )
            if not memo.alone.counts[arena.FULL]:
                _, period, u, v = cluster[:ROW_ITEMS].tolist()
                return (period, (u, v)) if recurs else None
            self._grow()
        return None

    def populations(
        self, cells: Ints, generations: range, go_on: Callable[[Ints], bool] = lambda _: True
    ) -> Ints:
        """Run some cells, and count the non-zero ones in each of some consecutive generations.

        Now and then `go_on` is given the counts so far, and may end the run there.
        """
        while True:
            main, done = self._main, 0
            counts = np.zeros(len(generations) + _COUNTED_AT_ONCE, np.int64)
            clusters.load(main, cells.astype(np.int32))
            passes.advance(main, generations.start, passes.UNWATCHED, counts)
            passes.restart(main)
            while not main.counts[arena.FULL] and done < len(generations) and go_on(counts[:done]):
                heartbeat.beat()
                passes.advance(main, _COUNTED_AT_ONCE, passes.COUNTING, counts[done:])
                done += _COUNTED_AT_ONCE
            if not main.counts[arena.FULL]:
                return counts[: min(done, len(generations))]
            self._grow()


def join_patterns(patterns: Sequence[Ints | Ints32]) -> tuple[Ints32, Ints]:
    """The cells of patterns one after another, and where each starts and the last ends."""
    return np.concatenate(patterns, dtype=np.int32), np.cumsum([0, *map(len, patterns)])
