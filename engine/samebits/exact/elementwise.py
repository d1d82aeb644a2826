"""The functions of `exact.maths`, compiled, for Python's numbers and for arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from samebits.base.arrays import Floats
from samebits.base.jit import compiled_form_of, inline, kernel
from samebits.exact import maths

_EXP, _LOG, _SIN, _COS, _POW, _ATAN2, _HYPOT = range(7)
_NUMBERS = (float, int)


@inline
def _value(which: int, x: float, y: float) -> float:
    if which == _EXP:
        return maths.exp(x)
    if which == _LOG:
        return maths.log(x)
    if which <= _COS:
        return maths.turned_sine(x, which - _SIN)
    if which == _POW:
        return maths.pow(x, y)
    return maths.atan2(x, y) if which == _ATAN2 else maths.hypot(x, y)


@kernel
def _one(which: int, x: float, y: float) -> float:
    if _SIN <= which <= _COS:
        maths.check_angle(x)
    return _value(which, x, y)


@inline
def _loop(which: int, x: Floats, y: Floats, out: Floats) -> None:
    for i in range(out.size):
        out[i] = _value(which, x[i], y[i])


@kernel
def _each(which: int, x: Floats, y: Floats, out: Floats) -> None:
    # With a constant in each call, each loop holds one function and is vectorised.
    if which == _EXP:
        _loop(_EXP, x, y, out)
    elif which == _LOG:
        _loop(_LOG, x, y, out)
    elif which <= _COS:
        for i in range(x.size):
            maths.check_angle(x[i])
        _loop(_SIN if which == _SIN else _COS, x, y, out)
    elif which == _POW:
        _loop(_POW, x, y, out)
    elif which == _ATAN2:
        _loop(_ATAN2, x, y, out)
    else:
        _loop(_HYPOT, x, y, out)


def _flat(array: Any) -> Floats:
    flat: Floats = np.ravel(array).astype(np.float64, casting="same_kind", copy=False).view()
    flat.flags.writeable = False  # one type for all arrays, so one compile
    return flat


def _apply(which: int, x: Any, y: Any) -> Any:
    if isinstance(x, _NUMBERS) and isinstance(y, _NUMBERS):
        return _one(which, float(x), float(y))
    x, y = np.broadcast_arrays(x, y)
    out = np.empty(x.shape)
    _each(which, _flat(x), _flat(y), out.reshape(-1))
    return out[()]


def _of_one(which: int, compiled: Callable[[float], float]) -> Callable[[Any], Any]:
    def function(x: Any) -> Any:
        return _one(which, x, x) if type(x) is float else _apply(which, x, x)

    compiled_form_of(function)(compiled)
    return function


def _of_two(which: int, compiled: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    def function(x: Any, y: Any) -> Any:
        return _one(which, x, y) if type(x) is type(y) is float else _apply(which, x, y)

    compiled_form_of(function)(compiled)
    return function


exp, log = _of_one(_EXP, maths.exp), _of_one(_LOG, maths.log)
sin, cos = _of_one(_SIN, maths.sin), _of_one(_COS, maths.cos)
pow, atan2 = _of_two(_POW, maths.pow), _of_two(_ATAN2, maths.atan2)
hypot = _of_two(_HYPOT, maths.hypot)


def atan(x: Any) -> Any:
    return atan2(x, 1.0)


compiled_form_of(atan)(maths.atan)
