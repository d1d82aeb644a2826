"""An audit's runs, as its workers carry them out."""

import inspect
import sys
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from samebits.audit import determinism_lint as suspects
from samebits.audit import perturbations
from samebits.audit.determinism_lint import Suspect
from samebits.automata.runtime.hardware import choose_hardware
from samebits.automata.runtime.simulation import Simulation
from samebits.base import heartbeat
from samebits.base.errors import InputError
from samebits.exact import canonical
from samebits.models import importing, loading
from samebits.models.discovery import Code, Library
from samebits.models.keys import Measures
from samebits.models.model_run import Run, tolerances
from samebits.sandbox import worker_main
from samebits.scenes.keys import Scene
from samebits.scenes.stepping import world as subjects
from samebits.scenes.tolerances import Tolerances, loosest

_MOST_ELEMENTS = 100_000
_SHOWN = 60


class Trace(msgspec.Struct):
    """A digest for each step of each scene, from 0 on and up to any failure."""

    digests: list[str] = []
    measures: list[Measures] = []
    """Only of a model with tolerances."""
    tolerances: Tolerances | None = None
    failure: str | None = None
    fields: dict[str, tuple[str, str]] = {}
    """At the step that was asked for, the digest and the text of each innermost part."""
    suspects: list[Suspect] = []


def trace(
    codes: dict[str, Code],
    scenes: list[Scene],
    before: int | None = None,
    perturbation: str | None = None,
    detail: int | None = None,
) -> Trace:
    """Run the scenes, each after a run whose seed is `before` more. Stop at digest `detail`."""
    found, library = Trace(), Library(None, codes)
    if perturbation:
        {"clock": perturbations.move_clock, "libm": perturbations.nudge_libm}[perturbation]()
    try:
        kept = dict(_kept(library, scenes))
        found.tolerances = loosest(tolerances(scene, library) for scene in scenes)
        for scene in scenes:
            if before is not None:
                _follow(replace(scene, seed=scene.seed + before), library, Trace(), None)
            if detail is None or len(found.digests) <= detail:
                _follow(scene, library, found, detail)
        for (model, name), digest in _kept(library, scenes):
            if kept.get((model, name)) != digest:
                place = suspects.line_of(library.code(model), name.rpartition(".")[2])
                found.suspects.append(Suspect("kept", place, name))
    except InputError as error:
        found.failure = str(error)
    for read in worker_main.recorder.undeclared if worker_main.recorder else ():
        found.suspects.append(Suspect("file", read.place, read.subject))
    return found


def _follow(scene: Scene, library: Library, found: Trace, detail: int | None) -> None:
    world = subjects.start(scene, choose_hardware("cpu"), library)
    assert isinstance(world, Simulation | Run)
    within = subjects.tolerances(world)
    for step in range(scene.steps + 1):
        world.step(min(step, 1))
        heartbeat.beat()
        parts = _parts(world, step == scene.steps)
        found.digests.append(canonical.state_hash(parts))
        if within is not None:
            found.measures.append(world.measures)
        if len(found.digests) - 1 == detail:
            found.fields = dict(pair for key in parts for pair in _fields(parts[key], key))
            return


def _parts(world: Simulation | Run, last: bool) -> dict[str, Any]:
    if isinstance(world, Simulation):
        return {"cells": world.state.essence, "hash": world.hash}
    with world.instance() as instance:
        instance.hashes()  # for its message, if the state cannot be hashed
        return {
            "state": instance.state(),
            "decision": instance.decision,
            "measures": instance.measures(),
            "draws": {name: taken for name, (_, taken) in instance.streams.state().items()},
            "picture": instance.picture() if last and hasattr(instance.model, "picture") else None,
        }


def _fields(value: Any, path: str) -> Iterator[tuple[str, tuple[str, str]]]:
    for place, leaf in canonical.leaves(value, path):
        if isinstance(leaf, np.ndarray) and 0 < leaf.size <= _MOST_ELEMENTS:
            yield from _fields(leaf.tolist(), place)
        else:
            yield place, (canonical.state_hash(leaf), repr(leaf)[:_SHOWN])


def _kept(library: Library, scenes: list[Scene]) -> Iterator[tuple[tuple[str, str], str]]:
    """Digests of what the model's modules, classes and default arguments hold."""
    for code in library.codes(name for scene in scenes for name in scene.model_names).values():
        loading.class_of(code)
        package = importing.package_of(code)
        for key, module in list(sys.modules.items()):
            for name, value in _held(module, "", key) if key.split(".")[0] == package else ():
                for form in (value, getattr(value, "__dict__", None)):
                    try:
                        yield (code.name, name), canonical.state_hash(form)
                        break
                    except InputError:
                        continue


def _held(owner: Any, prefix: str, module: str) -> Iterator[tuple[str, Any]]:
    for name, value in list(vars(owner).items()):
        if inspect.isfunction(value):
            yield prefix + name, (value.__defaults__, value.__kwdefaults__)
        elif inspect.isclass(value):
            if value.__module__ == module and not prefix:
                yield from _held(value, f"{name}.", module)
        elif not (name.startswith("__") or inspect.ismodule(value) or callable(value)):
            yield prefix + name, value
