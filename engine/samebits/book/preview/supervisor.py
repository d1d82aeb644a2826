"""The supervisor: a process that watches a book, and keeps its cache up to date with its files."""

import time
import uuid
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from samebits.base.errors import format_error
from samebits.base.layout import scene_ids
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.cache import renders
from samebits.book.pins import gate
from samebits.book.preview import channels, dependencies, statuses
from samebits.book.preview.dependencies import Dependencies
from samebits.book.preview.messages import GATE, Finished, Job, Overview, Progress, Status, Wanted
from samebits.book.preview.pool import Pool, Renderer
from samebits.book.preview.renderer import engine_version
from samebits.book.preview.staleness import Outputs, may_have_read
from samebits.book.preview.watching import Changes, Watcher

_POLL_SECONDS = 0.05
_REST_PER_POLL = 10
"""A pause is at least this many times the poll before it, which bounds the cost of watching."""
_SECONDS_TO_SAVE = 0.02
"""Time for an editor to finish writing a file that it has emptied or renamed."""
_SECONDS_TO_RETRY = 1
_MOST_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_BETWEEN_LINES = 10
_NOT_CACHED = "its files changed while it ran. It must not write what it reads"


def _new_build() -> str:
    return uuid.uuid4().hex


@dataclass
class _Figure:
    status: Status = field(default_factory=lambda: Status("done"))
    needs: Dependencies = field(default_factory=Dependencies)
    build: str = field(default_factory=_new_build)
    wanted: float = 0
    """When it was last edited or missed in a browser. The latest is made first."""
    logged: float = 0
    """How long its job had run when the terminal was last told."""


