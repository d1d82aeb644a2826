"""What a run is given beside its scene: the hardware that it may use, and users' code."""

import ast
import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from samebits.base.errors import InputError, unknown_name
from samebits.base.installation import cores
from samebits.scenes.content.feeds import Feed

MAX_THREADS = 1024
BACKENDS = ("auto", "cpu", "gpu")


class Code(msgspec.Struct, frozen=True):
    """The files of some user's code, as they were when they were read."""

    name: str
    """The name by which scenes refer to the code: `file:Class`, or that of an entry point."""
    target: str
    """The module and the class, with a colon between."""
    folder: str
    """The folder to which the names of the files are relative."""
    texts: dict[str, bytes]
    """The Python files, and those of the modules beside them that their imports name."""
    data: dict[str, str] | None
    """The SHA-256 of each other file that the code may read. None in a build, which traces them."""
    folder_key: str
    """A digest of all in the folder that an import could run or read."""
    script_paths: tuple[str, ...] = ()
    """For a script, whose `folder` is the book's root: the folder or files that it may read."""

    @property
    def installed(self) -> bool:
        """Whether it comes from an installed package, and not from the book's folder."""
        return not (":" in self.name or self.script_paths)

    @property
    def module(self) -> str:
        """The dotted name of the module that holds the class."""
        return self.target.partition(":")[0]

    @property
    def paths(self) -> tuple[str, ...]:
        """The folders or files that hold all of the code, which the sandbox lets it read."""
        first = next(iter(self.texts), self.module.partition(".")[0]).partition("/")[0]
        top = str(Path(self.folder, first)) if self.installed else self.folder
        return self.script_paths or (top,)

    @property
    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file."""
        return dict(sorted((_hashes(self.texts) | (self.data or {})).items()))

    @property
    def fingerprints(self) -> dict[str, str]:
        """SHA-256 sums: `code` covers the Python files, and `source` any hashed `data` as well."""
        code = {"code": fingerprint(_hashes(self.texts))}
        return code if self.data is None else {"source": fingerprint(self.hashes), **code}

    def display_name(self, file: str) -> str:
        """One of the files as messages name it."""
        return file if self.installed or self.script_paths else f"{Path(self.folder).name}/{file}"

    def trees(self) -> Iterator[tuple[str, ast.Module]]:
        """The name and the syntax tree of each Python file."""
        for file, text in self.texts.items():
            try:
                yield self.display_name(file), ast.parse(text)
            except SyntaxError as error:
                line = f":{error.lineno}" if error.lineno else ""  # a null byte has none
                raise InputError(f"{self.display_name(file)}{line}: {error.msg}") from None


def _hashes(texts: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(text).hexdigest() for name, text in texts.items()}


def fingerprint(hashes: Mapping[str, str]) -> str:
    """The SHA-256 of the lines that `sha256sum` would print for files with these hashes."""
    lines = (f"{digest}  {name}\n" for name, digest in sorted(hashes.items()))
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()


class Context(msgspec.Struct, frozen=True):
    """The surroundings of a run. Neither `backend` nor `threads` may change a result."""

    backend: str = "auto"
    threads: int | None = None
    codes: dict[str, Code] = {}
    """The users' code that the scene names, by name."""
    feeds: dict[str, Feed] = {}
    """The results of the scenes among its inputs, by id."""

    def __post_init__(self) -> None:
        if self.threads is not None and not 1 <= self.threads <= MAX_THREADS:
            raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {self.threads}")
        if self.backend not in BACKENDS:
            raise unknown_name("backend", str(self.backend), BACKENDS)

    @property
    def thread_count(self) -> int:
        """The limit on threads, or else the count of cores."""
        return self.threads or cores()
