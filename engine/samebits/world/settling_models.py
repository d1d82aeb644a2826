"""A scene with a [model], in its one spelling. Nothing here looks at the model's code."""

import json
import math
import re
from typing import Any

from msgspec.structs import replace

from samebits.errors import InputError, located
from samebits.world.scene import Scene
from samebits.world.scene_automata import Command
from samebits.world.scene_claims import Claims
from samebits.world.scene_models import Model
from samebits.world.scene_types import plain

_NAME = re.compile(r"[^\W\d][\w-]*(\.\w+)*(:\w+)?")
_OF_AUTOMATA = ("generation", "preset", "tiling", "automata", "script", "reseed")
_OF_CELLS = ("crop", "window", "colour", "outline", "trail", "ants", "highlight")


def settle_model(scene: Scene) -> Scene:
    assert scene.model is not None
    given = plain(replace(scene, model=None))
    strays = [key for key in _OF_AUTOMATA if key in given]
    strays += [f"figure.{key}" for key in _OF_CELLS if key in given.get("figure", ())]
    if strays:
        raise InputError(f"{strays[0]} is for automata, and this scene has a [model]")
    if any(command != Command(command.step) for command in scene.commands):
        raise InputError("commands: a model takes only `step`. Its actions go in model.actions")
    only_measures(scene.claims)
    with located("model"):
        return replace(scene, model=_model(scene.model))


def only_measures(claims: Claims) -> None:
    if strays := [key for key in plain(claims) if key != "measures"]:
        raise InputError(f"claims: a model or a sweep has no {strays[0]}. Valid: measures")
    for name, claimed in (claims.measures or {}).items():
        ends = claimed if isinstance(claimed, tuple) else (claimed,)
        if not any(abs(end) < math.inf for end in ends):
            raise InputError(
                f"claims.measures.{name}: a measure is finite, so claim a finite number, "
                "or a range with at least one finite end"
            )


def model_name(written: str) -> str:
    if not _NAME.fullmatch(name := written.strip()):
        raise InputError(
            f"{name[:100]!r} is not the name of a model, which is never a path. "
            'Valid: "file:Class" for models/file.py, or the name of an entry point'
        )
    return name


def _model(model: Model) -> Model:
    with located("parameters"):
        parameters = json.loads(as_json(model.parameters))
    with located("actions"):
        actions = tuple(json.loads(as_json(model.actions)))
    seeds = dict(sorted((model.seeds or {}).items()))
    return Model(model_name(model.name), parameters or None, seeds or None, actions)


def as_json(value: Any) -> str:
    """With sorted keys, since the config hash does not tell one order from another."""
    try:
        return json.dumps(value, sort_keys=True, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        raise InputError(
            "valid values are finite numbers, text, true and false, and lists and tables of them"
        ) from None


def all_used(scene: Scene) -> Scene:
    """The scene, unless it was written with actions that no step would take."""
    steps = scene.steps + scene.shown_steps
    if scene.model and not scene.record and (count := len(scene.model.actions)) > steps:
        raise InputError(
            f"model.actions has {count} actions, and the scene runs {steps} steps. "
            f"Add [[commands]] with step = {count - steps}"
        )
    return scene
