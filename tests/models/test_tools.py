import collections
import dataclasses

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits import InputError
from samebits.exact import maths as plain
from samebits.models import EventQueue, maths, state_hash


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "atan", "pow", "atan2", "hypot"])
def test_compiled_maths_gives_the_bits_of_plain_python(name):
    random = np.random.default_rng(1)
    special = np.repeat([0, -0.0, np.inf, -np.inf, np.nan, 5e-324, 1e-310, 1, -1, 2, -3], 30)
    x = np.concatenate(
        [random.integers(0, 2**64, 900, "u8").view("f8"), special, random.normal(0, 9, 900)]
    )
    x = np.where(np.abs(x) > 1e6, np.inf, x) if name in ("sin", "cos") else x
    arguments = (x, random.permutation(x))[: 1 + (name in ("pow", "atan2", "hypot"))]
    rows = list(zip(*(array.tolist() for array in arguments), strict=True))
    expected = np.array([getattr(plain, name)(*row) for row in rows])
    assert state_hash(getattr(maths, name)(*arguments)) == state_hash(expected)
    assert state_hash([getattr(maths, name)(*row) for row in rows]) == state_hash(expected.tolist())


def test_maths_broadcasts_takes_integers_and_works_in_numba():
    assert maths.pow([[2], [3]], np.arange(3)).tolist() == [[1, 2, 4], [1, 3, 9]]
    assert maths.exp(np.arange(6.0).reshape(2, 3).T)[2, 1] == maths.exp(5) == plain.exp(5)
    assert numba.njit(lambda x: maths.hypot(maths.exp(x), 4.0))(1.0) == plain.hypot(plain.exp(1), 4)
    with pytest.raises(ValueError, match="1e6"):
        maths.sin(np.array([0, 2e6]))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.booleans())))
def test_events_come_by_time_then_id_then_turn(events):
    queue = EventQueue()
    for turn, (time, id, cancelled) in enumerate(events):
        ticket = queue.at(time, id, {"turn": turn})
        if cancelled:
            queue.cancel(ticket)
    expected = sorted((time, id, turn) for turn, (time, id, gone) in enumerate(events) if not gone)
    assert len(queue) == len(expected)
    assert [(queue.now, id, event["turn"]) for id, event in queue.until()] == expected


def test_a_queue_moves_to_the_time_asked_for_and_never_back():
    queue = EventQueue()
    queue.schedule(5, "a", "late")
    assert (list(queue.until(3)), queue.now) == ([], 3)
    with pytest.raises(ValueError, match="already 3"):
        queue.schedule(-1, "b")
    assert queue.pop() == ("a", "late")
    with pytest.raises(IndexError):
        queue.pop()


def test_a_queue_of_one_server_has_the_wait_of_its_formula():
    from samebits.models import Streams

    streams, queue, line, total, served = Streams(1), EventQueue(), collections.deque(), 0.0, 0
    queue.schedule(0, "arrive")
    for kind, _ in queue.until(100_000):
        if kind == "arrive":
            line.append(queue.now)
            queue.schedule(streams["gaps"].exponential(2), "arrive")
        else:
            total, served = total + queue.now - line.popleft(), served + 1
        if line and (kind == "leave" or len(line) == 1):
            queue.schedule(streams["services"].exponential(1), "leave")
    assert total / served == pytest.approx(1 / (1 - 0.5), rel=0.04)


@dataclasses.dataclass
class Pair:
    a: int
    b: float


def test_equal_states_have_one_hash():
    table = np.arange(6).reshape(2, 3)
    for one, other in [
        ({"a": 1, "b": 2.0}, {"b": np.float64(2), "a": np.int8(1)}),
        ({"a": 1, "b": 2.0}, Pair(1, 2.0)),
        ({"a": 1, "b": 2.0}, collections.namedtuple("Pair", "a b")(1, 2.0)),
        ([1, 2], collections.deque((1, 2))),
        ({8, 0}, frozenset((0, 8))),
        (table, np.asfortranarray(table).astype(">i8")),
        (np.array([np.nan]), -np.array([np.nan])),
    ]:
        assert state_hash(one) == state_hash(other)


def test_unlike_states_have_other_hashes():
    states = [None, False, 0, 0.0, -0.0, "", b"", [], {}, set(), "0", [[]], [0], {0}, {0: 0}]
    states += [["ab", "c"], ["a", "bc"], [[1], 2], [1, [2]], [1, 16], [17, 0], 1 << 64]
    states += [np.zeros(2), np.zeros((2, 1)), np.zeros(2, "i8"), np.ma.array([0.0, 0], mask=[0, 1])]
    assert len(set(map(state_hash, states))) == len(states)


def test_what_cannot_be_hashed_is_named():
    with pytest.raises(InputError, match="a object cannot"):
        state_hash({"a": [object()]})
    loop = []
    loop.append(loop)
    with pytest.raises(InputError, match="holds itself"):
        state_hash(loop)
