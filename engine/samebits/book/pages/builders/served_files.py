"""Putting samebits's files into a staged site.

Making thousands of small files, and deleting those of the site before, takes longer than reading
them. So a file of the spare site that has the right bytes is moved over, and not made again.
"""

import os
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File

from samebits.base import contents

# pathlib would double the time that each file takes.
# ruff: noqa: PTH105, PTH120


class SpareSite:
    """An earlier site that nobody reads any more, which lies beside the staged one."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.path.realpath(folder)
        self._prepare = cache(self._prepare_folders)

    def _prepare_folders(self, old: str, new: str) -> int | None:
        """Make the folder `new`. Return the mode of a new file, or None if `old` is a link."""
        Path(new).mkdir(parents=True, exist_ok=True)
        is_inside = os.path.realpath(old) == os.path.normpath(old)
        return stat.S_IFREG | (Path(new).stat().st_mode & 0o666) if is_inside else None

    def move(self, address: str, source: str, target: str) -> bool:
        """Move the file at an address to `target`, if it is what a copy of `source` would be."""
        old = f"{self._folder}/{address}"
        with suppress(OSError):
            status = os.lstat(old)
            mode = self._prepare(old.rpartition("/")[0], os.path.dirname(target))
            if (status.st_mode, status.st_nlink) == (mode, 1) and contents.are_equal(old, source):
                os.utime(old)  # or a tool that uploads by time might pass over it
                os.replace(old, target)
                return True
        return False


class ServedFile(File):
    """A figure, a scene or a download."""

    _spare: SpareSite | None = None

    @classmethod
    def taking_from(
        cls, spare: SpareSite | None, config: MkDocsConfig, address: str, path: str
    ) -> File:
        """Return the file that serves `path` at an address."""
        file = cls.generated(config, address, abs_src_path=path)
        assert isinstance(file, cls)
        file._spare = spare
        return file

    def copy_file(self, dirty: bool = False) -> None:
        """Write the file. One that a plugin has given new contents has no `abs_src_path`."""
        source, spare = self.abs_src_path, self._spare
        if not (source and spare and spare.move(self.dest_uri, source, self.abs_dest_path)):
            super().copy_file(dirty)
