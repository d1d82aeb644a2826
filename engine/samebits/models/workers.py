"""Tasks in fresh processes. A task is a function of a scene, a library and plain keywords."""

import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from samebits import heartbeat, installation
from samebits.errors import InputError
from samebits.models.library import Code, Library

_SECONDS_BETWEEN_LOOKS = 0.01


class Task(NamedTuple):
    function: Callable[..., Any]
    """It gets a library of `codes`, and then the keywords."""
    codes: Mapping[str, Code]
    keywords: Mapping[str, Any]
    environment: Mapping[str, str] = {}
    folder: Path | None = None
    seconds: float | None = None


class _Order(msgspec.Struct):
    module: str
    function: str
    codes: dict[str, Code]
    keywords: dict[str, Any]


class _Worker:
    def __init__(self, task: Task, stack: ExitStack) -> None:
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        name = task.function.__module__, task.function.__name__
        order = _Order(*name, dict(task.codes), dict(task.keywords))
        (self._folder / "order").write_bytes(msgspec.json.encode(order))
        environment = os.environ | {
            # So that it finds what this process finds, from any folder and with any home.
            "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in sys.path),
            "SAMEBITS_CACHE": str(installation.cache_folder()),
            **task.environment,
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(self._folder)],
            env=environment,
            cwd=task.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends this
        )
        stack.callback(self._process.wait)
        stack.callback(self._process.kill)
        self._seconds, self._began = task.seconds, time.monotonic()

    def answer(self) -> Any:
        while self._process.poll() is None:
            if self._seconds and time.monotonic() > self._began + self._seconds:
                raise TimeoutError
            heartbeat.beat()
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        if not (path := self._folder / "answer").exists() or self._process.returncode:
            raise ChildProcessError(f"a worker ended with status {self._process.returncode}")
        match msgspec.json.decode(path.read_bytes()):
            case {"refused": message}:
                raise InputError(message)
            case {"value": value}:
                return value
        raise MemoryError


@contextmanager
def aside(task: Task) -> Iterator[Callable[[], Any]]:
    """Start a task, and give what waits for its result."""
    with ExitStack() as stack:
        yield _Worker(task, stack).answer


def answers(tasks: Iterable[Task], at_once: int = 1) -> Generator[Any, None, None]:
    """Each task's result, in order. No process outlives the iterator."""
    running: deque[tuple[_Worker, ExitStack]] = deque()
    waiting = iter(tasks)
    with ExitStack() as everything:
        while True:
            while len(running) < at_once and (task := next(waiting, None)):
                stack = everything.enter_context(ExitStack())
                running.append((_Worker(task, stack), stack))
            if not running:
                return
            worker, stack = running.popleft()
            with stack:
                answer = worker.answer()
            yield answer


def _serve(folder: Path) -> None:
    order = msgspec.json.decode((folder / "order").read_bytes(), type=_Order)
    function, parent = getattr(import_module(order.module), order.function), os.getppid()

    def stop_if_orphaned() -> None:
        if os.getppid() != parent:
            os._exit(1)

    try:
        with heartbeat.listening(stop_if_orphaned):
            answer = {"value": function(Library(None, order.codes), **order.keywords)}
    except InputError as error:
        answer = {"refused": str(error)}
    except MemoryError:
        answer = {}
    (folder / "answer").write_bytes(msgspec.json.encode(answer))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
