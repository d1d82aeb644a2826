"""Threads that share out a range of rows."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

Share = Callable[[int, tuple[int, int]], None]
"""One thread's part of a task: its number, and its rows."""


@contextmanager
def team(threads: int, height: int) -> Iterator[Callable[[Share], None]]:
    """A way to do a task on all rows, the caller being the first of the threads."""
    if threads == 1:
        yield lambda task: task(0, (0, height))
        return
    shares = list(pairwise(height * i // threads for i in range(threads + 1)))
    # A pool that outlived the run would be dead in a forked child.
    with ThreadPoolExecutor(threads - 1) as pool:

        def together(task: Share) -> None:
            others = [pool.submit(task, i, shares[i]) for i in range(1, threads)]
            task(0, shares[0])
            for other in others:
                other.result()

        yield together
