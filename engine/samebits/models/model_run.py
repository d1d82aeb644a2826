"""A model's run, with the log that leads to it."""

import copy
import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Progress
from samebits.automata.scene.claim_keys import Claims
from samebits.base import heartbeat
from samebits.base.errors import InputError, located, suggestion
from samebits.base.version import VERSION
from samebits.exact import canonical
from samebits.models import loading
from samebits.models.discovery import Library
from samebits.models.instance import NO_ACTION, Instance
from samebits.models.keys import Measures, Outcome
from samebits.models.normalise import as_json
from samebits.scenes import tolerances as scopes
from samebits.scenes.keys import Figure, Record, Scene, wordless
from samebits.scenes.resolve import check_generation, stepped
from samebits.scenes.scene_files import config_hash
from samebits.sweeps import grid

_SECONDS_BETWEEN_BEATS = 0.2


@dataclass
class _Shared:
    """A model need not be copyable. So forks share one, and a fork that it has left replays."""

    instance: Instance | None = None
    actions: list[str] = field(default_factory=list)
    """The log that it has been following."""
    lock: threading.RLock = field(default_factory=threading.RLock)


class Run:
    """A model at its start. `scene` replays to the present state at all times.

    Any thread may call it: calls take turns, and actions are logged in the order of their turns.
    """

    backend = "cpu"

    def __init__(self, scene: Scene, hardware: Hardware, library: Library) -> None:
        assert scene.model is not None
        self.hardware, self.library = hardware, library
        self._code, self._shared = library.code(scene.model.name), _Shared()
        figure = replace(scene.figure, panels=())  # they belong where the commands end
        self._scene = replace(scene, commands=(), claims=Claims(), figure=figure, record=None)
        self._actions, self._acted = [as_json(action) for action in scene.model.actions], False
        self.generation, self.step_seconds = 0, 0.0
        with self.instance():
            pass

    @property
    def scene(self) -> Scene:
        with self._shared.lock:
            scene = self._scene
            if self._acted and scene.model:
                actions = tuple(map(json.loads, self._actions))
                # The panels know nothing of these actions.
                figure = replace(scene.figure, panels=())
                scene = replace(scene, model=replace(scene.model, actions=actions), figure=figure)
            if later := self.generation - scene.steps:
                scene = replace(stepped(scene, later), claims=Claims())
            self._scene, self._acted = scene, False
            return scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self._scene = scene

    @contextmanager
    def instance(self) -> Iterator[Instance]:
        """The model as it is in this run's generation, which no other thread touches meanwhile."""
        with self._shared.lock:
            yield self._at(self.generation, self._actions)

    def _at(
        self, generation: int, actions: list[str], progress: Progress | None = None
    ) -> Instance:
        shared, instance = self._shared, self._shared.instance
        done = instance.generation if instance else 0
        strayed = shared.actions is not actions and shared.actions[:done] != actions[:done]
        if instance is None or done > generation or strayed:
            instance = Instance(self._scene, self._code)
        shared.instance, shared.actions = None, actions  # if a step fails, it is lost
        told, due = max(instance.generation, self.generation), 0.0
        for now in range(instance.generation, generation):
            instance.step(actions[now] if now < len(actions) else NO_ACTION)
            if time.monotonic() > due or now + 1 == generation:
                due = time.monotonic() + _SECONDS_BETWEEN_BEATS
                heartbeat.beat()
                if progress and now >= told:
                    progress(now + 1 - told)
                    told = now + 1
        shared.instance = instance
        return instance

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Run on. If this is interrupted, the run stays as it was before."""
        with self._shared.lock:
            if generations < 0:
                raise InputError(f"a world cannot step backwards, by {generations}")
            check_generation(self.generation + generations)
            began = time.perf_counter()
            self._at(self.generation + generations, self._actions, progress)
            self.generation += generations
            self.step_seconds += time.perf_counter() - began

    def act(self, action: Any) -> None:
        """Take a step with this action, in place of any that the scene had logged for later."""
        with located("action"):
            text = as_json(action)
        with self._shared.lock:
            actions, now = self._actions, self.generation
            if len(actions) != now:
                actions = actions[:now] + [NO_ACTION] * (now - len(actions))
            try:
                actions.append(text)
                self._at(now + 1, actions)
            except BaseException:
                del actions[now:]
                raise
            self._actions, self._acted, self.generation = actions, True, now + 1

    def replay(self, scene: Scene, progress: Progress | None = None) -> None:
        """Run to the end of this run's scene, after which its claims and panels apply."""
        self.step(scene.steps - self.generation, progress)
        self.scene = replace(scene, record=None)

    def fork(self) -> "Run":
        """A run that goes its own way from here."""
        with self._shared.lock:
            self._scene = self.scene
            other = copy.copy(self)
            other._actions = self._actions.copy()
            return other

    def another(self, scene: Scene) -> "Run":
        return Run(scene, self.hardware, self.library)

    @property
    def measures(self) -> Measures:
        with self.instance() as instance:
            return instance.measures()

    @property
    def hash(self) -> str:
        with self.instance() as instance:
            return instance.hashes()[0]

    def record(self) -> Record:
        with self.instance() as instance:
            outcome = outcome_of(
                self.scene, self.library, instance.sealed, instance.log_hash, instance.measures()
            )
            outcome = replace(outcome, seeds=instance.streams.seeds)
            return Record(VERSION, self.generation, *instance.hashes(), outcome=outcome)

    def log(self) -> Iterator[dict[str, Any]]:
        """An entry for each step so far. They are not kept, so this replays the run."""
        run = self.another(self.scene)
        for _ in range(self.generation):
            run.step(1)
            with run.instance() as instance:
                entry = entry_of(instance)
            yield entry


