"""The JSON Schema of scenes, with the docstrings of their keys as its descriptions."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec

from samebits.scenes import keys, registry
from samebits.scenes.key_types import Table

_EXTENDED = (keys.Scene, keys.Figure, keys.Claims, keys.Command)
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
    text = json.dumps(components)
    for base in _EXTENDED:
        for table in _subclasses(base):
            text = text.replace(f'/{table.__name__}"', f'/{base.__name__}"')
    components = json.loads(text)
    for base in _EXTENDED:
        for table in _subclasses(base):
            added = components.pop(table.__name__, {}).get("properties", {})
            components[base.__name__]["properties"] |= added
    record: dict[str, Any] = {
        "anyOf": [{"type": "null"}, {"$ref": "#/$defs/Record"}],
        "default": None,
    }
    record["description"] = "What a saved scene reached."
    components["Scene"]["properties"]["record"] = record
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "$ref": "#/$defs/Scene", "$defs": components}


def _subclasses(base: type[Any]) -> Iterator[Any]:
    for table in base.__subclasses__():
        yield table
        yield from _subclasses(table)


def _descriptions(table: Any) -> Iterator[tuple[str, str]]:
    """Each key of a table with the text that follows it in the source code."""
    for owner in reversed([base for base in table.__mro__ if issubclass(base, Table)]):
        definition: Any = ast.parse(inspect.getsource(owner)).body[0]
        for statement, following in pairwise(definition.body):
            match statement, following:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    yield from [(key, text)] * (key in table.__struct_fields__)
