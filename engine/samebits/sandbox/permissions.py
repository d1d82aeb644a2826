"""What users' code may read: its own files, its declared inputs, and what is installed."""

import glob
import json
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from samebits.base import installation
from samebits.sandbox import trace

_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /gnu /snap /System /Library"
_IN_ENGINE_KEY = ("llvmlite", "matplotlib", "mpl_toolkits", "msgspec", "numba", "numpy", "PIL")
_MOST_OWN_FILES = 2000
SITE_FOLDERS = ("site-packages", "dist-packages")


class Access(msgspec.Struct, frozen=True):
    """What one run may read. Paths are absolute, but for `inputs`, which start from `root`."""

    root: str
    own: tuple[str, ...]
    """The folders or files of the code itself."""
    inputs: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()
    """Files that samebits itself reads or replaces in the worker."""
    build: str = ""
    """A result whose reads cannot all be seen holds for this build alone."""
    refuses: bool = True
    """If not, undeclared reads are only noted."""
    confined: bool = True
    """Whether to use Landlock where there is one."""


class Zone(Enum):
    """Where a path lies. All zones but UNDECLARED may be read, and all but ENGINE are traced."""

    ENGINE = auto()
    """Covered by the engine's key, or of no lasting content."""
    INSTALLED = auto()
    SETTINGS = auto()
    """Hidden entries of the home folder, which only libraries may read."""
    LIBRARY = auto()
    """Code that may be edited: on PYTHONPATH or PATH, or installed as editable."""
    OWN = auto()
    INPUT = auto()
    UNDECLARED = auto()


class Permissions:
    """A path is in the zone of the nearest folder above it that has one."""

    def __init__(self, access: Access, scratch: str) -> None:
        self.root = os.path.realpath(access.root)
        self._zones: dict[str, Zone] = {}
        self.listable: set[str] = set()
        """Folders that may be listed, though their files may not be read."""
        self.editable: list[str] = []
        """The files and folders of the zones OWN and LIBRARY."""
        self._add(Zone.SETTINGS, glob.glob(".*", root_dir=Path.home()), Path.home())
        self._add(Zone.INSTALLED, (*_SYSTEM.split(), os.environ.get("SYSTEMROOT", sys.prefix)))
        self._add(Zone.INSTALLED, (sys.prefix, sys.base_prefix, *site.getsitepackages()))
        self._add(Zone.ENGINE, (*_engine(), scratch, *access.exempt))
        self._add(Zone.INSTALLED, (p for p in sys.path if os.path.basename(p) in SITE_FOLDERS))
        self._add(Zone.UNDECLARED, [self.root])
        for folder in _program_folders(self.root):
            if self.zone(folder) in (Zone.UNDECLARED, Zone.SETTINGS):
                self._add(Zone.INSTALLED, [folder])
                self._add_editable(Zone.LIBRARY, filter(_is_users_own, [folder]))
        self._add_editable(Zone.LIBRARY, list(self._libraries()))
        self._add_editable(Zone.OWN, access.own)
        for pattern in access.inputs:
            self._add(Zone.INPUT, trace.matches(pattern, Path(self.root)), self.root)
            self._add(Zone.INPUT, trace.matching_files(pattern, Path(self.root)), self.root)
            self.listable.update(self._searched_by(pattern))

    def _add(self, zone: Zone, paths: Iterable[str], start: str | Path = "") -> None:
        self._zones.update((os.path.realpath(os.path.join(start, path)), zone) for path in paths)

    def _add_editable(self, zone: Zone, paths: Iterable[str]) -> None:
        for path in paths:
            self.editable.append(path)
            inside = (
                e for folder, names in trace.walk(path) for e in (folder, *_in(folder, names))
            )
            self._add(zone, [path, *filter(os.path.islink, inside)])

    def _libraries(self) -> Iterator[str]:
        """Of a folder that holds other things too, only what can be imported."""
        searched = [os.path.realpath(path) for path in sys.path if os.path.exists(path)]
        for path in [*searched, *_editable_projects()]:
            if _is_pythons(path):
                continue
            held = (Path(self.root), installation.PACKAGE)
            if path in searched and not any(each.is_relative_to(path) for each in held):
                yield path
            else:
                self.listable.add(path)
                yield from (p for p in _importable(path) if self.zone(p) is not Zone.ENGINE)

    def _searched_by(self, pattern: str) -> Iterator[str]:
        """The folders that a glob has to list."""
        parts = Path(pattern).parts
        for depth, part in enumerate(parts):
            if glob.escape(part) != part:
                above = os.path.join(*parts[: depth + (part == "**")] or ["."], "")
                found = glob.glob(above, root_dir=self.root, recursive=True)
                yield from (os.path.realpath(os.path.join(self.root, each)) for each in found)
                yield from [self.root] * (depth == 0)

    def zone(self, real_path: str) -> Zone:
        while real_path not in self._zones:
            if real_path == (real_path := os.path.dirname(real_path)):
                return Zone.UNDECLARED
        return self._zones[real_path]

    def readable(self) -> Iterator[str]:
        """Paths under which everything may be read. None has the book beneath it."""
        for path, zone in self._zones.items():
            if zone in (Zone.OWN, Zone.INPUT):
                yield path
            elif zone is not Zone.UNDECLARED:
                yield from _without(path, self.root)
        # Some, such as /etc/resolv.conf, are links that lead out of their zone.
        yield from filter(os.path.isfile, filter(os.path.islink, glob.glob("/etc/*")))


