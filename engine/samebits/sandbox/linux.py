"""Landlock, which limits what a process may read, and inotify, which tells what was opened."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH = 1, 1
_READ_FILE, _READ_FOLDER, _MOVE = 1 << 2, 1 << 3, 1 << 13
_NO_NEW_PRIVILEGES = 38
_IN_OPEN, _IN_OVERFLOW = 0x20, 0x4000
_EVENT = struct.Struct("iIII")


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _system_call(*arguments: int | bytes | None) -> int:
    return int(_libc().syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)))


def confine(readable: Iterable[str], listable: Iterable[str]) -> bool:
    """Let this thread, and the threads and processes that it starts, read only under these paths.

    Gives False, and changes nothing, where there is no Landlock. Writing is not limited.
    """
    if sys.platform != "linux":
        return False
    if (version := _system_call(_CREATE_RULESET, None, 0, _ASK_VERSION)) < 1:
        return False
    move = _MOVE if version > 1 else 0  # any ruleset forbids moves between folders, unless granted
    ruleset = _system_call(
        _CREATE_RULESET, struct.pack("Q", _READ_FILE | _READ_FOLDER | move), 8, 0
    )
    if ruleset < 0:
        return False

    def allow(path: str, rights: int) -> None:
        with suppress(OSError):
            target = os.open(path, os.O_PATH)
            rights &= -1 if os.path.isdir(path) else _READ_FILE
            _system_call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
            os.close(target)

    allow("/", move)
    for path in readable:
        allow(path, _READ_FILE | _READ_FOLDER)
    for path in listable:
        allow(path, _READ_FOLDER)
    _libc().prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    confined = _system_call(_RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)
    return confined


class OpenedFiles:
    """Hears any process open these files, or the files directly in these folders."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._queue = _libc().inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._watched: dict[int, list[str]] = {}
        for path in paths:
            watch = _libc().inotify_add_watch(self._queue, os.fsencode(path), _IN_OPEN)
            self._watched.setdefault(watch, []).append(path)

    def so_far(self) -> set[str] | None:
        """None if the system could not follow them all."""
        if self._queue < 0 or -1 in self._watched:
            return None
        events, opened, at = b"", set(), 0
        with suppress(BlockingIOError):
            while True:
                events += os.read(self._queue, 1 << 20)
        while at < len(events):
            watch, mask, _, length = _EVENT.unpack_from(events, at)
            at += _EVENT.size + length
            if mask & _IN_OVERFLOW:
                return None
            name = os.fsdecode(events[at - length : at].rstrip(b"\0"))
            opened |= {os.path.join(path, name) if name else path for path in self._watched[watch]}
        return opened
