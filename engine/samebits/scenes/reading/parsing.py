"""From TOML or JSON to a scene's types, with messages that name the place and the choices.

Keys may be written in any case, and with - for _. A place is the path of a key, as
`.figure.panels[0]`.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import asdict

from samebits.base.errors import InputError, check_format, unknown_name
from samebits.scenes import registry
from samebits.scenes.key_types import FORMAT, MAX_DEPTH
from samebits.scenes.keys import Record, Scene

_type_info: Callable[[type], inspect.Type] = cache(inspect.type_info)
_WORDS = {
    "`object`": "a table",
    "`array`": "a list",
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
}


def decoded(data: bytes, json: bool) -> Any:
    """Dicts and lists from the bytes of a TOML or JSON file."""
    try:
        text = data.decode("utf-8-sig")
        return _check_depth(msgspec.json.decode(text) if json else tomllib.loads(text))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        cause = f"nested more than {MAX_DEPTH} deep" if isinstance(error, RecursionError) else error
        raise InputError(f"not valid {'JSON' if json else 'TOML'}: {cause}") from None


def _check_depth(data: Any) -> Any:
    """The data, unless it is nested so deeply that later code could run out of stack."""
    level: list[Any] = [[data]]
    for _ in range(MAX_DEPTH + 1):
        contents = (each.values() if type(each) is dict else each for each in level)
        level = [item for items in contents for item in items if type(item) in (dict, list)]
        if not level:
            return data
    raise RecursionError


def from_text(data: bytes, json: bool) -> Scene:
    """The scene in the bytes of a TOML or JSON file, as it was written."""
    return from_data(decoded(data, json))


def from_data(data: Any) -> Scene:
    """The scene that dicts and lists describe, as it was written. A record is left out."""
    return with_record(data)[0]


def with_record(data: Any) -> tuple[Scene, Record | None]:
    """The scene that dicts and lists describe, and the record that a saved file has beside it."""
    try:
        return _parse_scene(data, "")
    except RecursionError:
        raise InputError("its tables are nested too deeply") from None


def _parse_scene(data: Any, place: str) -> tuple[Scene, Record | None]:
    if not isinstance(data, dict):
        return _convert(data, Scene, place), None  # which fails, and names the wrong type
    if isinstance(data.get("format"), int):
        check_format("this scene", data["format"], FORMAT)
    source = registry.source_for_tables(
        {respell_key(k) for k, value in data.items() if value is not None}
    )
    scene_type = source.scene_type
    kinds = _field_types(_type_info(scene_type)) | {"record": _type_info(Record)}
    if scene_type.table == registry.DEFAULT:  # so that [modle] is answered with "model"
        tables = {name for name in registry.names() if name not in map(respell_key, data)}
        kinds |= dict.fromkeys(sorted(tables - kinds.keys()), inspect.AnyType())
    else:
        data = _drop_default_keys(data, scene_type, place)
    respelt = _respell_table(data, kinds, place)
    record = _convert(respelt.pop("record", None), Record | None, f"{place}.record")
    source.prepare(respelt)
    return _convert(respelt, scene_type, place), record


def _drop_default_keys(data: dict[Any, Any], scene_type: type[Scene], place: str) -> Any:
    """Another source's scene without the default source's keys, which must be at their defaults."""

    def kept(table: Any, ours: inspect.Type | None, prefix: str) -> Iterator[tuple[Any, Any]]:
        for written, value in table.items():
            if (key := respell_key(written)) == "figure" and isinstance(value, dict):
                yield written, dict(kept(value, _field_types(ours).get(key), "figure."))
            elif key in _field_types(ours) or prefix + key not in (defaults := _default_keys()):
                yield written, value
            elif value != defaults[prefix + key]:
                cause = f"is for {registry.DEFAULT}, and this scene has a [{scene_type.table}]"
                raise _error_at(place, f"{prefix}{key} {cause}")

    return dict(kept(data, _type_info(scene_type), ""))


@cache
def _default_keys() -> dict[str, Any]:
    """The default of each key of the default source's scene and figure, as JSON would give it."""
    empty = registry.default().scene_type()
    keys = asdict(empty) | {f"figure.{key}": value for key, value in asdict(empty.figure).items()}
    return {key: [] if value == () else value for key, value in keys.items()}


def _field_types(table: inspect.Type | None) -> dict[str, inspect.Type]:
    fields = table.fields if isinstance(table, inspect.StructType) else ()
    return {field.name: field.type for field in fields}


def converted[Converted](data: Any, table: type[Converted]) -> Converted:
    """Dicts and lists as another kind of table, with the same tolerance of spelling as a scene."""
    found: Converted = _convert(_respell(data, _type_info(table), ""), table, "")
    return found


def _convert(data: Any, kind: Any, place: str) -> Any:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise reworded(error, place) from None


def reworded(error: msgspec.ValidationError, within: str = "") -> InputError:
    """Return msgspec's error in the words of TOML. `within` is the path of the converted value."""
    cause, _, place = str(error).replace(" | null", "").partition(" - at `$")
    cause = re.sub(r"`\w+`", lambda word: _WORDS.get(word[0], word[0]), cause)
    return _error_at(within + place.strip("`"), cause[0].lower() + cause[1:])


def _error_at(place: str, cause: object) -> InputError:
    return InputError(f"{place.lstrip('.')}: {cause}" if place else str(cause))


def _respell(value: Any, kind: inspect.Type, place: str) -> Any:
    """Return `value` with its keys and fixed words in their one spelling, and refuse unknown ones.

    `kind` is msgspec's description of the expected type. A value of the wrong type is left as it
    is, for `msgspec.convert` to report. A scene inside another is parsed here (see
    `keys._InnerScene`).
    """
    match kind, value:
        case inspect.Metadata(extra={"scene": other_types}), _:
            return value if isinstance(value, other_types) else _parse_scene(value, place)[0]
        case inspect.Metadata(type=inner), _:
            return _respell(value, inner, place)
        case inspect.UnionType(types=options), _:
            for option in options:
                value = _respell(value, option, place)
        case inspect.StructType(), dict():
            return _respell_table(value, _field_types(kind), place)
        case inspect.VarTupleType(item_type=item), [*items] if _needs_respelling(item):
            return [_respell(each, item, f"{place}[{i}]") for i, each in enumerate(items)]
        case inspect.LiteralType(values=words), str():
            if value.strip().lower() not in words:
                raise _error_at(place, unknown_name("value", value, map(str, words)))
            return value.strip().lower()
    return value


def _needs_respelling(kind: inspect.Type) -> bool:
    """Whether a list's items are tables, scenes or fixed words. Numbers may come in millions."""
    is_scene = isinstance(kind, inspect.Metadata) and kind.extra
    return bool(is_scene) or isinstance(kind, inspect.StructType | inspect.LiteralType)


def respell_key(written: object) -> str:
    """A key in its one spelling."""
    return str(written).strip().lower().replace("-", "_")


def _respell_table(table: dict[Any, Any], kinds: dict[str, inspect.Type], place: str) -> Any:
    respelt = {}
    for written, value in table.items():
        key = respell_key(written)
        if key not in kinds:
            if value is None:  # JSON's null says the same as no key
                continue
            raise _error_at(place, unknown_name("key", str(written), kinds))
        if key in respelt:
            raise _error_at(place, f"{key} is given twice")
        respelt[key] = _respell(value, kinds[key], f"{place}.{key}")
    return respelt
