"""A renderer: a process that makes one figure at a time, and stays warm for the next."""

import os
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from samebits.base import heartbeat, installation
from samebits.base.errors import InputError, MismatchError, format_error
from samebits.book.book import Book, code_key
from samebits.book.cache import entries, renders, runs
from samebits.book.cancellation import CancelledError, describe_position
from samebits.book.pins import gate
from samebits.book.preview import channels
from samebits.book.preview.messages import GATE, Finished, Job, Preload, Progress, Stop
from samebits.book.warm_up import do_nothing
from samebits.sandbox.trace import Trace
from samebits.scenes import registry

_SECONDS_BETWEEN_REPORTS = 1


def engine_version() -> str:
    """Return a digest of the code and libraries that this process has, as cache keys cover them."""
    return installation.digest(*installation.engine_key(), code_key((), drawing=True))


class _Renderer:
    def __init__(self, root: Path) -> None:
        self._root, self._stop, self._reported = root, threading.Event(), 0.0
        self._orders = SimpleQueue[Job | Preload]()
        self._parent = channels.connect_to_parent(Job | Preload | Stop, self._receive)

    def _receive(self, message: Job | Preload | Stop | None) -> None:
        if message is None:
            os._exit(0)  # which loses nothing, since every file is written by rename
        if isinstance(message, Stop):
            self._stop.set()
        else:
            self._stop.clear()
            self._orders.put(message)

    def run(self) -> None:
        while True:
            if isinstance(order := self._orders.get(), Job):
                self._parent.send(Finished(self._attempt(order)))
            else:
                self._preload(order.figures)

    def _preload(self, figures: list[str]) -> None:
        for figure in Book(self._root).scenes(figures):
            if self._orders.empty():
                with suppress(Exception):  # a job would meet the same error, and report it
                    registry.table_source(figure.scene).preload()
                    list(entries.call_each(figure, do_nothing, figure.scene, [{}], ({}, Trace())))

    def _on_heartbeat(self) -> None:
        if self._stop.is_set():
            raise CancelledError
        if time.monotonic() > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._parent.send(Progress(describe_position()))
            self._reported = time.monotonic()

    def _attempt(self, job: Job) -> str:
        """Do a job, and return any error that has not been stored in the cache."""
        self._reported = time.monotonic()
        try:
            with heartbeat.listen(self._on_heartbeat):
                self._work(job)
        except CancelledError:
            pass
        except (InputError, MismatchError, OSError, MemoryError) as error:
            return format_error(error)
        except Exception as error:
            traceback.print_exc()
            return f"samebits itself failed, with {error!r}. The terminal has the traceback"
        return ""

    def _work(self, job: Job) -> None:
        if job.engine != engine_version():
            raise InputError("samebits or a library has changed. Start mkdocs serve again")
        book = Book(self._root)
        book.build = job.build
        if job.figure == GATE:
            gate.pass_gate(book)
            return
        for figure in book.scenes([job.figure]):
            if renders.cached(figure) is None:
                renders.render_into_cache(figure)
            runs.check_claims(figure)


def main(root: Path) -> None:
    """Do the jobs that the supervisor sends, until it ends."""
    _Renderer(root).run()
