"""Recording what some files held when they were read, to tell later whether any has changed."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_BLOCK_BYTES = 1 << 24
_ABSENT, _NEVER_EQUAL = "absent", "changed"
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
"""Opening a named pipe must not wait, and Windows must not change line ends."""
_RECORDING: ContextVar[Contents | None] = ContextVar("contents", default=None)


class Contents:
    """The SHA-256 of each file that was read, by its path."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self.searches = 0
        """How often a folder was searched, with an outcome that `digests` does not cover."""

    def add(self, path: Path, digest: str) -> None:
        """Record a file. One that was seen with two contents never counts as unchanged."""
        if self.digests.setdefault(name := str(path), digest) != digest:
            self.digests[name] = _NEVER_EQUAL

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Hear the calls of `note_read` and `note_search` in the block."""
        with _RECORDING.set(self):
            yield


def digest_of(data: bytes | None) -> str:
    """The digest of a file's bytes, or of there being no such file."""
    return _ABSENT if data is None else hashlib.sha256(data).hexdigest()


def note_read(path: Path, data: bytes | None) -> None:
    """Tell any recording what a file held, or with None, that it was looked for in vain."""
    if contents := _RECORDING.get():
        contents.add(path, digest_of(data))


def note_search() -> None:
    """Tell any recording that something else was consulted, such as a folder's list of files."""
    if contents := _RECORDING.get():
        contents.searches += 1


def _read(path: str) -> bytes:
    """Read an ordinary file, with half the system calls of `open`. Anything else is an OSError."""
    file = os.open(path, _READ_FLAGS)
    try:
        if not stat.S_ISREG((status := os.fstat(file)).st_mode):
            raise OSError(errno.EINVAL, "this is not a file", path)
        data = os.read(file, status.st_size + 1)
        while len(data) != status.st_size and (more := os.read(file, _BLOCK_BYTES)):
            data += more
        return data
    finally:
        os.close(file)


def are_equal(first: str, second: str) -> bool:
    """Whether two files have the same bytes. Raises OSError if either cannot be read."""
    return _read(first) == _read(second)


def digest_now(path: str) -> str:
    """The digest of a file as it is now, or "" if it is unreadable or no ordinary file."""
    try:
        return digest_of(_read(path))
    except OSError, ValueError:
        return "" if Path(path).exists() else _ABSENT


def are_unchanged(digests: Mapping[str, str]) -> bool:
    """Whether each file has the bytes that it had. All are read: their times count for nothing."""
    return all(digest and digest_now(path) == digest for path, digest in digests.items())
