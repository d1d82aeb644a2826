"""Replaying a stranger's scene, and comparing what they claim of it."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.setup import land_of
from samebits.base.errors import InputError, located, unknown
from samebits.base.version import VERSION
from samebits.models import model_run
from samebits.models.discovery import Code, Library
from samebits.models.model_run import Run
from samebits.models.normalise import all_used
from samebits.scenes import parsing, tolerances
from samebits.scenes.key_types import plain
from samebits.scenes.keys import Scene
from samebits.scenes.resolve import resolve
from samebits.scenes.stepping import world as subjects
from samebits.scenes.stepping.world import Subject
from samebits.sweeps import tables
from samebits.sweeps.sweep_run import Swept

_NOT_RESULTS = ("backend", "step_seconds", "version")
_EXACT_ONLY = ("hash", "cells_hash", "log_hash")
_SUBSTANCE = {*_EXACT_ONLY, "population", "measures", "lost", "decision", "arms"}
_FIRST = ("models", "config", "seed", "seeds", "measures", "population", "action", "decision")
"""A wrong model or scene explains a wrong measure, and that says more than a wrong hash."""


class Limits(msgspec.Struct, frozen=True):
    """For one request. `steps` is over all its runs."""

    bytes: int
    steps: int
    cells: int
    seconds: float
    memory: int


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    scene: dict[str, Any] | str
    claim: dict[str, Any] | list[dict[str, Any]] | None = None


class _RefusedError(InputError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def grade(codes: dict[str, Code], body: str, within: Limits) -> tuple[int, dict[str, Any]]:
    """The HTTP status and the answer. It limits the memory of this process for good."""
    library = Library(None, codes)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (within.memory, within.memory))
    try:
        try:
            request = msgspec.json.decode(body, type=_Request)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(
                f'the body must be JSON with a "scene" and a "claim": {error}'
            ) from None
        with located("scene"):
            scene = _admitted(request.scene, library, within)
        claims = request.claim if isinstance(request.claim, list) else [request.claim or {}]
        if record := scene.record:
            hashes = {key: getattr(record, key) for key in ("generation", "hash", "cells_hash")}
            claims.append(hashes | (asdict(record.outcome) if record.outcome else {}))
        return 200, _graded(scene, [claim for claim in claims if claim], library)
    except InputError as error:
        return getattr(error, "status", 400), {"error": str(error)}


def _admitted(written: dict[str, Any] | str, library: Library, limits: Limits) -> Scene:
    if isinstance(written, str):
        scene = parsing.from_text(written.encode(), json=False)
    else:
        scene = parsing.from_data(written)
    scene = all_used(resolve(scene, None))
    try:
        library.codes(scene.model_names)
    except InputError as error:
        raise _RefusedError(403, str(error)) from None
    if any(model.inputs or model.environment for model in scene.models):
        raise _RefusedError(
            403, "the grader gives a model no `inputs` or `environment`: keep its data in models/"
        )
    # Even a run of no steps costs one.
    steps = scene.total_steps + (scene.sweep.runs if scene.sweep else 0)
    if steps > limits.steps:
        raise _RefusedError(413, f"it takes {steps:,} steps, and the limit is {limits.steps:,}")
    for own in scene.sweep.arms if scene.sweep else [scene]:
        if own.tiling and (own.tiling.cells or land_of(own).count) > limits.cells:
            raise _RefusedError(413, f"it has more cells than the limit of {limits.cells:,}")
    return scene


def _graded(scene: Scene, claims: list[dict[str, Any]], library: Library) -> dict[str, Any]:
    end = scene.generation + scene.steps
    points = sorted(((_generation(c, scene), c) for c in claims), key=lambda pair: pair[0])
    world = subjects.start(scene, Hardware(1), library)
    within, mismatch = subjects.tolerances(world), None
    skipped = {*_NOT_RESULTS, *(_EXACT_ONLY if within is not None else ())}
    checked = {key for claim in claims for key, value in claim.items() if value != {}} - skipped
    valid = sorted(_SUBSTANCE - skipped - ({"population", "lost"} if scene.model else set()))
    if not (
        checked.intersection(valid)
        or scene.claims.measures
        or plain(scene.claims).keys() - {"measures"}
    ):
        raise InputError(f"claim: there is nothing in it to check. Valid: {', '.join(valid)}")
    for generation, claim in points:
        if generation < end:
            world.step(generation - world.generation)
        elif world.generation < end or (scene.sweep and claim is points[0][1]):
            world.replay(scene)
        compared = {key: value for key, value in claim.items() if key not in skipped}
        with located("claim"):
            mismatch = next(_mismatches(compared, _facts(world, compared), within), None)
        if mismatch:
            mismatch = {"generation": generation, **mismatch}
            break
    else:
        if not points or points[-1][0] < end:
            world.replay(scene)
        if faults := subjects.faults(scene, world):
            mismatch = {"generation": end, "field": "scene", "fault": faults[0]}
    result = subjects.result(world)
    sealed = result.get("decisions") == "sealed"
    return {
        "verdict": "mismatch" if mismatch else "sealed" if sealed else "match",
        **({"mismatch": mismatch} if mismatch else {}),
        "unchecked": sorted({key for claim in claims for key in claim} & skipped),
        "versions": {"samebits": VERSION, "models": result.get("models", {})},
        "result": result,
    }


def _generation(claim: dict[str, Any], scene: Scene) -> int:
    end = scene.generation + scene.steps
    first, generation = end if scene.sweep else scene.generation, claim.get("generation", end)
    if type(generation) is not int or not first <= generation <= end:
        raise InputError(f"claim.generation: the scene goes from {first} to {end}")
    return generation


def _facts(world: Subject, claim: Mapping[str, Any]) -> dict[str, Any]:
    facts: dict[str, Any] = {"population": world.measures.get("population", 0)}
    if isinstance(world, Run):
        with world.instance() as instance:
            facts |= model_run.entry_of(instance)
    if isinstance(world, Swept):
        facts |= tables.arms_as_data(world)
    # A claim for each step would otherwise hash a long scene each time.
    return facts if claim.keys() <= facts.keys() else facts | subjects.result(world)


def _mismatches(
    claim: Mapping[str, Any], facts: Mapping[str, Any], within: tolerances.Tolerances | None
) -> Iterator[dict[str, Any]]:
    if strays := [key for key in claim if key not in facts]:
        raise unknown("key", strays[0], facts)
    for key in dict.fromkeys([*(key for key in _FIRST if key in claim), *claim]):
        yield from _unlike(key, claim[key], facts[key], within)


def _unlike(
    field: str, claimed: Any, replayed: Any, within: tolerances.Tolerances | None
) -> Iterator[dict[str, Any]]:
    """A claim may leave out keys, except of an action or a decision."""
    partial, same = not field.startswith(("action", "decision")), claimed == replayed
    if isinstance(claimed, dict) and isinstance(replayed, dict):
        for key in claimed if partial else claimed | replayed:
            if within is None or not (partial and key in _EXACT_ONLY):
                pair = claimed.get(key, "absent"), replayed.get(key, "absent")
                yield from _unlike(f"{field}.{key}", *pair, within)
        return
    if isinstance(claimed, list) and isinstance(replayed, list) and len(claimed) == len(replayed):
        for i, pair in enumerate(zip(claimed, replayed, strict=True)):
            yield from _unlike(f"{field}[{i}]", *pair, within)
        return
    numbers = all(type(n) in (int, float) and abs(n) < 1e308 for n in (claimed, replayed))
    if numbers and ("measures." in field or isinstance(replayed, float)):
        same = tolerances.close(field.partition("measures.")[2], replayed, claimed, within)
    elif field.endswith("hash") and isinstance(claimed, str):
        same = claimed.strip().lower() == replayed
    if not same:
        yield {"field": field, "claimed": claimed, "replayed": replayed}
