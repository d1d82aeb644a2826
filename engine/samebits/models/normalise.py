"""A scene with a [model], in its one spelling. Nothing here looks at the model's code."""

import json
import math
import re
import sys
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from samebits.automata.scene.automaton_keys import Command
from samebits.automata.scene.claim_keys import Claims
from samebits.base.errors import InputError, located
from samebits.models.keys import Model
from samebits.scenes.key_types import plain
from samebits.scenes.keys import Scene

_LARGEST = sys.float_info.max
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
    claims = only_measures(scene.claims)
    with located("model"):
        return replace(scene, model=_model(scene.model), claims=claims)


def only_measures(claims: Claims) -> Claims:
    """The claims of a model or a sweep. JSON has no infinity, so a range ends at the last float."""
    if strays := [key for key in plain(claims) if key != "measures"]:
        raise InputError(f"claims: a model or a sweep has no {strays[0]}. Valid: measures")
    measures = dict(claims.measures or {})
    for name, claimed in measures.items():
        ends = claimed if isinstance(claimed, tuple) else (claimed,)
        if any(end != end for end in ends) or all(abs(end) == math.inf for end in ends):
            raise InputError(
                f"claims.measures.{name}: a measure is finite, so claim a finite number, "
                "or a range with at least one finite end"
            )
        if isinstance(claimed, tuple):
            measures[name] = max(claimed[0], -_LARGEST), min(claimed[1], _LARGEST)
    return replace(claims, measures=measures) if measures else claims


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
    with located("inputs"):
        inputs = tuple(sorted(set(map(_input, model.inputs))))
    environment = tuple(sorted({name.strip() for name in model.environment}))
    if strays := [name for name in environment if not re.fullmatch(r"[^\s=$\0]+", name)]:
        raise InputError(
            f'environment: give a variable\'s name alone, as in "SCALE", not {strays[0]!r}'
        )
    name = model_name(model.name)
    return Model(name, parameters or None, seeds or None, actions, inputs, environment)


def _input(written: str) -> str:
    path = written.strip().replace("\\", "/")
    if not path or "\0" in path or path.startswith(("~", "scene:")):
        raise InputError(f'{written!r} is not a path from the book\'s root, such as "data/*.csv"')
    return PurePosixPath(path).as_posix()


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
