"""A way into long runs on threads that Ctrl-C does not reach."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LISTENER: ContextVar[Callable[[], None] | None] = ContextVar("listener", default=None)


def beat() -> None:
    """Long loops call this a few times a second."""
    listener()()


def listener() -> Callable[[], None]:
    """What hears this thread's beats."""
    return _LISTENER.get() or (lambda: None)


@contextmanager
def listening(hear: Callable[[], None]) -> Iterator[None]:
    """Call `hear` at each beat of this thread. It may raise to end the run."""
    token = _LISTENER.set(hear)
    try:
        yield
    finally:
        _LISTENER.reset(token)


Progress = Callable[[int], None]
"""A function that is told how many more steps are done."""
