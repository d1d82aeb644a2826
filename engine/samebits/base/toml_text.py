"""Writing TOML as a person would: a header for each outer table, and all within it inline.

tomli-w would give each inner table a header, and each item of a list a line.
"""

import re
from collections.abc import Mapping
from typing import Any

lazy import tomli_w

from samebits.base.errors import InputError, error_context

_WIDTH = 100


def as_toml(keys: Mapping[str, Any]) -> str:
    """A whole file. Raises InputError for a None, which TOML cannot hold."""
    plain, sections = list[str](), list[list[str]]()
    for key, value in keys.items():
        is_list = isinstance(value, list | tuple)
        tables = value if is_list else [value]
        if not (tables and all(isinstance(table, Mapping) for table in tables)):
            plain.append(key_line(key, value))
            continue
        header = f"[[{as_key(key)}]]" if is_list else f"[{as_key(key)}]"
        with error_context(key):
            sections += ([header, *(key_line(*item) for item in each.items())] for each in tables)
    return "\n".join("\n".join(lines) + "\n" for lines in (plain, *sections) if lines)


def key_line(key: str, value: Any) -> str:
    """`key = value`. A list that is too long for a line is spread over several."""
    with error_context(key):
        line = f"{as_key(key)} = {_inline(value)}"
    if len(line) <= _WIDTH or not isinstance(value, list | tuple):
        return line
    rows = [""]
    for item in value:
        text = f" {_inline(item)},"
        if rows[-1] and (isinstance(item, str) or len(rows[-1] + text) + 3 > _WIDTH):
            rows.append("")
        rows[-1] += text
    return "\n   ".join([f"{as_key(key)} = [", *rows]) + "\n]"


def as_key(key: str) -> str:
    """A key, in quotes if it needs them."""
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)


def _inline(value: Any) -> str:
    if value is None:
        raise InputError("TOML has no way to write None. Save this scene as .json")
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{as_key(key)} = {_inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
