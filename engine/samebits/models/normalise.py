"""Normalising a scene with a [model]. Nothing here looks at the model's code."""

import json
import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.models.keys import Model, ModelScene
from samebits.scenes.serialise import sorted_json

_NAME = re.compile(r"[^\W\d][\w-]*(\.\w+)*(:\w+)?")


def normalise_scene(scene: ModelScene) -> ModelScene:
    """Return the scene with the keys of its [model] checked and sorted."""
    if scene.generation:
        raise InputError("generation is for automata, and this scene has a [model]")
    with error_context("model"):
        return replace(scene, model=_normalise_model(scene.model))


def model_name(written: str) -> str:
    """Return a model's name without the spaces around it. A path is refused."""
    if not _NAME.fullmatch(name := written.strip()):
        raise InputError(
            f"{name[:100]!r} is not the name of a model, which is never a path. "
            'Valid: "file:Class" for models/file.py, or the name of an entry point'
        )
    return name


def _normalise_model(model: Model) -> Model:
    with error_context("parameters"):
        parameters = json.loads(sorted_json(model.parameters))
    with error_context("actions"):
        actions = tuple(json.loads(sorted_json(model.actions)))
    seeds = dict(sorted((model.seeds or {}).items()))
    with error_context("inputs"):
        inputs = tuple(sorted(set(map(_normalise_input, model.inputs))))
    environment = tuple(sorted({name.strip() for name in model.environment}))
    for name in environment:
        if not re.fullmatch(r"[^\s=$\0]+", name):
            raise InputError(f'environment: give only a variable\'s name, as "SCALE", not {name!r}')
    name = model_name(model.name)
    return Model(name, parameters or None, seeds or None, actions, inputs, environment)


def _normalise_input(written: str) -> str:
    path = written.strip().replace("\\", "/")
    if not path or "\0" in path or path.startswith(("~", "scene:")):
        raise InputError(f'{written!r} is not a path from the book\'s root, such as "data/*.csv"')
    return PurePosixPath(path).as_posix()


def check_actions_used(scene: ModelScene) -> None:
    """Refuse a scene that has actions which no step would take."""
    steps = scene.steps + scene.shown_steps
    if (count := len(scene.model.actions)) > steps:
        problem = f"model.actions has {count} actions, and the scene runs {steps} steps"
        raise InputError(f"{problem}. Add [[commands]] with step = {count - steps}")
