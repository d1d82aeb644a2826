import ast
import math
import random
import struct
from pathlib import Path

import mpmath
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.exact import maths
from samebits.exact.fnv import fnv1a

mpmath.mp.prec = 200
FINITE = st.floats(allow_nan=False, allow_infinity=False)
EXACT = {"pow": mpmath.power, "log": mpmath.log}


def wide(rng):
    return math.ldexp(rng.uniform(-1, 1), rng.randint(-1074, 1024))


def power(rng, x):
    return x, rng.uniform(-745, 709) / math.log(x)


def near(rng, scale):
    return rng.uniform(-scale, scale), rng.uniform(-scale, scale)


SAMPLERS = {
    "exp": [lambda r: (r.uniform(-745, 709.7),), lambda r: (r.uniform(-1, 1) ** 9,)],
    "log": [lambda r: (abs(wide(r)) or 2.0,), lambda r: (1 + r.uniform(-0.8, 1) ** 5,)],
    "pow": [
        lambda r: power(r, abs(wide(r)) or 2.0),
        lambda r: power(r, r.uniform(0.68, 1.45)),
        lambda r: power(r, 1 + r.uniform(0.01, 1) ** 7),
        lambda r: (r.uniform(-9, 9), float(r.randint(-99, 99))),
    ],
    "sin": [
        lambda r: (r.uniform(-1e6, 1e6),),
        lambda r: (r.uniform(-2, 2) ** 3,),
        lambda r: (float(r.randint(1, 636_000) * mpmath.pi / 2),),
    ],
    "atan": [lambda r: (wide(r),), lambda r: (r.uniform(-2, 2),)],
    "atan2": [lambda r: (wide(r), wide(r)), lambda r: near(r, 1), lambda r: near(r, 1e-310)],
    "hypot": [
        lambda r: (wide(r), wide(r) / 2),
        lambda r: near(r, 1e308),
        lambda r: near(r, 1e-310),
    ],
}
SAMPLERS["cos"] = SAMPLERS["sin"]


def ulps(name, arguments):
    exact = EXACT.get(name, getattr(mpmath, name, None))(*map(mpmath.mpf, arguments))
    got = getattr(maths, name)(*arguments)
    return 0 if got == float(exact) else float(abs(got - exact) / math.ulp(float(exact)))


def samples(name, count):
    rng = random.Random(name)
    return [sampler(rng) for sampler in SAMPLERS[name] for _ in range(count)]


@pytest.mark.parametrize("name", SAMPLERS)
def test_within_two_ulp_of_mpmath(name):
    assert max(ulps(name, arguments) for arguments in samples(name, 3000)) < 2


@given(FINITE.filter(bool), FINITE)
def test_awkward_floats(x, y):
    assert ulps("atan2", (x, y)) < 2
    assert ulps("hypot", (x, y)) < 2
    assert ulps("log", (abs(x),)) < 2
    assert ulps("sin", (math.fmod(x, 1e6),)) < 2


@pytest.mark.parametrize("name", SAMPLERS)
def test_numba_gives_the_bits_that_python_gives(name):
    function = getattr(maths, name)
    compiled = numba.njit(lambda *arguments: function(*arguments))
    for arguments in samples(name, 300):
        assert compiled(*arguments).hex() == function(*arguments).hex()


@pytest.mark.parametrize("name", SAMPLERS)
def test_special_values_are_those_of_c99(name):
    twin = getattr(np, {"pow": "power", "atan": "arctan", "atan2": "arctan2"}.get(name, name))
    special = [0.0, -0.0, math.inf, -math.inf, math.nan]
    others = [1.0, -1.0, 0.5, -0.5, 3.0, -3.0, 2.0, 1e300, -1e300]
    if len(samples(name, 1)[0]) == 1:
        cases = [(x,) for x in special + ([] if name in ("sin", "cos") else [1e300, -1e300])]
    else:
        cases = [case for x in special for y in special + others for case in ((x, y), (y, x))]
        cases += [(-2.0, 0.5), (-1.0, 1e300), (2.0, 1e300), (2.0, -1e300), (-2.0, 1025.0)]
    for arguments in cases:
        with np.errstate(all="ignore"):
            wanted = float(twin(*(np.array([a]) for a in arguments))[0])
        got = getattr(maths, name)(*arguments)
        assert got == pytest.approx(wanted, rel=1e-15, abs=0, nan_ok=True), arguments
        assert math.isnan(got) or math.copysign(1, got) == math.copysign(1, wanted), arguments


def test_sin_refuses_an_argument_past_its_domain():
    with pytest.raises(ValueError, match="1e6"):
        maths.sin(1.1e6)


def test_nothing_that_rounds_comes_from_libm():
    tree = ast.parse(Path(maths.__file__).read_text())
    used = {
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "math"
    }
    exact = "inf nan isnan isinf isfinite floor frexp ldexp copysign factorial sqrt"
    assert "sqrt" in used
    assert used <= set(exact.split())


def test_the_bits_are_the_same_on_every_platform():
    values = []
    for i in range(1, 500):
        x = i * 0.173
        values += [maths.exp(x), maths.log(x), maths.pow(x, 2.7), maths.sin(x), maths.cos(x)]
        values += [maths.atan(x), maths.atan2(x, -3.3), maths.hypot(x, 0.7)]
    assert f"{fnv1a(struct.pack(f'<{len(values)}d', *values)):016x}" == "f0b9629485b9c2eb"
