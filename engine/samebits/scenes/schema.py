"""The JSON Schema of scenes, with the model's docstrings as its descriptions."""

import ast
import inspect
from itertools import pairwise
from typing import Any

import msgspec

from samebits.automata.scene import automaton_keys, claim_keys
from samebits.models import keys as scene_models
from samebits.scenes import keys


def schema() -> dict[str, Any]:
    """It describes scenes in TOML and in JSON alike."""
    found = msgspec.json.schema(keys.Scene)
    for table in ast.parse(
        "".join(map(inspect.getsource, (automaton_keys, claim_keys, scene_models, keys)))
    ).body:
        if isinstance(table, ast.ClassDef) and table.name in found["$defs"]:
            for key, after in pairwise(table.body):
                match key, after:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(text)):
                        found["$defs"][table.name]["properties"][name]["description"] = text
            for base in table.bases:
                for name, about in (
                    found["$defs"].get(ast.unparse(base), {}).get("properties", {}).items()
                ):
                    found["$defs"][table.name]["properties"][name] = about
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **found}
