"""Calling a function in a worker process, which can crash or be stopped without harm."""

import inspect
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from samebits.base import heartbeat, installation
from samebits.base.errors import InputError, MismatchError
from samebits.sandbox import environment
from samebits.sandbox.forkserver import ForkedWorker, start_python
from samebits.sandbox.messages import PROGRESS, REQUEST, RESPONSE, STACKS, Request, Response
from samebits.sandbox.permissions import Access
from samebits.sandbox.places import find_place_in_dump, with_place
from samebits.sandbox.trace import Trace
lazy from samebits.sandbox import windows

_POLL_SECONDS = 0.05
_DEFAULT_TIMEOUT_SECONDS = 600
_STACK_DUMP_POLLS = 100
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_CAN_FORK = sys.platform == "linux"  # on macOS, system libraries do not survive a fork
_FORK_SLOTS = threading.Semaphore(installation.cores())
_AWAITED: ContextVar[_Worker | None] = ContextVar("awaited", default=None)
"""The worker that this thread is waiting for."""


class Task(NamedTuple):
    """A call for a worker to make: `function(**keywords)`."""

    function: Callable[..., Any]
    """A module-level function. Its annotations type its arguments and result, which go as JSON."""
    keywords: Mapping[str, Any] = {}
    access: Access | None = None
    """What users' code may read. If this is given, the worker is sandboxed and its reads traced."""
    warm_up: Sequence[Callable[[], object]] = ()
    """Functions to call first. On Linux, the worker is forked from a process that called them."""
    environment: Mapping[str, str] = {}
    """Environment variables to add."""
    folder: Path | None = None
    """The working directory. The default is the root of `access`, or else the current folder."""
    seconds: float | None = None
    """A limit on the whole task, after which `TimeoutError` is raised."""
    parsers: Mapping[str, Callable[[Any], Any]] = {}
    """For keywords that msgspec cannot decode by type: what makes each from its plain JSON."""


class WorkerError(InputError):
    """Users' code has ended its process, crashed or been stopped."""


class OutOfMemoryError(WorkerError):
    """Users' code has raised `MemoryError`."""


class Reply(NamedTuple):
    """A finished task: its trace, and its result or error."""

    response: Response
    return_type: Any

    @property
    def trace(self) -> Trace:
        """What the task read. The trace is there even if the function raised an error."""
        return self.response.trace

    @property
    def value(self) -> Any:
        """What the function returned. If it raised an error, this raises the same kind."""
        message, place = self.response.message, self.response.place
        match self.response.failure:
            case "input":
                raise InputError(message)
            case "mismatch":
                raise MismatchError(message)
            case "system":
                raise OSError(None, message, place) if place else OSError(message)
            case "memory":
                raise OutOfMemoryError(with_place(place, "the code ran out of memory"))
        return msgspec.json.decode(self.response.value, type=self.return_type)


def _qualified_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


def _read_step_timeout() -> float:
    """Return the seconds that users' code may go without a heartbeat, or 0 for no limit."""
    text = os.environ.get("SAMEBITS_TIMEOUT", "").strip() or str(_DEFAULT_TIMEOUT_SECONDS)
    if not text.replace(".", "", 1).isdecimal():
        raise InputError(f"SAMEBITS_TIMEOUT is in seconds, or 0 for no limit, not {text!r}")
    return float(text)


