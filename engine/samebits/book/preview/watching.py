"""Noticing changes to files, whether or not they exist yet.

Files are polled by name, which works for one that is missing, or whose folder is replaced. None is
opened: a worker whose native code is watched would take that for its own read.
"""

import glob
from collections.abc import Iterable
from pathlib import Path

from samebits.sandbox import trace
from samebits.sandbox.trace import FileStamp

type Changes = dict[str, set[str]]
"""The files that were written, made or removed, by each pattern that covers them."""


def _is_editors(name: str) -> bool:
    """Return whether a file is hidden, or is an editor's backup."""
    return name.endswith("~") or Path(name).name.startswith((".", "#"))


class Watcher:
    """Watches files, folders and globs. Names are from the book's root if they lie in the book."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps: dict[str, dict[str, FileStamp | None]] = {}

    def _look(self, pattern: str) -> dict[str, FileStamp | None]:
        if (path := self._root / pattern).is_file():
            return {pattern: trace.stamp(path)}
        if not (path.is_dir() or glob.escape(pattern) != pattern):
            return {}
        names = (n for n in trace.matching_files(pattern, self._root) if not _is_editors(n))
        return {name: trace.stamp(self._root / name) for name in names}

    def add(self, patterns: Iterable[str]) -> None:
        """Start to watch those patterns that are new."""
        self._stamps |= {each: self._look(each) for each in patterns if each not in self._stamps}

    def keep_only(self, patterns: set[str]) -> None:
        """Stop watching all other patterns."""
        self._stamps = {each: seen for each, seen in self._stamps.items() if each in patterns}

    def changes(self) -> Changes:
        """Return what has changed since the last call."""
        changed = {}
        for pattern, before in self._stamps.items():
            if (now := self._look(pattern)) != before:
                changed[pattern] = {name for name, _ in now.items() ^ before.items()}
                self._stamps[pattern] = now
        return changed
