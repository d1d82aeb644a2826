"""The JSON Schema of scenes, with the docstrings of their keys as its descriptions."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec

from samebits.scenes import keys, registry
from samebits.scenes.figure_keys import Figure
from samebits.scenes.key_types import Table

_RECORD_DESCRIPTION = "What a saved scene reached."
_EXTENDED = (keys.Scene, Figure, keys.Claims, keys.Command)
"""The tables to which sources add keys. The schema has each once, with the keys of all sources."""


def schema() -> dict[str, Any]:
    """The schema for scenes of the installed sources, in TOML and in JSON alike."""
    scene_types = dict.fromkeys(source.scene_type for source in registry.installed())
    _, components = msgspec.json.schema_components([keys.Scene, *scene_types, keys.Record])
    for table in _subclasses(Table):
        properties = components.get(table.__name__, {}).get("properties", {})
        if properties.keys() == set(table.__struct_fields__):  # else it only shares the name
            for key, description in _descriptions(table):
                properties[key]["description"] = description
    merged = [(table.__name__, base.__name__) for base in _EXTENDED for table in _subclasses(base)]
    for name, base in merged:
        components[base]["properties"] |= components.pop(name, {}).get("properties", {})
    record = {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Record"}], "default": None}
    components["Scene"]["properties"]["record"] = record | {"description": _RECORD_DESCRIPTION}
    text = json.dumps(components)
    for name, base in merged:
        text = text.replace(f'/{name}"', f'/{base}"')  # redirect each $ref
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "$ref": "#/$defs/Scene", "$defs": json.loads(text)}


def _subclasses(base: type[Any]) -> Iterator[Any]:
    for table in sorted(base.__subclasses__(), key=lambda table: table.__module__):
        yield table
        yield from _subclasses(table)


def _descriptions(table: Any) -> Iterator[tuple[str, str]]:
    """Each key of a table with the text that follows it in the source code."""
    for owner in reversed([base for base in table.__mro__ if issubclass(base, Table)]):
        definition: Any = ast.parse(inspect.getsource(owner)).body[0]
        for statement, following in pairwise(definition.body):
            match statement, following:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    if key in table.__struct_fields__:
                        yield key, text
