"""Showing how far some long work has come: a bar on a terminal, and a few lines elsewhere."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from rich import progress as bars
lazy from rich.console import Console

from samebits.base.heartbeat import Progress

_QUIET_SECONDS = 1.0
_FIRST_GAP_SECONDS = 10.0
"""The time from the first line in a log to the second. It doubles with each line."""


@contextmanager
def progress(total: int, noun: str = "generations", at_once: bool = False) -> Iterator[Progress]:
    """Yield a function to call, on any thread, with each further amount done out of `total`.

    Short work shows nothing, unless `at_once` asks for a terminal's bar from the start.
    """
    done, next_report, gap, lock = 0, None, _FIRST_GAP_SECONDS, threading.Lock()
    bar: Any = None

    def start_bar() -> None:
        nonlocal bar
        columns = *bars.Progress.get_default_columns(), bars.MofNCompleteColumn()
        bar = bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
        stack.enter_context(bar).add_task(noun, total=total, completed=done)

    def advance(more: int) -> None:
        nonlocal done, next_report, gap
        with lock:
            done += more
            # The clock starts at the first call, so that compiling does not count.
            next_report = next_report or time.monotonic() + _QUIET_SECONDS
            if bar:
                bar.update(bar.task_ids[0], completed=done)
            elif time.monotonic() < next_report or done >= total:
                return
            elif sys.stderr.isatty():
                start_bar()
            else:
                sys.stderr.write(f"{done:,} of {total:,} {noun} ({100 * done // total}%)\n")
                next_report, gap = time.monotonic() + gap, 2 * gap

    with ExitStack() as stack:
        if at_once and total and sys.stderr.isatty():
            start_bar()
        yield advance
