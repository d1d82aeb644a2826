"""Compiling with numba, under a cache that cannot serve stale machine code.

numba copies the functions and constants that a kernel uses into its machine code, and notices an
edit only in the kernel's file. So our key covers the kernel's module and every module of samebits
that it imports, directly or not:

    CACHE/compiled/<sources, library versions, mode>/<kernel>.<argument types, processor>.nbc

Two environment variables help with debugging:

SAMEBITS_CHECKED=1
    Kernels check each index, and each vector load and store, and raise IndexError.
SAMEBITS_DUMP=NAME
    The kernel called NAME is compiled afresh, and its LLVM IR and assembly are written to the
    current folder.
"""

import os
import re
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import llvmlite
import numba
import numpy
from llvmlite import ir
from numba.extending import overload, register_jitable

from samebits.base import files, installation, numba_internals
from samebits.base.errors import InputError

CHECKED = os.environ.get("SAMEBITS_CHECKED", "").strip() not in ("", "0")
DUMPED = os.environ.get("SAMEBITS_DUMP")
_OPTIONS = {"nogil": True, "error_model": "numpy", "boundscheck": CHECKED} | numba_internals.OPTIONS
_INLINED = _OPTIONS | {"forceinline": True}
_VERSIONS = sys.version, llvmlite.__version__, numba.__version__, numpy.__version__
_CACHE = installation.cache_folder("compiled")
_IMPORT = re.compile(r"\n *(?:lazy )?from (samebits[\w.]*) import (\([^)]*\)|.*)")

if numba.config.DISABLE_JIT:
    raise InputError("kernels only run compiled: unset NUMBA_DISABLE_JIT")
if CHECKED:
    numba_internals.name_functions_in_index_errors()

# llvmlite fills a table, with no lock, when it first writes bytes. Two threads would race there.
str(ir.Constant(ir.ArrayType(ir.IntType(8), 1), bytearray(1)))


@cache
def _file_of(module: str) -> Path | None:
    stem = installation.PACKAGE.parent.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py")), None)


@cache
def imported_files(source: Path) -> frozenset[Path]:
    """The files that a source file imports by `from samebits... import ...`.

    The text is searched, because parsing it would add a tenth of a second to every start.
    """
    found = set()
    for module, names in _IMPORT.findall(source.read_text("utf-8")):
        found.add(file := _file_of(module))
        if file is None or file.name == "__init__.py":
            found.update(_file_of(f"{module}.{name}") for name in re.findall(r"\w+", names))
    return frozenset(filter(None, found))


def covered_files(module: str) -> set[Path]:
    """The files whose contents key the kernels of a module: its file, and all that it imports."""
    source = _file_of(module)
    assert source, f"{module} is not in samebits, so its imports cannot be followed"
    covered, new = set[Path](), {source}
    while new:
        covered |= new
        new = set[Path]().union(*map(imported_files, new)) - covered
    return covered


@cache
def _file_digest(source: Path) -> str:
    return installation.files_digest([source])


@cache
def cache_key(module: str) -> str:
    """The name of the folder that holds the machine code of a module's kernels."""
    sources = sorted(map(_file_digest, covered_files(module)))
    return installation.digest(module, *sources, *_VERSIONS, f"checked={CHECKED}")


def dump(name: str, llvm_ir: str, assembly: str) -> None:
    """Write NAME.DIGEST.ll and NAME.DIGEST.s. The digest tells the variants of a kernel apart."""
    for suffix, text in (("ll", llvm_ir), ("s", assembly)):
        files.write(Path(f"{name}.{installation.digest(llvm_ir)}.{suffix}"), text.encode())


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` at its first call, and keep the result on disk. It cannot allocate."""
    name, folder = function.__qualname__, _CACHE / cache_key(function.__module__)
    assert name.isidentifier(), f"{name} is cached by name, so define it at a module's top level"

    def path_for(signature: Any) -> Path:
        variant = numba_internals.describe(signature), *numba_internals.target()
        return folder / f"{name}.{installation.digest(*variant)}.nbc"

    dispatcher = numba.njit(**_OPTIONS)(function)
    if name == DUMPED:
        numba_internals.after_compiling(dispatcher, partial(dump, name))
    else:
        numba_internals.cache_on_disk(dispatcher, path_for)
    return cast(F, dispatcher)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Let kernels call `function`, inlined. Python can call it too, unless it uses an intrinsic.

    Unlike a kernel, it is not compiled again for each literal argument.
    """
    return cast(F, register_jitable(**_INLINED)(function))


def by_type(functions: Mapping[type, Callable[..., Any]]) -> Callable[..., None]:
    """One name for some `inline` functions, chosen by the named tuple that is their first argument.

    The choice is made while compiling, so a kernel holds only the function for the tuple it gets.
    """

    def dispatch(*_: object) -> None:
        raise TypeError("only compiled code can call a function made by jit.by_type")

    register = overload(dispatch, strict=False, jit_options=_INLINED)
    register(lambda first, *_: functions[numba_internals.tuple_class(first)])
    return dispatch


def compile_in_place_of[F: Callable[..., Any]](function: Callable[..., Any]) -> Callable[[F], F]:
    """Decorate what compiled code runs in place of `function`. Both must give the same results.

    Use it in the module that defines `function`, so that callers' cache keys cover both.
    """

    def register(replacement: F) -> F:
        overload(function, strict=False, jit_options=_INLINED)(lambda *_: replacement)
        return replacement

    return register
