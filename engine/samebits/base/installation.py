"""What identifies this copy of samebits, and where it keeps what it has worked out."""

import hashlib
import os
import platform
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
lazy from importlib.metadata import version

from platformdirs import user_cache_path
lazy from llvmlite import binding

from samebits.base.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
IN_CHECKOUT = not (PACKAGE / "shipped").is_dir()
SHIPPED = PACKAGE.parents[1] if IN_CHECKOUT else PACKAGE / "shipped"
"""The engine's pins, the Snakefile and the profiles. A wheel carries them inside the package."""
LIBRARIES = ("fonttools", "llvmlite", "matplotlib", "msgspec", "numba", "numpy", "pillow", "pydyf")
"""The distributions whose versions are part of every cache key."""
_NUMBA_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")
_CODE_SETTINGS = (*_NUMBA_SETTINGS, "NPY_DISABLE_CPU_FEATURES")
"""The environment variables that change which machine instructions are used."""


def cache_folder(*names: str) -> Path:
    """A folder in the user's cache, made if need be."""
    root = os.environ.get("SAMEBITS_CACHE") or user_cache_path("samebits", appauthor=False)
    folder = Path(root, *names).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"cannot make the cache folder {folder}: {error.strerror}"
        advice = "Set SAMEBITS_CACHE to a folder that you can write to"
        raise InputError(f"{problem}. {advice}") from None
    return folder


def cores() -> int:
    """Count the cores that this process may use, by numba's rule, without loading numba."""
    if (limit := os.environ.get("NUMBA_NUM_THREADS", "").strip()).isdecimal():
        return max(int(limit), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def digest(*parts: str | bytes) -> str:
    """A short key for a sequence of parts."""
    hashed = (hashlib.sha256(p if isinstance(p, bytes) else p.encode()).digest() for p in parts)
    return hashlib.sha256(b"".join(hashed)).hexdigest()[:16]


def files_digest(paths: Iterable[Path]) -> str:
    """A short key for the names and contents of some files."""
    return digest(*(part for path in sorted(paths) for part in (path.name, path.read_bytes())))


def sources(pattern: str = "**/*.py") -> list[Path]:
    """The package's source files, but for hidden files, such as editors leave."""
    return [path for path in PACKAGE.glob(pattern) if not path.name.startswith(".")]


@cache
def _code_digests() -> dict[str, str]:
    """The digest of each file of the package that work can depend on, by its path inside it."""
    patterns = "**/*.py", "**/*.wgsl", "automata/**/*.txt", "automata/**/*.toml", "book/**/*.tex"
    paths = (path for pattern in patterns for path in sources(pattern))
    inside = f"{PACKAGE.as_posix()}/"
    return dict(sorted((p.as_posix().removeprefix(inside), digest(p.read_bytes())) for p in paths))


@cache
def code_key(included: tuple[str, ...], excluded: tuple[str, ...] = ()) -> str:
    """A digest of the package's files whose paths start as one of `included` and no `excluded`."""
    digests = _code_digests()
    names = (n for n in digests if n.startswith(included) and not n.startswith(excluded))
    return digest("".join(name + digests[name] for name in names))


def library_key() -> str:
    """A digest of the code that users' code can call: samebits without its commands and book."""
    return code_key(("",), ("cli/", "book/", "tasks.py", "__main__.py"))


@cache
def package_key(package: ModuleType) -> str:
    """A digest of someone else's package, of what lies beside it, and of all installed versions.

    Beside an installed package are other distributions, whose RECORD files hold their hashes.
    Beside an editable one are the project's other modules and packages, which it may import.
    """
    tops = [*map(Path, getattr(package, "__path__", ()))] or [Path(package.__file__ or "")]
    home = tops[0].parent
    if not (beside := [*home.glob("*.dist-info/RECORD")]):
        beside = [*home.glob("*.py"), *(path.parent for path in home.glob("*/__init__.py"))]
    paths = {path for top in tops + beside for path in (top, *top.rglob("[!.]*"))}
    code = (path for path in paths if path.is_file() and path.suffix != ".pyc")
    return digest(files_digest(code), *distributions())


def unversioned_code_key() -> str:
    """A digest of the imported modules that no version covers, such as an editable package's."""
    folders = map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib"))
    versioned = tuple(f"{folder}{os.sep}" for folder in (PACKAGE, *folders))
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    paths = (Path(file) for file in files if file and not file.startswith(versioned))
    return files_digest({path for path in paths if path.is_file()})


def distributions() -> list[str]:
    """The name and version of everything that is installed."""
    return sorted({info.name for folder in sys.path for info in Path(folder).glob("*.dist-info")})


class EngineKey(NamedTuple):
    """Digests of everything that could change a result, apart from the scene."""

    source: str
    libraries: str
    processor: str

    def __str__(self) -> str:
        return "-".join(self)


@cache
def engine_key() -> EngineKey:
    """The key of this installation on this machine."""
    triple, model = binding.get_process_triple(), binding.get_host_cpu_name()
    settings = (os.environ.get(name, "") for name in _CODE_SETTINGS)
    processor = digest(triple, model, binding.get_host_cpu_features().flatten(), *settings)
    libraries = digest(platform.python_version(), *map(version, LIBRARIES))
    return EngineKey(library_key(), libraries[:8], processor[:8])
