"""Normalising a scene with a [model]. Nothing here looks at the model's code."""

import json
import math
import re

from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.models.keys import Model, ModelScene
from samebits.scenes.reading.declared_inputs import normalise_declarations
from samebits.scenes.serialise import sorted_json

_NAME = re.compile(r"[^\W\d][\w-]*(\.\w+)*(:\w+)?")


def normalise_scene(scene: ModelScene) -> ModelScene:
    """Return the scene with the keys of its [model] checked and sorted."""
    if scene.generation:
        raise InputError("generation is for automata, and this scene has a [model]")
    if (ends := scene.figure.range) and not 0 < ends[1] - ends[0] < math.inf:
        problem = f"give [least, most], both finite, not {list(ends)}"
        raise InputError(f"figure.range: {problem}. A colour map such as RdBu_r runs backwards")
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
    with error_context("actions"):
        actions = tuple(json.loads(sorted_json(model.actions)))
    seeds = dict(sorted((model.seeds or {}).items())) or None
    model = normalise_declarations(model)
    return replace(model, name=model_name(model.name), seeds=seeds, actions=actions)


def check_actions_used(scene: ModelScene) -> None:
    """Refuse a scene that has actions which no step would take."""
    steps = scene.steps + scene.shown_steps
    if (count := len(scene.model.actions)) > steps:
        problem = f"model.actions has {count} actions, and the scene runs {steps} steps"
        raise InputError(f"{problem}. Add [[commands]] with step = {count - steps}")
