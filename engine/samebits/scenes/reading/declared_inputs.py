"""Normalising the keys that all users' code has: `parameters`, `inputs` and `environment`."""

import json
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.base.layout import SCENE_ID_PATTERN
from samebits.scenes.content.feeds import PREFIX
from samebits.scenes.key_types import Table
from samebits.scenes.serialise import sorted_json


def normalise_declarations[AnyTable: Table](table: AnyTable) -> AnyTable:
    """A [model] or a [program] with those three keys checked and sorted."""
    keys: Any = table
    with error_context("parameters"):
        parameters = json.loads(sorted_json(keys.parameters)) or None
    with error_context("inputs"):
        inputs = tuple(sorted(set(map(_normalise_input, keys.inputs))))
    environment = _normalise_variables(keys.environment)
    return replace(table, parameters=parameters, inputs=inputs, environment=environment)


def normalise_path(written: str, example: str) -> str:
    """A path from the book's root, with forward slashes."""
    path = written.strip().replace("\\", "/")
    if not path or "\0" in path or path.startswith(("~", PREFIX)):
        raise InputError(f'{written!r} is not a path from the book\'s root, such as "{example}"')
    return PurePosixPath(path).as_posix()


def is_inside_book(path: str) -> bool:
    """Whether a path that `normalise_path` gave stays under the book's root."""
    return not Path(path).anchor and ".." not in Path(path).parts


def _normalise_input(written: str) -> str:
    if not (scene := re.fullmatch(r"\s*scene\s*:(.*)", written, re.IGNORECASE)):
        return normalise_path(written, "data/*.csv")
    if not re.fullmatch(SCENE_ID_PATTERN, name := scene[1].strip().replace("\\", "/")):
        raise InputError(f'{written!r} names no scene. Give an id, as in "scene:ising/runs"')
    return PREFIX + name


def _normalise_variables(written: Iterable[str]) -> tuple[str, ...]:
    names = tuple(sorted({name.strip() for name in written}))
    for name in names:
        if not re.fullmatch(r"[^\s=$\0]+", name):
            raise InputError(f'environment: give only a variable\'s name, as "SCALE", not {name!r}')
    return names
