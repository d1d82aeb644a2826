"""An audit's runs, as its workers carry them out."""

import inspect
import sys
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from samebits.audit import determinism_lint, perturbations
from samebits.audit.determinism_lint import Suspect
from samebits.base import heartbeat
from samebits.base.errors import InputError
from samebits.exact import canonical
from samebits.models import importing, loading
from samebits.sandbox import worker_main
from samebits.scenes import command_log, registry
from samebits.scenes.context import Context
from samebits.scenes.key_types import Measures
from samebits.scenes.keys import Scene
from samebits.scenes.tolerances import Tolerances

_MOST_ELEMENTS = 100_000
_SHOWN = 60


class RunLog(msgspec.Struct):
    """A digest for each step of each scene, from 0 on and up to any failure."""

    digests: list[str] = []
    measures: list[Measures] = []
    """Only of a model with tolerances."""
    tolerances: Tolerances | None = None
    failure: str | None = None
    fields: dict[str, tuple[str, str]] = {}
    """At the step that was asked for, the digest and the text of each innermost part."""
    suspects: list[Suspect] = []


def runs_of(scene: Scene, steps: int | None) -> list[tuple[str, Scene]]:
    """The named runs that an audit follows: to their ends, or for so many steps."""
    runs = registry.source_of(scene).single_runs(scene)
    if steps is None:
        return runs
    return [
        (name, replace(run, commands=command_log.split(run.commands, steps, run.command_type)[0]))
        for name, run in runs
    ]


def follow_runs(
    scene: Scene,
    context: Context,
    steps: int | None,
    detail: int | None,
    before: int | None = None,
    perturbation: str | None = None,
) -> RunLog:
    """Follow `runs_of` the scene, and stop at the digest with the index `detail`, if one is given.

    With `before`, each run comes after another whose seed is so much higher.
    """
    log = RunLog()
    if perturbation:
        {"clock": perturbations.move_clock, "libm": perturbations.nudge_libm}[perturbation]()
    try:
        globals_before = dict(_global_state(context))
        log.tolerances = registry.table_source(scene).tolerances(scene, context)
        for _, run in runs_of(scene, steps):
            if before is not None:
                _follow(replace(run, seed=run.seed + before), context, RunLog(), None)
            if detail is None or len(log.digests) <= detail:
                _follow(run, context, log, detail)
        for (model, name), digest in _global_state(context):
            if globals_before.get((model, name)) != digest:
                place = determinism_lint.line_of(context.codes[model], name.rpartition(".")[2])
                log.suspects.append(Suspect("kept", place, name))
    except InputError as error:
        log.failure = str(error)
    for read in worker_main.recorder.undeclared if worker_main.recorder else ():
        log.suspects.append(Suspect("file", read.place, read.subject))
    return log


def _follow(scene: Scene, context: Context, log: RunLog, detail: int | None) -> None:
    world = registry.source_of(scene).start(scene, context)
    has_tolerances = world.tolerances is not None
    for step in range(scene.steps + 1):
        world.step(min(step, 1))
        heartbeat.beat()
        parts = world.audited_parts(is_last=step == scene.steps)
        log.digests.append(canonical.state_hash(parts))
        if has_tolerances:
            log.measures.append(world.measures)
        if len(log.digests) - 1 == detail:
            log.fields = dict(pair for key in parts for pair in _fields(parts[key], key))
            return


def _fields(value: Any, path: str) -> Iterator[tuple[str, tuple[str, str]]]:
    for place, leaf in canonical.leaves(value, path):
        if isinstance(leaf, np.ndarray) and 0 < leaf.size <= _MOST_ELEMENTS:
            yield from _fields(leaf.tolist(), place)
        else:
            yield place, (canonical.state_hash(leaf), repr(leaf)[:_SHOWN])


def _global_state(context: Context) -> Iterator[tuple[tuple[str, str], str]]:
    """Digests of what the model's modules, classes and default arguments hold."""
    for code in context.codes.values():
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
