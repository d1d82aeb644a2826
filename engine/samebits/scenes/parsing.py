"""From TOML or JSON to the scene model, with messages that name the place and the choices."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from samebits.base.errors import InputError, check_format, unknown
from samebits.scenes.key_types import FORMAT, MAX_DEPTH
from samebits.scenes.keys import Scene

Model = TypeVar("Model")
_model: Callable[[type], inspect.Type] = cache(inspect.type_info)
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
        return _shallow(msgspec.json.decode(text) if json else tomllib.loads(text))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        cause = f"nested more than {MAX_DEPTH} deep" if isinstance(error, RecursionError) else error
        raise InputError(f"not valid {'JSON' if json else 'TOML'}: {cause}") from None


def _shallow(data: Any) -> Any:
    """The data, unless it is nested so deeply that later code could run out of stack."""
    level: list[Any] = [[data]]
    for _ in range(MAX_DEPTH + 1):
        contents = (each.values() if type(each) is dict else each for each in level)
        level = [item for items in contents for item in items if type(item) in (dict, list)]
        if not level:
            return data
    raise RecursionError


def from_text(data: bytes, json: bool) -> Scene:
    return from_data(decoded(data, json))


def from_data(data: Any) -> Scene:
    """A scene from dicts and lists."""
    if isinstance(data, dict) and isinstance(data.get("format"), int):
        check_format("this scene", data["format"], FORMAT)
    return converted(data, Scene)


def converted(data: Any, model: type[Model]) -> Model:
    try:
        match tidy := _tidied(data, _model(model), ""):
            case {"preset": str(), "tiling": {"family": "square"} as tiling}:
                tiling["family"] = "4.4.4.4"  # by another name than the default, so it is not lost
        return msgspec.convert(tidy, model)
    except msgspec.ValidationError as error:
        raise reworded(error) from None
    except RecursionError:
        raise InputError("its tables are nested too deeply") from None


def reworded(error: msgspec.ValidationError, within: str = "") -> InputError:
    """msgspec's message in the words of TOML."""
    cause, _, place = str(error).replace(" | null", "").partition(" - at `$")
    cause = re.sub(r"`\w+`", lambda word: _WORDS.get(word[0], word[0]), cause)
    return _at(within + place.strip("`"), cause[0].lower() + cause[1:])


def _at(place: str, cause: object) -> InputError:
    return InputError(f"{place.lstrip('.')}: {cause}" if place else str(cause))


def _tidied(value: Any, kind: inspect.Type, place: str) -> Any:
    """`value` with its keys and fixed words in their one spelling. Unknown ones are refused."""
    match kind, value:
        case inspect.Metadata(type=inner), _:
            return _tidied(value, inner, place)
        case inspect.UnionType(types=options), _:
            for option in options:
                value = _tidied(value, option, place)
        case inspect.StructType(fields=fields), dict():
            return _tidied_table(value, {field.name: field.type for field in fields}, place)
        case inspect.VarTupleType(item_type=inspect.StructType() | inspect.LiteralType() as item), [
            *items
        ]:
            return [_tidied(each, item, f"{place}[{i}]") for i, each in enumerate(items)]
        case inspect.LiteralType(values=words), str():
            if value.strip().lower() not in words:
                raise _at(place, unknown("value", value, map(str, words)))
            return value.strip().lower()
    return value


def _tidied_table(table: dict[Any, Any], kinds: dict[str, inspect.Type], place: str) -> Any:
    tidy = {}
    for written, value in table.items():
        key = str(written).strip().lower().replace("-", "_")
        if key not in kinds:
            raise _at(place, unknown("key", str(written), kinds))
        if key in tidy:
            raise _at(place, f"{key} is given twice")
        tidy[key] = _tidied(value, kinds[key], f"{place}.{key}")
    return tidy
