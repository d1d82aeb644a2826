"""Long work on a scene: it reports itself, and ends when nobody wants it any more."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from samebits import heartbeat
from samebits.book.book import Book, Source

_SECONDS_BETWEEN_REPORTS = 10


class _UnwantedError(Exception):
    pass


def _wanted(source: Source) -> object:
    return source.config, source.scene.claims, source.engine.source


def patiently(
    task: Callable[[Book, Source], None],
    book: Book,
    source: Source,
    stop: threading.Event,
    say: Callable[[str], object],
) -> None:
    """Do a task, unless `stop` is set or the scene is saved again before it is done."""
    began = looked = reported = time.monotonic()

    def listen() -> None:
        nonlocal looked, reported
        if stop.is_set():
            raise _UnwantedError
        if (now := time.monotonic()) > looked + 1:
            looked, fresh = now, Book(book.root).source(source.id)
            if not isinstance(fresh, Source) or _wanted(fresh) != _wanted(source):
                raise _UnwantedError
        if now > reported + _SECONDS_BETWEEN_REPORTS:
            reported = now
            say(f"{source.id} is still running after {now - began:.0f} s")

    with suppress(_UnwantedError), heartbeat.listening(listen):
        task(book, source)
