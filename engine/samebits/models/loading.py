"""A model's class from its code, and the model's failures as messages that say where."""

import importlib
import inspect
import math
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from numba import config

from samebits import installation
from samebits.errors import InputError, located, unknown
from samebits.models import fence
from samebits.models.library import Code
from samebits.models.scopes import Tolerances
from samebits.world.parsing import reworded

_METHODS = ("step", "state", "measures")
_LOADING = threading.RLock()


class _Importer:
    """Runs the very bytes that were hashed. Python's own goes by times, and by module names."""

    def __init__(self, code: Code, package: str, top: str) -> None:
        self._code, self._package, self._top = code, package, top

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, *rest = name.split(".")
        stem = "/".join([self._top, *rest])
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if package == self._package and file in self._code.texts:
                path = Path(self._code.folder, file)
                inside = [str(path.parent)] if path.stem == "__init__" else None
                loader: Any = self
                return spec_from_file_location(
                    name, path, loader=loader, submodule_search_locations=inside
                )
        return None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = Path(module.__file__ or "")
        text = self._code.texts[path.relative_to(self._code.folder).as_posix()]
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))


def package_of(code: Code) -> str:
    """The name that its top module has in `sys.modules`."""
    top = code.target.partition(":")[0].partition(".")[0]
    return top if code.installed else f"model_{installation.digest(code.folder, code.source)}"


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
    lines = [(code.own(f.filename), f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    place = next((f"{file}:{line}" for file, line in reversed(lines) if file), code.name)
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return InputError(f"{place}: {doing}: {kind}{error}")


def class_of(code: Code) -> Any:
    path, _, name = code.target.partition(":")
    package, (top, *rest) = package_of(code), path.split(".")
    with _LOADING:
        if not code.installed and package not in sys.modules:
            list(code.trees())  # a syntax error has no frame to point at
            sys.meta_path.insert(0, _Importer(code, package, top))
        fence.enclose(code)
        # numba's cache would not notice an edit to another of the model's files.
        theirs, config.CACHE_DIR = (
            config.CACHE_DIR,
            str(installation.cache_folder("models") / package / code.source[:16]),
        )
        try:
            with blamed(code, "on import"):
                module = importlib.import_module(".".join([package, *rest]))
        finally:
            config.CACHE_DIR = theirs
    classes = {key: item for key, item in vars(module).items() if inspect.isclass(item)}
    with located(f"model {code.name}"):
        if name not in classes:
            raise unknown("class", name, (k for k in classes if hasattr(classes[k], "step")))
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
            raise unknown("parameter", name, named)
        kind = named[name].annotation if name in named else Any
        if isinstance(kind, str):  # only this one: others may name what is imported for checkers
            kind = eval(kind, vars(sys.modules[model.__module__]))
        try:
            found[name] = msgspec.convert(value, Any if kind is inspect.Parameter.empty else kind)
        except msgspec.ValidationError as error:
            raise reworded(error, f"model.parameters.{name}") from None
    return found


def tolerances_of(model: Any) -> Tolerances | None:
    """A class gives a measure one number for both tolerances, or (relative, absolute)."""
    if (declared := getattr(model, "tolerances", None)) is None:
        return None
    given = msgspec.convert(declared, dict[str, float | tuple[float, float]])
    pairs = {name: (own, own) if isinstance(own, float) else own for name, own in given.items()}
    if not all(0 <= number < math.inf for pair in pairs.values() for number in pair):
        raise InputError("a tolerance is a finite number from 0 up")
    return pairs
