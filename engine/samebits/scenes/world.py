"""A scene that is running or has run. Every source gives one, and the rest of samebits uses it."""

import copy
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

from msgspec.structs import asdict, replace

from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.scenes.command_log import add_steps
from samebits.scenes.content.recorded import Recorded
from samebits.scenes.key_types import Measures, cleared
from samebits.scenes.keys import Record, Scene
from samebits.scenes.results import Result
from samebits.scenes.serialise import config_hash
from samebits.scenes.tolerances import Tolerances


class Ending(NamedTuple):
    """What a sweep keeps of a run. Two runs of one scene must have equal endings."""

    hash: str
    log_hash: str | None
    sealed: bool
    """Whether the run was given actions from outside."""
    measures: Measures


class World[AnyScene: Scene](ABC):
    """The state that a scene has reached. The scene is its input, and never changes."""

    backend = "cpu"
    step_seconds = 0.0
    threads = 1
    """How many threads may encode its pictures."""

    def __init__(self, scene: AnyScene) -> None:
        self._scene = scene

    @property
    def scene(self) -> AnyScene:
        """The scene that this world was started from."""
        return self._scene

    @property
    @abstractmethod
    def generation(self) -> int:
        """The number of the present generation."""

    @property
    @abstractmethod
    def measures(self) -> Measures:
        """The named numbers of the present state, for plots and sweeps."""

    @property
    def recorded(self) -> Recorded:
        """The texts and tables of the present state, which claims can test."""
        return Recorded()

    @property
    def tolerances(self) -> Tolerances | None:
        """How far measures may differ between machines. None if the run is exact."""
        return None

    @property
    def hash(self) -> str:
        """16 hex digits for all that decides what happens next."""
        return self.record().hash

    @abstractmethod
    def record(self) -> Record:
        """The generation and the hashes of the present state."""

    @abstractmethod
    def result(self) -> Result:
        """The result of the run that leads to the present state."""

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Run `generations` more generations. If that is interrupted, the world stays as it was."""
        if generations:
            raise InputError(f"a scene with [{self.scene.table}] does not step")

    def replay(self, progress: Progress | None = None) -> None:
        """Run on to where the scene's commands end."""
        self.step(self.scene.last_generation - self.generation, progress)

    def fork(self, scene: AnyScene | None = None) -> Self:
        """An independent world in the same state. A new `scene` must replay to that state."""
        other = copy.copy(self)
        other._scene = scene or self.scene
        return other

    def as_scene(self) -> AnyScene:
        """A scene that replays to the present state. Claims hold only where the commands end."""
        later = self.generation - self.scene.last_generation
        return add_steps(cleared(self.scene, "claims"), later) if later else self.scene

    def describe(self) -> str:
        """A few words for `repr`, on the kind of scene and how far it has run."""
        what = "a sweep" if self.scene.sweep else f"[{self.scene.table}]"
        return f"of {what}, generation {self.generation}"

    def ending(self) -> Ending:
        """The present hash and measures."""
        return Ending(self.hash, None, False, self.measures)

    def summary(self) -> dict[str, Any]:
        """What the world has reached, with nothing of the clock or the machine."""
        record = self.record()
        hashes = {"hash": record.hash, "cells_hash": record.cells_hash}
        rest = asdict(record.outcome) if record.outcome else {"measures": self.measures}
        return {"generation": record.generation, **hashes, **rest}

    def details(self) -> dict[str, Any]:
        """Facts beyond `summary` that a claim sent to the grader may state."""
        return {}

    def audited_parts(self, is_last: bool) -> dict[str, Any]:
        """The parts of the state by name, among which an audit looks for a difference."""
        return {"measures": self.measures, "hash": self.hash}


class FinishedWorld(World[Scene]):
    """A world of which only the result is left. It can be drawn and checked, but not stepped."""

    def __init__(self, scene: Scene, result: Result) -> None:
        super().__init__(scene)
        self._result = result

    @property
    def generation(self) -> int:
        """The generation in which the run ended."""
        return self._result.record.generation

    @property
    def measures(self) -> Measures:
        """The measures with which the run ended."""
        return self._result.measures

    @property
    def recorded(self) -> Recorded:
        """The texts and tables with which the run ended."""
        return self._result.recorded

    @property
    def tolerances(self) -> Tolerances | None:
        """The tolerances of the run."""
        return self._result.tolerances

    def record(self) -> Record:
        """The run's record, under the config hash of this scene, whose figure may be another."""
        record = self._result.record
        outcome = record.outcome and replace(record.outcome, config=config_hash(self.scene))
        return replace(record, outcome=outcome)

    def result(self) -> Result:
        """The result that it was given."""
        return self._result