class _Worker:
    """A running task. Closing `stack` kills the process and removes its folder."""

    def __init__(self, task: Task, stack: ExitStack) -> None:
        self._task, self._start_time = task, time.monotonic()
        self._step_timeout = _read_step_timeout() if task.access else 0
        folder = tempfile.TemporaryDirectory(prefix="samebits-", ignore_cleanup_errors=True)
        self._folder = Path(stack.enter_context(folder))
        request = Request(
            _qualified_name(task.function),
            {key: msgspec.Raw(msgspec.json.encode(value)) for key, value in task.keywords.items()},
            {key: _qualified_name(parser) for key, parser in task.parsers.items()},
            str(task.folder or (task.access.root if task.access else Path.cwd())),
            list(map(_qualified_name, task.warm_up)),
            task.access,
            _only_utf8(os.environ | task.environment) if task.access else {},
        )
        (self._folder / REQUEST).write_bytes(msgspec.json.encode(request))
        # A worker that is not sandboxed must import what this process does, from any folder.
        search = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        variables = environment.initial_variables() if task.access else os.environ | search
        variables |= {"SAMEBITS_CACHE": str(installation.cache_folder()), **task.environment}
        self._process: ForkedWorker | subprocess.Popen[bytes]
        if task.warm_up and _CAN_FORK:
            self._process = ForkedWorker(self._folder, request, variables)
        else:
            module = "samebits.sandbox.worker_main"
            process = start_python(module, str(self._folder), env=variables, stdin=subprocess.PIPE)
            self._process = stack.enter_context(process)
            windows.kill_on_close(process.pid, stack)
        stack.callback(self._process.kill)

    def reply(self) -> Reply:
        """Wait for the worker to exit, and read its response."""
        token = _AWAITED.set(self)
        try:
            status = self._wait()
        finally:
            _AWAITED.reset(token)
        if status or not (self._folder / RESPONSE).exists():
            if self._task.access is None:
                raise ChildProcessError(f"a worker {describe_exit(status)}")
            problem = f"the code {describe_exit(status)}"
            raise WorkerError(with_place(self._dumped_place(), problem))
        response = msgspec.json.decode((self._folder / RESPONSE).read_bytes(), type=Response)
        return Reply(response, inspect.signature(self._task.function).return_annotation)

    def _wait(self) -> int:
        """Return the exit status, or raise if the worker runs past either of its time limits."""
        last_beat, last_beat_seen = 0, time.monotonic()
        while True:
            with suppress(subprocess.TimeoutExpired):
                return self._process.wait(_POLL_SECONDS)
            heartbeat.beat()
            now = time.monotonic()
            if self._task.seconds and now > self._start_time + self._task.seconds:
                raise TimeoutError
            if (beat := self._last_heartbeat()) != last_beat or not beat:
                last_beat, last_beat_seen = beat, now
            elif self._step_timeout and now > last_beat_seen + self._step_timeout:
                problem = f"the code has finished no step for {self._step_timeout:g} s"
                advice = "If it needs longer, set SAMEBITS_TIMEOUT to more seconds, or to 0"
                raise WorkerError(with_place(self.place(), f"{problem}. {advice}"))

    def _last_heartbeat(self) -> int:
        """Return the time of the worker's last heartbeat, or 0 while it is still starting."""
        path = self._folder / PROGRESS
        return path.stat().st_mtime_ns if path.exists() else 0

    def step(self) -> int:
        """Return the step that the worker's world had reached at its last heartbeat, or 0."""
        return int((self._folder / PROGRESS).read_bytes() or 0) if self._last_heartbeat() else 0

    def _dumped_place(self) -> str:
        path, access = self._folder / STACKS, self._task.access
        dump = path.read_text("latin-1") if path.exists() else ""
        return find_place_in_dump(dump, access.code_paths) if access else ""

    def place(self) -> str:
        """Return the line of users' code that the worker is at, or "" if that is not known."""
        if sys.platform == "win32" or not self._last_heartbeat():
            return ""
        self._process.send_signal(signal.SIGUSR1)
        stacks, size = self._folder / STACKS, 0
        for _ in range(_STACK_DUMP_POLLS):  # on a busy machine the dump may be slow to come
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_POLL_SECONDS)
            previous_size, size = size, stacks.stat().st_size
            if size and size == previous_size:
                break
        place = self._dumped_place()
        os.truncate(stacks, 0)
        return place


def _only_utf8(variables: Mapping[str, str]) -> dict[str, str]:
    """Drop the variables that are not valid UTF-8, which JSON cannot hold."""
    return {k: v for k, v in variables.items() if not _SURROGATE.search(k + v)}


def describe_exit(status: int) -> str:
    """Say how a process ended, as in "crashed: Segmentation fault"."""
    if status >= 0:
        return f"ended its process, with status {status}"
    if signal.Signals(-status).name == "SIGKILL":
        return "was killed, most likely because memory ran out"
    return f"crashed: {signal.strsignal(-status)}"


def awaited_place() -> str:
    """Return the line of users' code that this thread is waiting for, or "".

    This is for heartbeat listeners, which are called during the wait.
    """
    worker = _AWAITED.get()
    return worker.place() if worker else ""


def awaited_step() -> int:
    """Return the step that the worker for which this thread is waiting has reached, or 0."""
    worker = _AWAITED.get()
    return worker.step() if worker else 0


@contextmanager
def run_in_background(task: Task) -> Iterator[Callable[[], Any]]:
    """Start a task in the background, and yield a function that waits for its result."""
    with ExitStack() as stack:
        worker = _Worker(task, stack)
        yield lambda: worker.reply().value


def call(task: Task) -> Any:
    """Run one task, and return its result."""
    [reply] = run_tasks([task])
    return reply.value


def run_tasks(tasks: Iterable[Task], at_once: int = 1) -> Generator[Reply]:
    """Run up to `at_once` tasks at a time, and yield their replies in order.

    No process outlives the iterator. Across all threads there is at most one forked worker per
    core.
    """
    running: deque[tuple[_Worker, ExitStack]] = deque()
    waiting = deque(tasks)
    with ExitStack() as all_workers:
        while waiting or running:
            while waiting and len(running) < at_once:
                is_forked = bool(waiting[0].warm_up)
                if is_forked and not _acquire_fork_slot(wait=not running):
                    break
                stack = all_workers.enter_context(ExitStack())
                if is_forked:
                    stack.callback(_FORK_SLOTS.release)
                running.append((_Worker(waiting.popleft(), stack), stack))
            worker, stack = running.popleft()
            with stack:
                reply = worker.reply()
            yield reply


def _acquire_fork_slot(wait: bool) -> bool:
    if not wait:
        return _FORK_SLOTS.acquire(blocking=False)
    heartbeat.acquire(_FORK_SLOTS)
    return True
