"""Making a model see another date, or another maths library. Only an audit's workers do this.

Whether a module hands out the real function or the perturbed one depends on the caller. numba, and
a library that is being imported, get the real one, since they inspect it or build on it.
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

_SHIFT_SECONDS = 400 * 86_400 + 5 * 3600 + 7 * 60 + 11
"""An uneven amount, so that the year, date, weekday, hour, minute and second all change."""
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
_ENGINE = ("samebits", "numba", "llvmlite", "numpy")


class _Perturbed:
    """A function whose result goes through `change`, and whose attributes are the original's."""

    def __init__(self, function: Callable[..., Any], change: Callable[[Any], Any]) -> None:
        self._function, self._change = function, change

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._change(self._function(*args, **kwargs))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_user_code(frame: FrameType) -> bool:
    package, file = _package(frame), frame.f_code.co_filename
    installed = package in sys.stdlib_module_names or any(name in file for name in SITE_FOLDERS)
    return not (installed or package in (*_ENGINE, "importlib") or file.startswith("<frozen"))


def _is_user_code_or_library_call(frame: FrameType) -> bool:
    """Return whether a frame is the user's, or a call of a library other than the engine's."""
    in_function = frame.f_locals is not frame.f_globals
    return _is_user_code(frame) or (in_function and _package(frame) not in _ENGINE)


def _replace_members(
    module: ModuleType, replacements: Mapping[str, Any], applies: Callable[[FrameType], bool]
) -> None:
    """Give the replacements in place of a module's members to callers for which `applies` holds.

    Python asks a module's `__getattr__` only for names that it lacks, so the members are removed.
    """
    members, names = vars(module), dir(module)
    members.setdefault("__all__", [name for name in names if not name.startswith("_")])
    real, fallback = {name: members.pop(name) for name in replacements}, members.get("__getattr__")

    def choose(name: str) -> Any:
        if name in real:
            return (replacements if applies(sys._getframe(1)) else real)[name]
        if fallback is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return fallback(name)

    members.update(__getattr__=choose, __dir__=lambda: names)


def move_clock() -> None:
    """Move the clocks of `time` and `datetime` on by over a year, for the life of the process."""
    clocks = {}
    for name in _CLOCKS:
        clocks[name] = _Perturbed(getattr(time, name), lambda now: now + _SHIFT_SECONDS)
        in_ns = getattr(time, f"{name}_ns")
        clocks[f"{name}_ns"] = _Perturbed(in_ns, lambda now: now + _SHIFT_SECONDS * 10**9)
    real, real_date = datetime.datetime, datetime.date

    class LikeItsBase(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, cls.__bases__[0])

    class LaterDate(datetime.date, metaclass=LikeItsBase):
        def __new__(cls, *args: Any, **kwargs: Any) -> Any:
            return real_date(*args, **kwargs)

        @classmethod
        def today(cls) -> Any:
            return real_date.fromtimestamp(clocks["time"]())

    class Later(datetime.datetime, metaclass=LikeItsBase):
        def __new__(cls, *args: Any, **kwargs: Any) -> Any:
            return real(*args, **kwargs)

        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> Any:
            return real.fromtimestamp(clocks["time"](), tz)

        @classmethod
        def today(cls) -> Any:
            return cls.now()

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.UTC).replace(tzinfo=None)

    _replace_members(time, clocks, _is_user_code_or_library_call)
    _replace_members(datetime, {"datetime": Later, "date": LaterDate}, _is_user_code)


def _nudge(value: Any) -> Any:
    """Move floats one step towards zero, except whole ones such as exp(0), on which all agree."""
    if not isinstance(value, float | np.floating | np.ndarray) or np.result_type(value).kind != "f":
        return value
    with np.errstate(all="ignore"):
        moved = np.where(value == np.floor(value), value, np.nextafter(value, 0))
    return moved if isinstance(value, np.ndarray) else type(value)(moved)


def nudge_libm() -> None:
    """Change the last bit of each result of `math` and numpy, as another maths library may."""
    for module in (math, np):
        names = filter(LIBM.fullmatch, dir(module))
        nudged = {name: _Perturbed(getattr(module, name), _nudge) for name in names}
        _replace_members(module, nudged, _is_user_code_or_library_call)
