import hashlib

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from samebits.exact import fnv
from samebits.exact.streams import Stream, draw


def splitmix(state):
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


def test_published_values():
    assert Stream(0).draw(0) == 0xE220A8397B1DCDAF
    assert fnv.fnv1a(b"a") == 0xAF63DC4C8601EC8C
    assert fnv.fnv1a(b"") == fnv.fnv1a() == 0xCBF29CE484222325


@given(st.integers(0, 2**64 - 1), st.floats(0, 1))
def test_draws_and_flips_follow_the_generator(key, chance):
    wanted = [value for value, _ in zip(splitmix(key), range(70), strict=False)]
    assert [Stream(key).draw(i) for i in range(70)] == wanted
    assert Stream(key).flips(70, chance).tolist() == [v >> 11 < int(chance * 2**53) for v in wanted]


def test_a_stream_is_keyed_by_its_seed_and_name():
    key = int.from_bytes(hashlib.sha256(b"7:noise").digest()[:8], "little")
    assert Stream.named(7, "noise").key == key
    assert len({Stream.named(seed, name).key for seed in (7, 8) for name in "ab"}) == 4


@given(st.binary(), st.binary())
def test_fnv_in_parts_is_fnv_of_the_whole(first, second):
    state = 0xCBF29CE484222325
    for byte in first + second:
        state = (state ^ byte) * 0x100000001B3 % 2**64
    assert fnv.fnv1a(first, np.frombuffer(second, np.uint8)) == state


def test_both_can_be_called_from_a_users_numba_code():
    both = numba.njit(lambda data: (draw(0, 0), fnv.fold(np.uint64(fnv.BASIS), data)))
    assert both(np.array([97], np.uint8)) == (0xE220A8397B1DCDAF, 0xAF63DC4C8601EC8C)
