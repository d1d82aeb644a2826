"""A model's class from its code, and the model's failures as messages that say where."""

import inspect
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from numba import config

from samebits.base.errors import InputError, error_context, unknown_name
from samebits.models import importing
from samebits.sandbox.places import find_place
from samebits.scenes.context import Code
from samebits.scenes.parsing import reworded

_METHODS = ("step", "state", "measures")
_LOADING = threading.RLock()


@cache
def _numba_cache() -> tempfile.TemporaryDirectory[str]:
    """numba freezes a function's globals, and would not notice that their source has changed.

    So what a model compiles with `cache=True` is kept for this process alone.
    """
    return tempfile.TemporaryDirectory(prefix="samebits-", ignore_cleanup_errors=True)


@contextmanager
def blamed(code: Code, doing: str) -> Iterator[None]:
    """Turn what the model raises into a message with its file and line."""
    try:
        yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise failure(code, doing, error) from error


def failure(code: Code, doing: str, error: BaseException) -> InputError:
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    place = find_place(reversed(frames), [code.top]) or code.name
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return InputError(f"{place}: {doing}: {kind}{error}")


def class_of(code: Code) -> Any:
    name, package = code.target.partition(":")[2], importing.package_of(code)
    with _LOADING:
        if package not in sys.modules:
            list(code.trees())  # a syntax error has no frame to point at
        folder = Path(_numba_cache().name, package)
        theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            with blamed(code, "on import"):
                module = importing.module_of(code)
        finally:
            config.CACHE_DIR = theirs
    classes = {key: item for key, item in vars(module).items() if inspect.isclass(item)}
    with error_context(f"model {code.name}"):
        if name not in classes:
            raise unknown_name("class", name, (k for k in classes if hasattr(classes[k], "step")))
        found = classes[name]
        if lacking := [each for each in _METHODS if not callable(getattr(found, each, None))]:
            raise InputError(f"it has no method {lacking[0]}. It needs {', '.join(_METHODS)}")
        if type(getattr(found, "version", None)) is not int:
            raise InputError("it needs a whole number as its version, as in `version = 1`")
    return found


def keywords(model: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A scene's parameters, checked against the class's signature and its annotations."""
    taken = list(inspect.signature(model).parameters.values())
    if not taken:
        raise InputError("__init__ must take the streams, and then the parameters")
    named = {p.name: p for p in taken[1:] if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    found = {}
    for name, value in parameters.items():
        if name not in named and taken[-1].kind != taken[-1].VAR_KEYWORD:
            raise unknown_name("parameter", name, named)
        kind = named[name].annotation if name in named else Any
        if isinstance(kind, str):  # only this one: others may name what is imported for checkers
            kind = eval(kind, vars(sys.modules[model.__module__]))
        try:
            found[name] = msgspec.convert(value, Any if kind is inspect.Parameter.empty else kind)
        except msgspec.ValidationError as error:
            raise reworded(error, f"model.parameters.{name}") from None
    return found
