"""Calling a function in another process, which can crash or be stopped without harm to this one."""

import inspect
import os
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
from samebits.sandbox import environment, forkserver
from samebits.sandbox.messages import ANSWER, ORDER, PROGRESS, STACKS, Answer, Order
from samebits.sandbox.permissions import Access
from samebits.sandbox.places import place_in_dump
from samebits.sandbox.trace import Trace

_SECONDS_BETWEEN_LOOKS = 0.05
_USUAL_TIMEOUT = 600
_CAN_FORK = sys.platform == "linux"  # on macOS, system libraries do not survive a fork
_FORKS = threading.Semaphore(installation.cores())
_AWAITED: ContextVar["_Worker | None"] = ContextVar("awaited", default=None)


class Task(NamedTuple):
    function: Callable[..., Any]
    """Its annotations give the types to which its arguments and its result are decoded."""
    keywords: Mapping[str, Any] = {}
    access: Access | None = None
    """For users' code: what it may read. Its reads are then traced."""
    warm_up: Sequence[Callable[[], object]] = ()
    """With these, on Linux, the worker is forked from a process that has called them."""
    environment: Mapping[str, str] = {}
    folder: Path | None = None
    """Where it runs, in place of the root of `access` or the current folder."""
    seconds: float | None = None
    parsers: Mapping[str, Callable[[Any], Any]] = {}
    """For keywords that msgspec cannot decode by type: what makes each from its plain JSON."""


class WorkerError(InputError):
    """Users' code has ended its process, or has been ended."""


class OutOfMemoryError(WorkerError):
    pass


class Reply(NamedTuple):
    answer: Answer
    return_type: Any

    @property
    def trace(self) -> Trace:
        return self.answer.trace

    @property
    def value(self) -> Any:
        """What the function returned. What it raised is raised here."""
        message, place = self.answer.message, self.answer.place
        match self.answer.failure:
            case "input":
                raise InputError(message)
            case "mismatch":
                raise MismatchError(message)
            case "system":
                raise OSError(None, message, place) if place else OSError(message)
            case "memory":
                raise OutOfMemoryError(f"{place}: it ran out of memory".removeprefix(": "))
        return msgspec.json.decode(self.answer.value, type=self.return_type)


def _name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


def _timeout() -> float:
    """The seconds for which users' code may go without finishing a step."""
    text = os.environ.get("SAMEBITS_TIMEOUT", "").strip() or str(_USUAL_TIMEOUT)
    if not text.replace(".", "", 1).isdecimal():
        raise InputError(f"SAMEBITS_TIMEOUT is in seconds, or 0 for no limit, not {text!r}")
    return float(text)


