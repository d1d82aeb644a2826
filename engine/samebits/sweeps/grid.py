"""A sweep's arms. An arm is the scene under one combination of the values that vary."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.scenes import registry
from samebits.scenes.figure_keys import Plot
from samebits.scenes.key_types import MAX_PANELS, MAX_RUNS, Vary, cleared, plain
from samebits.scenes.keys import METADATA, Scene, Sweep
from samebits.scenes.reading import panels
from samebits.scenes.reading.normalise import normalise, with_run_of
from samebits.scenes.serialise import sorted_json

_OUTER_KEYS = ("sweep", "figure", *METADATA)
"""The keys that belong to the whole sweep, and to no arm."""


def sweep_of(scene: Scene) -> Sweep:
    """The [sweep] table of a scene that is known to have one."""
    assert scene.sweep is not None
    return scene.sweep


def combinations(vary: Sequence[Vary]) -> Iterator[dict[str, Any]]:
    """The keys and values of each arm. The last key changes fastest."""
    for values in product(*(each.values or () for each in vary)):
        yield dict(zip((each.key for each in vary), values, strict=True))


def describe(values: dict[str, Any]) -> str:
    """An arm's keys and values as messages give them."""
    return ", ".join(f"{key} = {panels.label_of(value)}" for key, value in values.items())


def horizontal_axis(sweep: Sweep) -> tuple[list[Any], list[str]]:
    """Where a plot puts each value of the first key; and their names, unless they are numbers."""
    values = list(sweep.vary[0].values or ()) if sweep.vary else [""]
    if all(type(value) in (int, float) for value in values):
        return values, []
    return list(range(len(values))), list(map(panels.label_of, values))


def normalise_sweep(scene: Scene, folder: Path | None) -> Scene:
    """The scene with its values listed, its arms normalised, and a plot for its figure.

    Its start and its commands become those of its first arm, since the scene as written may be
    incomplete without the varied keys. `plain` gives the keys that are not at their defaults.

    A new sweep has t intervals by default. A saved one lists its arms, and there no `interval`
    means the bootstrap, or no intervals at all if there is one replication.
    """
    if strays := [key for key in plain(scene.claims) if key != "measures"]:
        raise InputError(f"claims: a model or a sweep has no {strays[0]}. Valid: measures")
    written = sweep_of(scene)
    with error_context("sweep"):
        vary = _list_values(written)
        arms = list(_arms(scene, vary, folder))
    uses_t = written.interval == "t" or not (written.interval or written.arms)
    interval: Literal["t"] | None = "t" if uses_t and written.replications > 1 else None
    bare_arms = tuple(arm.without_metadata() for arm in arms)
    sweep = Sweep(vary, written.replications, bare_arms, interval)
    scene = replace(scene, sweep=sweep).with_figure(plot=scene.figure.plot or Plot())
    return with_run_of(scene.with_credit([arm.figure.credit for arm in arms]), bare_arms[0])


def _arms(scene: Scene, vary: Sequence[Vary], folder: Path | None) -> Iterator[Scene]:
    listed, base = sweep_of(scene).arms, cleared(scene, *_OUTER_KEYS)
    base = registry.table_source(base).expand(base, [each.key for each in vary])
    for i, values in enumerate(combinations(vary)):
        with error_context(describe(values) or "its scene"):
            arm = listed[i] if listed else panels.set_keys(base, values)
            if strays := [key for key in _OUTER_KEYS if key in plain(arm)]:
                raise InputError(f"an arm has no {strays[0]} of its own")
            yield normalise(arm, folder)


def _list_values(sweep: Sweep) -> tuple[Vary, ...]:
    """The varied keys with their values listed.

    An arm is named by its values with dots between, so (1, 5.5) and (1.5, 5) must be refused.
    """
    vary: list[Vary] = []
    for each in sweep.vary:
        with error_context(key := each.key.strip()):
            values = tuple(panels.values_of(each))
            sorted_json(values)  # which refuses what a saved scene could not hold
            if len(set(map(panels.label_of, values))) < len(values):
                raise InputError("a value is given twice")
            if any(other.key == key for other in vary):
                raise InputError("it is varied twice")
            vary.append(Vary(key, values))
    count = math.prod(len(each.values or ()) for each in vary)
    if count > MAX_PANELS or count * sweep.replications > MAX_RUNS:
        raise InputError(
            f"{count:,} arms of {sweep.replications:,} replications are past the limits of "
            f"{MAX_PANELS:,} arms and {MAX_RUNS:,} runs"
        )
    if sweep.arms and len(sweep.arms) != count:
        raise InputError(f"`vary` gives {count} arms, and {len(sweep.arms)} are listed")
    names = Counter(".".join(map(panels.label_of, arm.values())) for arm in combinations(vary))
    if len(names) < count:
        raise InputError(
            f"two arms would both be called {names.most_common(1)[0][0]}. "
            "Write each number of a key in one way, as in 1.0 beside 1.5"
        )
    return tuple(vary)