class _Supervisor:
    def __init__(self, root: Path) -> None:
        self._root, self._watcher = root, Watcher(root)
        self._inbox = SimpleQueue[tuple[Renderer | None, Any]]()
        self._server = channels.connect_to_parent(Wanted, self._hear_server)
        self._pool = Pool(root, lambda renderer, message: self._inbox.put((renderer, message)))
        self._gate, self._figures = _Figure(), dict[str, _Figure]()
        self._outputs = Outputs()
        self._edition, self._log, self._sent = 0, list[str](), Overview(edition=-1)
        self._ids: list[str] | None = None
        """The figures as they were last listed. None has them all looked at again."""
        self._next_poll, self._is_server_gone, self._was_edited_during_gate = 0.0, False, False
        self._watcher.add(dependencies.OF_GATE)

    def _hear_server(self, message: Wanted | None) -> None:
        self._inbox.put((None, message))

    def run(self) -> None:
        with closing(self._pool):
            with self._surviving_file_errors():
                self._poll(is_first=True)
            self._pool.preload([*{f.needs.table: k for k, f in self._figures.items()}.values()])
            while not self._is_server_gone:
                with self._surviving_file_errors():
                    self._dispatch()
                self._report()
                with self._surviving_file_errors():
                    self._take_message()
                    if time.monotonic() >= self._next_poll:
                        self._poll()

    @contextmanager
    def _surviving_file_errors(self) -> Iterator[None]:
        """Show an error, such as that of a file which went as it was read, and start afresh."""
        try:
            yield
        except OSError as error:
            if (status := statuses.failed("", format_error(error))) != self._gate.status:
                self._gate.status, self._edition = status, self._edition + 1
            self._ids, self._next_poll = None, time.monotonic() + _SECONDS_TO_RETRY

    def _take_message(self) -> None:
        with suppress(Empty):
            wait = min(max(self._next_poll - time.monotonic(), 0), _MOST_SECONDS_BETWEEN_REPORTS)
            renderer, message = self._inbox.get(timeout=wait)
            if renderer:
                self._on_renderer(renderer, message)
            elif message:
                self._on_wanted(message)
            else:
                self._is_server_gone = True

    def _poll(self, is_first: bool = False) -> None:
        """Look for changed files, and deal with the figures that they decide."""
        began = time.process_time()
        changes, ids = self._watcher.changes(), scene_ids(self._root)
        rest = max(_POLL_SECONDS, _REST_PER_POLL * (time.process_time() - began))
        self._next_poll = time.monotonic() + rest
        if changes or ids != self._ids:
            time.sleep(_SECONDS_TO_SAVE)
            for pattern, files in self._watcher.changes().items():
                changes.setdefault(pattern, set()).update(files)
            self._on_changes(changes, 0 if is_first else time.monotonic())

    def _on_changes(self, changes: Changes, wanted: float) -> None:
        running = (each.needs for name, each in self._figures.items() if name in self._pool.running)
        edits, book = self._outputs.leave_out(changes, running), Book(self._root)
        is_relisted = book.ids != self._ids
        for name in self._figures.keys() - book.ids:
            self._pool.stop(name)
            del self._figures[name]
        names = [
            name
            for name in book.ids
            if not (self._ids and (figure := self._figures.get(name)))
            or not figure.needs.patterns.isdisjoint(changes)
            or (is_relisted and not figure.needs.identity)  # it may lack a scene that has come
        ]
        for name in names:
            self._on_edit(book, name, edits)
            self._figures[name].wanted = wanted
        if edits or is_relisted:
            self._was_edited_during_gate = GATE in self._pool.running
            self._check_gate(book, names)
            self._ids, self._edition = book.ids, self._edition + 1
        needed = (figure.needs.patterns for figure in self._figures.values())
        self._watcher.keep_only(set(dependencies.OF_GATE).union(*needed))

    def _on_edit(self, book: Book, name: str, edits: Changes) -> None:
        figure = self._figures.setdefault(name, _Figure())
        before, figure.needs = figure.needs, dependencies.watch(self._watcher, book, name)
        if name in self._pool.running:
            everyone = (each.needs for each in self._figures.values())
            if before.identity != figure.needs.identity or may_have_read(before, edits, everyone):
                figure.build = _new_build()
                self._pool.stop(name)
            return
        if before.patterns.intersection(edits) - {book.relative(book.pin_path(name))}:
            figure.build = _new_build()  # so that a failure is tried again
        self._examine(book, name)

    def _examine(self, book: Book, name: str) -> None:
        """Check a figure from the cache, and queue it if its work is not there."""
        figure = self._figures[name]
        book.build = figure.build
        if (verdict := checking.cached_verdict(book, name)).is_pending:
            figure.status = statuses.waiting(figure.build)
        else:
            figure.status = statuses.checked(figure.build, verdict)

    def _check_gate(self, book: Book, names: Collection[str]) -> None:
        """Queue the check of the engine, if these figures need it or if it failed last time."""
        is_due = self._gate.status.is_broken or not gate.is_passed(book, names)
        if is_due and GATE not in self._pool.running:
            self._gate.status = statuses.waiting("")

    def _on_wanted(self, wanted: Wanted) -> None:
        names = [name for name in wanted.figures if name in self._figures]
        if wanted.is_open:
            for name in names:
                self._figures[name].wanted = self._figures[name].wanted or time.monotonic()
            return
        self._poll()
        book = Book(self._root)  # another command may have changed the cache, or removed it
        self._check_gate(book, names)
        for name in self._figures.keys() & names:
            if self._figures[name].status.stage == "done":
                self._examine(book, name)

    def _on_renderer(self, renderer: Renderer, message: Progress | Finished | None) -> None:
        name = self._pool.figure_of(renderer)
        if name is None:
            self._pool.release(renderer, None)
        elif isinstance(message, Progress):
            self._pool.running[name].position = message.position
        else:
            self._poll()  # what has changed up to now did so during the job
            was_stopped = self._pool.running[name].stopped is not None
            failure = self._pool.release(renderer, message)
            if name == GATE:
                self._on_gate_ended(failure)
            elif name in self._figures:
                self._on_job_ended(name, failure, was_stopped)

    def _on_gate_ended(self, failure: str) -> None:
        if failure and self._was_edited_during_gate:
            self._gate.status = statuses.waiting("")
        else:
            self._gate.status = statuses.failed("", failure) if failure else Status("done")
            self._edition += 1
        self._was_edited_during_gate = False

    def _on_job_ended(self, name: str, failure: str, was_stopped: bool) -> None:
        book, figure = Book(self._root), self._figures[name]
        figure.needs = dependencies.watch(self._watcher, book, name)
        self._examine(book, name)
        if was_stopped:
            self._log.append(f"{name} was stopped, as its files have changed")
        elif figure.status.stage != "done":
            scene = book.relative(book.scene_path(name))
            figure.status = statuses.failed(figure.build, f"{scene}: {failure or _NOT_CACHED}")
        self._edition += figure.status.stage == "done"

    def _dispatch(self) -> None:
        """Start the jobs for which there is room: the gate's alone, or else the latest wanted."""
        self._pool.kill_overdue()
        if self._gate.status.stage == "waiting":
            self._log.append("gate: this engine has not been checked against these pins here")
            self._start(GATE, self._gate)
        if self._gate.status != Status("done"):
            return
        unmade = {name for name, each in self._figures.items() if each.status.stage != "done"}
        waiting = sorted(unmade - self._pool.running.keys())
        for name in sorted(waiting, key=lambda name: -self._figures[name].wanted):
            figure = self._figures[name]
            if unmade.isdisjoint(figure.needs.upstream) and self._pool.has_room(figure.wanted > 0):
                for scene in Book(self._root).scenes([name]):
                    self._log.append(f"render {name}: {renders.why_missing(scene)}")
                self._start(name, figure)
        if not unmade:
            self._pool.trim()

    def _start(self, name: str, figure: _Figure) -> None:
        self._pool.start(Job(name, figure.build, engine_version()))
        figure.logged = 0

    def _report(self) -> None:
        for name, job in self._pool.running.items():
            if figure := self._gate if name == GATE else self._figures.get(name):
                figure.status = statuses.running(name, figure.build, job)
                if job.seconds > figure.logged + _SECONDS_BETWEEN_LINES:
                    figure.logged = job.seconds
                    self._log.append(f"{name or 'gate'}: {figure.status.text}")
        figures = {name: figure.status for name, figure in self._figures.items()}
        if (now := Overview(figures, self._gate.status, self._edition)) != self._sent or self._log:
            self._server.send(Overview(figures, now.gate, now.edition, self._log))
            self._sent, self._log = now, []


def main(root: Path) -> None:
    """Look after the book's figures until the server ends."""
    _Supervisor(root).run()
