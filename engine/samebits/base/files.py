"""Reading within a size limit, and writing by rename."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from samebits.base.errors import InputError, writing

MAX_FILE_BYTES = 1 << 30
_NOTES: ContextVar[set[Path] | None] = ContextVar("notes", default=None)


@contextmanager
def noting(paths: set[Path]) -> Iterator[None]:
    """Add to `paths` each file that `read` is asked for."""
    token = _NOTES.set(paths)
    try:
        yield
    finally:
        _NOTES.reset(token)


def read(path: Path) -> bytes:
    """The contents of a file that a user named."""
    if "\0" in str(path):
        raise InputError("a file's name cannot hold a NUL character")
    if (paths := _NOTES.get()) is not None:
        paths.add(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        if not path.is_file():
            raise InputError("this is not a file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with writing(path):
            with partial.open("wb") as file:
                yield file
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    """Give `path` these contents. A file that has them already is left as it is."""
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    with replacing(path) as file:
        file.write(data)
