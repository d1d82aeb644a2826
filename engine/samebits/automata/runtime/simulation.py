"""A state together with the log that leads to it."""

import copy
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.runtime import scripts
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.backends.unbounded import backends_for
from samebits.automata.runtime.commands import carry_out
from samebits.automata.runtime.setup import first_state, land_of
from samebits.automata.runtime.state import State
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.automata.scene.automaton_keys import Command
from samebits.automata.scene.claim_keys import Claims
from samebits.automata.scene.keys import AutomataScene
from samebits.automata.scene.normalise.commands import Roster
from samebits.base import heartbeat
from samebits.base.errors import DeviceError, InputError, located
from samebits.base.version import VERSION
from samebits.scenes import command_log
from samebits.scenes.key_types import MAX_CELLS
from samebits.scenes.keys import Record
from samebits.scenes.resolve import check_generation, stepped

_STRETCH_COST = 400_000_000
"""About the nanoseconds between two reports of progress, which is when Ctrl-C is heard too."""

Progress = Callable[[int], None]
"""Is told how many more generations are done."""


class Simulation:
    """A world at its start. As it steps, it carries out its scene's commands where they fall.

    `scene` replays to the present state at all times. A state that it has had never changes.
    """

    def __init__(self, scene: AutomataScene, hardware: Hardware) -> None:
        land, self.hardware = land_of(scene), hardware
        self._backends = backends_for(land, self.hardware)
        figure = replace(scene.figure, panels=())  # they belong where the commands end
        self.scene = replace(scene, commands=(), claims=Claims(), figure=figure, record=None)
        self.state = first_state(scene, land, self._backends)
        self.step_seconds = 0.0
        self.follow(scene.commands, 0)

    @property
    def generation(self) -> int:
        return self.state.generation

    @property
    def hash(self) -> str:
        return self.state.hash

    @property
    def measures(self) -> dict[str, float]:
        """What a sweep or a plot can take from automata."""
        state, population = self.state, self.state.population
        found: dict[str, float] = {"population": population}
        if not isinstance(state, OpenState):
            found["density"] = population / (state.grid.count * len(state.fields))
        return found | {"lost": state.lost} if state.piles or state.lost else found

    def another(self, scene: AutomataScene) -> "Simulation":
        return Simulation(scene, self.hardware)

    @property
    def backend(self) -> str:
        return self._backends.name

    def fork(self, hardware: Hardware | None = None) -> "Simulation":
        """A world that goes its own way from here."""
        other = copy.copy(self)
        other.hardware = hardware or self.hardware
        other._backends = backends_for(self.state.grid, other.hardware)
        return other

    def replay(self, scene: AutomataScene, progress: Progress | None = None) -> None:
        """Run to the end of this world's scene, after which its claims and panels apply."""
        self.step(scene.steps - self.scene.steps, progress)
        self.scene = replace(scene, record=None)

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Run on. If this is interrupted, the world stays as it was before."""
        self.check_steps(generations)
        self.follow(self._pending, generations, progress)

    def check_steps(self, generations: int) -> None:
        if generations < 0:
            raise InputError(f"a world cannot step backwards, by {generations}")
        check_generation(self.state.generation + generations)

    def do(self, command: Command, folder: Path) -> None:
        """Carry out a command that a user wrote. Panels know nothing of it, so they are dropped."""
        assert self.scene.tiling is not None
        present = {a.number: a.settings for a in self.state.automata}
        roster = Roster(self.scene.tiling, folder, list(self.state.added), present)
        self.follow((roster.settle(command),), 0)
        self.scene = replace(self.scene, figure=replace(self.scene.figure, panels=()))

    def follow(
        self, commands: command_log.Log, generations: int, progress: Progress | None = None
    ) -> None:
        """Take these as the commands that are still to come, and run so many generations."""
        due, rest = command_log.split(commands, generations)
        if due:
            began = time.perf_counter() - self._backends.setup_seconds
            try:
                state = self._after(due, generations, progress)
            except DeviceError:
                if not self.hardware.may_look:
                    raise
                self.hardware = Hardware(self.hardware.threads)  # nobody asked for the GPU
                self._backends = backends_for(self.state.grid, self.hardware)
                state = self._after(due, generations, None)
            spent = time.perf_counter() - self._backends.setup_seconds - began
            self.step_seconds += spent if generations else 0
            self._take(state, due)
        self._pending: command_log.Log = rest

    def run_on(self, state: State, generations: int) -> None:
        """Step a copy of a state in place, with no ages, for those who only compare cells."""
        until = state.generation + generations
        self._run(state, until, until + MAX_AGE, None)

    def arrive(self, state: State, generations: int) -> None:
        """Take a copy of the state that a batch has stepped."""
        state.generation, self._backends.used_gpu = state.generation + generations, True
        self._take(state, (Command(generations),))

    def _take(self, state: State, done: command_log.Log) -> None:
        scene = stepped(self.scene, state.generation - self.state.generation)
        commands = command_log.merged(self.scene.commands + done)
        # The claims were about an earlier state.
        self.state, self.scene = state, replace(scene, commands=commands, claims=Claims())

    def _after(
        self, commands: command_log.Log, generations: int, progress: Progress | None
    ) -> State:
        state, end = self.state.copied(), self.state.generation + generations
        for command in commands:
            if command.step:
                self._run(state, state.generation + command.step, end, progress)
            else:
                carry_out(state, command, self._backends)
            if command.change or command.remove is not None:
                self._backends.forget()
        for field in state.fields if self._backends.hardware.may_look else ():
            _ = field.cells  # so that a GPU which nobody asked for cannot lose it
        return state

    def _run(self, state: State, until: int, end: int, progress: Progress | None) -> None:
        """Nobody looks at the ages before generation `end`."""
        while state.generation < until:
            ahead = min(until - state.generation, scripts.next_look(state))
            pairs = zip(state.programs, state.fields, strict=True)
            cost = sum(self._backends.plan(own, f.states, f.contents, ahead) for own, f in pairs)
            stretch = max(_STRETCH_COST // cost, 1) if cost else 1 << 40
            now, before = min(ahead, stretch), scripts.snapshot(state)
            self._advance(state, now, end - state.generation)
            state.generation += now
            scripts.react(state, now, before)
            heartbeat.beat()
            if progress:
                progress(now)

    def _advance(self, state: State, generations: int, left: int) -> None:
        for own, field in zip(state.programs, state.fields, strict=True):
            self._backends.run(own, field.states, field.contents, generations, left)

    def record(self) -> Record:
        """The present state's generation and hashes."""
        return Record(VERSION, self.state.generation, self.state.hash, self.state.cells_hash)


def panel_worlds(world: Simulation) -> list[tuple[str, Simulation]]:
    """The labels and the replayed worlds of a world's panels."""
    worlds, last, cells = [], world, 0
    for i, (label, scene) in enumerate(world.scene.panels):
        with located(f"figure.panels[{i}]"):
            rest = command_log.rest_of(scene.commands, last.scene.commands)
            if rest is not None and scene.starts_like(last.scene):
                last = last.fork()  # so that a filmstrip runs once
                last.follow(rest, 0)
            else:
                last = Simulation(scene, world.hardware)
            cells += last.state.grid.count * len(last.state.fields) * (type(last.state) is State)
            if cells > MAX_CELLS:
                raise InputError(f"all panels together may have at most {MAX_CELLS:,} cells")
            last.replay(scene)
            worlds.append((label, last))
    return worlds
