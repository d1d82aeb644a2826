"""Making Snakemake end promptly, both on Ctrl-C and when its work is done."""

import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

lazy import psutil


def end_promptly() -> None:
    """Forward SIGINT to samebits's jobs, and keep Snakemake's timers from delaying its exit."""
    if threading.current_thread() is not threading.main_thread():
        return
    threading.Thread(target=_cancel_timers_at_exit, daemon=True).start()
    if callable(previous := signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, partial(_on_interrupt, previous))


def _on_interrupt(previous: Callable[..., object], *arguments: object) -> None:
    """Send SIGINT to each job of samebits, and then call the handler that Snakemake had set."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, ValueError):  # Windows has no such signal to send
            if "samebits.tasks" in child.cmdline():
                child.send_signal(signal.SIGINT)
    previous(*arguments)


def _cancel_timers_at_exit() -> None:
    """Cancel Snakemake's rate-limiting timers, for which Python would wait a second at exit."""
    threading.main_thread().join()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "snakemake" in thread.function.__module__:
            thread.cancel()