def single_runs(scene: Scene) -> list[tuple[str, Scene]]:
    """With its name, each run that a figure shows, to its last frame. Of an arm, only the first."""
    if scene.sweep:
        names = map(grid.described, grid.combinations(scene.sweep.vary))
        return list(zip(names, scene.sweep.arms, strict=True))
    animation = scene.figure.animation
    later = (animation.frames - 1) * animation.every if animation else 0
    shown = [("", scene), *((f"panel {i}", own) for i, (_, own) in enumerate(scene.panels))]
    return [(name, stepped(replace(wordless(own), figure=Figure()), later)) for name, own in shown]


def entry_of(instance: Instance) -> dict[str, Any]:
    """The decision log's entry for the last step."""
    return {
        "generation": instance.generation,
        "action": json.loads(instance.action),
        "decision": canonical.builtins(instance.decision),
        "measures": instance.measures(),
        "log_hash": instance.log_hash,
        "hash": instance.hashes()[0],
    }


def tolerances(scene: Scene, library: Library) -> scopes.Tolerances | None:
    """Those of a scene's models. None if it is exact."""
    found = []
    for code in library.codes(scene.model_names).values():
        model = loading.class_of(code)
        with loading.blamed(code, "in its tolerances"):
            found.append(loading.tolerances_of(model))
    return scopes.loosest(found)


def outcome_of(
    scene: Scene, library: Library, sealed: bool, log_hash: str, measures: Measures
) -> Outcome:
    models: dict[str, dict[str, int | str]] = {
        name: {"version": loading.class_of(code).version, **code.fingerprints}
        for name, code in library.codes(scene.model_names).items()
    }
    within = tolerances(scene, library)
    given = {name.partition(".")[0] for name in measures}
    for name in (within or {}).keys() - given - {scopes.PICTURE}:
        if near := suggestion(name, given - set(within or ())):  # else it may have no value yet
            raise InputError(f"the model has a tolerance for {name!r}, and no such measure.{near}")
    return Outcome(
        models,
        config_hash(scene),
        scene.seed,
        {},
        "exact" if within is None else "tolerance",
        "sealed" if sealed else "reproduced",
        log_hash,
        measures,
    )
