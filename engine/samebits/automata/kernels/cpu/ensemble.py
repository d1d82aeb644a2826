"""Stepping up to 512 small worlds at once under one local rule, with a bit for each world.

A cell takes as few bytes as hold its bit of every world, and each bit of a state has a plane:

    a plane   | cell 0 | cell 1 | ... | last cell | spill | zeros |
    a cell    | worlds 0 to 7 | worlds 8 to 15 | ... |

A *run* is a range of cells whose neighbours lie at the same offsets, so that one vector can step
several cells. Runs come from the neighbour table alone, so any tiling and boundary will do. A
missing neighbour is read from the zeros. A run's last vector may write past its end, over cells
that the next runs then write, or into the spill.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels import circuits
from samebits.automata.kernels.circuits import CompiledCircuits
from samebits.automata.kernels.cpu.lattice.packed_counts import (
    MAX_PACKED_DEGREE,
    Masks,
    as_masks,
    next_packed,
)
from samebits.automata.kernels.simd import vectors
from samebits.automata.kernels.simd.codegen import step_at
from samebits.automata.kernels.simd.vectors import WIDTH, broadcast_word, load
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.domain import Domain, neighbour_table
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base import heartbeat
from samebits.base.arrays import Bytes, Ints
from samebits.base.jit import by_type, inline, kernel

MAX_WORLDS = 8 * WIDTH
_STRETCH = 240
"""The steps in one call of the kernel. Most short periods divide it, and it must be even."""


class Runs(NamedTuple):
    """The runs of a plane. All numbers count bytes."""

    starts: Ints
    """Where each run starts, and where the last ends."""
    offsets: Ints
    """Shape (runs, neighbours)."""
    stride: int
    """The length of a plane."""


def bytes_per_cell(worlds: int) -> int:
    """The least power of 2 that has a bit for each world."""
    return 1 << ((worlds - 1) // 8).bit_length()


@lru_cache(maxsize=16)
def runs_of(domain: Domain, kind: Neighbourhood, cell_bytes: int) -> Runs:
    """Cut the cells of a grid or a patch into runs."""
    table = neighbour_table(domain, kind)
    relative = np.where(table < 0, len(table), table - np.arange(len(table))[:, None])
    firsts = np.flatnonzero(np.diff(relative, axis=0, prepend=-len(table)).any(axis=1))
    starts = np.append(firsts, len(table)) * cell_bytes
    zeros = _whole_vectors(starts[-1]) + WIDTH
    offsets = np.where(table[firsts] < 0, zeros - starts[:-1, None], relative[firsts] * cell_bytes)
    return Runs(starts, offsets, zeros + _whole_vectors(np.diff(starts).max()))


def _whole_vectors(size: Any) -> int:
    return -(-int(size) // WIDTH) * WIDTH


def needs_circuit(form: Counts | Cases, degree: int) -> bool:
    """Whether code must be compiled for a form, which is otherwise data to the kernel."""
    return isinstance(form, Cases) or len(form.table) > 2 or degree > MAX_PACKED_DEGREE


@inline
def _by_masks(rule: Masks, runs: Runs, run: int, old: Bytes, new: Bytes) -> None:
    offsets = runs.offsets[run]
    for at in range(runs.starts[run], runs.starts[run + 1], WIDTH):
        vectors.store(new, at, next_packed(old, at, offsets, offsets.size, rule.table))


@inline
def _by_circuit(rule: CompiledCircuits, runs: Runs, run: int, old: Bytes, new: Bytes) -> None:
    start, stop = runs.starts[run], runs.starts[run + 1]
    step_at(rule.addresses[0, 0], old, new, start, runs.offsets[run], runs.stride, stop - start)


_RUN_STEPPERS: dict[type, Any] = {Masks: _by_masks, CompiledCircuits: _by_circuit}
_step_run = by_type(_RUN_STEPPERS)


@kernel
def _step(rule: Any, runs: Runs, planes: Bytes, steps: int, saved: Bytes, changes: Bytes) -> None:
    """Step from `planes[0]` to `planes[1]`, back again, and so on.

    After each step, OR together its vectors' differences from `saved`, which may be empty.
    """
    end = runs.starts[-1]
    for step in range(steps):
        old, new, changed = planes[step & 1], planes[~step & 1], broadcast_word(0)
        for run in range(len(runs.offsets)):
            _step_run(rule, runs, run, old, new)
        for first in range(0, new.size, runs.stride):
            vectors.store(new, first + end, broadcast_word(0))
        for first in range(0, saved.size, runs.stride):
            for at in range(first, first + end, WIDTH):
                changed = changed | (load(new, at) ^ load(saved, at))
        vectors.store(changes, step * WIDTH, changed)


class Ensemble:
    """Worlds on a domain whose boundary is dead or wraps. `cells` has a row for each."""

    def __init__(
        self, form: Counts | Cases, domain: Domain, kind: Neighbourhood, cells: Bytes
    ) -> None:
        self._worlds, self._cell_bytes = len(cells), bytes_per_cell(len(cells))
        self._runs = runs = runs_of(domain, kind, self._cell_bytes)
        self._rule: Masks | CompiledCircuits
        if needs_circuit(form, degree := runs.offsets.shape[1]):
            # Even on a torus, a tile of few sides has neighbours missing from its row.
            plan = circuits.plan_for_tiles(form, "dead", ((degree,),))
            assert plan is not None
            self._code_owner, self._rule = circuits.compile_plan(plan)
            self._bits, self._outside, flags = plan.bits, plan.outside, plan.flagged
        else:
            assert isinstance(form, Counts)
            self._rule, self._bits, self._outside, flags = as_masks(form), 1, 0, False
        self._planes = vectors.aligned_zeros(2, (self._bits + flags) * runs.stride)
        self._changes = np.empty(_STRETCH * WIDTH, np.uint8)
        stored = np.zeros((self._cell_bytes * 8, domain.count), np.uint8)
        stored[: len(cells)] = cells ^ np.uint8(self._outside)
        for bit, plane in enumerate(self._state_planes()):
            for world in range(8):
                plane |= (stored[world::8] >> bit & 1).T << world

    def _state_planes(self) -> Iterator[Bytes]:
        """Views of shape (cells, bytes of a cell), for each bit of the states."""
        for plane in self._planes[0].reshape(-1, self._runs.stride)[: self._bits]:
            yield plane[: self._runs.starts[-1]].reshape(-1, self._cell_bytes)

    @property
    def cells(self) -> Bytes:
        """The present states, with a row for each world."""
        planes = [np.ascontiguousarray(plane.T) for plane in self._state_planes()]
        stored = np.zeros((self._cell_bytes * 8, planes[0].shape[1]), np.uint8)
        for bit, plane in enumerate(planes):
            for world in range(8):
                stored[world::8] |= (plane >> world & 1) << bit
        return stored[: self._worlds] ^ np.uint8(self._outside)

    def _save(self) -> Bytes:
        return self._planes[0, : self._bits * self._runs.stride].copy()

    def advance(self, steps: int) -> None:
        """Step every world. Once they all repeat together, whole stretches are skipped."""
        while steps:
            before, now = self._save(), min(steps, _STRETCH)
            _step(self._rule, self._runs, self._planes, now, before[:0], self._changes)
            if now % 2:
                self._planes[0] = self._planes[1]
            steps -= now
            if steps >= _STRETCH and np.array_equal(before, self._save()):
                steps %= _STRETCH
            heartbeat.beat()

    def periods(self, longest: int) -> Ints:
        """For each world, the fewest steps that bring its state back, or 0 if over `longest`."""
        saved, periods, done = self._save(), np.zeros(self._worlds, np.int64), 0
        while done < longest and not periods.all():
            now = min(longest - done, _STRETCH, 2 * done + 6)
            _step(self._rule, self._runs, self._planes, now, saved, self._changes)
            by_cell = self._changes[: now * WIDTH].reshape(now, -1, self._cell_bytes)
            changed = np.bitwise_or.reduce(by_cell, axis=1)
            is_back = np.unpackbits(~changed, axis=1, count=self._worlds, bitorder="little")
            is_new = (periods == 0) & is_back.any(axis=0)
            periods[is_new] = done + 1 + is_back.argmax(axis=0)[is_new]
            done += now
            heartbeat.beat()
        self._planes[0, : saved.size] = saved
        return periods
