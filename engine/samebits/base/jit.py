"""Compiling with numba, under a cache that cannot serve stale machine code.

numba notices an edit only in a function's own file, and does not lock its cache. So the cache
folder is named after all the source that can be compiled, each compile holds a lock, and each
file ends in a checksum.
"""

import glob
import io
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy
from numba.core.caching import IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload, register_jitable

from samebits.base import checksums, installation
from samebits.base.errors import writing

F = TypeVar("F", bound=Callable[..., Any])

_COMPILED = (
    "base/jit.py",
    "exact/*.py",
    "automata/kernels/*.py",
    "automata/kernels/[csu]*/**/*.py",
    "automata/rules/forms.py",
    "**/*_kernels.py",
)
_SOURCES = {path for pattern in _COMPILED for path in installation.sources(pattern)}
_VERSIONS = (library.__version__ for library in (llvmlite, numba, numpy))
_KEY = installation.digest(installation.files_digest(_SOURCES), *_VERSIONS)
_FOLDER = installation.cache_folder("compiled", _KEY)
# Kernels allocate nothing, so they do without reference counts, which every slice would pay for.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SETTING = threading.Lock()


class Locator:
    """Tells numba where a kernel is cached. Its own locators also go by a file's path and time,
    so each new checkout would compile the same source again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> "Locator":
        return cls(function)

    def ensure_cache_path(self) -> None:
        _FOLDER.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(_FOLDER)

    def get_source_stamp(self) -> str:
        return _KEY

    def get_disambiguator(self) -> str:
        return self._module


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """One kernel's index and machine code. numba's reader ignores what follows their pickles."""

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (file := io.BytesIO())
        checksums.write(Path(path), file.getvalue())

    def _load_index(self) -> Any:
        index = Path(self._index_path)
        if checksums.read(index) is not None:
            return super()._load_index()
        if index.exists():
            # A new index numbers its files afresh, and must not point at another signature's.
            for path in (*_FOLDER.glob(f"{glob.escape(index.stem)}.*.nbc"), index):
                path.unlink(missing_ok=True)
        return {}

    def _load_data(self, name: str) -> Any:
        return None if checksums.read(_FOLDER / name) is None else super()._load_data(name)


def _covered(function: F) -> F:
    source = Path(function.__code__.co_filename).resolve()
    assert source in _SOURCES, f"{source} holds compiled code: name it as jit._COMPILED expects"
    return function


def _locked(work: Callable[..., Any], name_for: Callable[[Any], str]) -> Callable[..., Any]:
    def locked(signature: Any, *more: Any) -> Any:
        from filelock import FileLock

        # numba's lock comes first, as it does when one kernel compiles another that it calls.
        with (
            writing(_FOLDER),
            global_compiler_lock,
            FileLock(_FOLDER / f"{name_for(signature)}.lock"),
        ):
            return work(signature, *more)

    return locked


def kernel(function: F) -> F:
    """Compile `function` at its first call from Python, and keep the result on disk."""
    with _SETTING:
        theirs = numba.config.CACHE_LOCATOR_CLASSES
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
        try:
            dispatcher = numba.njit(cache=True, **_OPTIONS)(_covered(function))
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = theirs
    name, cache = f"{function.__module__}.{function.__name__}", dispatcher._cache
    cache._cache_file.__class__ = _CheckedFiles
    # One process compiles a signature while others wait for it, and one writes the index.
    dispatcher.compile = _locked(
        dispatcher.compile, lambda types: f"{name}.{installation.digest(str(types))}"
    )
    cache.save_overload = _locked(cache.save_overload, lambda _: name)
    # numba's own would first load all that compiling needs, which is a third of a short run.
    cache.load_overload = _locked(cache._load_overload, lambda _: name)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """A part of a kernel. Python can call it too, unless it uses an intrinsic."""
    # Unlike njit, this does not compile again for each literal argument.
    compiler = register_jitable(forceinline=True, **_OPTIONS)
    return cast(F, compiler(_covered(function)))


def by_type(functions: Mapping[type, Callable[..., Any]]) -> Callable[..., None]:
    """One name for some `inline` functions, chosen by the named tuple that is their first argument.

    A kernel that calls it is compiled for each kind of tuple that it gets, and no others.
    """

    def chosen(*_: object) -> None:
        raise TypeError("only compiled code can call this")

    @overload(chosen, strict=False, jit_options={"forceinline": True, **_OPTIONS})  # type: ignore[untyped-decorator]
    def _(first: Any, *_: Any) -> Any:
        return functions[first.instance_class]

    return chosen


def compiled_form_of(function: Callable[..., Any]) -> Callable[[F], F]:
    """Decorates what compiled code runs in place of `function`, which must give the same."""

    def register(form: F) -> F:
        options = {"forceinline": True, **_OPTIONS}
        overload(function, strict=False, jit_options=options)(lambda *_: _covered(form))
        return form

    return register
