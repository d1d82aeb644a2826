"""The functions of `exact.maths`, compiled, for Python's numbers and for numpy's arrays.

Users know this module as `samebits.models.maths`. Arrays broadcast, and results are float64. One
kernel serves every function, chosen by the code `which`; a function of one argument ignores y.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from samebits.base.arrays import Floats
from samebits.base.jit import compile_in_place_of, inline, kernel
from samebits.exact import maths

_EXP, _LOG, _SIN, _COS, _POW, _ATAN2, _HYPOT = range(7)


@inline
def _evaluate(which: int, x: float, y: float) -> float:
    if which == _EXP:
        return maths.exp(x)
    if which == _LOG:
        return maths.log(x)
    if which <= _COS:
        return maths.shifted_sine(x, which - _SIN)
    if which == _POW:
        return maths.pow(x, y)
    return maths.atan2(x, y) if which == _ATAN2 else maths.hypot(x, y)


@kernel
def _scalar_kernel(which: int, x: float, y: float) -> float:
    if _SIN <= which <= _COS:
        maths.check_angle(x)
    return _evaluate(which, x, y)


@inline
def _loop(which: int, x: Floats, y: Floats, out: Floats) -> None:
    for i in range(out.size):
        out[i] = _evaluate(which, x[i], y[i])


@kernel
def _array_kernel(which: int, x: Floats, y: Floats, out: Floats) -> None:
    """Fill `out`. A constant `which` lets LLVM specialise each loop, and then vectorise it."""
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


def _flatten(array: Any) -> Floats:
    flat: Floats = np.ravel(array).astype(np.float64, casting="same_kind", copy=False).view()
    flat.flags.writeable = False  # one type for all arrays, so one compile
    return flat


def _apply(which: int, x: Any, y: Any) -> Any:
    """Evaluate a function on any numbers or arrays."""
    if isinstance(x, (float, int)) and isinstance(y, (float, int)):
        return _scalar_kernel(which, float(x), float(y))
    x, y = np.broadcast_arrays(x, y)
    out = np.empty(x.shape)
    _array_kernel(which, _flatten(x), _flatten(y), out.reshape(-1))
    return out[()]


def _unary(which: int, compiled: Callable[[float], float]) -> Callable[[Any], Any]:
    """Wrap a function of one argument. Compiled callers run `compiled` in its place."""

    def function(x: Any) -> Any:
        return _scalar_kernel(which, x, x) if type(x) is float else _apply(which, x, x)

    compile_in_place_of(function)(compiled)
    return function


def _binary(which: int, compiled: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    """Wrap a function of two arguments. Compiled callers run `compiled` in its place."""

    def function(x: Any, y: Any) -> Any:
        return _scalar_kernel(which, x, y) if type(x) is type(y) is float else _apply(which, x, y)

    compile_in_place_of(function)(compiled)
    return function


exp, log = _unary(_EXP, maths.exp), _unary(_LOG, maths.log)
sin, cos = _unary(_SIN, maths.sin), _unary(_COS, maths.cos)
pow, atan2 = _binary(_POW, maths.pow), _binary(_ATAN2, maths.atan2)
hypot = _binary(_HYPOT, maths.hypot)


def atan(x: Any) -> Any:
    """Return the angle, in radians, whose tangent is x."""
    return atan2(x, 1.0)


compile_in_place_of(atan)(maths.atan)
