"""Circuits with and without ternary logic, against the same operations on integers."""

import ctypes
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.automata.kernels.simd import logic
from samebits.automata.kernels.simd.codegen import assemble

INPUTS = 9
OPERATIONS = operator.and_, operator.or_, operator.xor, lambda a, _: ~a
GATE = st.tuples(st.sampled_from(OPERATIONS), st.integers(1, 12), st.integers(1, 99))


def outputs(gates, wires):
    for operation, a, b in gates:
        wires.append(operation(wires[-min(a, len(wires))], wires[b % len(wires)]))
    return wires[-INPUTS:]


@pytest.mark.parametrize("plain", [False, True])
@given(st.lists(GATE, min_size=INPUTS, max_size=60))
def test_any_gates_on_all_values_of_nine_bits(plain, gates):
    def circuit(cell, _):
        return outputs(gates, [cell[0].constant(0), cell[0].constant(1), *cell])

    with pytest.MonkeyPatch.context() as patched:
        if plain:
            patched.setattr(logic, "has_feature", lambda _: False)
        _code, [address] = assemble([(circuit, 0)], INPUTS)
    old = np.packbits(np.arange(512) >> np.arange(INPUTS)[:, None] & 1, 1)
    new, pointer, word = np.zeros_like(old), ctypes.c_void_p, ctypes.c_int64
    line = ctypes.CFUNCTYPE(word, pointer, pointer, word, pointer, word, word)(address)
    line(old.ctypes.data, new.ctypes.data, 0, None, 64, 64)
    assert np.array_equal(new, outputs(gates, [old[0] & 0, old[0] | 255, *old]))
