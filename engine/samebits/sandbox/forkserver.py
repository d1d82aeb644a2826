"""A fork server, for Linux: it imports the engine once, so that each worker starts quickly.

    caller --- starts once ---> server --- forks ---> monitor --- forks ---> worker

For each task the caller sends the server one end of a new socket. The monitor reports the worker's
process id on it, and then its exit status. When the caller closes its end, or dies, the monitor
kills the worker and all that it has started.

The fork server of multiprocessing does not suit: it is shared with the user's Snakefile, takes the
caller's environment, and imports the caller's main module in each child.
"""

import gc
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

import msgspec

from samebits.sandbox import linux
from samebits.sandbox.messages import Request
lazy from samebits.sandbox.worker_main import serve

OWN_SESSION: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
}
"""The options of `subprocess.Popen` that keep Ctrl-C from reaching the child."""
_REPORT = struct.Struct("i")
"""One message from the monitor: the worker's process id, or later its exit status."""
_MAX_SERVERS, _MAX_REQUEST_BYTES = 2, 1 << 16
_SERVERS_LOCK = threading.Lock()
_SERVERS: dict[frozenset[tuple[str, str]], tuple[subprocess.Popen[bytes], socket.socket]] = {}
"""The running servers and their sockets, by environment, oldest first."""


def start_python(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run a module's `main()` in a new interpreter, whose output goes to standard error.

    It gets a new session, so that Ctrl-C reaches only the caller, which then kills it.
    """
    command = [sys.executable, "-P", "-c", f"from {module} import main; main()", *arguments]
    return subprocess.Popen(command, stdout=2, **OWN_SESSION, **options)


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


def _server_for(environment: Mapping[str, str]) -> socket.socket:
    """Return the socket of a server with this environment, starting one if need be.

    The oldest servers are closed first, so that with the new one there are at most `_MAX_SERVERS`.
    """
    key = frozenset(environment.items())
    if key not in _SERVERS or _SERVERS[key][0].poll() is not None:
        for old in list(_SERVERS)[: 1 - _MAX_SERVERS]:
            process, requests = _SERVERS.pop(old)
            requests.close()
            process.wait()
        caller_end, remote_end = _socket_pair()
        with remote_end:
            process = start_python(__name__, env=environment, cwd="/", stdin=remote_end.fileno())
        _SERVERS[key] = process, caller_end
    return _SERVERS[key][1]


class ForkedWorker:
    """The caller's handle on a forked worker, with the same methods as `subprocess.Popen`.

    `folder` holds the request. The server first calls its `warm_up`, and imports its function.
    """

    def __init__(self, folder: Path, request: Request, environment: Mapping[str, str]) -> None:
        self._socket, remote_end = _socket_pair()
        self._reports: list[int] = []
        """What the monitor has sent so far: the worker's process id, and then its exit status."""
        with remote_end, _SERVERS_LOCK:
            names = msgspec.json.encode((str(folder), request.warm_up, request.function))
            socket.send_fds(_server_for(environment), [names], [remote_end.fileno()])

    def wait(self, timeout: float) -> int:
        """Return the worker's exit status, or raise `TimeoutExpired` after `timeout` seconds."""
        self._socket.settimeout(timeout)
        while len(self._reports) < 2:
            try:
                report = self._socket.recv(_REPORT.size)
            except TimeoutError:
                raise subprocess.TimeoutExpired("worker", timeout) from None
            if not report:
                raise ChildProcessError("the process that starts workers has ended")
            self._reports += _REPORT.unpack(report)
        return self._reports[1]

    def send_signal(self, number: int) -> None:
        """Signal the worker, if `wait` has learnt its process id and it is still running."""
        if len(self._reports) == 1:
            with suppress(ProcessLookupError):
                os.kill(self._reports[0], number)

    def kill(self) -> None:
        """Make the monitor kill the worker and every process that the worker has started."""
        self._socket.close()


def main() -> NoReturn:
    """Run the server: fork a monitor for each request on standard input, until that closes."""
    serve_task = serve  # resolve the lazy import once, and not in each fork
    requests = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # OpenBLAS has threads by then, and handlers that make them safe to fork.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    while (received := socket.recv_fds(requests, _MAX_REQUEST_BYTES, 1))[0]:
        folder, warm_up, function = msgspec.json.decode(received[0])
        with socket.socket(fileno=received[1][0]) as caller:
            with suppress(Exception):  # the worker does the same, and reports the failure
                for name in warm_up:
                    resolve_name(name)()
                resolve_name(function)
            gc.freeze()  # or a worker's first collection would copy every page that it shares
            if os.fork() == 0:
                requests.close()
                _monitor(caller, Path(folder), serve_task)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    os._exit(0)


def _monitor(caller: socket.socket, folder: Path, serve: Callable[[Path], NoReturn]) -> NoReturn:
    """Fork the worker, report on it to the caller, and clean up when either of them ends."""
    if select.select([caller], [], [], 0)[0]:  # the caller gave up while the server warmed up
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
    linux.inotify()  # so that the wait to close it comes after the report
    if (worker := os.fork()) == 0:
        caller.close()
        os.setpgid(0, 0)
        serve(folder)

    def kill_group() -> None:
        with suppress(ProcessLookupError):
            os.killpg(worker, signal.SIGKILL)

    def kill_on_close() -> None:
        with suppress(OSError):
            caller.recv(1)
        kill_group()

    try:
        with suppress(OSError):
            os.setpgid(worker, worker)
            caller.send(_REPORT.pack(worker))
        threading.Thread(target=kill_on_close).start()
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        kill_group()
        with suppress(OSError):
            caller.send(_REPORT.pack(status))
        with suppress(OSError):
            caller.recv(1)
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        os._exit(0)
