"""A state together with the log that leads to it."""

import copy
import dataclasses
import time
from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from samebits.errors import InputError, located
from samebits.kernels.cpu import backend
from samebits.kernels.cpu.ages import MAX_AGE
from samebits.version import VERSION
from samebits.world import heartbeat
from samebits.world.resolving import stepped
from samebits.world.scene import MAX_CELLS, Claims, Record, Scene
from samebits.world.state import first_state

MAX_THREADS = 1024
_STRETCH_COST = 400_000_000
"""About the nanoseconds between two reports of progress, which is when Ctrl-C is heard too."""

Progress = Callable[[int], None]
"""Is told how many more generations are done."""


class Simulation:
    """A world at its start. `scene` replays to the present state at all times."""

    def __init__(self, scene: Scene, threads: int | None = None) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
        self.threads = threads or backend.default_threads()
        figure = replace(scene.figure, panels=())  # they belong where the commands end
        self.scene = replace(scene, commands=(), claims=Claims(), figure=figure, record=None)
        self.state = first_state(scene)
        self.backend = backend.NAME
        self.step_seconds = 0.0

    @cached_property
    def _runners(self) -> list[backend.FieldRunner]:
        programs: list[list[backend.Program]] = [[] for _ in self.state.fields]
        for m in self.state.machines:
            programs[m.field].append(
                backend.Program(m.rule.form, m.neighbours, m.steps_per_gen, m.memory)
            )
        return [
            backend.FieldRunner(own, self.state.grid, field.cells)
            for own, field in zip(programs, self.state.fields, strict=True)
            if own
        ]

    def fork(self) -> "Simulation":
        """A world that goes its own way from here. Steps never write to cells in place."""
        other = copy.copy(self)
        other.__dict__.pop("_runners", None)
        other.state = dataclasses.replace(
            self.state,
            fields=[copy.copy(field) for field in self.state.fields],
            machines=[dataclasses.replace(m, memory=m.memory.copy()) for m in self.state.machines],
        )
        return other

    def replay(self, scene: Scene, progress: Progress | None = None) -> None:
        """Carry out a scene's commands, after which its claims and panels apply."""
        for command in scene.commands:
            self.step(command.step, progress)
        self.scene = replace(scene, record=None)

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Run on. If this is interrupted, the world stays as it was before."""
        if generations < 0:
            raise InputError(f"a world cannot step backwards, by {generations}")
        if generations == 0:
            return
        scene, runners, state = stepped(self.scene, generations), self._runners, self.state
        began = time.perf_counter()
        arrays = [(field.cells.copy(), field.ages.copy()) for field in state.fields]
        memories = [machine.memory.copy() for machine in state.machines]
        stretch = max(_STRETCH_COST // (1 + sum(runner.cost for runner in runners)), 1)
        left = generations
        try:
            while left:
                now = min(left, stretch if any(runner.cost for runner in runners) else 1 << 40)
                left -= now
                for runner, (cells, ages) in zip(runners, arrays, strict=False):
                    runner.run(cells, ages if left < MAX_AGE else None, now, self.threads)
                heartbeat.beat()
                if progress:
                    progress(now)
        except BaseException:
            for machine, memory in zip(state.machines, memories, strict=True):
                machine.memory[...] = memory
            raise
        for field, (cells, ages) in zip(state.fields, arrays, strict=True):
            field.cells, field.ages = cells, ages
        state.generation += generations
        self.scene = replace(scene, claims=Claims())  # they were about an earlier generation
        self.step_seconds += time.perf_counter() - began

    def record(self) -> Record:
        """The present state's generation and hashes."""
        return Record(VERSION, self.state.generation, self.state.hash, self.state.cells_hash)


def panel_worlds(world: Simulation) -> list[tuple[str, Simulation]]:
    """The labels and the replayed worlds of a world's panels."""
    worlds, last, cells = [], world, 0
    for i, (label, scene) in enumerate(world.scene.panels):
        with located(f"figure.panels[{i}]"):
            if scene.starts_like(last.scene) and scene.steps >= last.scene.steps:
                last = last.fork()  # so that a filmstrip runs once
            else:
                last = Simulation(scene, world.threads)
            cells += last.state.grid.count * len(last.state.fields)
            if cells > MAX_CELLS:
                raise InputError(f"all panels together may have at most {MAX_CELLS:,} cells")
            last.step(scene.steps - last.scene.steps)
            last.scene = scene
            worlds.append((label, last))
    return worlds
