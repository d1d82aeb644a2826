"""Heartbeats: a callback that long loops invoke regularly, to show progress or be cancelled.

Ctrl-C reaches only the main thread, so this is how work on any other thread is stopped.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock, Semaphore

_POLL_SECONDS = 0.05
_LISTENER: ContextVar[Callable[[], None] | None] = ContextVar("listener", default=None)
_STEP = ContextVar("step", default=0)


def beat() -> None:
    """Call this thread's listener, if there is one. Long loops do so a few times a second."""
    current_listener()()


def note_step(step: int) -> None:
    """Note the step or generation that this thread's world has reached, for a listener to show."""
    _STEP.set(step)


def noted_step() -> int:
    """Return the step that was last noted since the listener was set, or 0."""
    return _STEP.get()


def acquire(lock: Lock | Semaphore) -> None:
    """Wait for a lock, and beat meanwhile, so that the wait can be cancelled."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        beat()


def current_listener() -> Callable[[], None]:
    """Return this thread's listener, or a function that does nothing."""
    return _LISTENER.get() or (lambda: None)


@contextmanager
def listen(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` at each beat of this thread in the block. It may raise to cancel the work."""
    token = _LISTENER.set(callback)
    note_step(0)
    try:
        yield
    finally:
        _LISTENER.reset(token)


Progress = Callable[[int], None]
"""A function that is told how many more steps are done."""