def _in(folder: str, names: Iterable[str]) -> Iterator[str]:
    return (os.path.join(folder, name) for name in names)


def _without(path: str, root: str) -> Iterator[str]:
    if not Path(root).is_relative_to(path):
        yield path
    elif path != root:
        for entry in _in(path, os.listdir(path)):
            yield from () if os.path.islink(entry) else _without(entry, root)


def _is_pythons(path: str) -> bool:
    standard = os.path.realpath(sysconfig.get_path("stdlib"))
    on_windows = path in (sys.prefix, sys.base_prefix, os.path.join(sys.base_prefix, "DLLs"))
    return os.path.basename(path) in SITE_FOLDERS or path.startswith(standard) or on_windows


def _program_folders(root: str) -> Iterator[str]:
    searched = os.pathsep.join(os.environ.get(name, "") for name in ("PATH", "LD_LIBRARY_PATH"))
    for folder in (Path(part) for part in searched.split(os.pathsep) if os.path.isabs(part)):
        # Programs in a prefix such as a conda environment need the rest of it.
        is_prefix = folder.name == "bin" and folder.with_name("lib").is_dir()
        for each in (folder, folder.parent)[: 1 + is_prefix]:
            if not any(Path(held).is_relative_to(each) for held in (root, Path.home())):
                yield os.path.realpath(each)


def _is_users_own(folder: str) -> bool:
    """Whether programs there are likely to be edited. A large folder is an installation."""
    if sys.platform != "linux" or not os.path.isdir(folder) or re.match("/mnt/./", folder):
        return False  # the last are Windows' drives under WSL, which are slow to walk
    counts = accumulate(len(names) + 1 for _, names in trace.walk(folder))
    return os.stat(folder).st_uid == os.getuid() and all(n < _MOST_OWN_FILES for n in counts)


def _engine() -> Iterator[str]:
    yield from ("/proc", "/sys", "/dev", sysconfig.get_path("stdlib"))
    yield str(installation.PACKAGE)
    yield from (
        str(installation.cache_folder(name)) for name in ("compiled", "digests", "matplotlib")
    )
    for spec in filter(None, map(find_spec, _IN_ENGINE_KEY)):
        yield from spec.submodule_search_locations or ()


def _editable_projects() -> Iterator[str]:
    """As PEP 610 records them."""
    for folder in sys.path:
        for record in Path(folder).glob("*.dist-info/direct_url.json"):
            origin = json.loads(record.read_bytes())
            if origin.get("dir_info", {}).get("editable") and "samebits-" not in record.parent.name:
                from urllib.request import url2pathname

                yield os.path.realpath(url2pathname(urlsplit(origin["url"]).path))


def _importable(folder: str) -> Iterator[str]:
    modules = [f"{inside}*{suffix}" for inside in ("", "*/") for suffix in all_suffixes()]
    for pattern in (*modules, "*.dist-info", "*.egg-info", "src/*/__init__.py"):
        for path in Path(folder).glob(pattern):
            is_package = path.name == "__init__.py" and path.parent != Path(folder)
            yield str(path.parent if is_package else path)
