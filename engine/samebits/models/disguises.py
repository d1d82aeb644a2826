"""Making this process look like another machine, or another day. Only an audit's workers do."""

import datetime
import math
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from samebits.models.suspects import LIBM

_LATER = 400 * 86_400 + 5 * 3600 + 7 * 60 + 11
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")


def _changed(function: Callable[..., Any], change: Callable[[Any], Any]) -> Callable[..., Any]:
    return wraps(function)(lambda *given, **keys: change(function(*given, **keys)))


def move_clock() -> None:
    for name in _CLOCKS:
        setattr(time, name, _changed(getattr(time, name), lambda now: now + _LATER))
        in_ns = _changed(getattr(time, f"{name}_ns"), lambda now: now + _LATER * 10**9)
        setattr(time, f"{name}_ns", in_ns)

    class Later(datetime.datetime):
        @classmethod
        def now(cls, tz: datetime.tzinfo | None = None) -> "Later":
            return cls.fromtimestamp(time.time(), tz)

    datetime.datetime = Later  # type: ignore[misc]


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
        for name in filter(LIBM.fullmatch, dir(module)):
            setattr(module, name, _changed(getattr(module, name), _nudged))
