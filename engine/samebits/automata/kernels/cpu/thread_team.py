"""Running a kernel on several threads in lockstep, with a spinning barrier between its turns.

Each thread has a range of rows, and a turn is the work between two barriers. A thread that sleeps
at a barrier is often woken on another's core, and then both run at half speed. So threads spin
inside the kernel, and return to Python to sleep only if the wait is long.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.simd.instructions import I64, cast_pointer
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT, VOID, Array, intrinsic
from samebits.base.arrays import Ints
from samebits.base.installation import cores
from samebits.base.jit import inline

_SPACING = 16
"""The words from one thread's counter to the next, so that no two share a cache line."""
_SPINS = 1 << 18
"""About a tenth of a millisecond of spinning."""
_SPIN_SECONDS = _SLEEP_SECONDS = 1e-4
_GRACE_SECONDS = 1e-3
"""The team shrinks once a thread has slept for this long plus a third of its time."""


class Share(NamedTuple):
    """One thread's part of a run: rows `first` to `last - 1`, in turns `turn` to `turns - 1`."""

    thread: int
    first: int
    last: int
    turn: int
    turns: int
    reached: Ints
    """The barrier: the turn that each thread has reached, `_SPACING` words apart."""
    spins: int
    """How many times to read the barrier before giving up."""


NO_SHARE = Share(0, 0, 0, 0, 0, np.zeros(_SPACING, np.int64), 1)
"""No rows and no turns, for calling a kernel only to compile it."""
_Kernel = Callable[[Share], int]
_Hook = Callable[[Share], None]


@intrinsic(INT, ARRAY, INT)
def _load_acquire(builder: Any, array: Array, index: Any) -> Any:
    return builder.load_atomic(array.at(index, I64, "an atomic load"), "acquire", 8, typ=I64)


@intrinsic(VOID, ARRAY, INT, INT)
def _store_release(builder: Any, array: Array, index: Any, value: Any) -> None:
    address = array.at(index, I64, "an atomic store")
    # llvmlite's atomic store takes only a typed pointer.
    builder.store_atomic(value, cast_pointer(builder, address, I64.as_pointer()), "release", 8)


@inline
def wait_at_barrier(share: Share, turn: int) -> bool:
    """Arrive at the barrier before `turn`, and spin. Give whether all threads arrived in time.

    If not, the kernel must return `turn`. After its last turn it returns `share.turns`. The loop
    moves on to the next thread's counter as soon as one has arrived.
    """
    _store_release(share.reached, _SPACING * share.thread, turn)
    at = 0
    for _ in range(share.spins):
        at += _SPACING * (_load_acquire(share.reached, at) >= turn)
        if at == share.reached.size:
            return True
    return False


_NO_HOOKS: tuple[_Hook, _Hook] = (lambda _: None), (lambda _: None)


def run_in_lockstep(
    kernel: _Kernel, turns: int, threads: int, rows: int, ends: tuple[_Hook, _Hook] = _NO_HOOKS
) -> None:
    """Run `turns` turns of a kernel that calls `wait_at_barrier`, over `rows`, on up to `threads`.

    `ends` are two hooks, which between them see every row: one before the first turn, and one after
    the last. If a thread waits for a third of its time, as on a busy machine, half carry on.
    With more threads than cores, each reads every counter once and then sleeps.
    """
    (before, after), turn = ends, 0
    while True:
        reached, spins = np.full(_SPACING * threads, -1), _SPINS if threads <= cores() else threads
        ranges = pairwise(rows * i // threads for i in range(threads + 1))
        shares = [Share(i, *bounds, turn, turns, reached, spins) for i, bounds in enumerate(ranges)]
        stops = _in_parallel(partial(_work, kernel, before, after, threading.Event()), shares)
        # Open the barrier, and bring any rows that stopped a turn early level with the rest.
        turn, reached[:] = max(stops), turns
        for share, stop in zip(shares, stops, strict=True):
            if stop < turn:
                kernel(share._replace(turn=stop, turns=turn))
                if turn == turns:
                    after(share)
        if turn == turns:
            return
        before, threads = _NO_HOOKS[0], threads // 2


def _in_parallel(work: _Kernel, shares: list[Share]) -> list[int]:
    """Give each share a new thread: a pool that outlived a run would be dead in a forked child."""
    if len(shares) == 1:
        return [work(shares[0])]
    with ThreadPoolExecutor(len(shares) - 1) as pool:
        others = [pool.submit(work, share) for share in shares[1:]]
        return [work(shares[0]), *(other.result() for other in others)]


def _work(kernel: _Kernel, before: _Hook, after: _Hook, end: threading.Event, share: Share) -> int:
    """Run one thread's share, and give the turn that it stopped at.

    A thread that has waited too long stops all the others, so none waits for one that has failed.
    """
    began, waited = time.perf_counter(), 0.0
    before(share)
    while (turn := kernel(share)) < share.turns:
        now = time.perf_counter()
        if end.is_set() or waited > _GRACE_SECONDS + (now - began) / 3:
            end.set()
            return turn
        time.sleep(_SLEEP_SECONDS)
        waited += _SPIN_SECONDS + time.perf_counter() - now
        share = share._replace(turn=turn)
    after(share)
    return turn
