"""A warm process that forks workers, on Linux.

    caller --- starts once ---> server --- forks ---> monitor --- forks ---> worker

For each task the caller sends the server one end of a new socket. The monitor reports the worker's
process id on it, and then its exit status. When the caller closes its end, or dies, the monitor
kills the worker and all that it has started.

multiprocessing's own server is shared with the user's Snakefile, takes the caller's environment,
and imports the caller's main module in each child.
"""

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
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

_NUMBER = struct.Struct("i")
_MOST_SERVERS = 2
_STARTING = threading.Lock()
_SERVERS: dict[frozenset[tuple[str, str]], tuple[subprocess.Popen[bytes], socket.socket]] = {}


def _pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


def _server_for(environment: Mapping[str, str]) -> socket.socket:
    key = frozenset(environment.items())
    if key not in _SERVERS or _SERVERS[key][0].poll() is not None:
        for old in list(_SERVERS)[: 1 - _MOST_SERVERS]:
            process, requests = _SERVERS.pop(old)
            requests.close()
            process.wait()
        ours, theirs = _pair()
        command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
        with theirs:
            process = subprocess.Popen(
                command,
                env=environment,
                cwd="/",
                stdin=theirs.fileno(),
                stdout=2,
                start_new_session=True,
            )
        _SERVERS[key] = process, ours
    return _SERVERS[key][1]


class Forked:
    """A worker. It has the methods of `subprocess.Popen` that callers use."""

    def __init__(
        self, folder: Path, warm_up: Sequence[str], environment: Mapping[str, str]
    ) -> None:
        self._socket, theirs = _pair()
        self._reports: list[int] = []
        with theirs, _STARTING:
            request = msgspec.json.encode((str(folder), warm_up))
            socket.send_fds(_server_for(environment), [request], [theirs.fileno()])

    def wait(self, timeout: float) -> int:
        self._socket.settimeout(timeout)
        while len(self._reports) < 2:
            try:
                report = self._socket.recv(_NUMBER.size)
            except TimeoutError:
                raise subprocess.TimeoutExpired("worker", timeout) from None
            if not report:
                raise ChildProcessError("the process that starts workers has ended")
            self._reports += _NUMBER.unpack(report)
        return self._reports[1]

    def send_signal(self, number: int) -> None:
        if len(self._reports) == 1:
            with suppress(ProcessLookupError):
                os.kill(self._reports[0], number)

    def kill(self) -> None:
        self._socket.close()


def main() -> NoReturn:
    from samebits.sandbox import worker_main

    requests = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # OpenBLAS has threads by then, and handlers that make them safe to fork.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    while (received := socket.recv_fds(requests, 1 << 16, 1))[0]:
        folder, warm_up = msgspec.json.decode(received[0])
        with socket.socket(fileno=received[1][0]) as caller:
            for name in warm_up:
                with suppress(Exception):  # the worker calls it too, and reports the failure
                    worker_main.named(name)()
            if os.fork() == 0:
                requests.close()
                _monitor(caller, Path(folder))
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    os._exit(0)


def _monitor(caller: socket.socket, folder: Path) -> NoReturn:
    from samebits.sandbox import worker_main

    if select.select([caller], [], [], 0)[0]:  # it was given up while the server warmed up
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
    if (worker := os.fork()) == 0:
        caller.close()
        os.setpgid(0, 0)
        worker_main.serve(folder)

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
            caller.send(_NUMBER.pack(worker))
        threading.Thread(target=kill_on_close).start()
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        kill_group()
        with suppress(OSError):
            caller.send(_NUMBER.pack(status))
        with suppress(OSError):
            caller.recv(1)
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        os._exit(0)
