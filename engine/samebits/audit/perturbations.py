"""Making a model see another day, or another maths library. Only an audit's workers do.

The replacement that a module gives depends on who asks. numba, and a library that is being
imported, get the real function, since they inspect it or build on it.
"""

import datetime
import math
import sys
import time
from collections.abc import Callable, Mapping
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from samebits.audit.determinism_lint import LIBM
from samebits.sandbox.permissions import SITE_FOLDERS

_LATER = 400 * 86_400 + 5 * 3600 + 7 * 60 + 11
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
_ENGINE = ("samebits", "numba", "llvmlite", "numpy")


class _Changed:
    """A function with its result changed, and its attributes as they were."""

    def __init__(self, function: Callable[..., Any], change: Callable[[Any], Any]) -> None:
        self._function, self._change = function, change

    def __call__(self, *given: Any, **keys: Any) -> Any:
        return self._change(self._function(*given, **keys))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_users(frame: FrameType) -> bool:
    package, file = _package(frame), frame.f_code.co_filename
    installed = package in sys.stdlib_module_names or any(name in file for name in SITE_FOLDERS)
    return not (installed or package in (*_ENGINE, "importlib") or file.startswith("<frozen"))


def _is_users_or_called(frame: FrameType) -> bool:
    in_function = frame.f_locals is not frame.f_globals
    return _is_users(frame) or (in_function and _package(frame) not in _ENGINE)


def _replace(
    module: ModuleType, replacements: Mapping[str, Any], applies: Callable[[FrameType], bool]
) -> None:
    """A module's `__getattr__` is asked only for the names that it lacks, so these are removed."""
    members, names = vars(module), dir(module)
    members.setdefault("__all__", [name for name in names if not name.startswith("_")])
    real, others = {name: members.pop(name) for name in replacements}, members.get("__getattr__")

    def choose(name: str) -> Any:
        if name in real:
            return (replacements if applies(sys._getframe(1)) else real)[name]
        if others is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return others(name)

    members.update(__getattr__=choose, __dir__=lambda: names)


def move_clock() -> None:
    clocks = {}
    for name in _CLOCKS:
        clocks[name] = _Changed(getattr(time, name), lambda now: now + _LATER)
        in_ns = getattr(time, f"{name}_ns")
        clocks[f"{name}_ns"] = _Changed(in_ns, lambda now: now + _LATER * 10**9)
    real = datetime.datetime

    class AnyDatetime(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real)

    class Later(datetime.datetime, metaclass=AnyDatetime):
        def __new__(cls, *given: Any, **keys: Any) -> Any:
            return real(*given, **keys)

        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> Any:
            return real.fromtimestamp(clocks["time"](), tz)

        @classmethod
        def today(cls) -> Any:
            return cls.now()

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.UTC).replace(tzinfo=None)

    _replace(time, clocks, _is_users_or_called)
    _replace(datetime, {"datetime": Later}, _is_users)


def _nudged(value: Any) -> Any:
    """All libraries agree on whole results, such as exp(0)."""
    if not isinstance(value, float | np.floating | np.ndarray) or np.result_type(value).kind != "f":
        return value
    with np.errstate(all="ignore"):
        moved = np.where(value == np.floor(value), value, np.nextafter(value, 0))
    return moved if isinstance(value, np.ndarray) else type(value)(moved)


def nudge_libm() -> None:
    """Move each result by its last bit, as another maths library may."""
    for module in (math, np):
        names = filter(LIBM.fullmatch, dir(module))
        nudged = {name: _Changed(getattr(module, name), _nudged) for name in names}
        _replace(module, nudged, _is_users_or_called)
