"""Sending what a script writes inside the book to a temporary folder, where it can read it back.

Such a file is not pinned, and a cached run would not write it. If it reached the book, it could
change the site unchecked, and a warm build would differ from a clean one. Since nothing is written
there, nothing is removed or moved away either.
"""

import builtins
import io
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from samebits.base.errors import InputError
from samebits.sandbox.hooks import NATIVE_PATH_TESTS

WRITE_EVENT = "samebits.diverted_write"
"""An audit event, whose argument is the path that a script meant to write."""
_CREATING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_ATTRIBUTE_FUNCTIONS = ("listxattr", "getxattr", "setxattr", "chflags")
"""What `shutil.copy2` also calls, on the systems that have them."""
_Function = Callable[..., Any]
_plain_stat = os.stat


def _is_file(path: str) -> bool:
    """Ask without the wrappers of a run, which would only slow each of its reads."""
    try:
        return stat.S_ISREG(_plain_stat(path).st_mode)
    except OSError, ValueError:
        return False


class _Diversion:
    """Maps paths in `root` to the same names in `folder`.

    Each public method takes one of Python's functions, and then the arguments of a call to it.
    """

    def __init__(self, root: str, folder: str) -> None:
        self._root, self._folder = root + os.sep, folder
        self._removed: set[Path] = set()

    def _copy_of(self, path: Any) -> str | None:
        if not isinstance(path, str | os.PathLike):
            return None
        absolute = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 (links stay links)
        is_inside = absolute.startswith(self._root) and not absolute.startswith(self._folder)
        return self._folder + os.sep + absolute.removeprefix(self._root) if is_inside else None

    def _for_writing(self, path: Any) -> Any:
        if copy := self._copy_of(path):
            sys.audit(WRITE_EVENT, path)
            Path(copy).parent.mkdir(parents=True, exist_ok=True)
        return copy or path

    def _for_reading(self, path: Any) -> Any:
        """The file that the script wrote under this name, if it did, and otherwise the path."""
        copy = self._copy_of(path)
        return copy if copy and _is_file(copy) else path

    def open(self, call: _Function, /, file: Any, mode: str = "r", *rest: Any, **more: Any) -> Any:
        find = self._for_reading if "r" in mode else self._for_writing
        return call(find(file), mode, *rest, **more)

    def open_descriptor(
        self, call: _Function, /, path: Any, flags: int, *rest: Any, **more: Any
    ) -> Any:
        find = self._for_writing if flags & _CREATING else self._for_reading
        return call(path if more.get("dir_fd") else find(path), flags, *rest, **more)

    def load(self, call: _Function, /, fname: Any, *rest: Any, **more: Any) -> Any:
        return call(self._for_reading(fname), *rest, **more)

    def save(self, call: _Function, /, fname: Any, *rest: Any, **more: Any) -> Any:
        return call(self._for_writing(fname), *rest, **more)

    def refuse_undiverted(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook, for a library that took hold of the real `open` before the run."""
        is_write = event == "open" and arguments[2] & _CREATING
        if is_write and self._copy_of(arguments[0]):
            raise InputError(f"{arguments[0]} cannot be written this way: use tempfile's folder")

    def find(self, call: _Function, /, path: Any, *rest: Any, **more: Any) -> Any:
        return call(path if more.get("dir_fd") else self._for_reading(path), *rest, **more)

    def remove(self, call: _Function, /, path: Any, *rest: Any, **more: Any) -> None:
        if more.get("dir_fd") or not (copy := self._copy_of(path)):
            call(path, *rest, **more)
            return
        self._removed.add(Path(copy))
        if Path(copy).exists():
            call(copy, *rest, **more)

    def make_folder(self, call: _Function, /, path: Any, *rest: Any, **more: Any) -> None:
        copy = self._copy_of(path)
        was_removed = copy and any(map(Path(copy).is_relative_to, self._removed))
        if not (was_removed and Path(path).is_dir()):
            call(path, *rest, **more)

    def copy(self, call: _Function, /, src: Any, dst: Any, *rest: Any) -> None:
        call(os.fspath(self._for_reading(src)), os.fspath(self._for_writing(dst)), *rest)

    def move(self, call: _Function, /, src: Any, dst: Any, **more: Any) -> None:
        source, target = self._for_reading(src), self._for_writing(dst)
        if self._copy_of(source):
            Path(source).copy(target)
        else:
            call(source, target, **more)


_ACTIVE: list[_Diversion] = []


@cache
def _add_audit_hook() -> None:
    """A hook cannot be removed, so all the runs of a process share one."""
    sys.addaudithook(lambda *event: _ACTIVE[-1].refuse_undiverted(*event) if _ACTIVE else None)


def _wrapped(method: _Function, function: _Function) -> _Function:
    """A `staticmethod`, so that like a built-in function it is not bound if a class holds it."""
    return staticmethod(wraps(function)(partial(method, function)))


@contextmanager
def divert_writes(root: str) -> Iterator[None]:
    """Divert what Python's own functions write in the block. Native code is not affected."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        diversion = _Diversion(root, folder)
        methods: list[tuple[Any, list[str], _Function]] = [
            (builtins, ["open"], diversion.open),
            (io, ["open"], diversion.open),
            (os, ["open"], diversion.open_descriptor),
            (np, ["loadtxt", "genfromtxt"], diversion.load),  # these hold the real `open`
            (np, ["savetxt"], diversion.save),
            (os, ["stat", "lstat", "chmod", "utime"], diversion.find),
            (os, [name for name in _ATTRIBUTE_FUNCTIONS if hasattr(os, name)], diversion.find),
            (os, ["remove", "unlink", "rmdir"], diversion.remove),
            (shutil, ["rmtree"], diversion.remove),
            (os, ["mkdir"], diversion.make_folder),
            (os, ["rename", "replace"], diversion.move),
            (os.path, NATIVE_PATH_TESTS, diversion.find),
        ]
        if sys.platform == "win32":  # where `shutil.copy2` and `Path.copy` open nothing
            methods.append((sys.modules["_winapi"], ["CopyFile2"], diversion.copy))
        for module, names, method in methods:
            for name in names:
                function = getattr(module, name)
                replacement = _wrapped(method, function)
                stack.enter_context(patch.object(module, name, replacement))
        _add_audit_hook()
        stack.callback(_ACTIVE.pop)
        _ACTIVE.append(diversion)
        yield
