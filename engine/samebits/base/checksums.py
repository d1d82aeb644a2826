"""Cache files that end in a checksum, so that a damaged one counts as missing."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec

from samebits.base import files

_TRAILER_BYTES = 66
"""A SHA-256 digest in hexadecimal, between two newlines."""


def _trailer(name: str, data: bytes) -> bytes:
    """Return the checksum line. It covers the file's name too, so a renamed file is invalid."""
    return f"\n{hashlib.sha256(f'{name}/'.encode() + data).hexdigest()}\n".encode()


def write(path: Path, data: bytes) -> None:
    """Write the data and its checksum, atomically."""
    files.write(path, data + _trailer(path.name, data))


def read(path: Path) -> bytes | None:
    """Return the data that `write` stored, or None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    data = stored[:-_TRAILER_BYTES]
    return data if stored[-_TRAILER_BYTES:] == _trailer(path.name, data) else None


def store(path: Path, value: object) -> None:
    """Write a value as JSON, with a checksum."""
    write(path, msgspec.json.encode(value))


def load(path: Path, kind: Any) -> Any:
    """Return the value that `store` wrote, or None if it is missing, damaged or not a `kind`."""
    try:
        return msgspec.json.decode(read(path) or b"", type=kind)
    except msgspec.MsgspecError:
        return None
