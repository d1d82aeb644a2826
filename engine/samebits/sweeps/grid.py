"""A sweep's arms: its scene under each combination of values."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from msgspec.structs import replace

from samebits.automata.scene import presets
from samebits.automata.scene.claim_keys import Claims
from samebits.automata.scene.normalise.scene import credited
from samebits.base.errors import InputError, located
from samebits.models.keys import Vary
from samebits.models.normalise import as_json, only_measures
from samebits.scenes import panels
from samebits.scenes.key_types import MAX_PANELS, MAX_RUNS, plain
from samebits.scenes.keys import Figure, Plot, Scene, Sweep, wordless

_OF_PLOTS = ("alt", "caption", "credit", "width", "palette", "background", "plot", "svg")


def combinations(vary: Sequence[Vary]) -> Iterator[dict[str, Any]]:
    """The keys and values of each arm. The last key changes fastest."""
    for values in product(*(each.values or () for each in vary)):
        yield dict(zip((each.key for each in vary), values, strict=True))


def described(values: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {panels.label_of(value)}" for key, value in values.items())


def settled(scene: Scene, resolve: Callable[[Scene], Scene]) -> Scene:
    """The scene with its values listed, its arms resolved, and a plot for its figure."""
    assert scene.sweep is not None
    claims = only_measures(scene.claims)
    if strays := [key for key in plain(scene.figure) if key not in _OF_PLOTS]:
        raise InputError(
            f"figure: a sweep is shown as a plot, which has no {strays[0]}. "
            f"Valid: {', '.join(_OF_PLOTS)}"
        )
    with located("sweep"):
        vary = _listed(scene.sweep)
        base = replace(scene, title="", sweep=None, claims=Claims(), figure=Figure(), record=None)
        if not any(each.key == "preset" for each in vary):
            base = presets.applied(base)
        arms = []
        for i, values in enumerate(combinations(vary)):
            with located(described(values) or "its scene"):
                arm = scene.sweep.arms[i] if scene.sweep.arms else panels.changed(base, values)
                if strays := [k for k in ("sweep", "claims", "figure", "title") if k in plain(arm)]:
                    raise InputError(f"an arm has no {strays[0]} of its own")
                arms.append(resolve(arm))
    scene, arms = credited(scene, (arm.figure.credit for arm in arms)), list(map(wordless, arms))
    assert scene.sweep is not None
    interval = scene.sweep.interval or ("bootstrap" if scene.sweep.arms else "t")
    # Format 1 spells the bootstrap, or no interval at all, by leaving the key out.
    by_t = interval == "t" and scene.sweep.replications > 1
    sweep = Sweep(vary, scene.sweep.replications, tuple(arms), "t" if by_t else None)
    figure = replace(scene.figure, plot=scene.figure.plot or Plot())
    return replace(scene, sweep=sweep, claims=claims, figure=figure)


def _listed(sweep: Sweep) -> tuple[Vary, ...]:
    vary: list[Vary] = []
    for each in sweep.vary:
        with located(key := each.key.strip()):
            values = tuple(panels.values_of(each))
            as_json(values)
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
    names = Counter(".".join(map(panels.label_of, own.values())) for own in combinations(vary))
    if len(names) < count:
        raise InputError(
            f"two arms would both be called {names.most_common(1)[0][0]}. "
            "Write each number of a key in one way, as in 1.0 beside 1.5"
        )
    return tuple(vary)
