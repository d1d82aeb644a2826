"""Replaying a stranger's scene, and comparing what they claim of it."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict

from samebits.base.errors import InputError, error_context, unknown_name
from samebits.base.version import VERSION
from samebits.scenes import checks, parsing, registry, scene_files, tolerances
from samebits.scenes.context import Code, Context
from samebits.scenes.key_types import plain
from samebits.scenes.keys import Record, Scene
from samebits.scenes.world import World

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
        with error_context("scene"):
            written = request.scene
            keys = parsing.decoded(written.encode(), False) if isinstance(written, str) else written
            scene, record = scene_files.from_keys(keys, None)
            context = _admit(scene, codes, within)
        claims = request.claim if isinstance(request.claim, list) else [request.claim or {}]
        if record:
            hashes = {key: getattr(record, key) for key in ("generation", "hash", "cells_hash")}
            claims.append(hashes | (asdict(record.outcome) if record.outcome else {}))
        return 200, _grade_claims(scene, record, list(filter(None, claims)), context)
    except InputError as error:
        return getattr(error, "status", 400), {"error": str(error)}


def _admit(scene: Scene, codes: dict[str, Code], limits: Limits) -> Context:
    """The context in which to replay a scene, unless it is past what the grader allows."""
    source = registry.table_source(scene)
    for name in source.code_names(scene):
        if name not in codes:
            valid = ", ".join(codes) or "none"
            raise _RefusedError(403, f"the model {name!r} is not listed. Valid: {valid}")
    if source.inputs(scene) or source.environment(scene):
        raise _RefusedError(
            403, "the grader gives a model no `inputs` or `environment`: keep its data in models/"
        )
    source = registry.source_of(scene)
    steps = scene.total_steps + source.count_runs(scene)  # even a run of no steps costs one
    if steps > limits.steps:
        raise _RefusedError(413, f"it takes {steps:,} steps, and the limit is {limits.steps:,}")
    if source.count_cells(scene) > limits.cells:
        raise _RefusedError(413, f"it has more cells than the limit of {limits.cells:,}")
    return Context(
        "cpu", 1, {name: codes[name] for name in registry.table_source(scene).code_names(scene)}
    )


def _grade_claims(
    scene: Scene, record: Record | None, claims: list[dict[str, Any]], context: Context
) -> dict[str, Any]:
    world = registry.source_of(scene).start(scene, context)
    points = sorted(((_generation(c, world), c) for c in claims), key=lambda pair: pair[0])
    within, mismatch = world.tolerances, None
    skipped = {*_NOT_RESULTS, *(_EXACT_ONLY if within is not None else ())}
    checked = {key for claim in claims for key, value in claim.items() if value != {}} - skipped
    valid = sorted(_SUBSTANCE - skipped - ({"population", "lost"} if context.codes else set()))
    if not (
        checked.intersection(valid)
        or scene.claims.measures
        or plain(scene.claims).keys() - {"measures"}
    ):
        raise InputError(f"claim: there is nothing in it to check. Valid: {', '.join(valid)}")
    for generation, claim in points:
        world.step(generation - world.generation)
        compared = {key: value for key, value in claim.items() if key not in skipped}
        with error_context("claim"):
            mismatch = next(_mismatches(compared, _facts(world, compared), within), None)
        if mismatch:
            mismatch = {"generation": generation, **mismatch}
            break
    else:
        if errors := checks.replay_and_compare(world, record):
            mismatch = {"generation": world.generation, "field": "scene", "fault": errors[0]}
    result = world.summary()
    sealed = result.get("decisions") == "sealed"
    return {
        "verdict": "mismatch" if mismatch else "sealed" if sealed else "match",
        **({"mismatch": mismatch} if mismatch else {}),
        "unchecked": sorted({key for claim in claims for key in claim} & skipped),
        "versions": {"samebits": VERSION, "models": result.get("models", {})},
        "result": result,
    }


def _generation(claim: dict[str, Any], world: World[Any]) -> int:
    first, end = world.generation, world.scene.last_generation
    generation = claim.get("generation", end)
    if type(generation) is not int or not first <= generation <= end:
        raise InputError(f"claim.generation: the scene goes from {first} to {end}")
    return generation


def _facts(world: World[Any], claim: Mapping[str, Any]) -> dict[str, Any]:
    facts = {"population": world.measures.get("population", 0), **world.details()}
    # A claim for each step would otherwise hash a long scene each time.
    return facts if claim.keys() <= facts.keys() else facts | world.summary()


def _mismatches(
    claim: Mapping[str, Any], facts: Mapping[str, Any], within: tolerances.Tolerances | None
) -> Iterator[dict[str, Any]]:
    if strays := [key for key in claim if key not in facts]:
        raise unknown_name("key", strays[0], facts)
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
        same = tolerances.is_close(field.partition("measures.")[2], replayed, claimed, within)
    elif field.endswith("hash") and isinstance(claimed, str):
        same = claimed.strip().lower() == replayed
    if not same:
        yield {"field": field, "claimed": claimed, "replayed": replayed}
