"""Stepping a quadtree of bits in chunks: copy it into an arena, run that, and copy it back."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np

from samebits.automata.kernels.cpu.thread_team import run_in_lockstep
from samebits.automata.kernels.programs import MAX_AGE, Program
from samebits.automata.kernels.unbounded import building, merging
from samebits.automata.kernels.unbounded.chunks import arena as arenas
from samebits.automata.kernels.unbounded.chunks import chunk_codegen, copying, passes
from samebits.automata.kernels.unbounded.chunks.arena import (
    AWAKE,
    CODE,
    FLAG,
    GENERATIONS,
    LEFT,
    OTHER_CODE,
    STAGE,
    STATUS,
    WORK,
    Arena,
)
from samebits.automata.kernels.unbounded.chunks.chunk_codegen import HALO, SELF
from samebits.automata.kernels.unbounded.jumps import bit_circuits
from samebits.automata.kernels.unbounded.leaf_encoding import BIT_SIDE, LeafEncoding
from samebits.automata.kernels.unbounded.store import AgeTree, Quadtree, StepResult
from samebits.automata.rules.forms import Cases, Counts
from samebits.automata.tilings.grid import Grid
from samebits.base import heartbeat

MAX_LEAVES = 1 << 18
_MAX_LEVEL, _MAX_STEPS = (building.MAX_DISTANCE // BIT_SIDE).bit_length() - 1, 1 << 60
_FIRST_WORK, _MOST_WORK = 1 << 10, 1 << 17
"""The chunks that one call of the kernel steps on a thread. That doubles from call to call."""
_CHUNKS_PER_THREAD, _MAX_TURNS = 256, 1 << 40
_COPY_SECONDS, _AGE_SECONDS = 2e-6, 20e-6
"""For a leaf: the time to copy it both ways, and to keep its ages."""
_LEAF_SECONDS = {Counts: 25e-9, Cases: 100e-9}
"""A guess at the time of a leaf's step, until one has been timed."""

Stop = Callable[[float], bool]
"""Told how many seconds the rest of a run would take, it says whether to end the run early."""


class ChunkStepper:
    """Steps one automaton of two states on the open square plane."""

    round_seconds = 3e-4
    """The least time that `run` takes."""

    def __init__(self, code: list[tuple[object, int]], threads: int, leaf_seconds: float) -> None:
        self._code, self._threads = code, threads
        self._step_seconds, self._leaf_seconds = 0.0, leaf_seconds
        """What a step took of late: in all, and for each leaf."""

    @classmethod
    def of(cls, program: Program, plane: Grid, encoding: LeafEncoding, threads: int) -> Self | None:
        """Build a stepper, or give None if chunks cannot run the program on this grid."""
        if encoding.cell_bytes:
            return None
        circuits = bit_circuits(program.form, program.neighbours, plane)
        code = [chunk_codegen.compile_pass(*each) for each in circuits]
        guesses = [_LEAF_SECONDS[type(forms[0])] for forms, _ in circuits]
        return cls(code, threads, max(guesses)) if code else None

    def seconds_for(self, cells: Quadtree, ages: AgeTree, steps: int) -> float:
        """Estimate the time of a run, or give infinity if chunks cannot hold the cells."""
        if (
            cells.level > _MAX_LEVEL
            or (count := copying.count_leaves(cells, MAX_LEAVES)) == MAX_LEAVES
        ):
            return math.inf
        copy = _COPY_SECONDS + _AGE_SECONDS * (ages is not None)
        return self.round_seconds + count * (copy + min(steps, _MAX_STEPS) * self._leaf_seconds)

    def _advance(self, arena: Arena, program: Program, steps: int, stop: Stop) -> tuple[Arena, int]:
        """Take `steps` steps unless told to `stop`. Gives the arena, and the steps taken."""
        state, work = arena.state, _FIRST_WORK
        arena.flags[: len(arena.links)] = (arena.links[:, SELF] > 0) * np.uint8(FLAG)
        for i, item in enumerate((CODE, OTHER_CODE)):
            state[item] = self._code[(program.state.phase + i) % len(self._code)][1]
        state[LEFT], state[STAGE], state[GENERATIONS], state[STATUS] = steps, 0, 0, passes.PAUSED
        while state[STATUS] != passes.DONE:
            if state[STATUS] == passes.FULL:
                arena = arenas.enlarged(arena)
            threads = max(min(self._threads, int(state[AWAKE]) // _CHUNKS_PER_THREAD), 1)
            state[WORK] = work if threads == 1 else _MOST_WORK * threads
            began, stage, work = time.perf_counter(), int(state[STAGE]), min(2 * work, _MOST_WORK)
            run_in_lockstep(partial(passes.advance, arena), _MAX_TURNS, threads, passes.PARTS)
            heartbeat.beat()
            if state[STATUS] == passes.PAUSED and state[STAGE] > passes.FULL_STAGE:
                taken = HALO * (int(state[STAGE]) - stage)
                self._step_seconds = (time.perf_counter() - began) / max(taken, 1)
                if stop(self._step_seconds * int(state[LEFT])):
                    steps, state[LEFT] = steps - int(state[LEFT]), 0
        program.state.advance(steps)
        return arena, steps

    def run(
        self, program: Program, cells: Quadtree, ages: AgeTree, most: int, stop: Stop
    ) -> StepResult:
        """Take up to `most` steps. If it is told to `stop` early, it gives no ages."""
        arena, store, self._step_seconds = copying.load(cells, self._threads), cells.store, 0.0
        aged, done = 0 if ages is None else min(most, MAX_AGE), 0
        if most > aged:
            arena, done = self._advance(arena, program, min(most - aged, _MAX_STEPS), stop)
        if ages is not None and done + aged == most:
            arena, _ = self._advance(arenas.with_ages(arena), program, aged, lambda _: False)
        places, bits = copying.cut(arena)
        self._leaf_seconds = self._step_seconds / max(len(places), 1) or self._leaf_seconds
        batch = places[:, 0], places[:, 1], bits.view(np.uint8)
        cells = building.from_leaves(store, cells.encoding, [batch])
        if ages is None or done + aged < most:
            return cells, None, done
        with store.lock:  # growing once is quicker than growing for each batch
            store.reserve(0, min(len(places), store.count) * ages.encoding.size)
        batches = copying.age_batches(arena, places, bits, aged)
        recent = building.from_leaves(store, ages.encoding, batches)
        ages = recent if aged == MAX_AGE else merging.chain_ages(cells, ages, recent, aged)
        return cells, ages, most
