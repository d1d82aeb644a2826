"""What a run saw outside its own process, by content, and whether that still holds."""

import glob
import hashlib
import os
import stat
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from samebits.base import checksums, installation
from samebits.base.layout import BUILT

Kind = Literal["file", "status", "listing", "tree", "pattern", "variable", "cores", "build"]
ABSENT = "absent"
_SETTLED_NS = 2_000_000_000
"""A file that changed more recently could change again without moving its times."""
_LARGE_BYTES = 1 << 22
_WORDS: dict[Kind, str] = {
    "file": "{} changed",
    "status": "{} changed",
    "listing": "the contents of the folder {} changed",
    "tree": "the contents of the folder {} changed",
    "pattern": "the files that match {} changed",
    "variable": "the environment variable {} changed",
    "cores": "the count of threads changed",
    "build": "{}",
}


class FileStamp(NamedTuple):
    changed_ns: int
    modified_ns: int
    size: int
    inode: int
    device: int


Signature = FileStamp | None
"""None for a file that is not there."""


class Observation(msgspec.Struct, frozen=True, array_like=True, order=True):
    """A path that lies in the book is named from its root, so that the book can be moved."""

    kind: Kind
    subject: str
    value: str
    is_data: bool = False
    """Whether it is the user's data, as against code and what is installed."""


class Trace(msgspec.Struct, frozen=True):
    observations: tuple[Observation, ...] = ()
    disturbance: str | None = None
    """A clause on something that changed during the run, whose result is then void."""

    @classmethod
    def for_one_build(cls, build: str, reason: str) -> "Trace":
        return cls((Observation("build", reason, build),))

    @classmethod
    def joined(cls, traces: Iterable["Trace"]) -> "Trace":
        """Of several runs. If two saw different things, it can never hold."""
        each = list(traces)
        observations = sorted({seen for trace in each for seen in trace.observations})
        return cls(tuple(observations), next(filter(None, (t.disturbance for t in each)), None))

    @property
    def data_digest(self) -> str:
        """A short key for the user's data among the observations. Empty if there is none."""
        data = sorted({(o.kind, o.subject, o.value) for o in self.observations if o.is_data})
        return installation.digest(*(part for seen in data for part in seen)) if data else ""

    def first_change(self, root: Path, build: str) -> str | None:
        """A clause on something that is no longer as the run saw it."""
        for seen in self.observations:
            now = build if seen.kind == "build" else observe(seen.kind, seen.subject, root)
            if now != seen.value:
                return in_words(seen.kind, seen.subject)
        return self.disturbance


def in_words(kind: Kind, subject: str) -> str:
    return _WORDS[kind].format(subject)


def observe(kind: Kind, subject: str, root: Path) -> str:
    """The present value of something that a run may see."""
    path = root / subject
    try:
        match kind:
            case "variable":
                return variable_digest(os.environ.get(subject))
            case "cores":
                return str(installation.cores())
            case "file":
                return _file_digest(path)
            case "status":
                return _status(path)
            case "listing":
                entries = (e for e in os.scandir(path) if path != root or e.name not in BUILT)
                return _names_digest(entry.name + "/" * entry.is_dir() for entry in entries)
            case "tree":
                return _names_digest(os.path.relpath(file, path) for file in files_under(path))
            case _:
                return _names_digest(matching_files(subject, root))
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except OSError as error:
        return f"error {error.errno}"


def variable_digest(value: str | None) -> str:
    """A value may be a secret, so it is never stored."""
    return ABSENT if value is None else installation.digest(os.fsencode(value))


def signature(path: str | Path) -> Signature:
    """What moves whenever a file is written or replaced, even if its contents are put back."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return FileStamp(
        found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino, found.st_dev
    )


def walk(top: str | Path) -> Iterator[tuple[str, list[str]]]:
    """Each folder under `top` and its files. Links are followed, but not round a loop."""
    entered: set[str] = set()
    for folder, folders, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in entered or "pyvenv.cfg" in names:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(set(folders) - {"__pycache__", ".git"})
        yield folder, names


def files_under(top: str | Path) -> list[str]:
    """The files in a folder and its sub-folders; or a file itself."""
    if os.path.isfile(top):
        return [str(top)]
    paths = (os.path.join(folder, name) for folder, names in walk(top) for name in names)
    return [path for path in paths if not _is_sqlite_scratch(path)]


def _is_sqlite_scratch(path: str) -> bool:
    """Merely reading a database in WAL mode makes an index and an empty log beside it."""
    if not (path.endswith(("-shm", "-wal")) and os.path.isfile(path[:-4])):
        return False
    return path.endswith("-shm") or not ((found := signature(path)) and found.size)


def matches(pattern: str, root: Path) -> list[str]:
    """The files and folders that a declared input names."""
    if os.path.exists(root / pattern):
        return [pattern]
    return glob.glob(pattern, root_dir=root, recursive=True)


def fixed_part(pattern: str) -> str:
    """A declared input as far as its first glob."""
    return Path(*takewhile(lambda part: glob.escape(part) == part, Path(pattern).parts)).as_posix()


def matching_files(pattern: str, root: Path) -> list[str]:
    inside = os.path.join(root, "")
    found = (file for match in matches(pattern, root) for file in files_under(root / match))
    return sorted({Path(file.removeprefix(inside)).as_posix() for file in found})


def _names_digest(names: Iterable[str]) -> str:
    return installation.digest(*map(os.fsencode, sorted(names)))


def _status(path: Path) -> str:
    link = f"link to {path.readlink()}, " if path.is_symlink() else ""
    found = path.stat()
    return link + (f"{found.st_size} bytes" if stat.S_ISREG(found.st_mode) else "not a file")


def _file_digest(path: Path) -> str:
    """No program can set a file's change time, so while that stands the file is not read again."""
    found = signature(path)
    if not (found and path.is_file()):
        return _status(path)
    if os.name == "posix" and found.changed_ns < time.time_ns() - _SETTLED_NS:
        return _remembered_digest(path, found)
    return _read_digest(path)


@lru_cache(maxsize=1 << 16)
def _remembered_digest(path: Path, found: FileStamp) -> str:
    if found.size < _LARGE_BYTES:
        return _read_digest(path)
    entry = installation.cache_folder("digests") / installation.digest(bytes(path), str(found))
    digest: str | None = checksums.load(entry, str)
    if digest is None:
        checksums.store(entry, digest := _read_digest(path))
    return digest


def _read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
