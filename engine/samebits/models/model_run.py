"""A model's run: its generation and its log of actions, from which its state can be replayed."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from msgspec.structs import replace

from samebits.base import heartbeat
from samebits.base.errors import error_context
from samebits.base.heartbeat import Progress
from samebits.base.version import VERSION
from samebits.exact import canonical
from samebits.models import declarations
from samebits.models.instance import NO_ACTION, Instance
from samebits.models.keys import ModelScene
from samebits.scenes import command_log
from samebits.scenes.context import Context
from samebits.scenes.key_types import Measures
from samebits.scenes.keys import Command, Record
from samebits.scenes.results import make_outcome
from samebits.scenes.serialise import sorted_json
from samebits.scenes.stepping_world import SteppingWorld
from samebits.scenes.tolerances import Tolerances
from samebits.scenes.world import Ending

_SECONDS_BETWEEN_BEATS = 0.2


@dataclass
class _SharedInstance:
    """The one instance that a run and its forks share, since a model need not be copyable.

    A fork that finds it ahead, or on other actions, replays from the start.
    """

    instance: Instance | None = None
    actions: list[str] = field(default_factory=list)
    """The actions that the instance has been given, as JSON."""
    lock: threading.RLock = field(default_factory=threading.RLock)


class ModelRun(SteppingWorld[ModelScene]):
    """A run of a user's model.

    Any thread may call it. Calls hold a lock, and actions are logged in the order that they get it.
    """

    def __init__(self, scene: ModelScene, context: Context) -> None:
        super().__init__(scene)
        self._context, self.threads = context, context.thread_count
        self._code, self._shared = context.codes[scene.model.name], _SharedInstance()
        self._actions, self._generation = list(map(sorted_json, scene.model.actions)), 0
        with self.instance():  # so that a model which cannot start fails here
            pass

    @property
    def generation(self) -> int:
        """The number of steps taken."""
        return self._generation

    def as_scene(self) -> ModelScene:
        """Return a scene that replays to the present state."""
        with self._shared.lock:
            return super().as_scene()

    def _logged_keys(self) -> dict[str, Any]:
        model = replace(self.scene.model, actions=tuple(map(json.loads, self._actions)))
        return {"model": model, "commands": command_log.merge([Command(self.generation)])}

    @contextmanager
    def instance(self) -> Iterator[Instance]:
        """Yield the model at this run's generation, and keep other threads from it meanwhile."""
        with self._shared.lock:
            yield self._advance_to(self.generation, self._actions, None)

    def _advance_to(self, stop: int, actions: list[str], progress: Progress | None) -> Instance:
        """Step the shared instance to generation `stop`, replaying from the start if need be.

        `progress` hears only of steps past this run's generation, and not of those that catch up.
        """
        shared, instance = self._shared, self._shared.instance
        done = instance.generation if instance else 0
        diverged = shared.actions is not actions and shared.actions[:done] != actions[:done]
        if instance is None or done > stop or diverged:
            instance = Instance(self.scene, self._code)
        shared.instance, shared.actions = None, actions  # a failed step leaves no instance
        reported, next_beat = max(instance.generation, self.generation), 0.0
        for now in range(instance.generation, stop):
            instance.step(actions[now] if now < len(actions) else NO_ACTION)
            if time.monotonic() > next_beat or now + 1 == stop:
                next_beat = time.monotonic() + _SECONDS_BETWEEN_BEATS
                heartbeat.note_step(now + 1)
                heartbeat.beat()
                if progress and now >= reported:
                    progress(now + 1 - reported)
                    reported = now + 1
        shared.instance = instance
        return instance

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Take some steps. If this is interrupted, the run stays as it was before."""
        with self._shared.lock:
            command_log.check_steps(self.generation, generations)
            began = time.perf_counter()
            self._advance_to(self.generation + generations, self._actions, progress)
            self._generation += generations
            self.step_seconds += time.perf_counter() - began

    def act(self, action: Any) -> None:
        """Take a step with this action, in place of any that the scene had logged for later."""
        with error_context("action"):
            text = sorted_json(action)
        with self._shared.lock:
            actions, now = self._actions, self.generation
            if len(actions) != now:
                actions = actions[:now] + [NO_ACTION] * (now - len(actions))
            try:
                actions.append(text)
                self._advance_to(now + 1, actions, None)
            except BaseException:
                del actions[now:]
                raise
            self._actions, self._has_departed, self._generation = actions, True, now + 1

    def fork(self, scene: ModelScene | None = None) -> Self:
        """Return an independent run in the same state."""
        with self._shared.lock:
            other = super().fork(scene)
            other._actions = self._actions.copy()
            return other

    def discard_instance(self) -> None:
        """Replay to the present state on a new object of the model, when one is next needed."""
        self._shared = _SharedInstance()

    def start_another(self, scene: ModelScene) -> Self:
        """Return a run at the start of another scene, with the same code."""
        return type(self)(scene, self._context)

    @property
    def measures(self) -> Measures:
        """What the model's `measures()` gives now."""
        with self.instance() as instance:
            return instance.measures()

    @property
    def tolerances(self) -> Tolerances | None:
        """The loosest tolerances that the models of its scene declare."""
        return declarations.tolerances(self.scene, self._context)

    @property
    def hash(self) -> str:
        """The hash of the state, the streams, the measures and the log."""
        with self.instance() as instance:
            return instance.hashes()[0]

    def record(self) -> Record:
        """Return the hashes of the present state, with the measures and the model's version."""
        with self.instance() as instance:
            scene, measures = self.as_scene(), instance.measures()
            tolerances = declarations.tolerances(scene, self._context)
            versions = declarations.versions(scene, self._context)
            sealed, log_hash = instance.sealed, instance.log_hash
            outcome = make_outcome(scene, versions, tolerances, sealed, log_hash, measures)
            outcome = replace(outcome, seeds=instance.streams.seeds)
            return Record(VERSION, self.generation, *instance.hashes(), outcome=outcome)

    def describe(self) -> str:
        """Return the model's name and the generation, for `repr`."""
        return f"of {self.scene.model.name}, generation {self.generation}"

    def ending(self) -> Ending:
        """Return the present hashes and measures."""
        with self.instance() as end:
            return Ending(end.hashes()[0], end.log_hash, end.sealed, end.measures())

    def details(self) -> dict[str, Any]:
        """Return the decision log's entry for the last step."""
        with self.instance() as instance:
            return {
                "generation": instance.generation,
                "action": json.loads(instance.action),
                "decision": canonical.to_json_types(instance.decision),
                "measures": instance.measures(),
                "log_hash": instance.log_hash,
                "hash": instance.hashes()[0],
            }

    def audited_parts(self, is_last: bool) -> dict[str, Any]:
        """Return what an audit compares: state, decision, measures, draws, and the last picture."""
        with self.instance() as instance:
            instance.hashes()  # for its message, if the state cannot be hashed
            has_picture = is_last and hasattr(instance.model, "picture")
            return {
                "state": instance.state(),
                "decision": instance.decision,
                "measures": instance.measures(),
                "draws": {name: taken for name, (_, taken) in instance.streams.state().items()},
                "picture": instance.picture() if has_picture else None,
            }

    def log(self) -> Iterator[dict[str, Any]]:
        """Yield an entry for each step so far. Entries are not kept, so this replays the run."""
        run = self.start_another(self.as_scene())
        for _ in range(self.generation):
            run.step(1)
            yield run.details()
