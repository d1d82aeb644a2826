"""Whatever a scene runs: automata, a model or a sweep. All three step, fork and give a record."""

from typing import Any

from msgspec.structs import asdict

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Simulation, panel_worlds
from samebits.base.errors import located
from samebits.models import model_run
from samebits.models.discovery import Library
from samebits.models.model_run import Run
from samebits.scenes import checks
from samebits.scenes import tolerances as scopes
from samebits.scenes.keys import Record, Scene
from samebits.sweeps.sweep_run import Swept

Subject = Simulation | Run | Swept


def start(scene: Scene, hardware: Hardware, library: Library) -> Subject:
    """It has yet to `replay` the scene."""
    if scene.sweep:
        return Swept(scene, hardware, library)
    return Run(scene, hardware, library) if scene.model else Simulation(scene, hardware)


def panel_subjects(subject: Subject) -> list[tuple[str, Simulation]] | list[tuple[str, Run]]:
    """The labels of its panels, and what each has replayed."""
    if isinstance(subject, Simulation):
        return panel_worlds(subject)
    found = []
    for i, (label, scene) in enumerate(subject.scene.panels):
        with located(f"figure.panels[{i}]"):
            found.append((label, Run(scene, subject.hardware, subject.library)))
            found[-1][1].replay(scene)
    return found


def tolerances(subject: Subject) -> scopes.Tolerances | None:
    if isinstance(subject, Simulation):
        return None
    return model_run.tolerances(subject.scene, subject.library)


def result(subject: Subject) -> dict[str, Any]:
    """What it has reached, with nothing of the clock or of the machine."""
    record = subject.record()
    hashes = {"hash": record.hash, "cells_hash": record.cells_hash}
    if record.outcome:
        return {"generation": record.generation, **hashes, **asdict(record.outcome)}
    counts = {key: count for key, count in subject.measures.items() if key != "density"}
    return {"generation": record.generation, **counts, **hashes}


def faults(scene: Scene, subject: Subject) -> list[str]:
    """How a subject that has replayed a scene falls short of its claims and its record."""
    if isinstance(subject, Simulation):
        return checks.faults(scene, subject)
    within = tolerances(subject)
    missed = _missed(scene.record, subject.record(), within) if scene.record else []
    return [*missed, *scopes.false_measures(scene.claims, subject.measures, within)]


def _missed(recorded: Record, reached: Record, within: scopes.Tolerances | None) -> list[str]:
    was, now = recorded.outcome, reached.outcome
    if was is None or now is None:
        return ["its record has no outcome"]
    series = [{name: [value] for name, value in own.measures.items()} for own in (was, now)]
    found = checks.missed(recorded, reached) if within is None else []
    if not found and (apart := scopes.first_apart(series[0], series[1], within)):
        found = [f"it is not as recorded: {apart}"]
    for key in ("decisions", "log_hash") if within is None else ("decisions",):
        if getattr(was, key) != getattr(now, key) and not found:
            found = [f"its record has other {key} than the replay gives"]
    for name, model in now.models.items() if found else ():
        then = was.models.get(name, model)
        if any(then[key] != model[key] for key in then.keys() & model.keys()):
            found.append(
                f"the files of {name} have changed since: it was at version "
                f"{then.get('version')}, and is at {model['version']}"
            )
    return found