class _Worker:
    def __init__(self, task: Task, stack: ExitStack) -> None:
        self._task, self._began = task, time.monotonic()
        self._timeout = _timeout() if task.access else 0
        folder = tempfile.TemporaryDirectory(prefix="samebits-", ignore_cleanup_errors=True)
        self._folder = Path(stack.enter_context(folder))
        order = Order(
            _name(task.function),
            {key: msgspec.Raw(msgspec.json.encode(value)) for key, value in task.keywords.items()},
            {key: _name(parser) for key, parser in task.parsers.items()},
            str(task.folder or (task.access.root if task.access else Path.cwd())),
            list(map(_name, task.warm_up)),
            task.access,
            _as_text(os.environ | task.environment) if task.access else {},
        )
        (self._folder / ORDER).write_bytes(msgspec.json.encode(order))
        # So that it finds what this process finds, from any folder and with any home.
        search = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        variables = environment.at_start() if task.access else os.environ | search
        variables |= {"SAMEBITS_CACHE": str(installation.cache_folder()), **task.environment}
        self._process: forkserver.Forked | subprocess.Popen[bytes]
        if task.warm_up and _CAN_FORK:
            self._process = forkserver.Forked(self._folder, order.warm_up, variables)
        else:
            code = "from samebits.sandbox.worker_main import main; main()"
            self._process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-P", "-c", code, str(self._folder)],
                    env=variables,
                    stdin=subprocess.PIPE,
                    stdout=2,
                    start_new_session=True,  # Ctrl-C is for the caller, which then ends this
                )
            )
        stack.callback(self._process.kill)

    def reply(self) -> Reply:
        token = _AWAITED.set(self)
        try:
            status = self._wait()
        finally:
            _AWAITED.reset(token)
        if status or not (self._folder / ANSWER).exists():
            if self._task.access is None:
                raise ChildProcessError(f"a worker {_ending(status)}")
            raise WorkerError(f"{self._last_place()}: it {_ending(status)}".removeprefix(": "))
        answer = msgspec.json.decode((self._folder / ANSWER).read_bytes(), type=Answer)
        return Reply(answer, inspect.signature(self._task.function).return_annotation)

    def _wait(self) -> int:
        progress, moved = 0, time.monotonic()
        while True:
            with suppress(subprocess.TimeoutExpired):
                return self._process.wait(_SECONDS_BETWEEN_LOOKS)
            heartbeat.beat()
            now = time.monotonic()
            if self._task.seconds and now > self._began + self._task.seconds:
                raise TimeoutError
            if (latest := self._progress()) != progress or not latest:
                progress, moved = latest, now
            elif self._timeout and now > moved + self._timeout:
                raise WorkerError(
                    f"{self.place()}: it has finished no step for {self._timeout:g} s. If it needs "
                    "longer, set SAMEBITS_TIMEOUT to more seconds, or to 0".removeprefix(": ")
                )

    def _progress(self) -> int:
        path = self._folder / PROGRESS
        return path.stat().st_mtime_ns if path.exists() else 0

    def _last_place(self) -> str:
        path, access = self._folder / STACKS, self._task.access
        return (
            place_in_dump(path.read_text("latin-1"), access.own) if access and path.exists() else ""
        )

    def place(self) -> str:
        """The line of users' code that it is at, where the system lets us ask."""
        if sys.platform == "win32" or not self._progress():
            return ""
        self._process.send_signal(signal.SIGUSR1)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2 * _SECONDS_BETWEEN_LOOKS)
        found = self._last_place()
        os.truncate(self._folder / STACKS, 0)
        return found


def _as_text(variables: Mapping[str, str]) -> dict[str, str]:
    """Without those that are not UTF-8, which JSON cannot hold."""
    return {k: v for k, v in variables.items() if not any("\ud800" <= c <= "\udfff" for c in k + v)}


def _ending(status: int) -> str:
    if status >= 0:
        return f"ended its process, with status {status}"
    if signal.Signals(-status).name == "SIGKILL":
        return "was killed, most likely because memory ran out"
    return f"crashed: {signal.strsignal(-status)}"


def awaited_place() -> str:
    """Within a heartbeat, the line of users' code that this thread is waiting for; or nothing."""
    worker = _AWAITED.get()
    return worker.place() if worker else ""


@contextmanager
def aside(task: Task) -> Iterator[Callable[[], Any]]:
    """Start a task, and give what waits for its result."""
    with ExitStack() as stack:
        worker = _Worker(task, stack)
        yield lambda: worker.reply().value


def call(task: Task) -> Any:
    """The result of one task."""
    [reply] = replies([task])
    return reply.value


def replies(tasks: Iterable[Task], at_once: int = 1) -> Generator[Reply, None, None]:
    """Each task's reply, in order. No process outlives the iterator.

    However many threads ask, there is at most one forked worker for each core.
    """
    running: deque[tuple[_Worker, ExitStack]] = deque()
    waiting = deque(tasks)
    with ExitStack() as everything:
        while waiting or running:
            while waiting and len(running) < at_once:
                is_forked = bool(waiting[0].warm_up)
                if is_forked and not _take_core(wait=not running):
                    break
                stack = everything.enter_context(ExitStack())
                if is_forked:
                    stack.callback(_FORKS.release)
                running.append((_Worker(waiting.popleft(), stack), stack))
            worker, stack = running.popleft()
            with stack:
                reply = worker.reply()
            yield reply


def _take_core(wait: bool) -> bool:
    while not _FORKS.acquire(timeout=_SECONDS_BETWEEN_LOOKS * wait):
        if not wait:
            return False
        heartbeat.beat()
    return True
