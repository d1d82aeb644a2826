"""Threads that share out a range of rows, and take turns over them in step.

A thread that sleeps between turns is often woken on its partner's core, and then both run at half
speed. So they wait for each other inside the kernel, and sleep only if that takes long.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from samebits.base.arrays import Ints
from samebits.base.installation import cores
from samebits.base.jit import inline

_APART = 16
"""Each thread's count has a line of the cache to itself."""
_LOOKS = 1 << 18
"""About a tenth of a millisecond of waiting."""
_NAP = 1e-4
_PATIENCE = 1e-3


class Share(NamedTuple):
    """One thread's part of some turns."""

    thread: int
    first: int
    last: int
    """It has the rows from `first` up to this."""
    turn: int
    """The next turn."""
    turns: int
    done: Ints
    """How many turns each thread has taken."""
    looks: int


NO_SHARE = Share(0, 0, 0, 0, 0, np.zeros(_APART, np.int64), 1)


def _place(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]]
    )


def _acquire(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_place(context, builder, signature, args), "acquire", 8)

    return types.int64(array, types.int64), build


def _release(_: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store_atomic(args[2], _place(context, builder, signature, args), "release", 8)

    return types.void(array, types.int64, types.int64), build


_read: Callable[[Ints, int], int] = intrinsic(_acquire)
_write: Callable[[Ints, int, int], None] = intrinsic(_release)


@inline
def may_begin(share: Share, turn: int) -> bool:
    """Say that this thread has come to a turn, and wait a little for the others to.

    If they do not, the kernel must return that turn. Otherwise it returns `turns` at the end.
    """
    _write(share.done, _APART * share.thread, turn)
    at = 0
    for _ in range(share.looks):
        at += _APART * (_read(share.done, at) >= turn)
        if at == share.done.size:
            return True
    return False


def _nothing(share: Share) -> None:
    pass


def in_step(
    kernel: Callable[[Share], int],
    turns: int,
    threads: int,
    rows: int,
    ends: tuple[Callable[[Share], None], Callable[[Share], None]] = (_nothing, _nothing),
) -> None:
    """Have up to so many threads take the turns. `ends` come before and after, on their own rows.

    On a busy machine threads often wait for each other. Then half as many go on.
    """
    (before, after), turn = ends, 0
    while True:
        done, looks = np.full(_APART * threads, -1), _LOOKS if threads <= cores() else threads
        cuts = enumerate(pairwise(rows * i // threads for i in range(threads + 1)))
        shares = [Share(i, first, last, turn, turns, done, looks) for i, (first, last) in cuts]
        stops = _together(partial(_work, kernel, (before, after), threading.Event()), shares)
        turn, done[:] = max(stops), turns
        for share, stop in zip(shares, stops, strict=True):
            if stop < turn:
                kernel(share._replace(turn=stop, turns=turn))
                if turn == turns:
                    after(share)
        if turn == turns:
            return
        before, threads = _nothing, threads // 2


def _together(work: Callable[[Share], int], shares: list[Share]) -> list[int]:
    if len(shares) == 1:
        return [work(shares[0])]
    # A pool that outlived the run would be dead in a forked child.
    with ThreadPoolExecutor(len(shares) - 1) as pool:
        others = [pool.submit(work, share) for share in shares[1:]]
        return [work(shares[0]), *(other.result() for other in others)]


def _work(
    kernel: Callable[[Share], int],
    ends: tuple[Callable[[Share], None], Callable[[Share], None]],
    parting: threading.Event,
    share: Share,
) -> int:
    """Gives the turn that it stopped at. Any wait for a thread that has failed ends by itself."""
    began, waited = time.perf_counter(), 0.0
    ends[0](share)
    while (turn := kernel(share)) < share.turns:
        now = time.perf_counter()
        if parting.is_set() or waited > _PATIENCE + (now - began) / 3:
            parting.set()
            return turn
        time.sleep(_NAP)
        share, waited = share._replace(turn=turn), waited + _NAP + time.perf_counter() - now
    ends[1](share)
    return turn
