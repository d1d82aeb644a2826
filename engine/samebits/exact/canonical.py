"""A canonical encoding of nested Python values: bytes that depend on the values alone.

Each value begins with a letter for its type. Counts and floats are 8 bytes, little-endian.

    n  T  F   None, True, False          s, b  text in UTF-8, bytes: a count, then the bytes
    i         an integer in hex, and ;   l     a list or tuple: a count, then the items
    f, ?      a float, or any NaN        e, d  a set or dict: a count, then the items, sorted
    a         an array: its type and shape, then its data
"""

import dataclasses
import enum
import math
import struct
from collections import deque
from collections.abc import Iterator, Mapping, Set
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samebits.base.errors import InputError
from samebits.exact.fnv import fnv1a

MAX_DEPTH = 100
_pack_count, _pack_float = struct.Struct("<Q").pack, struct.Struct("<d").pack
_BASIC_TYPES = frozenset((type(None), bool, int, float, str, bytes, list, tuple, dict))


def state_hash(value: Any) -> str:
    """Hash nested numbers, text, lists, dicts, sets, dataclasses and arrays to 16 hex digits.

    The order of a dict or a set does not count. Any other object needs a method `state()`.
    """
    return hash_bytes(encode(value))


def hash_bytes(data: bytes) -> str:
    """Return the FNV-1a hash of some bytes, as 16 hex digits."""
    return f"{fnv1a(data):016x}"


def encode(value: Any, depth: int = 0) -> bytes:
    """Return a value's canonical bytes. `depth` counts the containers that it lies within."""
    if type(value) not in _BASIC_TYPES:
        value = _simplify(value)
    match value:
        case None:
            return b"n"
        case bool():
            return b"T" if value else b"F"
        case int():
            return b"i%x;" % value
        case float():  # processors disagree on the bits of NaN
            return b"f" + _pack_float(value) if value == value else b"?"
        case str():
            return b"s" + _pack_count(len(text := value.encode("utf-8", "surrogatepass"))) + text
        case bytes():
            return b"b" + _pack_count(len(value)) + value
        case np.ndarray():
            return _encode_array(value)
    if depth == MAX_DEPTH:
        raise InputError(f"a value holds itself, or is nested more than {MAX_DEPTH} deep")
    if isinstance(value, Mapping):
        pairs = (encode(key, depth + 1) + encode(item, depth + 1) for key, item in value.items())
        return b"".join([b"d", _pack_count(len(value)), *sorted(pairs)])
    items = [encode(item, depth + 1) for item in value]
    tag, items = (b"e", sorted(items)) if isinstance(value, Set) else (b"l", items)
    return b"".join([tag, _pack_count(len(items)), *items])


def _encode_array(array: NDArray[Any]) -> bytes:
    """Encode a numeric array, with one bit pattern for all NaNs."""
    if array.dtype.kind in "fc":
        array = np.where(np.isnan(array), array.dtype.type(np.nan), array)
    kind = array.dtype.newbyteorder("<")
    return b"a" + encode((kind.str[1:], array.shape)) + array.astype(kind, copy=False).tobytes()


def _simplify(value: Any) -> Any:
    """Convert a value's outermost layer to a type that can be encoded, or raise InputError."""
    match value:
        case enum.Enum():
            return value.name
        case np.ndarray() | np.generic() if value.dtype.char in "gG":
            raise InputError("long doubles differ between processors: use float64")
        case np.ma.MaskedArray():
            return _simplify(np.array(value.tolist(), object))
        case np.ndarray() if value.dtype.kind in "biufc":
            return value
        case np.ndarray() | np.generic():
            return _simplify(value.tolist())
        case tuple() if hasattr(value, "_asdict"):
            return value._asdict()
        case None | int() | float() | str() | bytes() | list() | tuple() | Mapping() | Set():
            return value
        case deque() | range() | bytearray():
            return list(value)
        case complex():
            return value.real, value.imag
        case Fraction():
            return value.numerator, value.denominator
        case _ if callable(getattr(value, "state", None)) and not isinstance(value, type):
            return _simplify(value.state())
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise InputError(
        f"a {type(value).__name__} cannot be hashed. Valid: numbers, text, lists, dicts, sets, "
        "dataclasses, arrays, and objects with a method state()"
    )


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield the innermost parts of an encodable value, with paths such as robots[2].x."""
    value = _simplify(value)
    if isinstance(value, Mapping) and value:
        for key, item in value.items():
            named = isinstance(key, str) and key.isidentifier()
            yield from leaves(item, f"{path}.{key}" if named else f"{path}[{key!r}]")
    elif isinstance(value, list | tuple) and value:
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield path, value


def to_json_types(value: Any) -> Any:
    """Convert an encodable value to JSON's types. Infinities and NaN become text."""
    match value := _simplify(value):
        case Mapping():
            return {str(key): to_json_types(value[key]) for key in sorted(value, key=str)}
        case Set():
            return [to_json_types(item) for item in sorted(value, key=encode)]
        case np.ndarray():
            return to_json_types(value.tolist())
        case list() | tuple() | bytes():
            return [to_json_types(item) for item in value]
        case float() if not math.isfinite(value):
            return str(value)
    return value
