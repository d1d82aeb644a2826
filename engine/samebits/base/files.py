"""Reading files within a size limit, and writing them atomically."""

import codecs
import errno
import os
import stat
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from samebits.base import contents
from samebits.base.errors import InputError, name_os_errors

MAX_FILE_BYTES = 1 << 30
_IN_USE = (5, 32)
"""The errors with which Windows refuses to replace or delete a file that a program has open."""
_PAUSES_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 1.5)
_RECORDED_READS: ContextVar[set[Path] | None] = ContextVar("recorded_reads", default=None)
_only_under: list[Path] = []
"""The folders given to `confine_reads`. Without any, all files may be read."""


def confine_reads(*folders: Path) -> None:
    """From now on in this process, let `read` refuse any file that is outside some folders."""
    _only_under[:] = (folder.resolve() for folder in folders)


def check_confined(path: Path) -> None:
    """Refuse a path that, with its links followed, is outside the folders of `confine_reads`."""
    if _only_under and not any(map(path.resolve().is_relative_to, _only_under)):
        raise InputError(f"only files under {_only_under[0]} may be read")


@contextmanager
def record_reads(paths: set[Path]) -> Iterator[None]:
    """Add to `paths` each path that `read` is called with in the block, even if it is missing."""
    token = _RECORDED_READS.set(paths)
    try:
        yield
    finally:
        _RECORDED_READS.reset(token)


def read(path: Path) -> bytes:
    """Return the contents of a file that a user named.

    Any failure is an `InputError` that leaves out the path, so call this within `error_context`.
    """
    if "\0" in str(path):
        raise InputError("a file's name cannot hold a NUL character")
    check_confined(path)
    if (paths := _RECORDED_READS.get()) is not None:
        paths.add(path)
    try:
        data = _read_within_limit(path)
    except InputError:
        contents.note_search()  # since the caller may go on without the file
        raise
    contents.note_read(path, data)
    return data


def _read_within_limit(path: Path) -> bytes:
    try:
        if (status := path.stat()).st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is not a file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


def read_python(path: Path) -> bytes:
    """`read` a source file without a byte order mark or CRLF, which change nothing for Python."""
    return read(path).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def has_merge_markers(data: bytes) -> bool:
    """Return whether a file's bytes have the line with which git begins a conflict."""
    return any(line.startswith(b"<<<<<<< ") for line in data.splitlines())


def _when_not_in_use(path: Path, change: Callable[[], object]) -> None:
    """Make a change that Windows may refuse while a virus scanner or a viewer reads the file."""
    for pause in (0, *_PAUSES_SECONDS):
        if pause:
            time.sleep(pause)
        try:
            change()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        else:
            return
    problem = "another program has this file open, or it is read-only. Close it, and try again"
    raise PermissionError(errno.EACCES, problem, str(path))


def replace(source: Path, target: Path) -> None:
    """Rename a file or a folder to `target`, waiting a few seconds if either is in use."""
    _when_not_in_use(target, lambda: source.replace(target))


def remove(path: Path) -> None:
    """Delete a file if it is there, waiting a few seconds if it is in use."""
    _when_not_in_use(path, lambda: path.unlink(missing_ok=True))


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that atomically replaces `path` if the block ends without an error."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with name_os_errors(path):
            with partial.open("wb") as file:
                yield file
            replace(partial, path)
    finally:
        remove(partial)


def write(path: Path, data: bytes) -> None:
    """Write a file atomically. If it already has these contents, its modification time is kept."""
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    with open_atomic(path) as file:
        file.write(data)
